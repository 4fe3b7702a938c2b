#include "codegen/entry.h"

#include <fmt/format.h>
#include <yaml-cpp/depthguard.h>

#include <algorithm>
#include <cwchar>
#include <locale>

#include "codegen/expansion.h"
#include "codegen/scanner.h"

namespace phi_codegen {
namespace {

constexpr size_t kMaxEntries = 4096;
constexpr size_t kMaxScalarBytes = 8192;
constexpr size_t kMaxNames = 256;

size_t PositionOf(const SourceFile& file, const YAML::Mark& mark) {
  return file.PositionOf(mark.line, mark.column);
}

size_t LastOpeningQuote(const std::string& text) {
  for (size_t at = text.size(); at-- > 1;) {
    const size_t before = text.find_last_not_of(' ', at - 1);
    if ((text[at] == '"' || text[at] == '\'') && before != std::string::npos && text[before] == ':')
      return at;
  }
  return text.size();
}

bool IsUtf8(const std::string& text) {
  const auto& facet =
      std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  std::mbstate_t state = {};
  const auto* begin = reinterpret_cast<const char8_t*>(text.data());
  return facet.length(state, begin, begin + text.size(), text.size()) == std::ssize(text);
}

}  // namespace

std::vector<YAML::Node> LoadEntries(const SourceFile& file) {
  std::vector<YAML::Node> documents;
  try {
    // With a line end after it, yaml-cpp lets an unclosed quote swallow the rest of the file.
    const std::string yaml = file.text().substr(0, file.text().find_last_not_of(" \t\n") + 1);
    ExpectBoundedExpansion(file, yaml);
    documents = YAML::LoadAll(yaml);
  } catch (const YAML::DeepRecursion& error) {
    file.Fail(PositionOf(file, error.mark), "the YAML is nested too deeply");
  } catch (const YAML::Exception& error) {
    if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR)
      file.Fail(LastOpeningQuote(file.text()), "this quote is never closed");
    const size_t position = PositionOf(file, error.mark);
    // It looks like a space, so yaml-cpp's message alone would be a riddle.
    if (const size_t odd = file.text().rfind("\u00a0", position);
        odd != std::string::npos && file.LineOf(odd) + 1 >= file.LineOf(position)) {
      file.Fail(odd, "not valid YAML: this is a no-break space, not a space");
    }
    file.Fail(position, "not valid YAML: " + error.msg);
  }
  std::vector<YAML::Node> entries;
  for (const YAML::Node& document : documents) {
    if (document.IsNull()) continue;
    if (!document.IsSequence()) {
      file.Fail(PositionOf(file, document.Mark()),
                "the file must be a list of entries, each starting '- op: name'");
    }
    for (const YAML::Node& entry : document) {
      if (entries.size() == kMaxEntries) {
        file.Fail(PositionOf(file, entry.Mark()),
                  fmt::format("the file must have at most {} entries", kMaxEntries));
      }
      entries.push_back(entry);
    }
  }
  return entries;
}

Entry::Entry(const SourceFile& file, const YAML::Node& node,
             const std::vector<std::string>& known_keys)
    : Entry(file, PositionOf(file, node.Mark())) {
  if (!node.IsMap()) Fail("expected lines of the form 'key: value'");
  for (const auto& item : node) {
    const Field key = Scalar(item.first, Field(file, position_, "a key"));
    if (std::ranges::count(known_keys, key.text()) == 0) key.FailUnknown("key", known_keys);
    if (Has(key.text())) {
      key.Fail(fmt::format("the key '{}' is already given on line {}", key.text(),
                           Key(key.text()).line()));
    }
    items_.emplace(key.text(), Item{key, item.second});
  }
}

Field Entry::Scalar(const YAML::Node& node, const Field& owner) const {
  if (node.IsNull()) owner.Fail(fmt::format("'{}' needs a value", owner.text()));
  if (!node.IsScalar()) {
    owner.Fail(fmt::format("'{}' must be text; quote it if it holds ': ' or starts with a bracket",
                           owner.text()));
  }
  if (node.Scalar().size() > kMaxScalarBytes) {
    owner.Fail(fmt::format("'{}' must be at most {} bytes", owner.text(), kMaxScalarBytes));
  }
  Field field(*file_, PositionOf(*file_, node.Mark()), node.Scalar());
  if (!IsUtf8(field.text())) field.Fail("the file must be saved as UTF-8, but this text is not");
  return field;
}

Field Entry::Text(const std::string& key) const {
  if (!Has(key)) Fail(fmt::format("the entry needs the key '{}'", key));
  return Scalar(items_.at(key).value, Key(key));
}

bool Entry::IsTrue(const std::string& key) const {
  bool is_true = false;
  if (Has(key) && !YAML::convert<bool>::decode(items_.at(key).value, is_true))
    Text(key).Fail(fmt::format("{} must be true or false", key));
  return is_true;
}

std::vector<Field> Entry::Names(const std::string& key) const {
  std::vector<Field> names;
  const auto read = [&](const YAML::Node& node) {
    Scanner scanner(Scalar(node, Key(key)));
    do {
      if (names.size() == kMaxNames)
        Key(key).Fail(fmt::format("'{}' must have at most {} names", key, kMaxNames));
      names.push_back(scanner.ExpectName("a name"));
    } while (scanner.Accept(",") && scanner.kind() != Scanner::kEnd);
    scanner.ExpectEnd();
  };
  if (!Has(key)) return names;
  const YAML::Node& value = items_.at(key).value;
  if (!value.IsSequence()) read(value);
  for (const YAML::Node& item : value) read(item);
  return names;
}

Entry Entry::Child(const std::string& key, const std::vector<std::string>& known_keys) const {
  if (!Has(key)) return {*file_, position_};
  if (!HasMapping(key))
    Key(key).Fail(fmt::format("'{}' must hold indented keys, such as '{}'", key, known_keys[0]));
  return {*file_, items_.at(key).value, known_keys};
}

}  // namespace phi_codegen
