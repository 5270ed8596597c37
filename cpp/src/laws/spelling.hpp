// A law as a program that reads as a person would write it.
#pragma once

#include "laws/table.hpp"
#include "trees/program.hpp"

namespace semgp::detail::laws {

// top / bottom pi ^ pi_power, or the square root of that.
struct SimpleNumber {
  int top, bottom, pi_power;
  bool rooted;

  double value() const;
  int intricacy() const { return top * bottom * (1 + std::abs(pi_power)) * (rooted ? 6 : 1); }
};

// Those within a relative tolerance of a positive number, simplest first.
std::vector<SimpleNumber> simple_numbers_near(double value, double tolerance);

Program program_of(const Sum& law, const std::vector<Source>& sources);

}  // namespace semgp::detail::laws
