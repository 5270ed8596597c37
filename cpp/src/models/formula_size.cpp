#include "models/formula_size.hpp"

#include <algorithm>
#include <vector>

#include "models/expression.hpp"

namespace semgp::detail {
namespace {

enum class Head { number, sum, product, other };

struct Size {
  std::uint64_t nodes;
  Head head = Head::other;
};

constexpr Size kNumber{1, Head::number};

// Sums and products absorb their like, except in a protected denominator: whether that is
// exactly 0 depends on the order of the arithmetic.
std::vector<bool> in_denominator(const Token* first, const Token* last) {
  std::vector<bool> flags(static_cast<std::size_t>(last - first)), pending{false};
  for (std::size_t i = flags.size(); i-- > 0;) {
    const bool inside = flags[i] = pending.back();
    pending.pop_back();
    for (std::size_t k = 0; k < arity(first[i].op); ++k) {
      pending.push_back(inside || (first[i].op == Op::divide && k == 1));
    }
  }
  return flags;
}

class Counter {
 public:
  explicit Counter(bool scaled_inputs) : scaled_inputs_(scaled_inputs) {}

  std::uint64_t step(const Token* first, const Token* last) {
    const std::vector<bool> fragile = in_denominator(first, last);
    for (const Token* token = first; token != last; ++token) {
      flatten_ = !fragile[static_cast<std::size_t>(token - first)];
      const std::size_t level = stack_.size() - arity(token->op);
      Size size = apply(*token, stack_.data() + level);
      size.nodes = std::min(size.nodes, kHugeFormula);
      stack_.resize(level);
      stack_.push_back(size);
    }
    return stack_.back().nodes;  // it stays, so that step k's size is at place k
  }

 private:
  Size join(Head head, Size a, Size b) const {
    const unsigned absorbed = flatten_ ? (a.head == head) + (b.head == head) : 0;
    return {1 + a.nodes + b.nodes - absorbed, head};
  }
  Size sum(Size a, Size b) const { return join(Head::sum, a, b); }
  Size product(Size a, Size b) const { return join(Head::product, a, b); }
  Size negative(Size a) const { return a.head == Head::number ? a : product(kNumber, a); }
  Size aq(Size a, Size b) const { return product(a, {b.nodes + 6}); }

  Size apply(const Token& token, const Size* in) const {
    switch (token.op) {
      case Op::constant:
        return kNumber;
      case Op::input:
        return scaled_inputs_ ? product(sum({1}, kNumber), kNumber) : Size{1};
      case Op::reference:
        return stack_[token.index];
      case Op::add:
        return sum(in[0], in[1]);
      case Op::subtract:
        return sum(in[0], negative(in[1]));
      case Op::multiply:
        return product(in[0], in[1]);
      case Op::divide:
        return {10 + in[0].nodes + 2 * in[1].nodes};
      case Op::aq:
        return aq(in[0], in[1]);
      case Op::logistic:
        return {5 + negative(in[0]).nodes};
      case Op::tanh:
        return {1 + in[0].nodes};
      case Op::bump:
        return {5 + in[0].nodes};
      case Op::gate:
        return sum(kNumber, product(kNumber, aq(in[0], in[0])));
      case Op::blend:
        return sum(product(in[2], in[0]), product(sum(kNumber, negative(in[2])), in[1]));
      default:
        return sum(in[0], product(kNumber, sum(in[1], negative(in[2]))));
    }
  }

  bool flatten_ = true, scaled_inputs_;
  std::vector<Size> stack_;
};

}  // namespace

std::uint64_t formula_size(const Graph& graph, bool scaled_inputs) {
  Counter counter(scaled_inputs);
  std::uint64_t nodes = 0;
  for (std::size_t step = 0; step < graph.ends.size(); ++step) {
    const Token* tokens = graph.tokens.data();
    nodes = counter.step(tokens + step_start(graph, step), tokens + graph.ends[step]);
  }
  return nodes;
}

std::uint64_t formula_size(const Program& program, bool scaled_inputs) {
  return Counter(scaled_inputs).step(program.data(), program.data() + program.size());
}

}  // namespace semgp::detail
