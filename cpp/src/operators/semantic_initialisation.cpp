// After Beadle and Johnson 2009: an initial tree is drawn again if the population already has its
// semantics, or if they are not finite.
#include <cmath>
#include <set>

#include "operators/operators.hpp"

namespace semgp::detail {
namespace {

constexpr std::size_t kAttempts = 30;  // there may be fewer distinct trees than individuals

// A sum with a random weight for each row, which other semantics all but never share.
double signature(const double* values, std::size_t rows) {
  Random random(0, 0, 0);
  double sum = 0;
  for (std::size_t i = 0; i < rows; ++i) sum += random.uniform(0.5, 1.5) * values[i];
  return sum;
}

}  // namespace

Initialiser semantic_initialisation() {
  return [](Nursery& nursery, const Founders& founders) {
    Population& population = nursery.population;
    std::set<double> known;
    std::vector<std::size_t> open, repeated;
    for (std::size_t slot = 0; slot < population.size(); ++slot) open.push_back(slot);
    for (std::size_t attempt = 1; attempt <= kAttempts && !open.empty(); ++attempt) {
      std::vector<Program> trees;
      for (const std::size_t slot : open) trees.push_back(population.offspring(slot));
      std::vector<double> sums(open.size());
      population.evaluate_each(trees, [&](std::size_t k, const double* values, auto) {
        sums[k] = signature(values, nursery.problem.rows);
      });
      nursery.problem.reducer.sum_each(sums);
      for (std::size_t k = 0; k < open.size(); ++k) {
        const double rounding = 1e-12 * std::abs(sums[k]);
        const auto near = known.lower_bound(sums[k] - rounding);
        if (std::isfinite(sums[k]) && (near == known.end() || *near > sums[k] + rounding)) {
          known.insert(sums[k]);
        } else {
          founders.draw_again(repeated.emplace_back(open[k]), attempt);
        }
      }
      open = std::exchange(repeated, {});
    }
  };
}

}  // namespace semgp::detail
