#pragma once

#include <cmath>
#include <cstddef>

#include "evolution/nursery.hpp"
#include "semgp/settings.hpp"

namespace semgp::detail {

struct Step {
  double draw(Nursery& nursery, std::size_t parent) const {
    const Problem& problem = nursery.problem;
    const double spread = in_target_units ? problem.spread : 1;
    switch (mode) {
      case StepMode::fixed:
        return size;
      case StepMode::relative:
        return size * spread;
      case StepMode::random:
        return size * nursery.random.uniform();
      case StepMode::relative_random:
        return size * spread * nursery.random.uniform();
      default:
        break;
    }
    // A random direction in n dimensions gains most at a step of about error / sqrt(n) a row.
    double error = nursery.population.errors()[parent];
    if (!std::isfinite(error)) error = problem.spread;
    if (!in_target_units) error = problem.spread > 0 ? std::min(1.0, error / problem.spread) : 0;
    return size * nursery.random.uniform() * error / std::sqrt(problem.all_rows);
  }

  double size;
  StepMode mode;
  bool in_target_units = true;  // false where the step scales a factor, not a term
};

}  // namespace semgp::detail
