// Reverse-mode differentiation (Griewank and Walther 2008). A node's adjoint is the derivative of
// the output by that node, and each argument's is that times the table's derivative.
//
// Only the values of whole statements are kept from the forward pass. Those inside a statement are
// worked out again, each when it is first needed, so that few are held at any time.
#include "trees/derivatives.hpp"

#include <algorithm>
#include <optional>

#include "trees/dag.hpp"
#include "trees/formula.hpp"

namespace semgp::detail {
namespace {

using Id = std::uint32_t;

// Signs are carried apart, so that few of them cost a pass.
struct Signed {
  Id size;
  bool negative = false;
};

bool is_number(const Dag& dag, Id id, double value) {
  return dag.is_constant(id) && dag.nodes[id].value == value;
}

Signed product(Dag& dag, Signed a, Signed b) {
  const Id size = is_number(dag, a.size, 1)   ? b.size
                  : is_number(dag, b.size, 1) ? a.size
                                              : dag.make({Op::multiply}, {a.size, b.size});
  return {size, a.negative != b.negative};
}

// The table's derivative of a node by one of its arguments.
Signed slope_of(Dag& dag, Id at, std::size_t argument) {
  const Dag::Node node = dag.nodes[at];
  std::vector<Signed> stack;
  for (const Token& token : derivative_of(node.op, argument)) {
    const std::size_t first = stack.size() - arity(token.op);
    Signed made{at};
    if (token.op == Op::multiply) {
      made = product(dag, stack[first], stack[first + 1]);
    } else if (token.op == Op::constant) {
      made = {dag.make(constant(std::abs(token.value))), token.value < 0};
    } else if (token.op != Op::input) {
      Dag::Arguments in{};
      for (std::size_t k = 0; k < arity(token.op); ++k) {
        const auto [size, negative] = stack[first + k];
        in[k] = negative ? product(dag, {size}, {dag.make(constant(-1))}).size : size;
      }
      made = {dag.make(token, in)};
    } else if (token.index != FormulaNode::kResult) {
      made = {
          node.arguments[token.index == FormulaNode::kOwnNumber ? arity(node.op) : token.index]};
    }
    stack.resize(first);
    stack.push_back(made);
  }
  return stack.back();
}

// Writes nodes as programs. One gets a statement of its own if it is used twice, or to bound the
// nesting.
class NodeWriter {
 public:
  NodeWriter(Dag& dag, const std::vector<Id>& roots) : dag_(dag), apart_(dag.nodes.size()) {
    constexpr std::uint32_t kDeepest = 32;
    std::vector<std::uint32_t> uses(apart_.size()), depths(apart_.size());
    for (const Id root : roots) ++uses[root];
    for (std::size_t id = uses.size(); id-- > 0;) {
      for (std::size_t k = 0; uses[id] > 0 && k < dag.nodes[id].operands; ++k)
        ++uses[dag.nodes[id].arguments[k]];
    }
    for (std::size_t id = 0; id < uses.size(); ++id) {
      for (std::size_t k = 0; k < dag.nodes[id].operands; ++k)
        depths[id] = std::max(depths[id], depths[dag.nodes[id].arguments[k]] + 1);
      apart_[id] = depths[id] > 0 && (uses[id] > 1 || depths[id] > kDeepest);
      if (apart_[id]) depths[id] = 0;
    }
  }

  // Appends the statements that the root still needs, and returns a program for it.
  Program write(Id root, Graph& graph) {
    for (std::vector<Id> waiting{root};;) {
      const Id id = waiting.back();
      const std::size_t before = waiting.size();
      Program program;
      spell(id, true, program, waiting);
      if (waiting.size() > before) continue;
      if (apart_[id]) {
        append(graph.tokens, program);
        program = {end_statement(graph)};
        dag_.nodes[id] = {Op::reference, 0, {program[0].index}};
        apart_[id] = false;
      }
      waiting.pop_back();
      if (waiting.empty()) return program;
    }
  }

 private:
  void spell(Id id, bool whole, Program& out, std::vector<Id>& missing) const {
    if (apart_[id] && !whole) return missing.push_back(id);
    const Dag::Node& node = dag_.nodes[id];
    for (std::size_t k = 0; k < arity(node.op); ++k) spell(node.arguments[k], false, out, missing);
    out.push_back(dag_.token_of(id));
  }

  Dag& dag_;
  std::vector<bool> apart_;
};

class BackwardPass {
 public:
  BackwardPass(Graph& graph, std::size_t last, std::size_t first)
      : graph_(graph), varies_(last + 1, true), adjoints_(last + 1) {
    for (std::size_t i = first; i <= last; ++i) {
      const Statement tokens = statement(graph, i);
      varies_[i] =
          std::any_of(tokens.first, tokens.last, [&](const Token& t) { return varies(t); });
    }
    adjoints_[last] = constant(1);
    for (std::size_t i = last + 1; i-- > 0;) {
      if (adjoints_[i] && i < first) found.by_statement[i] = *adjoints_[i];
      if (adjoints_[i] && i >= first) pass_back(i);
    }
    for (const auto& [index, total] : by_input_) found.by_input[index] = *total;
  }

  Derivatives found;

 private:
  struct Place {
    Id node;
    unsigned varying;  // bit k: argument k depends on an input
    bool varies;
  };

  bool varies(const Token& token) const {
    return token.op == Op::input || (token.op == Op::reference && varies_[token.index]);
  }

  std::vector<Place> places_of(const Program& tokens, Dag& dag) const {
    std::vector<Place> places, stack;
    for (const Token& token : tokens) {
      Dag::Arguments in{};
      unsigned varying = 0;
      for (std::size_t k = arity(token.op); k-- > 0; stack.pop_back()) {
        in[k] = stack.back().node;
        varying |= unsigned{stack.back().varies} << k;
      }
      places.push_back({dag.make(token, in), varying, varying || varies(token)});
      stack.push_back(places.back());
    }
    return places;
  }

  void pass_back(std::size_t i) {
    Program tokens;
    append_fused(tokens, statement(graph_, i).first, statement(graph_, i).last);
    Dag dag;
    const std::vector<Place> places = places_of(tokens, dag);

    std::vector<std::optional<Signed>> pending{Signed{dag.make(*adjoints_[i])}};
    std::vector<std::pair<Token, Signed>> leaves;
    std::vector<Id> shares;
    for (std::size_t at = tokens.size(); at-- > 0;) {
      const std::optional<Signed> adjoint = pending.back();
      pending.pop_back();
      if (adjoint && varies(tokens[at])) {
        leaves.emplace_back(tokens[at], *adjoint);
        shares.push_back(adjoint->size);
      }
      for (std::size_t k = 0; k < arity(tokens[at].op); ++k) {
        pending.emplace_back();
        if (!adjoint || !(places[at].varying >> k & 1)) continue;
        const Signed slope = slope_of(dag, places[at].node, k);
        if (!is_number(dag, slope.size, 0)) pending.back() = product(dag, *adjoint, slope);
      }
    }

    NodeWriter writer(dag, shares);
    for (const auto& [leaf, adjoint] : leaves) {
      add_share(writer.write(adjoint.size, graph_), adjoint.negative,
                leaf.op == Op::input ? by_input_[leaf.index] : adjoints_[leaf.index]);
    }
  }

  void add_share(Program share, bool negative, std::optional<Token>& total) {
    if (negative) {
      share.insert(share.begin(), total.value_or(constant(0)));
      share.push_back({Op::subtract});
    } else if (total) {
      append(share, {*total, {Op::add}});
    }
    if (share.size() > 1) append(graph_.tokens, share);
    total = share.size() > 1 ? end_statement(graph_) : share[0];
  }

  Graph& graph_;
  std::vector<bool> varies_;                    // of each statement
  std::vector<std::optional<Token>> adjoints_;  // likewise
  std::map<std::size_t, std::optional<Token>> by_input_;
};

}  // namespace

Derivatives append_derivatives(Graph& graph, std::size_t of_statement, std::size_t first) {
  return BackwardPass(graph, of_statement, first).found;
}

Graph pruned(const Graph& graph) {
  std::vector<bool> needed(graph.ends.size());
  for (const std::size_t output : outputs_of(graph)) needed[output] = true;
  for (std::size_t i = needed.size(); i-- > 0;) {
    for (const Token& token : statement(graph, i)) {
      if (needed[i] && token.op == Op::reference) needed[token.index] = true;
    }
  }
  Graph kept;
  std::vector<Token> places(needed.size());
  for (std::size_t i = 0; i < needed.size(); ++i) {
    if (!needed[i]) continue;
    for (const Token& token : statement(graph, i))
      kept.tokens.push_back(token.op == Op::reference ? places[token.index] : token);
    places[i] = end_statement(kept);
  }
  for (const std::size_t output : outputs_of(graph)) kept.outputs.push_back(places[output].index);
  return kept;
}

}  // namespace semgp::detail
