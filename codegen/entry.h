#pragma once

#include <yaml-cpp/yaml.h>

#include <map>
#include <string>
#include <vector>

#include "codegen/field.h"

namespace phi_codegen {

// A YAML mapping whose keys are known ones, each given once.
class Entry {
 public:
  Entry(const SourceFile& file, const YAML::Node& node, const std::vector<std::string>& known_keys);

  bool Has(const std::string& key) const { return items_.contains(key); }
  bool HasMapping(const std::string& key) const { return Has(key) && items_.at(key).value.IsMap(); }
  const Field& Key(const std::string& key) const { return items_.at(key).key; }

  // Fails if the key is missing.
  Field Text(const std::string& key) const;
  // False if the key is missing.
  bool IsTrue(const std::string& key) const;
  // From "a, b" or "[a, b]". Empty if the key is missing.
  std::vector<Field> Names(const std::string& key) const;
  // An empty entry if the key is missing.
  Entry Child(const std::string& key, const std::vector<std::string>& known_keys) const;

  [[noreturn]] void Fail(std::string_view cause) const { file_->Fail(position_, cause); }

 private:
  struct Item {
    Field key;
    YAML::Node value;
  };

  Entry(const SourceFile& file, size_t position) : file_(&file), position_(position) {}
  Field Scalar(const YAML::Node& node, const Field& owner) const;

  const SourceFile* file_;
  size_t position_;
  std::map<std::string, Item> items_;
};

// The items of the file's top-level list.
std::vector<YAML::Node> LoadEntries(const SourceFile& file);

}  // namespace phi_codegen
