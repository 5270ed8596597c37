#include "boosting/shared_round.hpp"

#include <cmath>

namespace semgp::detail {
namespace {

// The individuals lie evenly along all the rows, and move on by the golden ratio. So each rank
// searches as often as it has rows, and the searches of one generation are spread over the ranks.
bool searches_here(const Problem& problem, std::size_t generation, double place) {
  const double share = std::fmod(0.6180339887498949 * static_cast<double>(generation) + place, 1);
  const auto row = static_cast<std::size_t>(share * problem.all_rows);
  return row - problem.rows_below < problem.rows;
}

}  // namespace

void run_shared_round(std::vector<std::optional<Booster>>& boosters, const Problem& problem,
                      const Workers& workers, std::size_t done, std::size_t last) {
  const std::size_t count = boosters.size(), length = boosters[0]->search().shape_size();
  const auto for_each = [&](const auto& task) {
    workers.for_each(count, 10.0 * static_cast<double>(count * problem.rows),
                     [&](std::size_t k, auto) { task(k, *boosters[k]); });
  };
  std::vector<double> shapes;
  std::vector<StepSums> sums(count);
  for (std::size_t generation = done + 1; generation <= last; ++generation) {
    for (std::size_t output = 0; output < problem.objective->outputs(); ++output) {
      shapes.assign(count * length, 0);
      for_each([&](std::size_t k, Booster& booster) {
        booster.turn_to(generation, output);
        if (!searches_here(problem, generation,
                           static_cast<double>(k) / static_cast<double>(count)))
          return;
        booster.choose_shape();
        booster.search().write_shape(&shapes[k * length]);
      });
      problem.reducer.sum_each(shapes);
      for_each([&](std::size_t k, Booster& booster) {
        booster.search().read_shape(&shapes[k * length]);
        sums[k] = booster.measure();
      });
      problem.reducer.sum_each(sums);
      for_each([&](std::size_t k, Booster& booster) { booster.add_term(sums[k]); });
    }
  }
}

}  // namespace semgp::detail
