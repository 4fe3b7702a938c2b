#include "phi/common/format.h"

#include <sstream>

namespace phi::inline v1 {

std::string FormatList(std::string_view format, std::initializer_list<FormatArg> args) {
  std::ostringstream out;
  for (const FormatArg& arg : args) {
    const size_t percent = format.find('%');
    const size_t letter = format.find_first_of("cdefgipsux", percent);
    if (letter == std::string_view::npos) break;
    out << format.substr(0, percent);
    arg.PrintTo(out);
    format.remove_prefix(letter + 1);
  }
  out << format;
  return out.str();
}

}  // namespace phi::inline v1
