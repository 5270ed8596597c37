// Laws to start from, which linear regressions find whole.
#pragma once

#include "laws/atoms.hpp"
#include "laws/table.hpp"

namespace semgp::detail::laws {

class Seeds {
 public:
  Seeds(const Table::Sample& sample, const Atoms& atoms, const Grammar& grammar, Random& random)
      : sheet_(sample.sheet),
        target_(sample.target),
        atoms_(atoms),
        grammar_(grammar),
        random_(random) {}

  // One term, from a regression of log|y| on the inputs' logarithms and `count` atoms.
  Sum product(std::size_t count);
  // A polynomial and a few atoms. As a `ratio`, it is N / (1 + D), from a regression of y on the
  // terms of N and on -y times those of D (Levy 1959).
  Sum sum(bool ratio);

 private:
  const Sheet& sheet_;
  const Target& target_;
  const Atoms& atoms_;
  const Grammar& grammar_;
  Random& random_;
};

}  // namespace semgp::detail::laws
