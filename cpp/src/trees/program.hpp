// The shape of postfix programs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "semgp/detail/token.hpp"
#include "semgp/function.hpp"
#include "support/limits.hpp"

namespace semgp::detail {

inline Op op_of(Function function) {
  constexpr Op kOps[] = {
#define SEMGP_FUNCTION(code, op, name, arity, ...) Op::op,
#include "semgp/detail/primitive_table.hpp"
  };
  return kOps[static_cast<std::size_t>(function)];
}

inline Token constant(double value) { return {Op::constant, 0, value}; }
inline Token input(std::size_t column) { return {Op::input, static_cast<std::uint32_t>(column)}; }
inline Token reference(std::size_t to) { return {Op::reference, static_cast<std::uint32_t>(to)}; }

inline void append(Program& program, const Program& more) {
  program.insert(program.end(), more.begin(), more.end());
}
inline void append(Program& program, std::initializer_list<Token> more) {
  for (const Token& token : more) program.push_back(token);
}

// Where the subtree whose root is at `root` begins.
std::size_t subtree_start(const Program& program, std::size_t root);

// In edges: a lone leaf has depth 0.
std::size_t depth(const Program& program);

// Why the tokens are not one expression that a model may hold, or null if they are.
const char* defect(const Token* first, const Token* last, std::size_t features,
                   std::size_t references);

}  // namespace semgp::detail
