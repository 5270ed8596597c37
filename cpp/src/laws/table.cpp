#include "laws/table.hpp"

#include <algorithm>
#include <numeric>

#include "laws/relevance.hpp"
#include "support/arrays.hpp"

namespace semgp::detail::laws {
namespace {

constexpr std::size_t kProbes = 512;

RowList some_of(std::size_t all, std::size_t count, Random& random) {
  RowList rows(all);
  std::iota(rows.begin(), rows.end(), 0);
  for (std::size_t k = 0; count < all && k < count; ++k)
    std::swap(rows[k], rows[k + random.below(all - k)]);
  rows.resize(std::min(all, count));
  return rows;
}

Column picked(const double* values, const RowList& rows) {
  Column some;
  for (const std::uint32_t row : rows) some.push_back(values[row]);
  return some;
}

}  // namespace

Table::Table(const Problem& problem, std::uint64_t seed) {
  Random random(seed, 0, 0, Purpose::folds);
  rows = some_of(problem.rows, kMostRows, random);
  target = picked(problem.target.data(), rows);
  for (const std::uint32_t row : rows) {
    const VectorView& given = problem.data.weights;
    root_weights.push_back(given.size ? std::sqrt(given[problem.source_row(row)]) : 1);
  }
  Column sizes = target;
  for (double& size : sizes) size = std::abs(size);
  std::sort(sizes.begin(), sizes.end());
  typical_target = sizes[sizes.size() / 2];
  least_target = sizes.back() > 0 ? *std::upper_bound(sizes.begin(), sizes.end(), 0.0) : 1;

  Buffer values(problem.rows);
  const auto all = array_of(values.data(), problem.rows);
  std::vector<std::uint32_t> features;
  std::vector<double> alone(problem.features());  // each one's relevance, if some must go
  for (std::uint32_t j = 0; j < problem.features(); ++j) {
    problem.train.read(j, 0, problem.rows, values.data());
    if ((all == values[0]).all()) continue;
    features.push_back(j);
    if (alone.size() > kMostInputs)
      alone[j] = relevance_of({picked(values.data(), rows)}, target)[0];
  }
  std::stable_sort(features.begin(), features.end(),
                   [&](auto a, auto b) { return alone[a] > alone[b]; });
  originals = std::clamp<std::size_t>(features.size(), 1, kMostInputs);
  features.resize(originals);
  std::sort(features.begin(), features.end());
  for (const std::uint32_t j : features) {
    problem.train.read(j, 0, problem.rows, values.data());
    sources.push_back({j});
    inputs.push_back(picked(values.data(), rows));
    ranges.emplace_back(all.minCoeff(), all.maxCoeff());
  }
  relevance_ = relevance_of(inputs, target);
  add_shifted_copies();
}

void Table::add_shifted_copies() {
  for (std::size_t j = 0; j < originals; ++j) {
    const auto [low, high] = ranges[j];
    if (low == high || std::max(low, -high) <= kFarFromZero * (high - low)) continue;
    const double step = std::pow(10.0, std::floor(std::log10(high - low)));
    const double origin = std::min(low, std::floor(low / step) * step);
    sources.push_back({sources[j].feature, origin});
    ranges.emplace_back(low - origin, high - origin);
    for (double& value : inputs.emplace_back(Column(inputs[j]))) value -= origin;
  }
}

std::uint32_t Table::original_of(std::uint32_t input) const {
  std::uint32_t first = 0;
  while (sources[first].feature != sources[input].feature) ++first;
  return first;
}

Table::Sample Table::sample(Random& random, std::size_t count, double softening,
                            const RowList& left_out) const {
  RowList drawn = some_of(target.size(), count, random);
  const auto is_out = [&](auto row) {
    return std::binary_search(left_out.begin(), left_out.end(), row);
  };
  drawn.erase(std::remove_if(drawn.begin(), drawn.end(), is_out), drawn.end());
  if (drawn.empty()) return sample(random, count, softening);
  std::vector<Column> some;
  for (const Column& x : inputs) some.push_back(picked(x.data(), drawn));
  return {Sheet(some),
          Target(picked(target.data(), drawn), picked(root_weights.data(), drawn), softening)};
}

Column Table::distances_from(std::size_t row, std::size_t count,
                             const std::vector<bool>& used) const {
  Column distances(count);
  for (std::size_t j = 0; j < used.size(); ++j) {
    const auto [low, high] = ranges[j];
    if (used[j] && low < high) {
      array_of(distances.data(), count) +=
          ((array_of(inputs[j].data(), count) - inputs[j][row]) * (1 / (high - low))).square();
    }
  }
  return distances;
}

Sheet Table::probes_between() const {
  constexpr std::size_t kNeighbours = 4;  // in one input, enough to bridge every gap but a hole
  Random random(0, 0, 0);
  std::vector<Column> cells(inputs.size());
  const RowList drawn = some_of(target.size(), kProbes / kNeighbours, random);
  for (const std::uint32_t row : drawn) {
    const Column distances = distances_from(row, target.size(), std::vector<bool>(originals, true));
    double reached = 0;
    for (std::size_t k = 0; k < kNeighbours; ++k) {
      std::size_t next = row;
      for (std::size_t i = 0; i < distances.size(); ++i) {
        if (distances[i] > reached && (next == row || distances[i] < distances[next])) next = i;
      }
      reached = distances[next];
      for (std::size_t p = 0; p < kProbes / kNeighbours / drawn.size(); ++p) {
        const double way = random.uniform();
        for (std::size_t j = 0; j < inputs.size(); ++j)
          cells[j].push_back(inputs[j][row] + way * (inputs[j][next] - inputs[j][row]));
      }
    }
  }
  return Sheet(cells);
}

Sheet Table::probes_beyond() const {
  constexpr double kFurther = 0.25;  // of a row's distance from another
  Random random(0, 0, 0);
  std::vector<Column> cells(inputs.size());
  for (std::size_t p = 0; p < kProbes; ++p) {
    const std::size_t row = random.below(target.size()), other = random.below(target.size());
    for (std::size_t j = 0; j < inputs.size(); ++j) {
      const double value = inputs[j][row] + kFurther * (inputs[j][row] - inputs[j][other]);
      cells[j].push_back(ranges[j].first >= 0 ? std::max(value, ranges[j].first / 2) : value);
    }
  }
  return Sheet(cells);
}

std::vector<std::uint32_t> Table::choose_inputs(Random& random, std::vector<bool> used,
                                                bool shifted) const {
  constexpr std::size_t kFew = 6, kMany = 12;
  // Those that are used come first, then those that matter, then any, with a lean to relevance.
  constexpr double kIfUsed = 1e3, kIfMatters = 1e2, kLuck = 4;
  std::vector<std::uint32_t> copies(originals);
  std::iota(copies.begin(), copies.end(), 0);
  for (auto j = static_cast<std::uint32_t>(originals); j < inputs.size(); ++j) {
    if (used[j]) used[original_of(j)] = true;
    if (shifted) copies[original_of(j)] = j;
  }
  std::vector<std::pair<double, std::uint32_t>> order;
  std::size_t likely = 0;
  for (std::uint32_t j = 0; j < originals; ++j) {
    const bool matters = used[j] || relevance_[j] > kSignificant;
    likely += matters;
    const double claim = kIfUsed * used[j] + kIfMatters * matters + std::log(3 + relevance_[j]);
    order.emplace_back(-claim - kLuck * random.uniform(), copies[j]);
  }
  std::sort(order.begin(), order.end());
  const std::size_t with_extras = likely + random.below(3);
  const std::size_t wanted = std::max(with_extras, kFew - random.below(originals > kFew ? 4 : 1));
  std::vector<std::uint32_t> chosen;
  while (chosen.size() < std::min({wanted, kMany, order.size()}))
    chosen.push_back(order[chosen.size()].second);
  return chosen;
}

}  // namespace semgp::detail::laws
