#include "codegen/escape.h"

#include <fmt/format.h>

#include <cctype>

namespace phi_codegen {

std::string Quoted(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') {
      quoted += {'\\', c};
    } else if (std::iscntrl(static_cast<unsigned char>(c)) != 0 ||
               (c == '?' && quoted.back() == '?')) {
      quoted += c == '\n' ? "\\n" : fmt::format("\\{:03o}", static_cast<int>(c));
    } else {
      quoted += c;
    }
  }
  return quoted + '"';
}

std::string Comment(std::string_view text) {
  // A last backslash, or its trigraph, would pull the next line into the comment.
  const bool splices = text.ends_with('\\') || text.ends_with("?\?/");
  return fmt::format("// {}{}", text, splices ? " //" : "");
}

std::string MarkdownText(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    const bool starts_block = escaped.empty() && std::ispunct(static_cast<unsigned char>(c)) != 0;
    if (starts_block || std::string_view("\\`*_[<>|&~$").find(c) != std::string_view::npos)
      escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string CamelCase(std::string_view name) {
  std::string camel;
  bool starts_word = true;
  for (const char c : name) {
    if (c != '_') camel += starts_word ? static_cast<char>(std::toupper(c)) : c;
    starts_word = c == '_';
  }
  return camel;
}

}  // namespace phi_codegen
