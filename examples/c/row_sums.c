// Sums the rows of a matrix from plain C.
#include <phi/capi/phi.h>
#include <stdio.h>
#include <stdlib.h>

static void Check(PhiStatus status) {
  if (status == PHI_OK) return;
  fprintf(stderr, "%s\n", phi_last_error());
  exit(1);
}

int main(void) {
  if (phi_abi_version() != PHI_ABI_VERSION) return 1;
  const PhiOp* sum = NULL;
  Check(phi_find_op("sum", &sum));

  float values[] = {1, 2, 3, 4, 5, 6};
  int64_t shape[] = {2, 3};
  const int64_t axis = 1;
  const DLTensor x = {
      .data = values, .device = {kDLCPU, 0}, .ndim = 2, .dtype = {kDLFloat, 32, 1}, .shape = shape};
  const PhiValue args[] = {{PHI_TENSOR, .as.tensors = &x}, {PHI_INTS, 1, .as.integers = &axis}};

  PhiShape result;
  int64_t count = 0;
  Check(phi_infer(sum, args, 2, &result, 1, &count));
  float* sums = malloc(result.shape[0] * sizeof(float));
  const DLTensor out = {sums, x.device, result.ndim, result.dtype, result.shape, result.strides, 0};
  Check(phi_run(sum, args, 2, &(PhiValue){PHI_TENSOR, .as.tensors = &out}, 1, NULL));

  printf("%g %g\n", sums[0], sums[1]);
  free(sums);
  return 0;
}
