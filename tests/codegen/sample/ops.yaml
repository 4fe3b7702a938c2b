# Every type, default and key that the library's own ops do not use, spelled as Paddle does.
- op : describe
  args : (Tensor x, Tensor bias, bool flag = true, int count = -1, int64_t big = INT64_MAX,
    float third = 1.0f/3, double tiny = 1e-5, str mode = "a\b??/", int[] sizes = {1, 1},
    int64_t[] steps = {10000L}, float[] weights = {2.}, str[] names = {"x", "y"},
    Scalar(int64_t) level = 3, Scalar[] levels = {1, 2.5}, DataType dtype = DataType::UNDEFINED,
    Place place = CPUPlace())
  output : Tensor (out), Tensor(spare)
  dtypes : [float32, int32]
  infer_meta :
    func : DescribeInferMeta
    param : [x]
  kernel :
    func : describe
    data_type : dtype > x
    backend : place > x
    source : tests/codegen/sample/kernels.h
  optional : bias
  intermediate : spare
  doc : Quotes " and */ and a last backslash \

# The next two are the examples in docs/add-an-op.md.
- op: reverse_list
  args: (Tensor[] x)
  output: Tensor[](out){x.size()}
  dtypes: all
  kernel:
    source: tests/codegen/sample/kernels.h

- op: sample_gate
  args: (Tensor x, Tensor y, float alpha = 1.5)
  output: Tensor(out)
  dtypes: floating
  formula: sigmoid(alpha * x) * y
  backward: auto

- op: sum_and_product
  args: (Tensor x, Tensor y)
  output: Tensor(sum), Tensor(product)
  dtypes: float64
  formula: sum = x + y; product = x * y
  backward: auto

- op: mean_product
  args: (Tensor x, Tensor y, IntArray axis = {}, bool keepdim = false)
  output: Tensor(out)
  dtypes: float64
  formula: x * y
  reduce: mean
  backward: auto

- op: largest_gap
  args: (Tensor x, Tensor y, IntArray axis = {}, bool keepdim = false)
  output: Tensor(out)
  dtypes: float64
  formula: abs(x - y)
  reduce: max
