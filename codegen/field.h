#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>
#include "codegen/source_file.h"

namespace phi_codegen {

// A YAML scalar, or a part of one, that knows where in the file it stands.
class Field {
 public:
  Field() = default;
  Field(const SourceFile& file, size_t position, std::string text)
      : file_(&file), position_(position), text_(std::move(text)) {}

  const std::string& text() const { return text_; }
  bool empty() const { return text_.empty(); }
  int line() const { return file_->LineOf(position_) + 1; }

  // The part at `offset`, which is `position` in the file; see Locate().
  Field Part(size_t offset, size_t length, size_t position) const {
    return {*file_, position, text_.substr(offset, length)};
  }
  // Other text at the same place.
  Field Renamed(std::string text) const { return {*file_, position_, std::move(text)}; }
  // The file position of text()[offset], searching on from text()[known], which is at `position`.
  // Quotes, folded lines and comments make the two drift apart.
  size_t Locate(size_t offset, size_t known, size_t position) const;
  size_t position() const { return position_; }

  [[noreturn]] void Fail(std::string_view cause) const { file_->Fail(position_, cause); }
  // Fails with "unknown <kind> 'text'", and the nearest of `known`.
  [[noreturn]] void FailUnknown(std::string_view kind, const std::vector<std::string>& known) const;

 private:
  const SourceFile* file_ = nullptr;
  size_t position_ = 0;
  std::string text_;
};

template <typename Map>
std::vector<std::string> KeysOf(const Map& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& [key, value] : map) keys.emplace_back(key);
  return keys;
}

}  // namespace phi_codegen
