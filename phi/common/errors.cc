#include "phi/common/errors.h"

namespace phi::inline v1 {

void EnforceNotMet::AddContext(std::string_view name) {
  message_ = std::string(name) + ": " + message_;
}

}  // namespace phi::inline v1
