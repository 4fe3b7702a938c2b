#include "codegen/field.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <fstream>
#include <numeric>

namespace phi_codegen {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char from : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const size_t replaced = diagonal + (std::tolower(from) == std::tolower(b[j]) ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, diagonal + 1});
    }
  }
  return row.back();
}

}  // namespace

SourceFile::SourceFile(const std::string& path)
    : path_(path), text_(kMaxBytes + 1, '\0'), line_starts_{0} {
  std::ifstream file(path, std::ios::binary);
  file.read(text_.data(), static_cast<std::streamsize>(text_.size()));
  text_.resize(file.gcount());
  if (text_.size() > kMaxBytes) Fail(0, "the file must be at most 4 MiB");
  if (!file.eof()) Fail(0, "the file cannot be read");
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

size_t Field::Locate(size_t offset, size_t known, size_t position) const {
  const std::string& source = file_->text();
  if (known == 0 && (source[position] == '|' || source[position] == '>')) {
    position = std::min(source.find('\n', position), source.size());
  }
  for (size_t i = known; i <= offset && i < text_.size(); ++i) {
    if (std::isspace(static_cast<unsigned char>(text_[i])) != 0) continue;
    const size_t found = source.find(text_[i], position);
    if (found == std::string::npos) break;
    position = found + (i < offset ? 1 : 0);
  }
  return position;
}

void Field::FailUnknown(std::string_view kind, const std::vector<std::string>& known) const {
  const auto distance = [&](const std::string& name) { return EditDistance(text_, name); };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  if (nearest != known.end() && distance(*nearest) <= std::max<size_t>(text_.size() / 2, 1)) {
    Fail(fmt::format("unknown {} '{}'; did you mean '{}'?", kind, text_, *nearest));
  }
  constexpr size_t kMaxListed = 40;
  if (known.empty() || known.size() > kMaxListed) Fail(fmt::format("unknown {} '{}'", kind, text_));
  Fail(fmt::format("unknown {} '{}'; expected one of: {}", kind, text_, fmt::join(known, ", ")));
}

}  // namespace phi_codegen
