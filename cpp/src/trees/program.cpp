#include "trees/program.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace semgp::detail {

std::size_t subtree_start(const Program& program, std::size_t root) {
  std::size_t start = root;
  for (std::size_t wanted = arity(program[root].op); wanted > 0; --wanted) {
    wanted += arity(program[--start].op);
  }
  return start;
}

std::size_t depth(const Program& program) {
  std::size_t depths[kMaxNesting];
  std::size_t height = 0;
  std::size_t latest = 0;
  for (const Token& token : program) {
    latest = 0;
    for (std::size_t k = arity(token.op); k > 0; --k)
      latest = std::max(latest, depths[--height] + 1);
    depths[height++] = latest;
  }
  return latest;
}

const char* defect(const Token* first, const Token* last, std::size_t features,
                   std::size_t references) {
  if (static_cast<std::size_t>(last - first) > kMaxProgramTokens) {
    return "an expression has more than 1,000,000 nodes";
  }
  std::size_t height = 0;
  for (const Token* token = first; token != last; ++token) {
    if (code_of(token->op) >= kOpCount || token->op == Op::noise)
      return "an expression has an unknown function";
    if (height < arity(token->op)) return "a function lacks an argument";
    height = height - arity(token->op) + 1;
    if (height > kMaxNesting) return "an expression is nested more than 1000 deep";
    if (!std::isfinite(token->value)) return "a constant is not finite";
    if (token->op == Op::input && token->index >= features) return "an input does not exist";
    if (token->op == Op::reference && token->index >= references) {
      return "an expression refers to one that does not exist";
    }
  }
  return height == 1 ? nullptr : "an expression is incomplete";
}

}  // namespace semgp::detail
