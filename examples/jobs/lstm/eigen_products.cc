#include <Eigen/Core>
#include <algorithm>

#include "examples/jobs/lstm/products.h"

namespace lstm {
namespace {

template <int kOrder>
using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, kOrder>;
template <typename Plain>
using Map = Eigen::Map<Plain, Eigen::Unaligned, Eigen::OuterStride<>>;

template <typename Plain, typename Tensor>
Map<Plain> MatrixAt(Tensor& x, int64_t index) {
  return {x.template data<float>() + index * x.strides()[0], x.dims()[1], x.dims()[2],
          Eigen::OuterStride<>(LeadingStride(x))};
}

template <typename Visitor>
void VisitMatrix(const DenseTensor& x, int64_t index, Visitor visit) {
  HasContiguousRows(x) ? visit(MatrixAt<const Matrix<Eigen::RowMajor>>(x, index))
                       : visit(MatrixAt<const Matrix<Eigen::ColMajor>>(x, index));
}

class EigenProducts : public Products {
 public:
  explicit EigenProducts(const phi::CPUContext& context) : context_(context) {}

  DenseTensor Multiply(const DenseTensor& a, const DenseTensor& b, DenseTensor addend) override {
    const bool adds = addend.initialized();
    DenseTensor out = adds ? std::move(addend) : EmptyProduct(context_, a, b);
    const int64_t columns = out.dims()[2];
    const int64_t bands = (columns + kBand - 1) / kBand;
    context_.ParallelFor(out.dims()[0] * bands, 1, [&](int64_t begin, int64_t end) {
      for (int64_t task = begin; task < end; ++task) {
        const int64_t index = task / bands;
        const int64_t first = task % bands * kBand;
        const int64_t width = std::min(kBand, columns - first);
        auto whole = MatrixAt<Matrix<Eigen::RowMajor>>(out, index);
        auto band = whole.middleCols(first, width);
        if (!adds) band.setZero();
        VisitMatrix(a, index, [&](const auto& left) {
          VisitMatrix(b, index, [&](const auto& right) {
            band.noalias() += left * right.middleCols(first, width);
          });
        });
      }
    });
    return out;
  }

 private:
  // The columns of one task. It is fixed, so that the bits do not depend on the threads.
  static constexpr int64_t kBand = 256;

  const phi::CPUContext& context_;
};

}  // namespace

std::unique_ptr<Products> MakeEigenProducts(const phi::CPUContext& context) {
  return std::make_unique<EigenProducts>(context);
}

}  // namespace lstm
