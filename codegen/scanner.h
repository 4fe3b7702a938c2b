#pragma once

#include <cstddef>
#include <string_view>

#include "codegen/field.h"

namespace phi_codegen {

// Splits a field into names, numbers, quoted strings and symbols.
class Scanner {
 public:
  enum Kind : char { kName, kNumber, kString, kSymbol, kEnd };

  explicit Scanner(Field field);

  Kind kind() const { return kind_; }
  const Field& Peek() const { return token_; }
  Field Next();

  // Takes the next token if it is `text`.
  bool Accept(std::string_view text);
  void Expect(std::string_view text);
  Field ExpectName(std::string_view what);
  void ExpectEnd() const;
  // Fails with "expected <what>, got <the next token>".
  [[noreturn]] void FailExpecting(std::string_view what) const;

  // Reads "item, item, ... <close>" with read_item, allowing none and a last comma.
  template <typename ReadItem>
  void ReadList(std::string_view close, ReadItem read_item) {
    while (!Accept(close)) {
      read_item();
      if (Peek().text() != close && !Accept(","))
        FailExpecting("',' or '" + std::string(close) + "'");
    }
  }

 private:
  size_t TokenLength(std::string_view rest);

  Field field_;
  Field token_;
  Kind kind_ = kEnd;
  size_t token_offset_ = 0;
};

}  // namespace phi_codegen
