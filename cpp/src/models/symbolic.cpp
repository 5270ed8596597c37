#include "models/symbolic.hpp"

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "models/lowering.hpp"
#include "trees/formula.hpp"

namespace semgp::detail {
namespace {

using Head = Subformula::Head;

// Sums and products absorb their like, except under a guard that tests for exactly 0: whether that
// holds depends on the order of the arithmetic.
std::vector<bool> under_a_guard(Statement tokens) {
  std::vector<bool> flags(static_cast<std::size_t>(tokens.last - tokens.first)), pending{false};
  for (std::size_t i = flags.size(); i-- > 0;) {
    const bool inside = flags[i] = pending.back();
    pending.pop_back();
    const Op op = tokens.first[i].op;
    for (std::size_t k = 0; k < arity(op); ++k) pending.push_back(inside || tests_for_zero(op, k));
  }
  return flags;
}

class Builder {
 public:
  // Without a list it only counts.
  Builder(const Encoder& encoder, std::vector<SymbolicNode>* list)
      : encoder_(encoder), list_(list) {}

  Subformula statement(Statement tokens, const Subformula* references) {
    const std::vector<bool> guarded = under_a_guard(tokens);
    for (const Token& token : tokens) {
      absorbs_ = !guarded[static_cast<std::size_t>(&token - tokens.first)];
      if (token.op != Op::input) {
        push(token, references);
      } else {
        for (const Token& part : lowered_feature(encoder_, token.index)) push(part, nullptr);
      }
    }
    const Subformula root = stack_.back();
    stack_.clear();
    return root;
  }

 private:
  // A token of a lowered program.
  void push(const Token& token, const Subformula* references) {
    const std::size_t level = stack_.size() - arity(token.op);
    const Subformula made =
        token.op == Op::reference ? references[token.index] : node_of(token, level);
    stack_.resize(level);
    stack_.push_back(made);
  }

  // A formula has no gaps or text: a filled column is the column, and a test of one is a symbol.
  Subformula node_of(const Token& token, std::size_t level) {
    switch (token.op) {
      case Op::constant:
        return number(token.value);
      case Op::input:
        if (token.index < encoder_.width)
          return make("column", Head::other, nullptr, 0, token.index);
        return table(token.index);
      case Op::fill:
        return stack_[level];
      case Op::is_gap:
      case Op::equals:
      case Op::at_least:
        return symbol(primitive(token.op).name, stack_[level].value, stack_.back().value);
      default:
        return expand(token, level);
    }
  }

  Subformula symbol(std::string_view name, double column, double parameter) {
    const Subformula made = make(name, Head::other, nullptr, 0, column);
    if (list_) list_->back().parameter = parameter;
    return made;
  }

  Subformula table(std::size_t input) {
    const Feature f = encoder_.feature(input);
    return symbol("table", f.column, f.parameter);
  }

  Subformula make(std::string_view name, Head head, const Subformula* in, std::size_t count,
                  double value = 0) {
    Subformula made{1, head, 0, value};
    std::uint32_t absorbed = 0;
    for (std::size_t k = 0; k < count; ++k) {
      const bool merges = absorbs_ && head != Head::other && in[k].head == head;
      made.nodes = std::min(made.nodes + in[k].nodes - merges, kHugeFormula);
      absorbed |= std::uint32_t{merges} << k;
    }
    if (!list_) return made;
    SymbolicNode node{std::string(name), value, {}, absorbed};
    for (std::size_t k = 0; k < count; ++k) {
      node.arguments.push_back(in[k].place);
      node.depth = std::max(node.depth, (*list_)[in[k].place].depth + !(absorbed >> k & 1));
    }
    made.place = static_cast<std::uint32_t>(list_->size());
    list_->push_back(std::move(node));
    return made;
  }
  Subformula call(std::string_view name, std::initializer_list<Subformula> in,
                  Head head = Head::other) {
    return make(name, head, in.begin(), in.size());
  }

  Subformula number(double value) { return make("number", Head::number, nullptr, 0, value); }
  Subformula exact(double value) { return make("exact", Head::number, nullptr, 0, value); }
  Subformula sum(Subformula a, Subformula b) { return call("sum", {a, b}, Head::sum); }
  // SymPy prints a product best with its number first.
  Subformula product(Subformula a, Subformula b) {
    if (b.head == Head::number) std::swap(a, b);
    return call("product", {a, b}, Head::product);
  }
  Subformula negative(Subformula a) {
    if (a.head != Head::number) return product(exact(-1), a);
    return list_ && (*list_)[a.place].head == "exact" ? exact(-a.value) : number(-a.value);
  }

  // A primitive's formula, on the arguments that lie on the stack from `level`.
  Subformula expand(const Token& token, std::size_t level) {
    const Formula& formula = formula_of(token.op);
    for (auto node = formula.begin(); node != formula.end(); ++node) {
      const bool is_leaf = node->kind <= FormulaNode::variable;
      const std::size_t base = stack_.size() - (is_leaf ? 0 : node->count);
      const Subformula* in = stack_.data() + base;
      Subformula made;
      if (node->kind == FormulaNode::variable) {
        made = node->count == FormulaNode::kOwnNumber ? number(token.value)
                                                      : stack_[level + node->count];
      } else if (node->name == "sqrt" && node + 1 != formula.end() &&
                 node[1].kind == FormulaNode::quotient) {
        exponent_ = -0.5;  // the quotient takes the root into its power
        made = in[0];
      } else {
        made = operation(*node, in);
      }
      stack_.resize(base);
      stack_.push_back(made);
    }
    return stack_.back();
  }

  Subformula operation(const FormulaNode& node, const Subformula* in) {
    switch (node.kind) {
      case FormulaNode::number:
        return exact(node.value);
      case FormulaNode::sum:
        return sum(in[0], in[1]);
      case FormulaNode::difference:
        return sum(in[0], negative(in[1]));
      case FormulaNode::product:
        return product(in[0], in[1]);
      case FormulaNode::quotient:
        return quotient(in[0], in[1], (&node)[-1]);
      case FormulaNode::power:
        return call("power", {in[0], in[1]});
      case FormulaNode::negation:
        return negative(in[0]);
      case FormulaNode::equality:
        return call("equality", {in[0], in[1]});
      default:
        break;
    }
    if (node.name == "sqrt") return call("power", {in[0], exact(0.5)});
    if (node.name == "pow") return call("power", {in[0], in[1]});
    if (node.name != "where") return make(node.name, Head::other, in, node.count);
    return call("cases", {call("case", {in[1], in[0]}), call("case", {in[2], call("true", {})})});
  }

  // 1 / x is a power alone. A guarded a / b, whose b is an argument, keeps even an a that is 1.
  Subformula quotient(Subformula a, Subformula b, const FormulaNode& denominator) {
    const Subformula inverse = call("power", {b, exact(std::exchange(exponent_, -1))});
    const bool is_one =
        a.head == Head::number && a.value == 1 && denominator.kind != FormulaNode::variable;
    return is_one ? inverse : call("product", {a, inverse});
  }

  const Encoder& encoder_;
  std::vector<SymbolicNode>* list_;
  std::vector<Subformula> stack_;
  bool absorbs_ = true;
  double exponent_ = -1;
};

std::vector<Subformula> roots_of(const ModelData& model, std::vector<SymbolicNode>* list) {
  const Lowered lowered(model);
  const Encoder raw = raw_encoder(model.encoder);
  Builder builder(raw, list);
  const std::size_t count = model.classes.empty() ? lowered.graph.ends.size() : lowered.link_start;
  std::vector<Subformula> statements, roots;
  for (std::size_t i = 0; i < count; ++i)
    statements.push_back(builder.statement(statement(lowered.graph, i), statements.data()));
  for (const std::size_t output : model.classes.empty() ? lowered.graph.outputs : lowered.scores)
    roots.push_back(statements[output]);
  return roots;
}

}  // namespace

Subformula measure_formula(const Program& program, const Encoder& encoder,
                           const Subformula* references) {
  return Builder(encoder, nullptr)
      .statement({program.data(), program.data() + program.size()}, references);
}

std::uint64_t formula_size(const ModelData& model) {
  if (model.expression && model.expression->formula_nodes) return *model.expression->formula_nodes;
  std::uint64_t nodes = 0;
  for (const Subformula& root : roots_of(model, nullptr))
    nodes = std::min(nodes + root.nodes, kHugeFormula);
  return nodes;
}

SymbolicForm symbolic_form(const ModelData& model) {
  SymbolicForm form;
  for (const Subformula& root : roots_of(model, &form.nodes)) form.roots.push_back(root.place);
  return form;
}

}  // namespace semgp::detail
