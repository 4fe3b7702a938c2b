#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <ostream>
#include <type_traits>
#include <utility>
#include <variant>

#include "phi/common/data_type.h"
#include "phi/common/errors.h"

namespace phi::inline v1 {

// One number of any dtype, held without loss.
class Scalar {
 public:
  Scalar() = default;

  template <typename T>
    requires(std::is_arithmetic_v<T> || kIsSmallFloat<T> || kIsComplex<T>)
  Scalar(T value) : value_(Widen(value)) {}

  // Reads a one-element tensor now, so a tensor on a GPU costs a wait for that device.
  template <typename Tensor>
    requires requires(const Tensor& tensor) { tensor.ReadScalar(); }
  Scalar(const Tensor& tensor) : value_(tensor.ReadScalar().value_), from_tensor_(true) {}

  bool FromTensor() const { return from_tensor_; }

  // BOOL, INT64, UINT64, FLOAT64 or COMPLEX128.
  DataType dtype() const {
    return std::visit([](auto value) { return kDataTypeOf<decltype(value)>; }, value_);
  }

  // False if T is an integer type that cannot hold the value, or an imaginary part would be lost.
  template <typename T>
  bool fits() const {
    return std::visit([](auto value) { return Fits<T>(value); }, value_);
  }

  // Floats round and integers truncate. Throws unless the value fits.
  template <typename T>
  T to() const {
    PADDLE_ENFORCE(fits<T>(), errors::InvalidArgument("the number %s does not fit in %s", *this,
                                                      kDataTypeOf<T>));
    return std::visit([](auto value) { return Convert<T>(value); }, value_);
  }

  friend std::ostream& operator<<(std::ostream& out, const Scalar& scalar) {
    std::visit(
        [&out](auto value) {
          if constexpr (kIsComplex<decltype(value)>) {
            out << '(' << value.real << ", " << value.imag << "i)";
          } else {
            out << value;
          }
        },
        scalar.value_);
    return out;
  }

 private:
  using Value = std::variant<int64_t, bool, uint64_t, double, complex128>;

  template <typename T>
  static Value Widen(T value) {
    if constexpr (std::is_same_v<T, bool>) {
      return value;
    } else if constexpr (std::is_integral_v<T>) {
      if (std::in_range<int64_t>(+value)) return static_cast<int64_t>(value);
      return static_cast<uint64_t>(value);
    } else if constexpr (kIsComplex<T>) {
      return complex128{value.real, value.imag};
    } else {
      return static_cast<double>(value);
    }
  }

  template <typename T, typename From>
  static bool Fits(From value) {
    if constexpr (kIsComplex<From>) {
      return kIsComplex<T> || (value.imag == 0 && Fits<T>(value.real));
    } else if constexpr (!std::is_integral_v<T> || std::is_same_v<T, bool>) {
      return true;
    } else if constexpr (std::is_floating_point_v<From>) {
      return std::trunc(value) >= static_cast<double>(std::numeric_limits<T>::min()) &&
             value < std::ldexp(1.0, std::numeric_limits<T>::digits);
    } else {
      return std::in_range<T>(+value);
    }
  }

  template <typename T, typename From>
  static T Convert(From value) {
    if constexpr (kIsComplex<T> && kIsComplex<From>) {
      return {Convert<decltype(T::real)>(value.real), Convert<decltype(T::real)>(value.imag)};
    } else if constexpr (kIsComplex<T>) {
      return {Convert<decltype(T::real)>(value), 0};
    } else if constexpr (kIsComplex<From>) {
      return Convert<T>(value.real);
    } else {
      return static_cast<T>(value);
    }
  }

  Value value_;
  bool from_tensor_ = false;
};

// For an argument that counts or indexes.
inline int64_t WholeNumber(const char* name, const Scalar& number) {
  PADDLE_ENFORCE(number.fits<int64_t>() && std::trunc(number.to<double>()) == number.to<double>(),
                 errors::InvalidArgument("%s must be a whole number, got %s", name, number));
  return number.to<int64_t>();
}

}  // namespace phi::inline v1
