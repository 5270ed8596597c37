#include "evolution/tallies.hpp"

#include <algorithm>

namespace semgp::detail {

void tally(Population& population, VectorKernels::Tally kernel, const Problem& problem,
           const Workers& workers, double* counts) {
  constexpr std::size_t kLongestStrip = 1024;
  population.realise_all();
  const VectorKernels& precision = problem.precision;
  const std::size_t words = words_for(precision, problem.rows);
  const std::size_t strip =
      padded(std::clamp<std::size_t>(divide_up(words, workers.threads()), 64, kLongestStrip));
  const double cost = 0.2 * static_cast<double>(words * population.size());
  workers.for_each(divide_up(words, strip), cost, [&](std::size_t index, auto) {
    const std::size_t offset = index * strip, first = offset * precision.rows_per_word;
    const std::size_t rows = std::min(strip * precision.rows_per_word, problem.rows - first);
    alignas(kLineBytes) Word sums[kLongestStrip] = {};
    for (std::size_t i = 0; i < population.size(); ++i) {
      kernel(population.vector(i) + offset, population.evaluator().target() + offset, sums, rows);
    }
    precision.widen(sums, counts + first, padded(rows));
  });
}

}  // namespace semgp::detail
