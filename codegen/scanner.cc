#include "codegen/scanner.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

namespace phi_codegen {
namespace {

constexpr std::array<std::string_view, 9> kPairSymbols = {
    "->", "::", "<=", ">=", "==", "!=", "&&", "||", "**"};

bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsNameChar(char c) { return c == '_' || std::isalnum(static_cast<unsigned char>(c)) != 0; }
bool IsNonAscii(char c) { return static_cast<unsigned char>(c) > 0x7f; }

}  // namespace

Scanner::Scanner(Field field)
    : field_(std::move(field)), token_(field_.Part(0, 0, field_.position())) {
  Next();
}

size_t Scanner::TokenLength(std::string_view rest) {
  size_t length = 1;
  const auto take_while = [&](auto belongs) {
    while (length < rest.size() && belongs(rest[length])) ++length;
    return length;
  };
  if (IsDigit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && IsDigit(rest[1]))) {
    kind_ = kNumber;
    return take_while([&](char c) {
      const bool exponent_sign = (c == '-' || c == '+') && std::tolower(rest[length - 1]) == 'e';
      return IsNameChar(c) || c == '.' || exponent_sign;
    });
  }
  if (IsNameChar(rest[0])) {
    kind_ = kName;
    return take_while(IsNameChar);
  }
  if (const size_t close = rest.find('"', 1); rest[0] == '"' && close != std::string_view::npos) {
    kind_ = kString;
    return close + 1;
  }
  kind_ = kSymbol;
  if (IsNonAscii(rest[0])) return take_while(IsNonAscii);
  return std::ranges::count(kPairSymbols, rest.substr(0, 2)) != 0 ? 2 : 1;
}

Field Scanner::Next() {
  const std::string& text = field_.text();
  const size_t offset =
      std::min(text.find_first_not_of(" \t\n", token_offset_ + token_.text().size()), text.size());
  kind_ = kEnd;
  const size_t length =
      offset < text.size() ? TokenLength(std::string_view(text).substr(offset)) : 0;
  const size_t position = field_.Locate(offset, token_offset_, token_.position());
  token_offset_ = offset;
  return std::exchange(token_, field_.Part(offset, length, position));
}

bool Scanner::Accept(std::string_view text) {
  if (token_.text() != text) return false;
  Next();
  return true;
}

void Scanner::Expect(std::string_view text) {
  if (!Accept(text)) FailExpecting(fmt::format("'{}'", text));
}

Field Scanner::ExpectName(std::string_view what) {
  if (kind_ != kName) FailExpecting(what);
  return Next();
}

void Scanner::ExpectEnd() const {
  if (kind_ != kEnd) FailExpecting("nothing more");
}

void Scanner::FailExpecting(std::string_view what) const {
  if (kind_ == kEnd) token_.Fail(fmt::format("expected {}, but the text ends", what));
  const bool odd = IsNonAscii(token_.text()[0]);
  token_.Fail(fmt::format("expected {}, got '{}'{}", what, token_.text(),
                          odd ? ", which is not ASCII" : ""));
}

}  // namespace phi_codegen
