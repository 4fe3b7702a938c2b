# Every op of the library. docs/add-an-op.md describes the keys.

# Slices of a tensor

- op: slice
  args: (Tensor input, int64_t[] axes, IntArray starts, IntArray ends, int64_t[] infer_flags = {},
    int64_t[] decrease_axis = {})
  output: Tensor(out)
  dtypes: all
  kernel:
    param: [input, axes, starts, ends, decrease_axis]
  backward: slice_grad
  doc: Copies input[start:end] along each of axes, then drops the axes in decrease_axis.

- backward_op: slice_grad
  args: (Tensor input, Tensor out_grad, int64_t[] axes, IntArray starts, IntArray ends,
    int64_t[] infer_flags = {}, int64_t[] decrease_axis = {})
  output: Tensor(input_grad)
  dtypes: all
  kernel:
    param: [out_grad, axes, starts, ends, decrease_axis]
  no_need_buffer: input
  doc: Zeros of input's shape, with out_grad in the sliced part.

- op: strided_slice
  args: (Tensor x, int[] axes, IntArray starts, IntArray ends, IntArray strides)
  output: Tensor(out)
  dtypes: all
  kernel:
    source: phi/kernels/slice.h
  backward: strided_slice_grad
  doc: Copies x[start:end:stride] along each of axes.

- backward_op: strided_slice_grad
  args: (Tensor x, Tensor out_grad, int[] axes, IntArray starts, IntArray ends, IntArray strides)
  output: Tensor(x_grad)
  dtypes: all
  kernel:
    param: [out_grad, axes, starts, ends, strides]
  no_need_buffer: x
  doc: Zeros of x's shape, with out_grad in the sliced part.

- op: strided_slice_raw
  args: (Tensor x, int[] axes, IntArray starts, IntArray ends, IntArray strides,
    int[] infer_flags = {}, int[] decrease_axis = {})
  output: Tensor(out)
  dtypes: all
  kernel:
    source: phi/kernels/slice.h
    param: [x, axes, starts, ends, strides, decrease_axis]
  backward: strided_slice_raw_grad
  doc: Like strided_slice, then drops the axes in decrease_axis.

- backward_op: strided_slice_raw_grad
  args: (Tensor x, Tensor out_grad, int[] axes, IntArray starts, IntArray ends, IntArray strides,
    int[] infer_flags = {}, int[] decrease_axis = {})
  output: Tensor(x_grad)
  dtypes: all
  kernel:
    param: [out_grad, axes, starts, ends, strides, decrease_axis]
  no_need_buffer: x
  doc: Zeros of x's shape, with out_grad in the sliced part.

- op: strided_slice_grad_add
  args: (Tensor x_grad, Tensor out_grad, int[] axes, IntArray starts, IntArray ends,
    IntArray strides, int[] decrease_axis = {})
  output: Tensor(out)
  dtypes: all
  kernel:
    source: phi/kernels/slice.h
  inplace: (x_grad -> out)
  doc: Adds out_grad to the sliced part of x_grad. In place, it touches only that part.

- op: caffe2_slice
  args: (Tensor x, IntArray starts, IntArray ends)
  output: Tensor(out)
  dtypes: all
  kernel:
    source: phi/kernels/slice.h
  backward: caffe2_slice_grad
  doc: Slices the leading axes with Caffe2's bounds, where a negative v means size + 1 + v.

- backward_op: caffe2_slice_grad
  args: (Tensor x, Tensor out_grad, IntArray starts, IntArray ends)
  output: Tensor(x_grad)
  dtypes: all
  kernel:
    param: [out_grad, starts, ends]
  no_need_buffer: x
  doc: Zeros of x's shape, with out_grad in the sliced part.

# Slices of a TensorArray

- op: slice_array
  args: (TensorArray input, IntArray starts, IntArray ends)
  output: TensorArray(out)
  dtypes: all
  backward: slice_array_grad
  doc: Copies the entries input[start:end].

- backward_op: slice_array_grad
  args: (TensorArray input, TensorArray out_grad, IntArray starts, IntArray ends)
  output: TensorArray(input_grad)
  dtypes: all
  kernel:
    param: [out_grad, starts, ends]
  no_need_buffer: input
  doc: The entries of out_grad where they came from, and zeros shaped like input's elsewhere.

- op: slice_array_dense
  args: (TensorArray input, IntArray starts)
  output: Tensor(out)
  dtypes: all
  kernel:
    source: phi/kernels/slice_array.h
  backward: slice_array_dense_grad
  doc: Copies the entry input[start].

- backward_op: slice_array_dense_grad
  args: (TensorArray input, Tensor out_grad, IntArray starts)
  output: TensorArray(input_grad)
  dtypes: all
  kernel:
    param: [out_grad, starts]
  no_need_buffer: input
  doc: out_grad at the entry it came from, and zeros shaped like input's elsewhere.

- op: strided_slice_array
  args: (TensorArray x, int[] axes, IntArray starts, IntArray ends, IntArray strides,
    int[] infer_flags = {}, int[] decrease_axis = {})
  output: TensorArray(out)
  dtypes: all
  kernel:
    source: phi/kernels/slice_array.h
    param: [x, axes, starts, ends, strides]
  backward: strided_slice_array_grad
  doc: Copies the entries x[start:end:stride].

- backward_op: strided_slice_array_grad
  args: (TensorArray x, TensorArray out_grad, int[] axes, IntArray starts, IntArray ends,
    IntArray strides, int[] infer_flags = {}, int[] decrease_axis = {})
  output: TensorArray(x_grad)
  dtypes: all
  kernel:
    param: [out_grad, axes, starts, ends, strides]
  no_need_buffer: x
  doc: The entries of out_grad where they came from, and zeros shaped like x's elsewhere.

# Assignment to a slice

- op: set_value
  args: (Tensor x, IntArray starts, IntArray ends, IntArray steps, int64_t[] axes,
    int64_t[] decrease_axes, int64_t[] none_axes, int64_t[] shape, Scalar[] values)
  output: Tensor(out)
  dtypes: all
  inplace: (x -> out)
  backward: set_value_grad
  doc: x with a slice replaced by the numbers in values, which have the given shape and broadcast.

- backward_op: set_value_grad
  args: (Tensor out_grad, IntArray starts, IntArray ends, IntArray steps, int64_t[] axes,
    int64_t[] decrease_axes = {}, int64_t[] none_axes = {})
  output: Tensor(x_grad)
  dtypes: all
  kernel:
    func: set_value_with_scalar_grad
    param: [out_grad, starts, ends, steps, axes]
  inplace: (out_grad -> x_grad)
  doc: out_grad with zeros in the replaced slice.

- op: set_value_with_tensor
  args: (Tensor x, Tensor values, IntArray starts, IntArray ends, IntArray steps, int64_t[] axes,
    int64_t[] decrease_axes = {}, int64_t[] none_axes = {})
  output: Tensor(out)
  dtypes: all
  kernel:
    source: phi/kernels/set_value.h
  inplace: (x -> out)
  backward: set_value_with_tensor_grad
  doc: x with a slice replaced by values, which broadcasts to it.

- backward_op: set_value_with_tensor_grad
  args: (Tensor values, Tensor out_grad, IntArray starts, IntArray ends, IntArray steps,
    int64_t[] axes, int64_t[] decrease_axes = {}, int64_t[] none_axes = {})
  output: Tensor(x_grad), Tensor(values_grad)
  dtypes: all
  kernel:
    func: set_value_grad
    param: [out_grad, starts, ends, steps, axes, decrease_axes, none_axes]
  no_need_buffer: values
  inplace: (out_grad -> x_grad)
  doc: out_grad with zeros in the replaced slice, and that slice summed to the shape of values.
