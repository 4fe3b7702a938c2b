- op: lerp
  args: (Tensor x, Tensor y, float weight = 0.5)
  output: Tensor(out)
  dtypes: [float32]
  formula: x + weight * (y - x)
  backward: auto
  doc: A point on the line from x to y.
