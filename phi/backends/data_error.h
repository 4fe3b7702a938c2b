#pragma once

#include <string_view>

#include "phi/common/errors.h"
#include "phi/common/macros.h"

namespace phi::inline v1 {

// A fault that only the data can show, such as an index out of range. Instances are static.
struct DataError {
  // For a CPU kernel, whose errors get the op's name as they leave it.
  std::string_view without_op() const {
    const std::string_view text = message;
    return text.substr(text.find(' ') + 1);
  }

  ErrorCode code;
  const char* message;  // Starts with the op's name.
};

// Passed to a GPU kernel by value. Raising it makes the context throw the error later.
class DataErrorFlag {
 public:
  DataErrorFlag(const DataError** status_word, const DataError* error)
      : status_word_(status_word), error_(error) {}

  PHI_INLINE void Raise() const { *static_cast<const DataError* volatile*>(status_word_) = error_; }

 private:
  const DataError** status_word_;
  const DataError* error_;
};

}  // namespace phi::inline v1
