#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "evolution/method.hpp"
#include "evolution/population.hpp"
#include "operators/sweep.hpp"

namespace semgp::detail {

// Geometric dispersion (Oliveira, Otero and Pappa 2016): before selection, some individuals are
// multiplied so that the population surrounds the target. A scaled fit multiplies about the
// target's mean, so that the target's units don't matter. The additive kind, from the same authors'
// gsgp-gd, shifts them instead.
class Dispersion {
 public:
  Dispersion(const Context& context, const GsgpSettings& settings);

  // Returns whether it changed anyone.
  bool apply(Population& population, std::size_t generation);

 private:
  // The values and the target of the inequalities on m, about `origin`.
  struct Inequalities {
    const double *values, *target;
    double origin;
  };
  Inequalities inequalities_of(const Population& population, std::size_t i, std::size_t thread);
  void find_multipliers(const Population& population);

  Context context_;
  bool additive_;
  double origin_, unit_;
  Buffer units_;  // in every row, if it is additive
  double rate_, decay_;
  SideCounts sides_;
  std::vector<BoundSweep> sweeps_;  // for each thread, as the next
  std::vector<Buffer> scratch_, misses_;
  std::vector<std::uint32_t> chosen_;
  std::vector<double> draws_, multipliers_;
  std::vector<Program> recipes_;
};

}  // namespace semgp::detail
