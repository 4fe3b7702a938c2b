#include "codegen/expansion.h"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <map>
#include <sstream>
#include <utility>
#include <vector>

namespace phi_codegen {
namespace {

constexpr size_t kMaxValues = 1 << 18;

struct Size {
  size_t values = 0;
  size_t bytes = 0;
};

class Meter : public YAML::EventHandler {
 public:
  explicit Meter(const SourceFile& file) : file_(file) {}

  void OnDocumentStart(const YAML::Mark& mark) override {
    anchored_.clear();
    Add(mark, {1, 0});
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    OnScalar(mark, "", anchor, "");
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    Open(mark, anchor);
    Add(mark, {0, value.size()});
    Close();
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (!anchored_.contains(anchor)) Fail(mark, "an alias must not lie inside what it names");
    Add(mark, anchored_.at(anchor));
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    Open(mark, anchor);
  }
  void OnSequenceEnd() override { Close(); }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    Open(mark, anchor);
  }
  void OnMapEnd() override { Close(); }

 private:
  void Open(const YAML::Mark& mark, YAML::anchor_t anchor) {
    open_.emplace_back(anchor, total_);
    Add(mark, {1, 0});
  }

  void Close() {
    const auto [anchor, before] = open_.back();
    open_.pop_back();
    anchored_[anchor] = {total_.values - before.values, total_.bytes - before.bytes};
  }

  void Add(const YAML::Mark& mark, Size size) {
    total_.values += size.values;
    total_.bytes += size.bytes;
    if (total_.values > kMaxValues || total_.bytes > SourceFile::kMaxBytes) {
      Fail(mark, fmt::format("with its aliases written out, the file must have at most {} values "
                             "and 1 MiB",
                             kMaxValues));
    }
  }

  [[noreturn]] void Fail(const YAML::Mark& mark, std::string_view cause) const {
    file_.Fail(file_.PositionOf(mark.line, mark.column), cause);
  }

  const SourceFile& file_;
  Size total_;
  // The values being read, each with the total before it.
  std::vector<std::pair<YAML::anchor_t, Size>> open_;
  std::map<YAML::anchor_t, Size> anchored_;
};

}  // namespace

void ExpectBoundedExpansion(const SourceFile& file, const std::string& yaml) {
  std::istringstream stream(yaml);
  YAML::Parser parser(stream);
  Meter meter(file);
  while (parser.HandleNextDocument(meter)) {
  }
}

}  // namespace phi_codegen
