// The shape of postfix programs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "semgp/detail/token.hpp"

namespace semgp::detail {

// Limits on what a file, an operator or a setting may ask for.
constexpr std::size_t kMaxTreeDepth = 17;
constexpr std::size_t kMaxNesting = 1000;
constexpr std::size_t kMaxProgramTokens = 1'000'000;
constexpr std::size_t kMaxFeatures = 10'000'000;
constexpr std::size_t kMaxRows = 2'000'000'000;

constexpr std::size_t arity(Op op) {
  constexpr std::uint64_t kDigits = 0x133'1111'22222'000;  // one for each Op, from the right
  return (kDigits >> 4 * static_cast<unsigned>(op)) & 0xf;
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
