#pragma once

namespace semgp {

/// What a tree's inner nodes may be: add, sub, mul, div, aq, tanh, sin, cos, exp, log, sqrt,
/// abs and square. docs/methods.md gives their guards.
enum class Function {
#define SEMGP_FUNCTION(code, op, name, ...) name,
#include "semgp/detail/primitive_table.hpp"
};

}  // namespace semgp
