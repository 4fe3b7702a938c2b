/* The C interface. Any thread may call any function, and none throws. */
#ifndef PHI_CAPI_PHI_H_
#define PHI_CAPI_PHI_H_

/* NOLINTBEGIN(modernize-*): this is C. */
#include <dlpack/dlpack.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Changes whenever a struct or a function does. */
#define PHI_ABI_VERSION 1
#define PHI_MAX_RANK 12

typedef enum {
  PHI_OK,
  PHI_INVALID_ARGUMENT,
  PHI_NOT_FOUND,
  PHI_OUT_OF_RANGE,
  PHI_ALREADY_EXISTS,
  PHI_RESOURCE_EXHAUSTED,
  PHI_PRECONDITION_NOT_MET,
  PHI_PERMISSION_DENIED,
  PHI_EXECUTION_TIMEOUT,
  PHI_UNIMPLEMENTED,
  PHI_UNAVAILABLE,
  PHI_FATAL,
  PHI_EXTERNAL,
  PHI_INVALID_TYPE
} PhiStatus;

typedef enum {
  PHI_NONE, /* A default, an optional input left out, or an output that is not wanted. */
  PHI_TENSOR,
  PHI_TENSORS, /* One whose dtype has 0 bits is unwritten, or not wanted. */
  PHI_BOOL,
  PHI_INT,
  PHI_FLOAT,
  PHI_COMPLEX,
  PHI_STRING,
  PHI_INTS,
  PHI_FLOATS,
  PHI_STRINGS,
  PHI_DTYPE,
  PHI_DEVICE,
  /* In a PhiParam only: any kind of number, and PHI_INTS or PHI_FLOATS. */
  PHI_NUMBER,
  PHI_NUMBERS
} PhiKind;

/* An argument or an output. A call keeps none of its pointers. */
typedef struct {
  int32_t kind;
  int64_t count; /* The length of a list. */
  union {
    const DLTensor* tensors;
    int64_t integer; /* Also for PHI_BOOL. */
    double real;
    double parts[2];
    const char* string;
    const int64_t* integers;
    const double* reals;
    const char* const* strings;
    DLDataType dtype;
    DLDevice device;
  } as;
} PhiValue;

typedef struct {
  const char* name;
  int32_t kind;
  int32_t is_optional;   /* It may be PHI_NONE. */
  int32_t is_shape_only; /* An input whose data may be null. */
} PhiParam;

/* It lives as long as the process. */
typedef struct {
  const char* name;
  const char* doc;
  const char* backward; /* The gradient op's name, or "". */
  const PhiParam* args; /* The tensors, and then the attributes. */
  const PhiParam* outputs;
  int32_t arg_count;
  int32_t output_count;
  const void* internal;
} PhiOp;

/* One tensor of a result. */
typedef struct {
  int32_t output;   /* The output that it is, or is an entry of. */
  DLDataType dtype; /* It has 0 bits if these arguments give the tensor no shape. */
  int32_t ndim;
  int64_t shape[PHI_MAX_RANK];
  int64_t strides[PHI_MAX_RANK]; /* The fastest order to write it in. Any other works too. */
} PhiShape;

int32_t phi_abi_version(void);
/* The text of this thread's last failure. It stays valid until the next. */
const char* phi_last_error(void);

/* Stores up to `capacity` ops, and how many there are. */
PhiStatus phi_list_ops(const PhiOp** ops, int64_t capacity, int64_t* count);
PhiStatus phi_find_op(const char* name, const PhiOp** op);
/* Adds the ops of an op pack. */
PhiStatus phi_load_ops(const char* path);

/* Checks the arguments, whose data may be null. Stores up to `capacity` of the result's tensors,
 * and how many there are. Here and below, arguments past `arg_count` are PHI_NONE. */
PhiStatus phi_infer(const PhiOp* op, const PhiValue* args, int32_t arg_count, PhiShape* shapes,
                    int64_t capacity, int64_t* count);

/* Writes the outputs, on their device. On a GPU it queues the work on `stream`, a cudaStream_t, and
 * does not wait. */
PhiStatus phi_run(const PhiOp* op, const PhiValue* args, int32_t arg_count, const PhiValue* outputs,
                  int32_t output_count, void* stream);
/* Waits for the stream, and reports bad data that the device has met. */
PhiStatus phi_wait(DLDevice device, void* stream);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
