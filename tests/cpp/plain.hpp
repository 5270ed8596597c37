// The oracle of every way to run a program: one row at a time, on the C library.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <vector>

#include "trees/program.hpp"

// A formula's v follows its arguments.
using Operands = std::array<double, semgp::detail::kMaxArity>;

inline double plain_primitive(semgp::detail::Op op, const Operands& x) {
  using semgp::detail::Op;
  const long double a = x[0], b = x[1], c = x[2], d = x[3];
  const auto gate = [](long double z) {
    return 0.5L + 0.5L * (std::isinf(z) ? std::copysign(1.0L, z) : z / std::hypot(1.0L, z));
  };
  const auto exact = [&]() -> long double {
    // clang-format off
    switch (op) {
      case Op::add: return a + b;
      case Op::subtract: return a - b;
      case Op::multiply: return a * b;
      case Op::divide: return b == 0 ? 1 : a / b;
      case Op::aq: return a / std::sqrt(1 + b * b);
      case Op::logistic: return 1 / (1 + std::exp(-a));
      case Op::tanh: return std::tanh(a);
      case Op::bump: return 1 / (1 + std::abs(a));
      case Op::gate: return gate(a);
      case Op::blend: return c * a + (1 - c) * b;
      case Op::nudge: return a + d * (b - c);
      case Op::sign: return a == 0 ? 0 : a / std::abs(a);
      case Op::inverse: return a == 0 ? 0 : 1 / a;
      case Op::gate_slope: return 0.5L * std::pow(1 + a * a, -1.5L);
      case Op::gated: return a * gate((b - c) * d);
      case Op::sin: return std::sin(a);
      case Op::cos: return std::cos(a);
      case Op::exp: return std::exp(std::clamp(a, -80.0L, 80.0L));
      case Op::log: return a == 0 ? 0 : std::log(std::abs(a));
      case Op::sqrt: return std::sqrt(std::abs(a));
      case Op::abs: return std::abs(a);
      case Op::square: return a * a;
      case Op::power: return std::pow(a, b);
      case Op::logarithm: return std::log(a);
      case Op::arcsine: return std::asin(a);
      case Op::arctangent: return std::atan(a);
      case Op::exponential: return std::exp(a);
      case Op::min: return std::min(a, b);
      case Op::max: return std::max(a, b);
      case Op::fill: return std::isnan(a) ? b : a;
      case Op::is_gap: return std::isnan(a);
      case Op::equals: return a == b;
      case Op::at_least: return a >= b;
      case Op::where: return a == 0 ? c : b;
      default: throw std::logic_error("a primitive has no plain form");
    }
    // clang-format on
  };
  return static_cast<double>(exact());
}

inline double plain_value(const semgp::detail::Program& program, const double* row,
                          double* largest_angle = nullptr) {
  using semgp::detail::Op;
  std::vector<double> stack;
  for (const semgp::detail::Token& token : program) {
    Operands x;
    x.fill(token.value);
    for (std::size_t k = arity(token.op); k-- > 0; stack.pop_back()) x[k] = stack.back();
    if (largest_angle && (token.op == Op::sin || token.op == Op::cos))
      *largest_angle = std::max(*largest_angle, std::abs(x[0]));
    stack.push_back(token.op == Op::constant ? token.value
                    : token.op == Op::input  ? row[token.index]
                                             : plain_primitive(token.op, x));
  }
  return stack.at(0);
}
