#pragma once

#include <exception>
#include <string>
#include <string_view>
#include <utility>

#include "phi/common/format.h"
#include "phi/common/macros.h"

#define PHI_FOR_EACH_ERROR_KIND(X)            \
  X(InvalidArgument, INVALID_ARGUMENT)        \
  X(NotFound, NOT_FOUND)                      \
  X(OutOfRange, OUT_OF_RANGE)                 \
  X(AlreadyExists, ALREADY_EXISTS)            \
  X(ResourceExhausted, RESOURCE_EXHAUSTED)    \
  X(PreconditionNotMet, PRECONDITION_NOT_MET) \
  X(PermissionDenied, PERMISSION_DENIED)      \
  X(ExecutionTimeout, EXECUTION_TIMEOUT)      \
  X(Unimplemented, UNIMPLEMENTED)             \
  X(Unavailable, UNAVAILABLE)                 \
  X(Fatal, FATAL)                             \
  X(External, EXTERNAL)                       \
  X(InvalidType, INVALID_TYPE)

namespace phi::inline v1 {

enum class ErrorCode {
  OK = 0,
#define PHI_ENUMERATOR(Kind, CODE) CODE,
  PHI_FOR_EACH_ERROR_KIND(PHI_ENUMERATOR)
#undef PHI_ENUMERATOR
};

// The one exception type that the library throws.
class PHI_API EnforceNotMet : public std::exception {
 public:
  EnforceNotMet(ErrorCode code, std::string message) : code_(code), message_(std::move(message)) {}

  ErrorCode code() const { return code_; }
  const char* what() const noexcept override { return message_.c_str(); }

  // Puts "name: " before the message.
  void AddContext(std::string_view name);

 private:
  ErrorCode code_;
  std::string message_;
};

namespace errors {
#define PHI_ERROR_FACTORY(Kind, CODE)                                                             \
  template <typename... Args>                                                                     \
  [[gnu::cold, gnu::noinline]] EnforceNotMet Kind(std::string_view format, const Args&... args) { \
    return {ErrorCode::CODE, Format(format, args...)};                                            \
  }
PHI_FOR_EACH_ERROR_KIND(PHI_ERROR_FACTORY)
#undef PHI_ERROR_FACTORY
}  // namespace errors

}  // namespace phi::inline v1

// The error argument is evaluated only on failure.
#define PADDLE_THROW(...) throw(__VA_ARGS__)
#define PADDLE_ENFORCE(condition, ...) \
  do {                                 \
    if (!(condition)) [[unlikely]]     \
      throw(__VA_ARGS__);              \
  } while (false)
#define PADDLE_ENFORCE_EQ(a, b, ...) PADDLE_ENFORCE((a) == (b), __VA_ARGS__)
#define PADDLE_ENFORCE_NE(a, b, ...) PADDLE_ENFORCE((a) != (b), __VA_ARGS__)
#define PADDLE_ENFORCE_GT(a, b, ...) PADDLE_ENFORCE((a) > (b), __VA_ARGS__)
#define PADDLE_ENFORCE_GE(a, b, ...) PADDLE_ENFORCE((a) >= (b), __VA_ARGS__)
#define PADDLE_ENFORCE_LT(a, b, ...) PADDLE_ENFORCE((a) < (b), __VA_ARGS__)
#define PADDLE_ENFORCE_LE(a, b, ...) PADDLE_ENFORCE((a) <= (b), __VA_ARGS__)
#define PADDLE_ENFORCE_NOT_NULL(pointer, ...) PADDLE_ENFORCE((pointer) != nullptr, __VA_ARGS__)
