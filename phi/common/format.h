#pragma once

#include <initializer_list>
#include <ostream>
#include <string>
#include <string_view>

#include "phi/common/macros.h"

namespace phi::inline v1 {

// A reference to anything printable. Ranges print as "[1, 2, 3]".
class FormatArg {
 public:
  template <typename T>
  FormatArg(const T& value)
      : value_(&value), print_([](std::ostream& out, const void* erased) {
          Print(out, *static_cast<const T*>(erased));
        }) {}

  void PrintTo(std::ostream& out) const { print_(out, value_); }

 private:
  template <typename T>
  static void Print(std::ostream& out, const T& value) {
    if constexpr (requires { out << value; }) {
      out << value;
    } else {
      const char* separator = "";
      out << '[';
      for (const auto& item : value) {
        out << separator << item;
        separator = ", ";
      }
      out << ']';
    }
  }

  const void* value_;
  void (*print_)(std::ostream&, const void*);
};

PHI_API std::string FormatList(std::string_view format, std::initializer_list<FormatArg> args);

// Puts the next argument in place of each printf conversion. The argument's type decides how it
// prints, so a wrong conversion letter is harmless.
template <typename... Args>
std::string Format(std::string_view format, const Args&... args) {
  return FormatList(format, {FormatArg(args)...});
}

}  // namespace phi::inline v1
