#include "laws/rows.hpp"

#include <algorithm>
#include <numeric>

#include "support/arrays.hpp"

namespace semgp::detail::laws {
namespace {

constexpr std::size_t kMostRows = 2048, kMostInputs = 64, kProbes = 256;
constexpr double kSignificant = 20;  // a chi-square of 3 degrees passes it once in 6000

std::vector<std::uint32_t> some_of(std::size_t all, std::size_t count, Random& random) {
  std::vector<std::uint32_t> rows(all);
  std::iota(rows.begin(), rows.end(), 0);
  for (std::size_t k = 0; count < all && k < count; ++k)
    std::swap(rows[k], rows[k + random.below(all - k)]);
  rows.resize(std::min(all, count));
  return rows;
}

Column picked(const double* values, const std::vector<std::uint32_t>& rows) {
  Column some;
  for (const std::uint32_t row : rows) some.push_back(values[row]);
  return some;
}

// Ranks from -1 to 1. Equal values share one.
Eigen::VectorXd ranks_of(const Column& values) {
  Column sorted = values;
  std::sort(sorted.begin(), sorted.end());
  Eigen::VectorXd ranks(values.size());
  for (Eigen::Index i = 0; i < ranks.size(); ++i) {
    const auto [first, last] =
        std::equal_range(sorted.begin(), sorted.end(), values[static_cast<std::size_t>(i)]);
    ranks[i] = static_cast<double>(first - sorted.begin() + (last - sorted.begin())) /
                   static_cast<double>(ranks.size()) -
               1;
  }
  return ranks;
}

// Each input's chi-square in an additive model of cubics in the ranks, fitted by backfitting: the
// larger of those for the ranks of y and of |y|.
std::vector<double> relevance_of(const std::vector<Column>& inputs, Column y) {
  std::vector<Eigen::MatrixXd> bases;
  for (const Column& x : inputs) {
    const Eigen::ArrayXd u = ranks_of(x);
    Eigen::MatrixXd& basis = bases.emplace_back(u.size(), 3);
    basis << u, u.square() - u.square().mean(), u.cube() - u.cube().mean();
    for (Eigen::Index k = 0; k < 3; ++k) {
      basis.col(k) -= basis.leftCols(k) * (basis.leftCols(k).transpose() * basis.col(k)).eval();
      basis.col(k) *= basis.col(k).norm() > 1e-6 ? 1 / basis.col(k).norm() : 0;
    }
  }
  std::vector<double> relevance(inputs.size());
  for (int view = 0; view < 2; ++view) {
    Eigen::VectorXd rest = ranks_of(y);
    std::vector<Eigen::Vector3d> slopes(inputs.size(), Eigen::Vector3d::Zero());
    for (std::size_t turn = 0; turn < 4 * inputs.size(); ++turn) {
      const std::size_t j = turn % inputs.size();
      const Eigen::Vector3d change = 0.6 * bases[j].transpose() * rest;
      slopes[j] += change;
      rest -= bases[j] * change;
    }
    const double noise =
        rest.squaredNorm() /
        std::max(1.0, static_cast<double>(y.size()) - 3.0 * static_cast<double>(inputs.size()));
    for (std::size_t j = 0; j < inputs.size(); ++j)
      relevance[j] = std::max(relevance[j], slopes[j].squaredNorm() / (noise + 1e-9));
    for (double& value : y) value = std::abs(value);
  }
  return relevance;
}

}  // namespace

Sheet::Sheet(const std::vector<Column>& inputs) : count(inputs[0].size()), length(padded(count)) {
  for (const Column& x : inputs) {
    const bool negative = *std::min_element(x.begin(), x.end()) < 0;
    Buffer& log = logs.emplace_back(length);
    Buffer& sign = signs.emplace_back(negative ? Buffer(length) : Buffer());
    for (std::size_t i = 0; i < length; ++i) {
      const double value = x[std::min(i, count - 1)];
      log[i] = std::log(std::max(std::abs(value), 1e-160));
      if (negative) sign[i] = value < 0 ? -1 : 1;
    }
  }
}

void Sheet::set_target(const Column& y, const Column& root_weights, double softening) {
  target = Buffer::zeros(length), weights = Buffer::zeros(length);
  double squares = 0;
  for (std::size_t i = 0; i < count; ++i) {
    target[i] = y[i];
    weights[i] = root_weights[i] / (softening > 0 ? std::hypot(1, y[i] / softening) : 1);
    squares += std::pow(weights[i] * y[i], 2);
  }
  if (squares > 0) array_of(weights.data(), count) /= std::sqrt(squares);
}

Table::Table(const Problem& problem, std::uint64_t seed) {
  Random random(seed, 0, 0, Purpose::folds);
  const std::vector<std::uint32_t> rows = some_of(problem.rows, kMostRows, random);
  target = picked(problem.target.data(), rows);
  root_weights = problem.weighted ? picked(problem.weights(), rows) : Column(rows.size(), 1);
  for (double& weight : root_weights) weight = std::sqrt(weight);
  Column sizes = target;
  for (double& size : sizes) size = std::abs(size);
  std::sort(sizes.begin(), sizes.end());
  typical_target = sizes[sizes.size() / 2];

  Buffer values(problem.rows);
  std::vector<std::pair<double, std::uint32_t>> ranked;
  for (std::uint32_t j = 0; j < problem.features(); ++j) {
    problem.train.read(j, 0, problem.rows, values.data());
    const bool varies = (array_of(values.data(), problem.rows) != values[0]).any();
    const bool must_choose = problem.features() > kMostInputs;
    if (varies)
      ranked.emplace_back(must_choose ? -relevance_of({picked(values.data(), rows)}, target)[0] : 0,
                          j);
  }
  std::sort(ranked.begin(), ranked.end());
  for (std::size_t k = 0; k < std::min(ranked.size(), kMostInputs); ++k)
    features.push_back(ranked[k].second);
  if (features.empty()) features.push_back(0);
  std::sort(features.begin(), features.end());
  for (const std::uint32_t j : features) {
    problem.train.read(j, 0, problem.rows, values.data());
    inputs.push_back(picked(values.data(), rows));
    ranges.emplace_back(array_of(values.data(), problem.rows).minCoeff(),
                        array_of(values.data(), problem.rows).maxCoeff());
  }
  relevance_ = relevance_of(inputs, target);
}

Sheet Table::sample(Random& random, std::size_t count, double softening) const {
  const std::vector<std::uint32_t> rows = some_of(target.size(), count, random);
  std::vector<Column> some;
  for (const Column& x : inputs) some.push_back(picked(x.data(), rows));
  Sheet sheet(some);
  sheet.set_target(picked(target.data(), rows), picked(root_weights.data(), rows), softening);
  return sheet;
}

Sheet Table::probes(bool widened) const {
  Random random(0, 0, 0);
  std::vector<Column> cells;
  for (auto [low, high] : ranges) {
    const double margin = widened ? (high - low) / 4 : 0;
    low = low >= 0 ? std::max(low - margin, low / 2) : low - margin;
    high += margin;
    Column& x = cells.emplace_back(kProbes);
    for (std::size_t i = 0; i < kProbes; ++i)
      x[i] =
          random.chance(i % 2 ? 1 : 0.3) ? (random.coin() ? low : high) : random.uniform(low, high);
  }
  return Sheet(cells);
}

std::vector<std::uint32_t> Table::choose_inputs(Random& random,
                                                const std::vector<bool>& used) const {
  constexpr std::size_t kFew = 6, kMany = 12;
  std::vector<std::pair<double, std::uint32_t>> order;
  std::size_t likely = 0;
  for (std::uint32_t j = 0; j < inputs.size(); ++j) {
    const bool matters = used[j] || relevance_[j] > kSignificant;
    likely += matters;
    order.emplace_back(
        -(1e3 * used[j] + 1e2 * matters + std::log(3 + relevance_[j]) + 4 * random.uniform()), j);
  }
  std::sort(order.begin(), order.end());
  const std::size_t wanted =
      std::max(likely + random.below(3), kFew - random.below(inputs.size() > kFew ? 4 : 1));
  std::vector<std::uint32_t> chosen;
  while (chosen.size() < std::min({wanted, kMany, order.size()}))
    chosen.push_back(order[chosen.size()].second);
  return chosen;
}

// The values were rounded to some digits, or at some decimal place, or to single precision.
Column rounding_of(const Column& values, int fewest_digits) {
  int digits = 0, last_place = 400;
  bool single = true;
  const auto first_place = [](double value) {
    return static_cast<int>(std::floor(std::log10(std::abs(value))));
  };
  for (const double value : values) {
    if (std::abs(value) < 1e-150) continue;
    single &= std::abs(value) < 1e38 && static_cast<float>(value) == value;
    int own = 1;
    for (; own < 14; ++own) {
      const double scaled = value * std::pow(10.0, own - 1 - first_place(value));
      if (std::abs(scaled - std::round(scaled)) < 2e-15 * std::abs(scaled)) break;
    }
    digits = std::max(digits, own);
    last_place = std::min(last_place, first_place(value) - own + 1);
  }
  Column rounding;
  for (const double value : values) {
    const int place = std::max(
        last_place, std::abs(value) < 1e-150 ? last_place : first_place(value) - digits + 1);
    rounding.push_back(digits < fewest_digits || digits == 0 ? 0
                       : digits < 14                         ? 0.5 * std::pow(10.0, place)
                                                             : single * 0x1p-23 * std::abs(value));
  }
  return rounding;
}

}  // namespace semgp::detail::laws
