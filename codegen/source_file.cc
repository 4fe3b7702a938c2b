#include "codegen/source_file.h"

#include <fmt/format.h>
#include <algorithm>
#include <fstream>

namespace phi_codegen {

SourceFile SourceFile::Read(const std::string& path) {
  std::string bytes(kMaxBytes + 1, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(bytes.data(), std::ssize(bytes));
  bytes.resize(file.gcount());
  if (!file && !file.eof()) SourceFile(path, "").Fail(0, "the file cannot be read");
  return {path, std::move(bytes)};
}

SourceFile::SourceFile(std::string path, std::string bytes)
    : path_(std::move(path)), text_(std::move(bytes)), line_starts_{0} {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text_.size() > kMaxBytes) Fail(0, "the file must be at most 1 MiB");
  if (text_.starts_with(kByteOrderMark)) text_.erase(0, kByteOrderMark.size());

  size_t kept = 0;
  for (size_t i = 0; i < text_.size(); ++i) {
    if (text_[i] == '\r' && text_[i + 1] == '\n') continue;
    text_[kept] = text_[i] == '\r' ? '\n' : text_[i];
    if (text_[kept++] == '\n') line_starts_.push_back(kept);
  }
  text_.resize(kept);
  if (const size_t nul = text_.find('\0'); nul != std::string::npos) {
    Fail(nul, "the file must be saved as UTF-8, but holds a zero byte as UTF-16 does");
  }
}

size_t SourceFile::PositionOf(int line, int column) const {
  if (line < 0) return 0;
  const size_t start = line_starts_[std::min<size_t>(line, line_starts_.size() - 1)];
  return std::min(start + column, text_.size());
}

int SourceFile::LineOf(size_t position) const {
  return static_cast<int>(std::ranges::upper_bound(line_starts_, position) - line_starts_.begin()) -
         1;
}

void SourceFile::Fail(size_t position, std::string_view cause) const {
  const int line = LineOf(position);
  throw SpecError(fmt::format("{}:{}:{}: error: {}", path_, line + 1,
                              position - line_starts_[line] + 1, cause));
}

}  // namespace phi_codegen
