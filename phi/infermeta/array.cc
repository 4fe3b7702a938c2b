#include "phi/infermeta/array.h"

#include "phi/infermeta/expect.h"
#include "phi/infermeta/slice_array.h"

namespace phi::inline v1 {
namespace {

void ExpectEntryType(const char* name, const MetaTensor& entry, const TensorArray& array) {
  if (const DataType dtype = array.dtype(); dtype != DataType::UNDEFINED)
    ExpectDataType(name, entry, dtype);
}

}  // namespace

void ArrayReadInferMeta(const TensorArray& array, const Scalar& i, MetaTensor* out) {
  const size_t index = EntryIndex(i);
  out->share_meta(WrittenEntry("array", array.at(index), static_cast<int64_t>(index)));
}

void ArrayReadGradInferMeta(const TensorArray& array, const MetaTensor& out_grad, const Scalar& i,
                            TensorArray* array_grad) {
  const auto index = static_cast<int64_t>(EntryIndex(i));
  WrittenEntry("array", array.at(index), index);
  SliceArrayDenseGradInferMeta(array, out_grad, {index}, array_grad);
}

void ArrayReadGradAddInferMeta(const TensorArray& array_grad, const MetaTensor& out_grad,
                               const Scalar& i) {
  ExpectEntryType("out_grad", out_grad, array_grad);
  if (const DenseTensor* entry = FindEntry(array_grad, i))
    ExpectGradient(out_grad, entry->dtype(), entry->dims());
}

void ArrayWriteInferMeta(const TensorArray& array, const MetaTensor& x) {
  ExpectEntryType("x", x, array);
}

void ArrayWriteGradInferMeta(const MetaTensor& x, const TensorArray& out_grad, const Scalar& i,
                             MetaTensor* x_grad) {
  ExpectEntryType("x", x, out_grad);
  if (const DenseTensor* entry = FindEntry(out_grad, i))
    ExpectGradient(*entry, x.dtype(), x.dims());
  x_grad->share_meta(x);
}

void ArrayLengthInferMeta(MetaTensor* out) { out->set(DataType::INT64, {1}); }

}  // namespace phi::inline v1
