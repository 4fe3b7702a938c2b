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

# Joining and splitting

- op: concat
  args: (Tensor[] x, Scalar axis = 0)
  output: Tensor(out)
  dtypes: all
  kernel:
    source: phi/kernels/join.h
  backward: concat_grad
  doc: The tensors side by side along axis.

- backward_op: concat_grad
  args: (Tensor[] x, Tensor out_grad, Scalar axis = 0)
  output: Tensor[](x_grad){x.size()}
  dtypes: all
  no_need_buffer: x
  doc: out_grad cut into the shapes of x.

- op: stack
  args: (Tensor[] x, int axis = 0)
  output: Tensor(out)
  dtypes: all
  kernel:
    source: phi/kernels/join.h
  backward: stack_grad
  doc: Tensors of one shape along a new axis.

- backward_op: stack_grad
  args: (Tensor[] x, Tensor out_grad, int axis = 0)
  output: Tensor[](x_grad){x.size()}
  dtypes: all
  no_need_buffer: x
  doc: Each step of out_grad along axis.

- op: split
  args: (Tensor x, IntArray sections, Scalar axis = 0)
  output: Tensor[](out){sections.size()}
  dtypes: all
  kernel:
    param: [x, axis]
    source: phi/kernels/join.h
  backward: split_grad
  doc: Copies of pieces of x with these lengths along axis. One may be -1, for the rest.

- backward_op: split_grad
  args: (Tensor[] out_grad, Scalar axis = 0)
  output: Tensor(x_grad)
  dtypes: all
  doc: The gradients side by side along axis.

- op: split_with_num
  args: (Tensor x, int num, Scalar axis = 0)
  output: Tensor[](out){num}
  dtypes: all
  kernel:
    param: [x, axis]
    source: phi/kernels/join.h
  backward: split_with_num_grad
  doc: Copies of num equal pieces of x along axis.

- backward_op: split_with_num_grad
  args: (Tensor[] out_grad, Scalar axis = 0)
  output: Tensor(x_grad)
  dtypes: all
  infer_meta:
    func: SplitGradInferMeta
  doc: The gradients side by side along axis.

- op: unstack
  args: (Tensor x, int axis = 0, int num = 0)
  output: Tensor[](out){x.dims()[axis]}
  dtypes: all
  kernel:
    param: [x, axis]
    source: phi/kernels/join.h
  backward: unstack_grad
  doc: A copy of each step of x along axis. If num is not 0, it must be their number.

- backward_op: unstack_grad
  args: (Tensor[] out_grad, int axis = 0)
  output: Tensor(x_grad)
  dtypes: all
  doc: The gradients along a new axis.

- op: add_n
  args: (Tensor[] inputs)
  output: Tensor(out)
  dtypes: all
  kernel:
    source: phi/kernels/join.h
  backward: add_n_grad
  doc: The sum of tensors of one shape, rounded once.

- backward_op: add_n_grad
  args: (Tensor[] inputs, Tensor out_grad)
  output: Tensor[](inputs_grad){inputs.size()}
  dtypes: all
  no_need_buffer: inputs
  kernel:
    param: [out_grad]
  doc: A copy of out_grad for each input.

# Reordering, repeating and padding

- op: transpose
  args: (Tensor x, int[] perm)
  output: Tensor(out)
  dtypes: all
  kernel:
    source: phi/kernels/rearrange.h
  backward: transpose_grad
  doc: A contiguous copy of x whose axis i is the axis perm[i] of x.

- backward_op: transpose_grad
  args: (Tensor out_grad, int[] perm)
  output: Tensor(x_grad)
  dtypes: all
  doc: out_grad with the transposition undone.

- op: flip
  args: (Tensor x, int[] axis)
  output: Tensor(out)
  dtypes: all
  kernel:
    source: phi/kernels/rearrange.h
  backward: flip_grad
  doc: A copy of x that is reversed along each of these axes.

- backward_op: flip_grad
  args: (Tensor out_grad, int[] axis)
  output: Tensor(x_grad)
  dtypes: all
  infer_meta:
    func: FlipInferMeta
  doc: out_grad reversed along the same axes.

- op: expand
  args: (Tensor x, IntArray shape = {})
  output: Tensor(out)
  dtypes: all
  kernel:
    param: [x]
    source: phi/kernels/rearrange.h
  backward: expand_grad
  doc: A copy of x broadcast to shape, in which -1 keeps an axis's length.

- backward_op: expand_grad
  args: (Tensor x, Tensor out_grad, IntArray shape = {})
  output: Tensor(x_grad)
  dtypes: all
  no_need_buffer: x
  kernel:
    param: [out_grad]
  doc: out_grad summed to the shape of x.

- op: tile
  args: (Tensor x, IntArray repeat_times = {})
  output: Tensor(out)
  dtypes: all
  kernel:
    param: [x]
  backward: tile_grad
  doc: x repeated along each axis. The shorter of its shape and repeat_times gets 1s in front.

- backward_op: tile_grad
  args: (Tensor x, Tensor out_grad, IntArray repeat_times = {})
  output: Tensor(x_grad)
  dtypes: all
  no_need_buffer: x
  kernel:
    param: [out_grad]
  doc: The sum of the tiles of out_grad.

- op: pad
  args: (Tensor x, int[] paddings, Scalar pad_value = 0)
  output: Tensor(out)
  dtypes: all
  kernel:
    source: phi/kernels/rearrange.h
  backward: pad_grad
  doc: x in a border of pad_value. paddings has the lengths before and after each axis in turn.

- backward_op: pad_grad
  args: (Tensor out_grad, int[] paddings, Scalar pad_value = 0)
  output: Tensor(x_grad)
  dtypes: all
  infer_meta:
    param: [out_grad, paddings]
  kernel:
    param: [out_grad, paddings]
  doc: out_grad without its border.

- op: arange
  args: (Scalar start, Scalar end, Scalar step = 1, DataType dtype = DataType::INT64,
    Place place = CPUPlace())
  output: Tensor(out)
  dtypes: numeric
  infer_meta:
    param: [start, end, step, dtype]
  kernel:
    param: [start, step]
  doc: >
    The numbers start + i * step that come before end. In C++ the context decides the device, not
    place.

# Gathering

- op: gather
  args: (Tensor x, Tensor index, Scalar axis = 0)
  output: Tensor(out)
  dtypes: all
  backward: gather_grad
  doc: The steps of x along axis that index names. An index with no axes drops that axis.

- backward_op: gather_grad
  args: (Tensor x, Tensor index, Tensor out_grad, Scalar axis = 0)
  output: Tensor(x_grad)
  dtypes: all
  no_need_buffer: x
  kernel:
    param: [index, out_grad, axis]
    data_type: out_grad
  doc: For each step of x along axis, the sum of those of out_grad that came from it.

- op: index_select
  args: (Tensor x, Tensor index, int axis = 0)
  output: Tensor(out)
  dtypes: all
  infer_meta:
    func: GatherInferMeta
  kernel:
    source: phi/kernels/gather.h
  backward: index_select_grad
  doc: The same as gather.

- backward_op: index_select_grad
  args: (Tensor x, Tensor index, Tensor out_grad, int axis = 0)
  output: Tensor(x_grad)
  dtypes: all
  no_need_buffer: x
  infer_meta:
    func: GatherGradInferMeta
  kernel:
    param: [index, out_grad, axis]
    data_type: out_grad
  doc: The same as gather_grad.

# Entries of a TensorArray

- op: array_read
  args: (TensorArray array, Scalar i)
  output: Tensor(out)
  dtypes: all
  entry: i
  kernel:
    source: phi/kernels/array.h
  backward: array_read_grad
  doc: Copies the entry array[i].

- backward_op: array_read_grad
  args: (TensorArray array, Tensor out_grad, Scalar i)
  output: TensorArray(array_grad)
  dtypes: all
  no_need_buffer: array
  kernel:
    param: [out_grad, i]
  doc: out_grad at entry i, and zeros shaped like array's elsewhere.

- op: array_read_grad_add
  args: (TensorArray array_grad, Tensor out_grad, Scalar i)
  output: TensorArray(out)
  dtypes: all
  inplace: (array_grad -> out)
  entry: i
  kernel:
    data_type: out_grad
    source: phi/kernels/array.h
  doc: Adds out_grad to entry i of array_grad, in which an unwritten entry counts as zeros.

- op: array_write
  args: (TensorArray array, Tensor x, Scalar i)
  output: TensorArray(out)
  dtypes: all
  no_need_buffer: array
  inplace: (array -> out)
  entry: i
  infer_meta:
    param: [array, x]
  kernel:
    data_type: x
    source: phi/kernels/array.h
  backward: array_write_grad
  doc: array with a copy of x as its entry i. It grows if it must, with unwritten entries.

- backward_op: array_write_grad
  args: (Tensor x, TensorArray out_grad, Scalar i)
  output: TensorArray(array_grad), Tensor(x_grad)
  dtypes: all
  no_need_buffer: x
  inplace: (out_grad -> array_grad)
  entry: i
  kernel:
    param: [out_grad, i]
    data_type: x
  doc: out_grad with entry i unwritten; and that entry, or zeros if it has none.

- op: array_length
  args: (TensorArray x)
  output: Tensor(out)
  dtypes: int64
  no_need_buffer: x
  infer_meta:
    param: []
  kernel:
    data_type: DataType::INT64
    source: phi/kernels/array.h
  doc: The number of entries, in the shape [1].

- op: array_to_tensor
  args: (TensorArray x, int axis = 0, bool use_stack = false)
  output: Tensor(out), Tensor(out_index)
  dtypes: all
  intermediate: out_index
  kernel:
    param: [x, axis]
    source: phi/kernels/join.h
  backward: tensor_to_array
  doc: >
    The entries concatenated or stacked along axis; and as int32, each one's own length along that
    axis, or 1 if it has no such axis.

- backward_op: tensor_to_array
  args: (TensorArray x, Tensor out_grad, int axis = 0, bool use_stack = false)
  output: TensorArray(x_grad)
  dtypes: all
  no_need_buffer: x
  kernel:
    param: [out_grad, axis]
  doc: out_grad cut into the shapes of the entries of x.

# Arithmetic

- op: add
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: numeric
  formula: x + y
  raw: true
  inplace: (x -> out)
  backward: auto
  backward_args: (Tensor x, Tensor y, Tensor out_grad, int axis = -1)
  doc: The sum of x and y.

- op: subtract
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: numeric
  formula: x - y
  raw: true
  inplace: (x -> out)
  backward: auto
  backward_args: (Tensor x, Tensor y, Tensor out_grad, int axis = -1)
  doc: x less y.

- op: multiply
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: numeric
  formula: x * y
  raw: true
  inplace: (x -> out)
  backward: auto
  backward_args: (Tensor x, Tensor y, Tensor out_grad, int axis = -1)
  doc: The product of x and y.

- op: divide
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: numeric
  formula: x / y
  raw: true
  inplace: (x -> out)
  backward: auto
  backward_args: (Tensor x, Tensor y, Tensor out, Tensor out_grad, int axis = -1)
  doc: x over y. Integers truncate.

- op: maximum
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: numeric
  formula: maximum(x, y)
  raw: true
  inplace: (x -> out)
  backward: auto
  doc: The larger of x and y; NaN if either is.

- op: minimum
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: numeric
  formula: minimum(x, y)
  raw: true
  inplace: (x -> out)
  backward: auto
  doc: The smaller of x and y; NaN if either is.

- op: remainder
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: numeric
  formula: remainder(x, y)
  raw: true
  inplace: (x -> out)
  backward: auto
  doc: What floor_divide leaves, with the sign of y.

- op: floor_divide
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: numeric
  formula: floor_divide(x, y)
  raw: true
  inplace: (x -> out)
  doc: x over y, rounded down.

- op: elementwise_pow
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: numeric
  formula: pow(x, y)
  raw: true
  inplace: (x -> out)
  backward: auto
  doc: x to the power y.

- op: roi_feature_boost
  args: (Tensor x, Tensor scores)
  output: Tensor(out)
  dtypes: floating
  inplace: (x -> out)
  backward: roi_feature_boost_grad
  doc: Row r of x times scores[r]. The scores have the shape [R] or [R, 1].

- backward_op: roi_feature_boost_grad
  args: (Tensor x, Tensor scores, Tensor out_grad)
  output: Tensor(x_grad), Tensor(scores_grad)
  dtypes: floating
  optional: x
  inplace: (out_grad -> x_grad)
  doc: Both gradients of roi_feature_boost. x is needed only for scores_grad.

- op: cast
  args: (Tensor x, DataType dtype)
  output: Tensor(out)
  dtypes: numeric, bool, float8_e4m3fn, float8_e5m2
  kernel:
    param: [x]
  backward: cast_grad
  doc: x in another dtype. A float is truncated and held to an integer's range, and NaN gives 0.

- backward_op: cast_grad
  args: (Tensor x, Tensor out_grad)
  output: Tensor(x_grad)
  dtypes: floating, float8_e4m3fn, float8_e5m2
  no_need_buffer: x
  kernel:
    param: [out_grad]
  doc: out_grad in x's dtype.

- op: full
  args: (IntArray shape, Scalar value, DataType dtype = DataType::FLOAT32, Place place = CPUPlace())
  output: Tensor(out)
  dtypes: all
  infer_meta:
    param: [shape, value, dtype]
  kernel:
    param: [value]
  doc: A tensor that holds value everywhere. In C++ the context decides the device, not place.

# Comparisons and logic

- op: less_than
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: numeric, bool
  formula: x < y
  raw: true
  doc: Whether x is less than y.

- op: less_equal
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: numeric, bool
  formula: x <= y
  raw: true
  doc: Whether x is at most y.

- op: greater_than
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: numeric, bool
  formula: x > y
  raw: true
  doc: Whether x is greater than y.

- op: greater_equal
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: numeric, bool
  formula: x >= y
  raw: true
  doc: Whether x is at least y.

- op: equal
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: numeric, bool
  formula: x == y
  raw: true
  doc: Whether x is exactly y.

- op: not_equal
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: numeric, bool
  formula: x != y
  raw: true
  doc: Whether x is other than y.

- op: logical_and
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: numeric, bool
  formula: x and y
  raw: true
  doc: Whether both x and y are not zero.

- op: logical_or
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: numeric, bool
  formula: x or y
  raw: true
  doc: Whether x or y is not zero.

- op: logical_xor
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: numeric, bool
  formula: xor(x, y)
  raw: true
  doc: Whether exactly one of x and y is not zero.

- op: logical_not
  args: (Tensor x)
  output: Tensor(out)
  dtypes: numeric, bool
  formula: not x
  doc: Whether x is zero.

- op: bitwise_and
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: integer, bool
  formula: bitwise_and(x, y)
  raw: true
  inplace: (x -> out)
  doc: The and of each bit of x and y.

- op: bitwise_or
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: integer, bool
  formula: bitwise_or(x, y)
  raw: true
  inplace: (x -> out)
  doc: The or of each bit of x and y.

- op: bitwise_xor
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: integer, bool
  formula: bitwise_xor(x, y)
  raw: true
  inplace: (x -> out)
  doc: The xor of each bit of x and y.

- op: bitwise_not
  args: (Tensor x)
  output: Tensor(out)
  dtypes: integer, bool
  formula: bitwise_not(x)
  inplace: (x -> out)
  doc: x with each bit flipped.

- op: where
  args: (Tensor condition, Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: numeric, bool
  bool_inputs: condition
  formula: where(condition, x, y)
  backward: auto
  doc: x where condition holds, and y elsewhere.

# Functions of one tensor

- op: scale
  args: (Tensor x, Scalar scale = 1.0, Scalar bias = 0.0, bool bias_after_scale = true)
  output: Tensor(out)
  dtypes: numeric
  formula: where(bias_after_scale, scale * x + bias, scale * (x + bias))
  inplace: (x -> out)
  backward: auto
  doc: x times scale, with bias added after or before.

- op: clip
  args: (Tensor x, Scalar min, Scalar max)
  output: Tensor(out)
  dtypes: numeric
  requires: min <= max
  formula: minimum(maximum(x, min), max)
  inplace: (x -> out)
  backward:
    x: where(x > min and x < max, out_grad, 0)
  doc: x held between min and max. The gradient is 0 at the bounds.

- op: abs
  args: (Tensor x)
  output: Tensor(out)
  dtypes: numeric
  formula: abs(x)
  inplace: (x -> out)
  backward: auto
  doc: The absolute value.

- op: square
  args: (Tensor x)
  output: Tensor(out)
  dtypes: numeric
  formula: square(x)
  inplace: (x -> out)
  backward: auto
  doc: x times x.

- op: pow
  args: (Tensor x, Scalar y = 1)
  output: Tensor(out)
  dtypes: numeric
  formula: where(y == 2, x * x, where(y == 3, x * x * x, pow(x, y)))
  inplace: (x -> out)
  backward: auto
  doc: x to the power of the number y.

- op: log
  args: (Tensor x)
  output: Tensor(out)
  dtypes: floating
  formula: log(x)
  inplace: (x -> out)
  backward: auto
  doc: The natural logarithm.

- op: exp
  args: (Tensor x)
  output: Tensor(out)
  dtypes: floating
  formula: exp(x)
  inplace: (x -> out)
  backward: auto
  backward_args: (Tensor out, Tensor out_grad)
  doc: e to the power x.

- op: sqrt
  args: (Tensor x)
  output: Tensor(out)
  dtypes: floating
  formula: sqrt(x)
  inplace: (x -> out)
  backward: auto
  backward_args: (Tensor out, Tensor out_grad)
  doc: The square root.

- op: rsqrt
  args: (Tensor x)
  output: Tensor(out)
  dtypes: floating
  formula: rsqrt(x)
  inplace: (x -> out)
  backward: auto
  backward_args: (Tensor out, Tensor out_grad)
  doc: One over the square root.

- op: tanh
  args: (Tensor x)
  output: Tensor(out)
  dtypes: floating
  formula: tanh(x)
  inplace: (x -> out)
  backward: auto
  backward_args: (Tensor out, Tensor out_grad)
  doc: The hyperbolic tangent.

- op: sigmoid
  args: (Tensor x)
  output: Tensor(out)
  dtypes: floating
  formula: sigmoid(x)
  inplace: (x -> out)
  backward: auto
  backward_args: (Tensor out, Tensor out_grad)
  doc: 1 / (1 + exp(-x)).

# Activations

- op: relu
  args: (Tensor x)
  output: Tensor(out)
  dtypes: floating
  formula: maximum(x, 0)
  inplace: (x -> out)
  backward:
    x: where(out > 0, out_grad, 0)
  backward_args: (Tensor out, Tensor out_grad)
  doc: x where it is positive, and 0 elsewhere.

- op: leaky_relu
  args: (Tensor x, double negative_slope = 0.02)
  output: Tensor(out)
  dtypes: floating
  formula: where(x > 0, x, negative_slope * x)
  inplace: (x -> out)
  backward: auto
  doc: x where it is positive, and x times negative_slope elsewhere.

- op: gelu
  args: (Tensor x, bool approximate = false)
  output: Tensor(out)
  dtypes: floating
  formula: |
    exact = 0.5 * erfc(-0.7071067811865476 * x);
    near = minimum(maximum(x, -30), 30);
    fitted = sigmoid(1.5957691216057308 * (near + 0.044715 * near * near * near));
    x * where(approximate, fitted, exact)
  inplace: (x -> out)
  backward: auto
  doc: x times the normal distribution function at x, or its tanh approximation.

- op: silu
  args: (Tensor x)
  output: Tensor(out)
  dtypes: floating
  formula: x * sigmoid(x)
  inplace: (x -> out)
  backward: auto
  backward_args: (Tensor x, Tensor out, Tensor out_grad)
  doc: x times its sigmoid.

- op: softplus
  args: (Tensor x, double beta = 1, double threshold = 20)
  output: Tensor(out)
  dtypes: floating
  formula: |
    z = beta * x;
    where(z > threshold, x, (maximum(z, 0) + log1p(exp(-abs(z)))) / beta)
  inplace: (x -> out)
  backward:
    x: where(z > threshold, out_grad, out_grad * sigmoid(z))
  doc: log(1 + exp(beta x)) / beta, or x where beta x is above threshold.

- op: swiglu
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: floating
  formula: x * sigmoid(x) * y
  backward: auto
  doc: silu(x) times y.

- op: lstm_cell
  args: (Tensor input_gate, Tensor forget_gate, Tensor cell_gate, Tensor output_gate, Tensor h,
    Tensor c, Tensor mask)
  output: Tensor(next_h), Tensor(next_c)
  dtypes: floating
  bool_inputs: mask
  formula: |
    cell = sigmoid(forget_gate) * c + sigmoid(input_gate) * tanh(cell_gate);
    next_h = where(mask, sigmoid(output_gate) * tanh(cell), h);
    next_c = where(mask, cell, c)
  backward: auto
  doc: One step of an LSTM, from its gates before their activations. Where mask is false, h and c pass through.

# Reductions

- op: sum
  args: (Tensor x, IntArray axis = {}, DataType dtype = DataType::UNDEFINED, bool keepdim = false)
  output: Tensor(out)
  dtypes: numeric, bool
  kernel:
    param: [x, axis]
    source: phi/kernels/reduce.h
  backward: sum_grad
  doc: The sum over the axes, or over all if none is given. Integers and bools give int64 by default.

- op: sum_raw
  args: (Tensor x, IntArray axis = {}, bool keepdim = false, bool reduce_all = false,
    DataType dtype = DataType::UNDEFINED)
  output: Tensor(out)
  dtypes: numeric, bool
  kernel:
    param: [x, axis, reduce_all]
    source: phi/kernels/reduce.h
  doc: Like sum, and over all axes if reduce_all is set.

- backward_op: sum_grad
  args: (Tensor x, Tensor out_grad, IntArray axis = {}, bool keepdim = false, bool reduce_all = false)
  output: Tensor(x_grad)
  dtypes: numeric
  no_need_buffer: x
  kernel:
    name: ReduceSumGradKernel
    param: [out_grad, axis, reduce_all]
    source: phi/kernels/reduce_grad.h
  doc: out_grad repeated to x's shape, in x's dtype.

- op: mean
  args: (Tensor x, IntArray axis = {}, bool keepdim = false)
  output: Tensor(out)
  dtypes: numeric
  infer_meta:
    func: ReduceInferMeta
  kernel:
    param: [x, axis]
    source: phi/kernels/reduce.h
  backward: mean_grad
  doc: The mean over the axes. That of integers truncates.

- backward_op: mean_grad
  args: (Tensor x, Tensor out_grad, IntArray axis = {}, bool keepdim = false, bool reduce_all = false)
  output: Tensor(x_grad)
  dtypes: floating
  no_need_buffer: x
  infer_meta:
    func: ReduceGradInferMeta
  kernel:
    name: ReduceMeanGradKernel
    param: [out_grad, axis, reduce_all]
    source: phi/kernels/reduce_grad.h
  doc: out_grad over the number of terms, repeated to x's shape.

- op: prod
  args: (Tensor x, IntArray axis = {}, bool keepdim = false, bool reduce_all = false)
  output: Tensor(out)
  dtypes: numeric, bool
  kernel:
    param: [x, axis, reduce_all]
    source: phi/kernels/reduce.h
  backward: prod_grad
  doc: The product over the axes. Integers and bools give int64.

- backward_op: prod_grad
  args: (Tensor x, Tensor out, Tensor out_grad, IntArray axis = {}, bool keepdim = false, bool reduce_all = false)
  output: Tensor(x_grad)
  dtypes: floating
  no_need_buffer: out
  infer_meta:
    func: ReduceGradInferMeta
    param: [x, out_grad, axis, keepdim, reduce_all]
  kernel:
    param: [x, out_grad, axis, reduce_all]
    source: phi/kernels/reduce_grad.h
  doc: out_grad times the product of the other factors, also where some are zero.

- op: max
  args: (Tensor x, IntArray axis = {}, bool keepdim = false)
  output: Tensor(out)
  dtypes: numeric
  infer_meta:
    func: ExtremeInferMeta
  kernel:
    param: [x, axis]
    source: phi/kernels/reduce.h
  backward: max_grad
  doc: The largest value over the axes; NaN if there is one.

- op: max_raw
  args: (Tensor x, IntArray axis = {}, bool keepdim = false, bool reduce_all = false)
  output: Tensor(out)
  dtypes: numeric
  infer_meta:
    func: ExtremeRawInferMeta
  kernel:
    param: [x, axis, reduce_all]
    source: phi/kernels/reduce.h
  doc: Like max, and over all axes if reduce_all is set.

- backward_op: max_grad
  args: (Tensor x, Tensor out, Tensor out_grad, IntArray axis = {}, bool keepdim = false, bool reduce_all = false)
  output: Tensor(x_grad)
  dtypes: floating
  no_need_buffer: out
  infer_meta:
    func: ReduceGradInferMeta
    param: [x, out_grad, axis, keepdim, reduce_all]
  kernel:
    name: ReduceMaxGradKernel
    param: [x, out_grad, axis, reduce_all]
    source: phi/kernels/reduce_grad.h
  doc: out_grad, shared evenly among the largest values.

- op: amax
  args: (Tensor x, int64_t[] axis = {}, bool keepdim = false)
  output: Tensor(out)
  dtypes: numeric
  infer_meta:
    func: ExtremeInferMeta
  kernel:
    name: AMaxKernel
    param: [x, axis]
    source: phi/kernels/reduce.h
  backward: amax_grad
  doc: The same as max.

- backward_op: amax_grad
  args: (Tensor x, Tensor out, Tensor out_grad, int64_t[] axis = {}, bool keepdim = false, bool reduce_all = false)
  output: Tensor(x_grad)
  dtypes: floating
  no_need_buffer: out
  infer_meta:
    func: ReduceGradInferMeta
    param: [x, out_grad, axis, keepdim, reduce_all]
  kernel:
    name: ReduceAMaxGradKernel
    param: [x, out_grad, axis, reduce_all]
    source: phi/kernels/reduce_grad.h
  doc: The same as max_grad.

- op: argmax
  args: (Tensor x, Scalar axis, bool keepdims = false, bool flatten = false,
    DataType dtype = DataType::INT64)
  output: Tensor(out)
  dtypes: numeric
  infer_meta:
    func: ArgExtremeInferMeta
  kernel:
    name: ArgMaxKernel
    param: [x, axis, flatten]
    source: phi/kernels/reduce.h
  doc: The index of the first largest value or NaN along axis, or with flatten in the whole tensor.

- op: min
  args: (Tensor x, IntArray axis = {}, bool keepdim = false)
  output: Tensor(out)
  dtypes: numeric
  infer_meta:
    func: ExtremeInferMeta
  kernel:
    param: [x, axis]
    source: phi/kernels/reduce.h
  backward: min_grad
  doc: The smallest value over the axes; NaN if there is one.

- op: min_raw
  args: (Tensor x, IntArray axis = {}, bool keepdim = false, bool reduce_all = false)
  output: Tensor(out)
  dtypes: numeric
  infer_meta:
    func: ExtremeRawInferMeta
  kernel:
    param: [x, axis, reduce_all]
    source: phi/kernels/reduce.h
  doc: Like min, and over all axes if reduce_all is set.

- backward_op: min_grad
  args: (Tensor x, Tensor out, Tensor out_grad, IntArray axis = {}, bool keepdim = false, bool reduce_all = false)
  output: Tensor(x_grad)
  dtypes: floating
  no_need_buffer: out
  infer_meta:
    func: ReduceGradInferMeta
    param: [x, out_grad, axis, keepdim, reduce_all]
  kernel:
    name: ReduceMinGradKernel
    param: [x, out_grad, axis, reduce_all]
    source: phi/kernels/reduce_grad.h
  doc: out_grad, shared evenly among the smallest values.

- op: amin
  args: (Tensor x, int64_t[] axis = {}, bool keepdim = false)
  output: Tensor(out)
  dtypes: numeric
  infer_meta:
    func: ExtremeInferMeta
  kernel:
    name: AMinKernel
    param: [x, axis]
    source: phi/kernels/reduce.h
  backward: amin_grad
  doc: The same as min.

- backward_op: amin_grad
  args: (Tensor x, Tensor out, Tensor out_grad, int64_t[] axis = {}, bool keepdim = false, bool reduce_all = false)
  output: Tensor(x_grad)
  dtypes: floating
  no_need_buffer: out
  infer_meta:
    func: ReduceGradInferMeta
    param: [x, out_grad, axis, keepdim, reduce_all]
  kernel:
    name: ReduceAMinGradKernel
    param: [x, out_grad, axis, reduce_all]
    source: phi/kernels/reduce_grad.h
  doc: The same as min_grad.

- op: argmin
  args: (Tensor x, Scalar axis, bool keepdims = false, bool flatten = false,
    DataType dtype = DataType::INT64)
  output: Tensor(out)
  dtypes: numeric
  infer_meta:
    func: ArgExtremeInferMeta
  kernel:
    name: ArgMinKernel
    param: [x, axis, flatten]
    source: phi/kernels/reduce.h
  doc: The index of the first smallest value or NaN along axis, or with flatten in the whole tensor.

- op: all
  args: (Tensor x, int64_t[] axis = {}, bool keepdim = false)
  output: Tensor(out)
  dtypes: numeric, bool
  infer_meta:
    func: TruthInferMeta
  kernel:
    param: [x, axis]
    source: phi/kernels/reduce.h
  doc: Whether every value over the axes is not zero.

- op: any
  args: (Tensor x, int64_t[] axis = {}, bool keepdim = false)
  output: Tensor(out)
  dtypes: numeric, bool
  infer_meta:
    func: TruthInferMeta
  kernel:
    param: [x, axis]
    source: phi/kernels/reduce.h
  doc: Whether any value over the axes is not zero.

- op: logsumexp
  args: (Tensor x, int[] axis = {}, bool keepdim = false, bool reduce_all = false)
  output: Tensor(out)
  dtypes: floating
  infer_meta:
    func: ReduceRawInferMeta
  kernel:
    param: [x, axis, reduce_all]
    source: phi/kernels/reduce.h
  backward: logsumexp_grad
  doc: log(sum(exp(x))) over the axes, without overflow.

- backward_op: logsumexp_grad
  args: (Tensor x, Tensor out, Tensor out_grad, int[] axis = {}, bool keepdim = false, bool reduce_all = false)
  output: Tensor(x_grad)
  dtypes: floating
  no_need_buffer: out
  infer_meta:
    func: ReduceGradInferMeta
    param: [x, out_grad, axis, keepdim, reduce_all]
  kernel:
    param: [x, out_grad, axis, reduce_all]
    source: phi/kernels/reduce_grad.h
  doc: out_grad times the softmax of x over the axes.

- op: softmax
  args: (Tensor x, int axis = -1)
  output: Tensor(out)
  dtypes: floating
  inplace: (x -> out)
  backward: softmax_grad
  doc: exp(x) over its sum along axis.

- backward_op: softmax_grad
  args: (Tensor out, Tensor out_grad, int axis = -1)
  output: Tensor(x_grad)
  dtypes: floating
  inplace: (out_grad -> x_grad)
  doc: The gradient of softmax, from its output.

- op: log_softmax
  args: (Tensor x, int axis = -1)
  output: Tensor(out)
  dtypes: floating
  inplace: (x -> out)
  infer_meta:
    func: SoftmaxInferMeta
  kernel:
    source: phi/kernels/softmax.h
  backward: log_softmax_grad
  doc: The logarithm of softmax, without underflow.

- backward_op: log_softmax_grad
  args: (Tensor out, Tensor out_grad, int axis = -1)
  output: Tensor(x_grad)
  dtypes: floating
  inplace: (out_grad -> x_grad)
  infer_meta:
    func: SoftmaxGradInferMeta
  doc: The gradient of log_softmax, from its output.

- op: squared_distance
  args: (Tensor x, Tensor y, IntArray axis = {}, bool keepdim = false)
  output: Tensor(out)
  dtypes: floating
  formula: square(x - y)
  reduce: sum
  backward: auto
  doc: The sum of (x - y)^2 over the axes of the shape that x and y broadcast to.

# Segments

- op: reduce_slice_sum
  args: (Tensor data, Tensor indices, int64_t axis = 0)
  output: Tensor(out)
  dtypes: numeric
  infer_meta:
    func: ReduceSliceInferMeta
  kernel:
    source: phi/kernels/reduce_slice.h
  backward: reduce_slice_sum_grad
  doc: The sum of each range of axis. indices holds [n, 2] half-open ranges, or [n] boundaries.

- backward_op: reduce_slice_sum_grad
  args: (Tensor data, Tensor indices, Tensor out, Tensor out_grad, int64_t axis = 0)
  output: Tensor(data_grad)
  dtypes: floating
  no_need_buffer: data, out
  infer_meta:
    func: ReduceSliceGradInferMeta
    param: [data, indices, out_grad, axis]
  kernel:
    param: [data, indices, out_grad, axis]
    data_type: out_grad
  doc: The gradient of reduce_slice_sum. It adds up where ranges overlap, and is 0 outside them.

- op: reduce_slice_mean
  args: (Tensor data, Tensor indices, int64_t axis = 0)
  output: Tensor(out)
  dtypes: numeric
  infer_meta:
    func: ReduceSliceInferMeta
  kernel:
    source: phi/kernels/reduce_slice.h
  backward: reduce_slice_mean_grad
  doc: The mean of each range of axis. indices holds [n, 2] half-open ranges, or [n] boundaries.

- backward_op: reduce_slice_mean_grad
  args: (Tensor data, Tensor indices, Tensor out, Tensor out_grad, int64_t axis = 0)
  output: Tensor(data_grad)
  dtypes: floating
  no_need_buffer: data, out
  infer_meta:
    func: ReduceSliceGradInferMeta
    param: [data, indices, out_grad, axis]
  kernel:
    param: [data, indices, out_grad, axis]
    data_type: out_grad
  doc: The gradient of reduce_slice_mean. It adds up where ranges overlap, and is 0 outside them.

- op: reduce_slice_prod
  args: (Tensor data, Tensor indices, int64_t axis = 0)
  output: Tensor(out)
  dtypes: numeric
  infer_meta:
    func: ReduceSliceInferMeta
  kernel:
    source: phi/kernels/reduce_slice.h
  backward: reduce_slice_prod_grad
  doc: The product of each range of axis. indices holds [n, 2] half-open ranges, or [n] boundaries.

- backward_op: reduce_slice_prod_grad
  args: (Tensor data, Tensor indices, Tensor out, Tensor out_grad, int64_t axis = 0)
  output: Tensor(data_grad)
  dtypes: floating
  no_need_buffer: out
  infer_meta:
    func: ReduceSliceGradInferMeta
    param: [data, indices, out_grad, axis]
  kernel:
    param: [data, indices, out_grad, axis]
    data_type: out_grad
  doc: The gradient of reduce_slice_prod. It adds up where ranges overlap, and is 0 outside them.

- op: reduce_slice_max
  args: (Tensor data, Tensor indices, int64_t axis = 0)
  output: Tensor(out)
  dtypes: numeric
  infer_meta:
    func: ReduceSliceInferMeta
  kernel:
    source: phi/kernels/reduce_slice.h
  backward: reduce_slice_max_grad
  doc: The largest value of each range of axis. indices holds [n, 2] half-open ranges, or [n] boundaries.

- backward_op: reduce_slice_max_grad
  args: (Tensor data, Tensor indices, Tensor out, Tensor out_grad, int64_t axis = 0)
  output: Tensor(data_grad)
  dtypes: floating
  no_need_buffer: out
  infer_meta:
    func: ReduceSliceGradInferMeta
    param: [data, indices, out_grad, axis]
  kernel:
    param: [data, indices, out_grad, axis]
    data_type: out_grad
  doc: The gradient of reduce_slice_max. It adds up where ranges overlap, and is 0 outside them.

- op: reduce_slice_min
  args: (Tensor data, Tensor indices, int64_t axis = 0)
  output: Tensor(out)
  dtypes: numeric
  infer_meta:
    func: ReduceSliceInferMeta
  kernel:
    source: phi/kernels/reduce_slice.h
  backward: reduce_slice_min_grad
  doc: The smallest value of each range of axis. indices holds [n, 2] half-open ranges, or [n] boundaries.

- backward_op: reduce_slice_min_grad
  args: (Tensor data, Tensor indices, Tensor out, Tensor out_grad, int64_t axis = 0)
  output: Tensor(data_grad)
  dtypes: floating
  no_need_buffer: out
  infer_meta:
    func: ReduceSliceGradInferMeta
    param: [data, indices, out_grad, axis]
  kernel:
    param: [data, indices, out_grad, axis]
    data_type: out_grad
  doc: The gradient of reduce_slice_min. It adds up where ranges overlap, and is 0 outside them.

- op: segment_pool
  args: (Tensor x, Tensor segment_ids, str pooltype = "SUM", int64_t num_segments = -1)
  output: Tensor(out), Tensor(summed_ids)
  dtypes: numeric
  intermediate: summed_ids
  kernel:
    param: [x, segment_ids, pooltype]
  backward: segment_pool_grad
  doc: >
    The SUM, MEAN, MAX or MIN of the rows that share each sorted id, or 0 if none has it; and how
    many do. Without num_segments it reads the last id, and so waits for a GPU.

- backward_op: segment_pool_grad
  args: (Tensor x, Tensor segment_ids, Tensor out, Tensor summed_ids, Tensor out_grad,
    str pooltype = "SUM", int64_t num_segments = -1)
  output: Tensor(x_grad)
  dtypes: floating
  optional: summed_ids
  no_need_buffer: out, summed_ids
  infer_meta:
    param: [x, segment_ids, out_grad, pooltype, num_segments]
  kernel:
    param: [x, segment_ids, out_grad, pooltype]
  doc: The gradient of segment_pool. Tied rows share it evenly.

- op: segment_softmax
  args: (Tensor x, Tensor boundaries)
  output: Tensor(out)
  dtypes: floating
  inplace: (x -> out)
  backward: segment_softmax_grad
  doc: The softmax down the rows between each pair of neighbouring boundaries. Other rows give 0.

- backward_op: segment_softmax_grad
  args: (Tensor boundaries, Tensor out, Tensor out_grad)
  output: Tensor(x_grad)
  dtypes: floating
  kernel:
    data_type: out
  doc: The gradient of segment_softmax, from its output.

- op: segment_broadcast
  args: (Tensor values, Tensor boundaries, int64_t length)
  output: Tensor(out)
  dtypes: numeric
  kernel:
    param: [values, boundaries]
    source: phi/kernels/segment_softmax.h
  backward: segment_broadcast_grad
  doc: length rows, of which those from boundaries[i] to boundaries[i + 1] are values[i], and the rest 0.

- backward_op: segment_broadcast_grad
  args: (Tensor values, Tensor boundaries, Tensor out_grad)
  output: Tensor(values_grad)
  dtypes: floating
  no_need_buffer: values
  kernel:
    param: [boundaries, out_grad]
    data_type: out_grad
  doc: The sum of out_grad over each segment.

- op: weighted_gather_sum
  args: (Tensor x, Tensor weight, Tensor index, Tensor boundaries)
  output: Tensor(out)
  dtypes: floating
  backward: weighted_gather_sum_grad
  doc: >
    Row t is the sum of weight[e] * x[index[e]], for e from boundaries[t] to boundaries[t + 1]. A
    weight's axes line up with the first of a row's. The products are never stored.

- backward_op: weighted_gather_sum_grad
  args: (Tensor x, Tensor weight, Tensor index, Tensor boundaries, Tensor out_grad)
  output: Tensor(x_grad), Tensor(weight_grad)
  dtypes: floating
  doc: The gradients of weighted_gather_sum. Picks outside the boundaries get 0, and give nothing.

- op: add_leaky_relu
  args: (Tensor x, Tensor y, double negative_slope = 0.02)
  output: Tensor(out)
  dtypes: floating
  formula: z = x + y; where(z > 0, z, negative_slope * z)
  requires: negative_slope >= 0
  backward:
    x: where(out > 0, out_grad, negative_slope * out_grad)
    y: where(out > 0, out_grad, negative_slope * out_grad)
  backward_args: (Tensor x, Tensor y, Tensor out, Tensor out_grad, double negative_slope = 0.02)
  doc: leaky_relu of x + y, such as an edge's attention score, or a bias and its activation.

# Regions of interest

- op: roi_align
  args: (Tensor x, Tensor boxes, Tensor boxes_num, int pooled_height = 1, int pooled_width = 1,
    float spatial_scale = 1.0, int sampling_ratio = -1, bool aligned = false, Tensor scores)
  output: Tensor(out)
  dtypes: floating
  optional: boxes_num, scores
  infer_meta:
    param: [x, boxes, boxes_num, pooled_height, pooled_width, spatial_scale, sampling_ratio, scores]
  kernel:
    source: phi/kernels/roi.h
  backward: roi_align_grad
  doc: >
    For each box and bin, the mean of bilinear samples of x, times the box's score. A sampling_ratio
    below 1 takes about one sample a cell.

- backward_op: roi_align_grad
  args: (Tensor x, Tensor boxes, Tensor boxes_num, Tensor out_grad, int pooled_height = 1,
    int pooled_width = 1, float spatial_scale = 1.0, int sampling_ratio = -1, bool aligned = false,
    Tensor scores)
  output: Tensor(x_grad), Tensor(scores_grad)
  dtypes: floating
  optional: boxes_num, scores
  infer_meta:
    param: [x, boxes, boxes_num, out_grad, pooled_height, pooled_width, spatial_scale,
      sampling_ratio, scores]
  doc: The gradients of roi_align. Without scores there is no scores_grad, and x's values are not read.

- op: roi_pool
  args: (Tensor x, Tensor boxes, Tensor boxes_num, int pooled_height = 1, int pooled_width = 1,
    float spatial_scale = 1.0, Tensor scores)
  output: Tensor(out), Tensor(arg_max)
  dtypes: floating
  optional: boxes_num, scores
  intermediate: arg_max
  kernel:
    source: phi/kernels/roi.h
  backward: roi_pool_grad
  doc: >
    For each box and bin, the largest cell of x times the box's score, and that cell's index in its
    plane. An empty bin gives 0 and -1.

- backward_op: roi_pool_grad
  args: (Tensor x, Tensor boxes, Tensor boxes_num, Tensor arg_max, Tensor out_grad,
    int pooled_height = 1, int pooled_width = 1, float spatial_scale = 1.0, Tensor scores)
  output: Tensor(x_grad), Tensor(scores_grad)
  dtypes: floating
  optional: boxes_num, scores
  doc: The gradients of roi_pool. Without scores there is no scores_grad, and x's values are not read.

- op: psroi_pool
  args: (Tensor x, Tensor boxes, Tensor boxes_num, int pooled_height = 1, int pooled_width = 1,
    int output_channels = 1, float spatial_scale = 1.0)
  output: Tensor(out)
  dtypes: floating
  optional: boxes_num
  kernel:
    param: [x, boxes, boxes_num, pooled_height, pooled_width, spatial_scale]
    source: phi/kernels/roi.h
  backward: psroi_pool_grad
  doc: >
    For each box, output channel c and bin (h, w), the mean of the bin's cells in the channel
    (c * pooled_height + h) * pooled_width + w.

- backward_op: psroi_pool_grad
  args: (Tensor x, Tensor boxes, Tensor boxes_num, Tensor out_grad, int pooled_height = 1,
    int pooled_width = 1, int output_channels = 1, float spatial_scale = 1.0)
  output: Tensor(x_grad)
  dtypes: floating
  optional: boxes_num
  no_need_buffer: x
  kernel:
    param: [boxes, boxes_num, out_grad, pooled_height, pooled_width, spatial_scale]
    data_type: out_grad
  doc: The gradient of psroi_pool.

- op: multilevel_roi_align
  args: (Tensor[] x, Tensor boxes, Tensor boxes_num, int pooled_height = 1, int pooled_width = 1,
    float[] spatial_scales = {1.0}, int sampling_ratio = -1, bool aligned = false,
    float canonical_scale = 224.0, int canonical_level = 4)
  output: Tensor(out)
  dtypes: floating
  optional: boxes_num
  infer_meta:
    param: [x, boxes, boxes_num, pooled_height, pooled_width, spatial_scales, sampling_ratio,
      canonical_scale]
  kernel:
    source: phi/kernels/roi.h
  backward: multilevel_roi_align_grad
  doc: roi_align on a feature pyramid, finest level first. Each box reads the level that its area selects.

- backward_op: multilevel_roi_align_grad
  args: (Tensor[] x, Tensor boxes, Tensor boxes_num, Tensor out_grad, int pooled_height = 1,
    int pooled_width = 1, float[] spatial_scales = {1.0}, int sampling_ratio = -1,
    bool aligned = false, float canonical_scale = 224.0, int canonical_level = 4)
  output: Tensor[](x_grad){x.size()}
  dtypes: floating
  optional: boxes_num
  no_need_buffer: x
  infer_meta:
    param: [x, boxes, boxes_num, out_grad, pooled_height, pooled_width, spatial_scales,
      sampling_ratio, canonical_scale]
  kernel:
    param: [boxes, boxes_num, out_grad, pooled_height, pooled_width, spatial_scales, sampling_ratio,
      aligned, canonical_scale, canonical_level]
    data_type: out_grad
  doc: The gradient of multilevel_roi_align, for each level.

- op: nms
  args: (Tensor x, float threshold = 1.0, int64_t output_size = -1)
  output: Tensor(out)
  dtypes: floating
  kernel:
    param: [x, threshold]
  doc: >
    The indices of the boxes, taken in order, whose overlap with each kept one is at most threshold.
    With output_size the list is cut to that length, or padded with -1; without, it waits for a GPU.
