#include "semgp/recipe.hpp"

#include <utility>

#include "support/text.hpp"
#include "trees/program.hpp"

namespace semgp {
namespace {

using detail::Op;

template <class... Arguments>
Recipe apply(Op op, const Arguments&... arguments) {
  detail::require((arguments.program().size() + ...) < detail::kMaxProgramTokens,
                  "a recipe may have at most ", detail::kMaxProgramTokens, " nodes");
  detail::Program program;
  (detail::append(program, arguments.program()), ...);
  program.push_back({op});
  return Recipe(std::move(program));
}

}  // namespace

Recipe::Recipe(double constant) : program_{detail::constant(constant)} {}
Recipe::Recipe(detail::Program program) : program_(std::move(program)) {}

Recipe operator+(const Recipe& a, const Recipe& b) { return apply(Op::add, a, b); }
Recipe operator-(const Recipe& a, const Recipe& b) { return apply(Op::subtract, a, b); }
Recipe operator*(const Recipe& a, const Recipe& b) { return apply(Op::multiply, a, b); }
Recipe operator/(const Recipe& a, const Recipe& b) { return apply(Op::divide, a, b); }
Recipe aq(const Recipe& a, const Recipe& b) { return apply(Op::aq, a, b); }
Recipe logistic(const Recipe& a) { return apply(Op::logistic, a); }
Recipe gate(const Recipe& a) { return apply(Op::gate, a); }

}  // namespace semgp
