#include "laws/guess.hpp"

#include <algorithm>

#include "laws/multistart.hpp"
#include "laws/tidy.hpp"
#include "semgp/detail/fields.hpp"
#include "support/text.hpp"

namespace semgp::detail::laws {
namespace {

constexpr std::size_t kLongestGuess = 2000, kMostConstants = 24;

bool is_number(const Sum& sum) { return sum.size() == 1 && sum[0].is_constant(); }
Term as_term(Sum sum) { return sum.size() == 1 ? std::move(sum[0]) : power_of(std::move(sum), 1); }

Sum applied(Shape shape, Sum argument, double power = 1) {
  if (is_number(argument))
    return {Term{std::pow(row_of(shape).value(argument[0].coefficient), power)}};
  return {function_of(shape, std::move(argument), power)};
}

Sum times(Sum a, Sum b) {
  Term product = as_term(std::move(a));
  product.multiply(as_term(std::move(b)));
  return {product};
}

// v ^ u is exp(u log v).
Sum to_the(Sum base, Sum exponent) {
  if (is_number(exponent))
    return applied(Shape::identity, std::move(base), exponent[0].coefficient);
  return applied(Shape::exp, times(std::move(exponent), applied(Shape::log, std::move(base))));
}

Sum called(const std::string& name, Sum argument) {
  if (name == "sqrt" || name == "square")
    return to_the(std::move(argument), {Term{name == "sqrt" ? 0.5 : 2}});
  const Names names = names_of(LawFunction());
  for (std::size_t shape = 1; shape < kShapes; ++shape) {
    if (name == names[static_cast<std::size_t>(kShapeRows[shape].function)])
      return applied(static_cast<Shape>(shape), std::move(argument));
  }
  fail("a law has no function '", name, "'");
}

// What a node makes of its last argument, b, and of the one before, a.
Sum combined(const FormulaNode& node, Sum a, Sum b) {
  if (node.kind == FormulaNode::negation || node.kind == FormulaNode::difference) {
    for (Term& term : b) term.coefficient *= -1;
  }
  switch (node.kind) {
    case FormulaNode::product:
      return times(std::move(a), std::move(b));
    case FormulaNode::quotient:
      return times(std::move(a), applied(Shape::identity, std::move(b), -1));
    case FormulaNode::power:
      return to_the(std::move(a), std::move(b));
    case FormulaNode::call:
      require(node.count == 1, "'", node.name, "' has more than one argument");
      return called(node.name, std::move(b));
    case FormulaNode::equality:
      fail("it is an equation: give only its right side");
    default:
      if (is_number(a) && is_number(b)) return {Term{a[0].coefficient + b[0].coefficient}};
      a.insert(a.end(), b.begin(), b.end());
      return a;
  }
}

}  // namespace

Guess::Guess(std::string given, const Evidence& evidence)
    : source(std::move(given)), evidence_(evidence) {
  try {
    require(source.size() <= kLongestGuess, "it is longer than ", kLongestGuess, " letters");
    require(source.find('=') == source.npos || source.find('`') != source.npos,
            "it is an equation: give only its right side");
    formula_ = parse_formula(source);
    bind_names();
    // Constants that differ, so that nothing cancels.
    Sum law = law_at(
        Eigen::VectorXd::LinSpaced(static_cast<Eigen::Index>(names_.size()), 1.1, 1.9).cwiseSqrt());
    const Grammar& grammar = evidence.grammar;
    require(tidy(law, {~0u, grammar.negative}), "a law has no function inside another, at most ",
            kMostTerms, " terms, brackets ", kDeepest, " deep, and exponents up to ",
            kLargestExponent);
    require(grammar.allows(law), "it needs a function that `functions` leaves out");
  } catch (const Error& error) {
    fail("the guess '", source.substr(0, 200), "' cannot be a law: ", error.what());
  }
}

// A name is a column's, or pi, or else a constant's.
void Guess::bind_names() {
  const Encoder& encoder = evidence_.problem.encoder;
  const Table& table = evidence_.table;
  std::vector<std::string> columns = encoder.names;
  while (columns.size() < encoder.width) columns.push_back(text("x", columns.size()));
  std::vector<FormulaNode*> input_nodes;
  for (FormulaNode& node : formula_) {
    if (node.kind != FormulaNode::variable) continue;
    const auto column = static_cast<std::size_t>(
        std::find(columns.begin(), columns.end(), node.name) - columns.begin());
    if (column < columns.size()) {
      const auto own = std::find_if(table.sources.begin(), table.sources.end(), [&](Source s) {
        return encoder.feature(s.feature).column == column &&
               encoder.feature(s.feature).form == Feature::value;
      });
      require(own != table.sources.end(), "the column '", node.name,
              "' holds no numbers that vary, or is not among the ", kMostInputs,
              " that are searched");
      node.count = inputs_.emplace_back(static_cast<std::uint32_t>(own - table.sources.begin()));
      input_nodes.push_back(&node);
    } else if (node.name == "pi") {
      node = {FormulaNode::number, 0, kPi};
    } else {
      node.count = static_cast<std::size_t>(std::find(names_.begin(), names_.end(), node.name) -
                                            names_.begin());
      if (node.count == names_.size()) names_.push_back(node.name);
    }
  }
  require(!inputs_.empty(), "it names no column; the first is '", columns[0], "'");
  require(names_.size() <= kMostConstants && names_.size() < table.target.size(), "it has ",
          names_.size(), " constants, and may have up to ", kMostConstants,
          ", but fewer than there are rows");
  for (FormulaNode* node : input_nodes) node->count += names_.size();
}

Sum Guess::law_at(const Eigen::VectorXd& constants) const {
  std::vector<Sum> stack;
  const auto pop = [&] {
    Sum top = std::move(stack.back());
    stack.pop_back();
    return top;
  };
  for (const FormulaNode& node : formula_) {
    if (node.kind == FormulaNode::number) {
      stack.push_back({Term{node.value}});
    } else if (node.kind != FormulaNode::variable) {
      Sum last = pop(), before = node.count > 1 ? pop() : Sum();
      stack.push_back(combined(node, std::move(before), std::move(last)));
    } else if (node.count < names_.size()) {
      stack.push_back({Term{constants[static_cast<Eigen::Index>(node.count)]}});
    } else {
      stack.push_back({input_term(static_cast<std::uint32_t>(node.count - names_.size()))});
    }
  }
  return pop();
}

// By the formula's degree in the chosen constants, where 2 stands for anything else.
bool Guess::is_linear_in(const std::vector<bool>& chosen) const {
  std::vector<int> degrees;
  for (const FormulaNode& node : formula_) {
    if (node.kind == FormulaNode::number || node.kind == FormulaNode::variable) {
      degrees.push_back(node.kind == FormulaNode::variable && node.count < chosen.size() &&
                        chosen[node.count]);
      continue;
    }
    const int b = degrees.back();
    degrees.resize(degrees.size() + 1 - node.count);
    int& a = degrees.back();
    if (node.kind == FormulaNode::product) {
      a += b;
    } else if (node.kind == FormulaNode::quotient) {
      a += 2 * b;
    } else {
      a = std::max(a, b) *
          (node.kind == FormulaNode::power || node.kind == FormulaNode::call ? 2 : 1);
    }
    a = std::min(a, 2);
  }
  return degrees.back() < 2;
}

std::optional<Guess::Fit> Guess::fit(Random random, const std::function<void()>& poll) const {
  std::vector<bool> linear(names_.size());
  for (std::size_t k = 0; k < linear.size(); ++k) {
    linear[k] = true;
    linear[k] = is_linear_in(linear);
  }
  const auto& [noise, target] = *evidence_.targets.begin();
  const Family family{[this](const Eigen::VectorXd& constants) { return law_at(constants); },
                      linear, inputs_};
  const std::optional<Minimum> found = least_squares(family, evidence_, target, random, poll);
  if (!found) return {};
  Fit fit{law_at(found->constants), noise, {}};
  const double variance = evidence_.variance_of(noise, found->loss, names_.size());
  const Eigen::VectorXd errors = std::sqrt(variance) * standard_errors_of(found->jacobian);
  for (Eigen::Index k = 0; k < errors.size(); ++k)
    fit.constants.push_back({names_[fit.constants.size()], found->constants[k], errors[k]});
  if (Sum tidied = fit.law; tidy(tidied, evidence_.grammar)) fit.law = std::move(tidied);
  return fit;
}

}  // namespace semgp::detail::laws
