// Reverse-mode differentiation (Griewank and Walther 2008). A node's adjoint is the derivative of
// the output by that node, and each argument's is that times the table's derivative.
//
// Only the values of whole statements are kept from the forward pass. Those inside a statement are
// worked out again, each when it is first needed, so that few are held at any time.
#include "trees/derivatives.hpp"

#include <array>
#include <optional>
#include <tuple>

#include "trees/formula.hpp"

namespace semgp::detail {
namespace {

// The values and adjoints of one statement, with equal ones shared.
class Terms {
 public:
  using Id = std::uint32_t;
  using Arguments = std::array<Id, kMaxArity>;

  Id make(Token token, Arguments in = {}) {
    if (token.op == Op::multiply) {
      if (is_constant(in[0]) && is_constant(in[1]))
        return make(constant(number(in[0]) * number(in[1])));
      if (is_constant(in[0]) && number(in[0]) == 1) return in[1];
      if (is_constant(in[1]) && number(in[1]) == 1) return in[0];
    }
    return keep(token, in);
  }

  // The same, but never simplified.
  Id keep(Token token, Arguments in) {
    const auto [entry, is_new] = known_.try_emplace({token.op, token.index, token.value, in},
                                                    static_cast<Id>(nodes_.size()));
    if (is_new) nodes_.push_back({token, in});
    return entry->second;
  }

  // Signs are carried apart, so that few of them cost a pass.
  struct Signed {
    Id size;
    bool negative = false;
  };
  Signed product(Signed a, Signed b) {
    return {make({Op::multiply}, {a.size, b.size}), a.negative != b.negative};
  }
  Id with_sign(Signed a) {
    return a.negative ? make({Op::multiply}, {a.size, make(constant(-1))}) : a.size;
  }

  // A derivative of the table, at this node.
  Signed derivative(const Program& formula, Id at) {
    std::vector<Signed> stack;
    for (const Token& token : formula) {
      const Node node = nodes_[at];
      const std::size_t first = stack.size() - arity(token.op);
      Signed made{at};
      if (token.op == Op::multiply) {
        made = product(stack[first], stack[first + 1]);
      } else if (token.op == Op::constant) {
        made = {make(constant(std::abs(token.value))), token.value < 0};
      } else if (token.op != Op::input) {
        Arguments in{};
        for (std::size_t k = 0; k < arity(token.op); ++k) in[k] = with_sign(stack[first + k]);
        made = {make(token, in)};
      } else if (token.index != FormulaNode::kResult) {
        made = {token.index == FormulaNode::kOwnNumber ? make(constant(node.token.value))
                                                       : node.in[token.index]};
      }
      stack.resize(first);
      stack.push_back(made);
    }
    return stack.back();
  }

  bool is_constant(Id id) const { return nodes_[id].token.op == Op::constant; }
  double number(Id id) const { return nodes_[id].token.value; }

  // A node gets a statement of its own if it is used twice, or to bound the nesting.
  void plan(const std::vector<Id>& roots) {
    for (const Id root : roots) ++nodes_[root].uses;
    for (std::size_t id = nodes_.size(); id-- > 0;) {
      for (std::size_t k = 0; nodes_[id].uses > 0 && k < arity(nodes_[id].token.op); ++k)
        ++nodes_[nodes_[id].in[k]].uses;
    }
    for (Node& node : nodes_) {
      for (std::size_t k = 0; k < arity(node.token.op); ++k)
        node.depth = std::max(node.depth, nodes_[node.in[k]].depth + 1);
      node.apart = node.depth > 0 && (node.uses > 1 || node.depth > 32);
      if (node.apart) node.depth = 0;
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
      if (nodes_[id].apart) {
        append(graph.tokens, program);
        nodes_[id] = {end_statement(graph), {}};
        program = {nodes_[id].token};
      }
      waiting.pop_back();
      if (waiting.empty()) return program;
    }
  }

 private:
  struct Node {
    Token token;
    Arguments in;
    std::uint32_t uses = 0, depth = 0;
    bool apart = false;
  };

  void spell(Id id, bool whole, Program& out, std::vector<Id>& missing) const {
    const Node& node = nodes_[id];
    if (node.apart && !whole) return missing.push_back(id);
    for (std::size_t k = 0; k < arity(node.token.op); ++k) spell(node.in[k], false, out, missing);
    out.push_back(node.token);
  }

  std::vector<Node> nodes_;
  std::map<std::tuple<Op, std::uint32_t, double, Arguments>, Id> known_;
};

class BackwardPass {
 public:
  BackwardPass(Graph& graph, std::size_t last)
      : graph_(graph), varies_(last + 1), adjoints_(last + 1) {
    for (const Primitive& row : kPrimitives) {
      for (std::size_t k = 0; row.formula && k < row.arity; ++k)
        formulas_[code_of(row.op)][k] = derivative_of(row.op, k);
    }
    for (std::size_t i = 0; i <= last; ++i) {
      for (const Token& token : statement(graph, i)) varies_[i] = varies_[i] || varies(token);
    }
    adjoints_[last] = constant(1);
    for (std::size_t i = last + 1; i-- > 0;) {
      if (adjoints_[i]) pass_back(i);
    }
  }

  std::map<std::size_t, std::optional<Token>> by_feature;

 private:
  bool varies(const Token& token) const {
    return token.op == Op::input || (token.op == Op::reference && varies_[token.index]);
  }

  void pass_back(std::size_t i) {
    struct Place {
      Terms::Id value;
      unsigned varying;  // bit k: argument k depends on a feature
      bool varies;
    };
    Program tokens;
    append_fused(tokens, statement(graph_, i).first, statement(graph_, i).last);
    Terms terms;
    std::vector<Place> places, stack;
    for (const Token& token : tokens) {
      Terms::Arguments in{};
      unsigned varying = 0;
      for (std::size_t k = arity(token.op); k-- > 0; stack.pop_back())
        in[k] = stack.back().value, varying |= unsigned{stack.back().varies} << k;
      stack.push_back(
          places.emplace_back(Place{terms.keep(token, in), varying, varying || varies(token)}));
    }

    std::vector<std::optional<Terms::Signed>> pending{Terms::Signed{terms.make(*adjoints_[i])}};
    std::vector<bool> negative;
    std::vector<Terms::Id> shares;
    Program leaves;
    for (std::size_t at = tokens.size(); at-- > 0;) {
      const std::optional<Terms::Signed> adjoint = pending.back();
      pending.pop_back();
      if (adjoint && varies(tokens[at]))
        shares.push_back(adjoint->size), negative.push_back(adjoint->negative),
            leaves.push_back(tokens[at]);
      for (std::size_t k = 0; k < arity(tokens[at].op); ++k) {
        pending.emplace_back();
        if (!adjoint || !(places[at].varying >> k & 1)) continue;
        const Terms::Signed slope =
            terms.derivative(formulas_[code_of(tokens[at].op)][k], places[at].value);
        pending.back() = terms.product(*adjoint, slope);
      }
    }

    terms.plan(shares);
    for (std::size_t k = 0; k < shares.size(); ++k) {
      std::optional<Token>& total =
          leaves[k].op == Op::input ? by_feature[leaves[k].index] : adjoints_[leaves[k].index];
      Program share = terms.write(shares[k], graph_);
      if (negative[k]) {
        share.insert(share.begin(), total.value_or(constant(0)));
        share.push_back({Op::subtract});
      } else if (total) {
        append(share, {*total, {Op::add}});
      }
      if (share.size() > 1) append(graph_.tokens, share);
      total = share.size() > 1 ? end_statement(graph_) : share[0];
    }
  }

  Graph& graph_;
  Program formulas_[kOpCount][kMaxArity];
  std::vector<bool> varies_;                    // of each statement
  std::vector<std::optional<Token>> adjoints_;  // likewise
};

}  // namespace

std::map<std::size_t, Token> append_derivatives(Graph& graph, std::size_t of_statement) {
  std::map<std::size_t, Token> derivatives;
  const BackwardPass pass(graph, of_statement);
  for (const auto& [feature, total] : pass.by_feature) derivatives[feature] = *total;
  return derivatives;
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
