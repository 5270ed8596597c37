// Semi-dynamic epsilon-lexicase (La Cava, Spector and Danai 2016; La Cava et al. 2019). The rows
// come in a random order, and each keeps the candidates within epsilon of the best that is left.
// A row's epsilon is the median absolute deviation of the population's errors on it.
// Down-sampling (Hernandez et al. 2019) uses a fresh share of the rows in each generation.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "operators/operators.hpp"
#include "support/memory.hpp"

namespace semgp::detail {
namespace {

// The upper median, by quickselect. No comparison can be predicted, so none is a branch.
// `values` and `spare` are both overwritten.
double median_of(double* values, double* spare, std::size_t count) {
  for (std::size_t rank = count / 2;;) {
    const double a = values[0], b = values[count / 2], c = values[count - 1];
    const double pivot = std::max(std::min(a, b), std::min(std::max(a, b), c));
    std::size_t below = 0, above = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const double value = values[i];
      values[below] = spare[above] = value;
      below += value < pivot;
      above += value > pivot;
    }
    if (rank < below) {
      count = below;
    } else if (rank < count - above) {
      return pivot;
    } else {
      rank -= count - above;
      count = above;
      std::swap(values, spare);
    }
  }
}

// The absolute errors of the finite individuals on some rows, row by row.
struct Cases {
  Cases(Nursery& nursery, double downsample) {
    const Problem& problem = nursery.problem;
    Population& population = nursery.population;
    population.realise_all();
    std::vector<Buffer> scratch(population.size());
    std::vector<const double*> semantics;
    for (std::uint32_t i = 0; i < population.size(); ++i) {
      if (std::isfinite(population.errors()[i]))
        semantics.push_back(population.semantics(candidates.emplace_back(i), scratch[i]));
    }
    const std::size_t size = candidates.size();
    if (size == 0) return;

    Slots rows(problem.rows);
    std::iota(rows.begin(), rows.end(), 0);
    const auto count =
        static_cast<std::size_t>(std::ceil(downsample * static_cast<double>(rows.size())));
    for (std::size_t k = 0; k < count; ++k)
      std::swap(rows[k], rows[k + nursery.random.below(rows.size() - k)]);
    rows.resize(count);
    std::sort(rows.begin(), rows.end());

    errors = allocate(count, size, "lexicase's errors");
    epsilons.resize(count);
    constexpr std::size_t kRowsPerTask = 16;
    const double cost = 10.0 * static_cast<double>(count * size);
    population.workers().for_each(
        divide_up(count, kRowsPerTask), cost, [&](std::size_t task, auto) {
          const std::size_t first = task * kRowsPerTask,
                            last = std::min(count, first + kRowsPerTask);
          for (std::size_t c = 0; c < size; ++c) {
            const Rescaling line = nursery.lines ? nursery.lines[candidates[c]] : Rescaling{0, 1};
            for (std::size_t k = first; k < last; ++k) {
              const double value = semantics[c][rows[k]] * line.slope + line.intercept;
              errors[k * size + c] = std::abs(value - problem.target[rows[k]]);
            }
          }
          std::vector<double> work(2 * size);
          for (std::size_t k = first; k < last; ++k) {
            const double* row = &errors[k * size];
            std::copy_n(row, size, work.data());
            const double median = median_of(work.data(), &work[size], size);
            for (std::size_t c = 0; c < size; ++c) work[c] = std::abs(row[c] - median);
            epsilons[k] = median_of(work.data(), &work[size], size);
          }
        });
  }

  // `order` is a permutation of the rows, which it shuffles as far as it needs to.
  std::uint32_t select(Random& random, Slots& order, Slots& pool) const {
    std::size_t left = candidates.size();
    std::iota(pool.begin(), pool.end(), 0);
    for (std::size_t k = 0; k < order.size() && left > 1; ++k) {
      std::swap(order[k], order[k + random.below(order.size() - k)]);
      const double* row = errors.data() + order[k] * candidates.size();
      double best = row[pool[0]], other = row[pool[left - 1]];  // two chains of minima overlap
      for (std::size_t c = 1; c + 1 < left; c += 2)
        best = std::min(best, row[pool[c]]), other = std::min(other, row[pool[c + 1]]);
      const double bar = std::min(best, other) + epsilons[order[k]];
      std::size_t kept = 0;
      for (std::size_t c = 0; c < left; ++c) kept += row[pool[kept] = pool[c]] <= bar;
      left = kept;
    }
    return candidates[pool[random.below(left)]];
  }

  Slots candidates;
  Buffer errors;
  std::vector<double> epsilons;
};

}  // namespace

Selector lexicase_selection(double downsample) {
  return [downsample](Nursery& nursery, std::size_t count) {
    constexpr std::size_t kParentsPerTask = 64;
    const Cases cases(nursery, downsample);
    const std::uint64_t seed = nursery.random.bits();
    Slots parents(count);
    if (cases.candidates.empty()) return parents;
    const double cost = 5.0 * static_cast<double>(count * cases.candidates.size());
    nursery.population.workers().for_each(
        divide_up(count, kParentsPerTask), cost, [&](std::size_t task, auto) {
          Random random(seed, 0, task);
          Slots order(cases.epsilons.size()), pool(cases.candidates.size());
          std::iota(order.begin(), order.end(), 0);
          for (std::size_t k = task * kParentsPerTask;
               k < std::min(count, (task + 1) * kParentsPerTask); ++k)
            parents[k] = cases.select(random, order, pool);
        });
    return parents;
  };
}

}  // namespace semgp::detail
