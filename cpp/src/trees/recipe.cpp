#include "semgp/recipe.hpp"

#include <utility>

#include "support/text.hpp"
#include "trees/program.hpp"

namespace semgp {
namespace {

using detail::Op;

Recipe combine(Op op, const std::vector<const Recipe*>& arguments) {
  detail::require(arguments.size() == arity(op), primitive(op).name, " takes ", arity(op),
                  " arguments");
  detail::Program program;
  for (const Recipe* argument : arguments) detail::append(program, argument->program());
  detail::require(program.size() < detail::kMaxProgramTokens, "a recipe may have at most ",
                  detail::kMaxProgramTokens, " nodes");
  program.push_back({op});
  return Recipe(std::move(program));
}

}  // namespace

Recipe::Recipe(double constant) : program_{detail::constant(constant)} {}
Recipe::Recipe(detail::Program program) : program_(std::move(program)) {}

Recipe operator+(const Recipe& a, const Recipe& b) { return combine(Op::add, {&a, &b}); }
Recipe operator-(const Recipe& a, const Recipe& b) { return combine(Op::subtract, {&a, &b}); }
Recipe operator*(const Recipe& a, const Recipe& b) { return combine(Op::multiply, {&a, &b}); }
Recipe operator/(const Recipe& a, const Recipe& b) { return combine(Op::divide, {&a, &b}); }
Recipe aq(const Recipe& a, const Recipe& b) { return combine(Op::aq, {&a, &b}); }
Recipe logistic(const Recipe& a) { return combine(Op::logistic, {&a}); }
Recipe gate(const Recipe& a) { return combine(Op::gate, {&a}); }

Recipe apply_function(Function function, const std::vector<Recipe>& arguments) {
  std::vector<const Recipe*> pointers;
  for (const Recipe& argument : arguments) pointers.push_back(&argument);
  return combine(detail::op_of(function), pointers);
}

}  // namespace semgp
