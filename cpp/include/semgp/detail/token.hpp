// Not part of the interface: shared by the engine and its bindings, and free to change.
#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <vector>

namespace semgp::detail {

enum class Op : std::uint8_t {
#define SEMGP_SPECIAL(code, op, ...) op = code,
#define SEMGP_PRIMITIVE(code, op, ...) op = code,
#include "semgp/detail/primitive_table.hpp"
};

struct Primitive {
  Op op;
  std::uint8_t arity;
  const char* name;
  const char* formula = nullptr;  // none for leaves and noise
  const char* derivatives = nullptr;
  const char* function_name = nullptr;  // if trees may hold it
};

inline constexpr Primitive kPrimitives[] = {
#define SEMGP_SPECIAL(code, op, arity) {Op::op, arity, #op},
#define SEMGP_PRIMITIVE(code, op, arity, ...) {Op::op, arity, #op, __VA_ARGS__},
#define SEMGP_FUNCTION(code, op, name, arity, ...) {Op::op, arity, #op, __VA_ARGS__, #name},
#include "semgp/detail/primitive_table.hpp"
};
constexpr std::size_t kOpCount = sizeof kPrimitives / sizeof(Primitive);
constexpr std::size_t kMaxArity = 4;
constexpr double kExpLimit = 80;  // of the argument of the guarded exp, as its formula has it

constexpr std::size_t code_of(Op op) { return static_cast<std::size_t>(op); }
constexpr const Primitive& primitive(Op op) { return kPrimitives[code_of(op)]; }
constexpr std::size_t arity(Op op) { return primitive(op).arity; }

struct Token {
  Op op = Op::constant;
  std::uint32_t index = 0;  // of an input or a reference
  double value = 0;         // of a constant, or the v of a formula
};

inline bool operator==(const Token& a, const Token& b) {
  return a.op == b.op && a.index == b.index && a.value == b.value;
}
inline bool operator<(const Token& a, const Token& b) {
  return std::tie(a.op, a.index, a.value) < std::tie(b.op, b.index, b.value);
}

// An expression in postfix order. Trees, offspring and a model's statements are all programs.
using Program = std::vector<Token>;

// Statements: programs laid end to end. Each may refer to those before it.
struct Graph {
  Program tokens;
  std::vector<std::size_t> ends;
  std::vector<std::size_t> outputs = {};  // statements; if empty, the last is the one output
};

// Programs see input j as (x - centre[j]) * factor[j]. Both are empty for raw inputs.
struct Scaling {
  std::vector<double> centre;
  std::vector<double> factor;
};

}  // namespace semgp::detail
