#include "codegen/field.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace phi_codegen {
namespace {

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
