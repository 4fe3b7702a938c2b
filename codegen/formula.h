#pragma once

#include <string>
#include <vector>

#include <algorithm>
#include "codegen/expression.h"
#include "codegen/spec.h"

namespace phi_codegen {

// A value of an entry's `reduce`.
struct Reduction {
  std::string_view name;
  std::string_view reducer;
  bool is_mean = false;
  bool needs_terms = false;
  // Whether each term's gradient follows from the result's gradient alone.
  bool is_linear = false;
};

// What an op computes for one element.
struct Formula {
  bool IsBoolInput(const std::string& name) const {
    return std::ranges::count(bool_inputs, name) > 0;
  }

  // The generated functor. An op and its _raw form share one.
  std::string functor;
  Graph graph;
  // The arguments that the results use, as indices into Op::args, with the node each supplies.
  std::vector<std::pair<int, NodeId>> inputs;
  std::vector<std::pair<int, NodeId>> attributes;
  // The other nodes that the results need, in an order in which they can be computed.
  std::vector<NodeId> steps;
  // For each output: its node, and the input whose shape it is summed to, or -1.
  std::vector<NodeId> results;
  std::vector<int> shaped_like;
  std::vector<std::string> bool_inputs;
  // Conditions of a `where` that depend on the attributes alone. The functor is compiled for each
  // of their values.
  std::vector<NodeId> switches;
  // For a gradient: whether an input may be broadcast, so that its gradient is a sum.
  bool sums = false;

  // Null for an elementwise op. Its gradient has the same.
  const Reduction* reduction = nullptr;
  // In the gradient of a mean: the number of terms.
  NodeId count = kNoNode;

  // A condition that the attributes must meet.
  Graph requirement;
  NodeId required = kNoNode;
  std::string requirement_text;
};

// Adds a variable for each of the op's arguments.
Scope DeclareArgs(const Op& op, const Field& place, Formula* formula);

// A gradient or a term is a number, even if its formula is a comparison.
NodeId AsNumber(NodeId node, const Field& place, Graph* graph);

// Finds what the results need, given the node that each argument supplies, and completes the op.
void Finish(Formula formula, const Scope& supplied, const Field& place, Op* op);

// Names and parameter lists for an op that has no entry of its own.
void NameAfter(const Op& base, const std::string& suffix, Op* op);

// Whether `axis` says where lower-rank inputs line up: an int that the formula does not use.
bool LinesUpAtAxis(const Op& op);

}  // namespace phi_codegen
