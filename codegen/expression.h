#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "codegen/field.h"
#include "codegen/functions.h"

namespace phi_codegen {

// An index into a Graph. A node comes after its arguments.
using NodeId = int;
inline constexpr NodeId kNoNode = -1;
using Scope = std::map<std::string, NodeId>;

struct Node {
  enum Kind : char { kVariable, kConstant, kCall };

  Kind kind;
  // The variable's name, the constant in C++, or the function's key in Functions().
  std::string text;
  std::vector<NodeId> args;
  bool is_bool;
  // Where it first stands in the spec.
  Field place;
  // Whether it changes from one element to the next.
  bool varies = false;

  const Function& function() const { return Functions().at(text); }
};

// Expressions in which equal parts are one node, so that each is computed once.
class Graph {
 public:
  NodeId Add(Node node);
  NodeId Call(const Field& place, const std::string& function, std::vector<NodeId> args);
  NodeId Constant(const Field& place, double value);

  const Node& operator[](NodeId id) const { return nodes_[id]; }
  NodeId size() const { return static_cast<NodeId>(nodes_.size()); }

  // Reads "name = expression; ... expression", adding each name to `scope`. Returns the last
  // expression if it has no name.
  NodeId Parse(const Field& formula, Scope* scope);

  // The gradient of each variable, or kNoNode, given those of the results. Each is a `where` on the
  // `switches`, so that a branch which is not taken is not computed.
  std::vector<NodeId> Differentiate(const std::map<NodeId, NodeId>& result_gradients,
                                    std::span<const NodeId> switches,
                                    std::map<NodeId, bool> assumed = {});

 private:
  std::vector<NodeId> Backpropagate(const std::map<NodeId, NodeId>& result_gradients,
                                    const std::map<NodeId, bool>& assumed);

  std::vector<Node> nodes_;
  std::map<std::pair<std::string, std::vector<NodeId>>, NodeId> ids_;
};

}  // namespace phi_codegen
