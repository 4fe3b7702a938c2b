// The host's matrix products.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "phi/backends/cpu_context.h"
#include "phi/core/dense_tensor.h"

namespace lstm {

using phi::DenseTensor;

// Operands are float32 batches of matrices, each with contiguous rows or contiguous columns.
class Products {
 public:
  virtual ~Products() = default;

  // a times b, plus `addend` if there is one. The result may take over the addend's memory.
  virtual DenseTensor Multiply(const DenseTensor& a, const DenseTensor& b, DenseTensor addend) = 0;
};

inline DenseTensor Transposed(const DenseTensor& x) {
  const phi::DDim& dims = x.dims();
  const phi::DDim& strides = x.strides();
  return x.View({dims[0], dims[2], dims[1]}, {strides[0], strides[2], strides[1]});
}

inline bool HasContiguousRows(const DenseTensor& x) {
  return x.strides()[2] == 1 && x.strides()[1] >= x.dims()[2];
}

// The distance between rows if they are contiguous, and otherwise between columns.
inline int64_t LeadingStride(const DenseTensor& x) {
  return x.strides()[HasContiguousRows(x) ? 1 : 2];
}

inline DenseTensor EmptyProduct(const phi::DeviceContext& context, const DenseTensor& a,
                                const DenseTensor& b) {
  return context.Empty(a.dtype(), {a.dims()[0], a.dims()[1], b.dims()[2]});
}

std::unique_ptr<Products> MakeEigenProducts(const phi::CPUContext& context);

// For timing the rest of a step: the first step computes, and later ones are handed its results.
class StoredProducts : public Products {
 public:
  explicit StoredProducts(Products& real) : real_(real) {}

  StoredProducts& Rewound() {
    next_ = 0;
    return *this;
  }

  DenseTensor Multiply(const DenseTensor& a, const DenseTensor& b, DenseTensor addend) override {
    if (next_ == results_.size()) results_.push_back(real_.Multiply(a, b, std::move(addend)));
    return results_[next_++];
  }

 private:
  Products& real_;
  std::vector<DenseTensor> results_;
  size_t next_ = 0;
};

}  // namespace lstm
