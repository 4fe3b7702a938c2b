#include "codegen/expression.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "codegen/literal.h"
#include "codegen/scanner.h"

namespace phi_codegen {
namespace {

constexpr int kMaxDepth = 100;

// Binary operators, loosest first.
const std::vector<std::vector<std::string>> kLevels = {
    {"or"}, {"and"}, {"<", "<=", ">", ">=", "==", "!="}, {"+", "-"}, {"*", "/"}};
constexpr size_t kComparisonLevel = 2;

class Parser {
 public:
  Parser(const Field& formula, Graph& graph, Scope& scope)
      : scanner_(formula), graph_(graph), scope_(scope) {}

  NodeId Statements() {
    while (scanner_.kind() != Scanner::kEnd) {
      Scanner ahead = scanner_;
      const Field name = ahead.Next();
      if (scanner_.kind() != Scanner::kName || !ahead.Accept("=")) {
        const NodeId result = Binary(0);
        scanner_.Accept(";");
        scanner_.ExpectEnd();
        return result;
      }
      if (scope_.contains(name.text()))
        name.Fail(fmt::format("'{}' already has a value", name.text()));
      scanner_ = ahead;
      const NodeId value = Binary(0);
      scope_[name.text()] = value;
      scanner_.Accept(";");
    }
    return kNoNode;
  }

 private:
  // Parses at one level deeper.
  template <typename Parse>
  NodeId Nested(Parse parse) {
    if (++depth_ > kMaxDepth)
      scanner_.Peek().Fail(fmt::format("a formula must nest at most {} deep", kMaxDepth));
    const NodeId node = parse();
    --depth_;
    return node;
  }

  NodeId Binary(size_t level) {
    if (level == kLevels.size()) return Unary();
    if (level == kComparisonLevel && scanner_.Peek().text() == "not") {
      const Field word = scanner_.Next();
      return graph_.Call(word, "not", {Nested([&] { return Binary(level); })});
    }
    NodeId left = Binary(level + 1);
    for (int count = 0; std::ranges::count(kLevels[level], scanner_.Peek().text()) != 0; ++count) {
      const Field symbol = scanner_.Next();
      if (level == kComparisonLevel && count > 0)
        symbol.Fail("comparisons do not chain; join them with 'and'");
      left = graph_.Call(symbol, symbol.text(), {left, Binary(level + 1)});
    }
    return left;
  }

  NodeId Unary() {
    const Field token = scanner_.Peek();
    if (scanner_.Accept("-"))
      return graph_.Call(token, "negate", {Nested([&] { return Unary(); })});
    if (scanner_.kind() == Scanner::kNumber)
      return graph_.Constant(token, ParseReal(scanner_.Next()));
    if (scanner_.Accept("(")) {
      const NodeId inner = Nested([&] { return Binary(0); });
      scanner_.Expect(")");
      return inner;
    }
    scanner_.ExpectName("a name, a number or '('");
    if (!scanner_.Accept("(")) {
      if (!scope_.contains(token.text())) token.FailUnknown("name", KeysOf(scope_));
      return scope_.at(token.text());
    }
    if (!Functions().contains(token.text())) token.FailUnknown("function", KeysOf(Functions()));
    std::vector<NodeId> args;
    scanner_.ReadList(")", [&] { args.push_back(Nested([&] { return Binary(0); })); });
    const size_t arity = Functions().at(token.text()).arity();
    if (args.size() != arity)
      token.Fail(
          fmt::format("{} must have {} argument(s), got {}", token.text(), arity, args.size()));
    return graph_.Call(token, token.text(), args);
  }

  Scanner scanner_;
  Graph& graph_;
  Scope& scope_;
  int depth_ = 0;
};

}  // namespace

NodeId Graph::Add(Node node) {
  const auto [entry, is_new] = ids_.try_emplace({node.text, node.args}, size());
  if (is_new) nodes_.push_back(std::move(node));
  return entry->second;
}

NodeId Graph::Call(const Field& place, const std::string& function, std::vector<NodeId> args) {
  const bool varies = std::ranges::any_of(args, [&](NodeId arg) { return nodes_[arg].varies; });
  return Add({Node::kCall, function, std::move(args), Functions().at(function).gives_bool(),
              place.Renamed(""), varies});
}

NodeId Graph::Constant(const Field& place, double value) {
  return Add({Node::kConstant, RealConstant(value), {}, false, place.Renamed("")});
}

NodeId Graph::Parse(const Field& formula, Scope* scope) {
  return Parser(formula, *this, *scope).Statements();
}

std::vector<NodeId> Graph::Differentiate(const std::map<NodeId, NodeId>& result_gradients,
                                         std::span<const NodeId> switches,
                                         std::map<NodeId, bool> assumed) {
  if (switches.empty()) return Backpropagate(result_gradients, assumed);
  assumed[switches[0]] = true;
  std::vector<NodeId> gradients = Differentiate(result_gradients, switches.subspan(1), assumed);
  assumed[switches[0]] = false;
  const std::vector<NodeId> others = Differentiate(result_gradients, switches.subspan(1), assumed);
  const Field place = nodes_[switches[0]].place;
  const auto or_zero = [&](NodeId node) { return node == kNoNode ? Constant(place, 0) : node; };
  for (NodeId id = 0; id < std::ssize(gradients); ++id) {
    if (nodes_[id].kind == Node::kVariable && gradients[id] != others[id])
      gradients[id] =
          Call(place, "where", {switches[0], or_zero(gradients[id]), or_zero(others[id])});
  }
  return gradients;
}

std::vector<NodeId> Graph::Backpropagate(const std::map<NodeId, NodeId>& result_gradients,
                                         const std::map<NodeId, bool>& assumed) {
  std::vector<NodeId> gradients(size(), kNoNode);
  for (const auto& [result, gradient] : result_gradients) gradients[result] = gradient;
  for (NodeId id = size() - 1; id >= 0; --id) {
    if (gradients[id] == kNoNode || nodes_[id].kind != Node::kCall) continue;
    const Node node = nodes_[id];
    Scope scope = {{"y", id}, {"g", gradients[id]}};
    for (size_t i = 0; i < node.args.size(); ++i)
      scope[std::string(1, static_cast<char>('a' + i))] = node.args[i];
    for (size_t i = 0; i < node.args.size(); ++i) {
      std::string rule(node.function().gradients[i]);
      if (node.text == "where" && assumed.contains(node.args[0]))
        rule = i == (assumed.at(node.args[0]) ? 1 : 2) ? "g" : "";
      if (rule.empty() || nodes_[node.args[i]].is_bool) continue;
      const NodeId term = Parse(node.place.Renamed(rule), &scope);
      NodeId& sum = gradients[node.args[i]];
      sum = sum == kNoNode ? term : Call(node.place, "+", {sum, term});
    }
  }
  return gradients;
}

}  // namespace phi_codegen
