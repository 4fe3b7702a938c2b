#include "codegen/selection.h"

#include <algorithm>
#include <set>
#include <stdexcept>

#include "codegen/files.h"
#include "codegen/spelling.h"

namespace phi_codegen {

void KeepOnly(std::vector<std::string> names, const std::filesystem::path& spec,
              std::vector<Op>* ops) {
  std::set<std::string> kept;
  while (!names.empty()) {
    const std::string name = names.back();
    names.pop_back();
    if (!kept.insert(name).second) continue;
    const auto op = std::ranges::find(*ops, name, [](const Op& op) { return op.name.text(); });
    if (op == ops->end())
      throw std::runtime_error(fmt::format("{}: error: there is no op '{}'", spec.string(), name));
    if (!op->backward.empty()) names.push_back(op->backward.text());
    // A kernel that calls another includes its header.
    const std::string source = ReadIfPresent(spec.parent_path() / op->source);
    for (const Op& other : *ops) {
      if (source.find(KernelHeaderPath(other)) != std::string::npos)
        names.push_back(other.name.text());
    }
  }
  std::erase_if(*ops, [&](const Op& op) { return !kept.contains(op.name.text()); });
}

}  // namespace phi_codegen
