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
// target's mean, so that the target's units don't matter.
class Dispersion {
 public:
  Dispersion(const Context& context, double rate, double decay);

  void apply(Population& population, std::size_t generation);

 private:
  Context context_;
  double rate_, decay_;
  SideCounts sides_;
  std::vector<BoundSweep> sweeps_;  // for each thread, as the next
  std::vector<Buffer> scratch_;
  std::vector<std::uint32_t> chosen_;
  std::vector<double> draws_;
  std::vector<Program> recipes_;
};

}  // namespace semgp::detail
