#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace phi_codegen {

// what() is "file:line:column: error: cause".
class SpecError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A spec file's text, with LF line ends and no byte order mark.
class SourceFile {
 public:
  // yaml-cpp holds up to 250 bytes for each one of a bracketed list, before it reports any.
  static constexpr size_t kMaxBytes = 1 << 20;

  static SourceFile Read(const std::string& path);
  SourceFile(std::string path, std::string bytes);
  SourceFile(const SourceFile&) = delete;

  const std::string& text() const { return text_; }
  // `line` and `column` count from 0.
  size_t PositionOf(int line, int column) const;
  int LineOf(size_t position) const;
  [[noreturn]] void Fail(size_t position, std::string_view cause) const;

 private:
  std::string path_;
  std::string text_;
  std::vector<size_t> line_starts_;
};

}  // namespace phi_codegen
