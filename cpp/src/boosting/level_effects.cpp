// A level's effect u is a random intercept (Laird and Ware 1982), refitted between generations as
// in Sigrist's (2022) boosting of mixed models. With G and H the level's sums of the negative
// gradient and the curvature, z = u + G / H is what its rows alone would give. z has the variance
// t + s / H, where t is the variance of the effects and s that within a level. So the best guess is
//
//   u = z t / (t + s / H),
//
// and a column whose levels differ no more than chance would have them gets t = 0, and no effect.
#include "boosting/level_effects.hpp"

#include <algorithm>
#include <optional>

#include "support/arrays.hpp"

namespace semgp::detail {
namespace {

// Up to this many levels, gates on their indicators do as well.
constexpr std::size_t kFewLevels = 10;
// Of the way to the best guess. Several columns, or classes, may each claim one residual.
constexpr double kEffectRate = 0.5;
// A row's own target is in its level's mean. Gates would learn that, unless little of it is noise.
constexpr double kLeastReliability = 0.7;
constexpr int kVarianceIterations = 4;

struct LevelSums {
  double gradient, curvature;
};

std::uint32_t code_at(const Rows& rows, std::size_t row, std::size_t column) {
  const double cell = rows.cell(row, column);
  return static_cast<std::uint32_t>(
      std::isnan(cell) ? static_cast<double>(rows.encoder->column(column).levels.size()) : cell);
}

// t, by Fisher scoring: a mean of z^2 - s / H in which each level weighs 1 / (t + s / H)^2.
double effect_variance(const std::vector<LevelSums>& sums, const std::vector<double>& alone,
                       double within) {
  double variance = 0;
  for (int iteration = 0; iteration < kVarianceIterations; ++iteration) {
    double total = 0, weights = 0;
    for (std::size_t level = 0; level < alone.size(); ++level) {
      if (sums[level].curvature <= 0) continue;
      const double noise = within / sums[level].curvature;
      const double weight = 1 / ((variance + noise) * (variance + noise));
      total += weight * (alone[level] * alone[level] - noise);
      weights += weight;
    }
    variance = total > 0 ? total / weights : 0;
  }
  return variance;
}

// The last two sums are of unknown levels, and of the others' squared residuals and rows.
std::vector<LevelSums> sums_by_level(const std::vector<std::uint32_t>& codes, std::size_t levels,
                                     const float* roots, const float* residuals,
                                     const Reducer& reducer) {
  std::vector<LevelSums> sums(levels + 2);
  LevelSums all{};
  for (std::size_t i = 0; i < codes.size(); ++i) {
    const double known = codes[i] != levels;
    sums[codes[i]].gradient += double{roots[i]} * residuals[i];
    sums[codes[i]].curvature += double{roots[i]} * roots[i];
    all.gradient += known * residuals[i] * residuals[i];
    all.curvature += known * (roots[i] > 0);
  }
  sums.back() = all;
  reducer.sum_each(sums);
  return sums;
}

// The best guess of each effect, in the search's units.
struct Guess {
  Guess(const std::vector<LevelSums>& sums, std::vector<double> so_far)
      : effects(std::move(so_far)) {
    auto [squares, freedom] = sums.back();
    double gradient = 0, curvature = 0;
    for (std::size_t level = 0; level < effects.size(); ++level) {
      const auto [g, h] = sums[level];
      if (h <= 0) continue;
      effects[level] += g / h;
      squares -= g * g / h;
      --freedom;
      gradient += g;
      curvature += h;
    }
    // What all levels share belongs to the constant.
    for (double& effect : effects) effect -= curvature > 0 ? gradient / curvature : 0;
    const double within = std::max(squares / std::max(freedom, 1.0), 1e-12);
    const double variance = freedom < 1 ? 0 : effect_variance(sums, effects, within);
    for (std::size_t level = 0; level < effects.size(); ++level) {
      const double h = sums[level].curvature, kept = variance * h / (variance * h + within);
      effects[level] *= kept;
      if (h > 0) reliability += kept * h / curvature;
    }
    effects.push_back(0);
  }

  std::vector<double> effects;
  double reliability = 0;  // the share of a level's own mean that is kept, for the mean row
};

// One individual's NewtonStep, on all places.
struct Linearised {
  Linearised(const SearchRows& rows, std::size_t k, const Buffer& scores)
      : roots(rows.problem.objective->outputs() * rows.stride),
        residuals(rows.problem.objective->outputs() * rows.stride) {
    FloatBuffer root_weights(rows.count);
    rows.fill_root_weights(k, 0, rows.count, root_weights.data());
    rows.problem.objective->linearise({scores.data(), rows.stride}, rows.target.data(), rows.count,
                                      {root_weights.data(),
                                       {roots.data(), rows.stride},
                                       {residuals.data(), rows.stride},
                                       rows.unit});
  }
  FloatBuffer roots, residuals;
};

std::vector<std::uint32_t> codes_by_place(const Problem& problem, const Folds& folds,
                                          std::size_t j) {
  std::vector<std::uint32_t> codes;
  for (const std::uint32_t row : folds.order) codes.push_back(code_at(problem.train, row, j));
  return codes;
}

void add_table(Encoder& encoder, std::uint32_t column, std::vector<double> table, double factor) {
  encoder.features.push_back({column, Feature::table, static_cast<double>(encoder.tables.size())});
  encoder.tables.push_back(std::move(table));
  encoder.scaling.centre.push_back(0);
  encoder.scaling.factor.push_back(factor);
}

}  // namespace

void add_level_means(const Problem& problem, const Folds& folds, Encoder& encoder) {
  std::optional<SearchRows> rows;
  std::vector<Linearised> steps;
  const std::vector<double> start = problem.objective->start();
  for (std::uint32_t j = 0; j < encoder.width; ++j) {
    const std::size_t levels = encoder.column(j).levels.size();
    if (levels <= kFewLevels) continue;
    if (!rows) {
      rows.emplace(problem, folds);
      Buffer scores(start.size() * rows->stride);
      for (std::size_t output = 0; output < start.size(); ++output)
        std::fill_n(&scores[output * rows->stride], rows->stride, start[output]);
      while (steps.size() < folds.individuals()) steps.emplace_back(*rows, steps.size(), scores);
    }
    const std::vector<std::uint32_t> codes = codes_by_place(problem, folds, j);
    std::vector<Guess> guesses;
    double reliability = 0;
    for (const Linearised& step : steps) {
      for (std::size_t first = 0; first < start.size() * rows->stride; first += rows->stride) {
        guesses.emplace_back(sums_by_level(codes, levels, step.roots.data() + first,
                                           step.residuals.data() + first, problem.reducer),
                             std::vector<double>(levels));
        reliability += guesses.back().reliability;
      }
    }
    if (reliability < kLeastReliability * static_cast<double>(guesses.size())) continue;
    for (Guess& guess : guesses) {
      const double size = array_of(guess.effects.data(), levels).abs().maxCoeff();
      add_table(encoder, j, std::move(guess.effects), size > 0 ? 2 / size : 0);
    }
  }
}

LevelEffects::LevelEffects(const SearchRows& rows, const Workers& workers)
    : rows_(rows), workers_(workers) {
  const Problem& problem = rows.problem;
  for (std::uint32_t j = 0; j < problem.encoder.width; ++j) {
    const std::size_t levels = problem.encoder.column(j).levels.size();
    if (levels <= kFewLevels) continue;
    columns_.push_back(j);
    starts_.push_back(size() + levels + 1);
    codes_.push_back(codes_by_place(problem, rows.folds, j));
  }
}

void LevelEffects::refit(std::vector<Tables>& tables, const std::vector<double*>& scores,
                         std::size_t eval_offset) const {
  if (columns_.empty()) return;
  const std::size_t outputs = rows_.problem.objective->outputs();
  // Ranks reduce as they go, so there the work stays on the calling thread.
  const std::size_t cells =
      rows_.problem.reducer.shared() ? 0 : scores.size() * rows_.count * columns_.size();
  workers_.for_each(rows_.folds.individuals(), 5 * static_cast<double>(cells),
                    [&](std::size_t k, auto) {
                      refit_one(k, &tables[k * outputs], &scores[k * outputs], eval_offset);
                    });
}

void LevelEffects::refit_one(std::size_t k, Tables* tables, double* const* scores,
                             std::size_t eval_offset) const {
  const Problem& problem = rows_.problem;
  const std::size_t outputs = problem.objective->outputs(), n = rows_.count, stride = rows_.stride;
  Buffer placed(outputs * stride);
  for (std::size_t output = 0; output < outputs; ++output) {
    for (std::size_t i = 0; i < n; ++i)
      placed[output * stride + i] = scores[output][rows_.folds.order[i]];
  }
  Linearised step(rows_, k, placed);
  for (std::size_t output = 0; output < outputs; ++output) {
    const float* root = &step.roots[output * stride];
    float* residual = &step.residuals[output * stride];
    for (std::size_t c = 0; c < columns_.size(); ++c) {
      const std::vector<std::uint32_t>& codes = codes_[c];
      const std::size_t unknown = starts_[c + 1] - starts_[c] - 1;
      double* effects = &tables[output][starts_[c]];
      std::vector<double> so_far(effects, effects + unknown);
      array_of(so_far.data(), unknown) /= rows_.unit;
      std::vector<double> changes =
          Guess(sums_by_level(codes, unknown, root, residual, problem.reducer), so_far).effects;
      for (std::size_t code = 0; code < unknown; ++code)
        changes[code] = kEffectRate * (changes[code] - so_far[code]);
      for (std::size_t i = 0; i < n; ++i)
        residual[i] -= root[i] * static_cast<float>(changes[codes[i]]);
      for (std::size_t code = 0; code < unknown; ++code)
        effects[code] += changes[code] *= rows_.unit;
      for (std::size_t row = 0; row < n; ++row)
        scores[output][row] += changes[code_at(problem.train, row, columns_[c])];
      for (std::size_t row = 0; row < problem.eval.count; ++row)
        scores[output][eval_offset + row] += changes[code_at(problem.eval, row, columns_[c])];
    }
  }
}

void LevelEffects::append_to(Encoder& encoder, Program& score, const double* tables) const {
  for (std::size_t c = 0; c < columns_.size(); ++c) {
    const double *first = tables + starts_[c], *last = tables + starts_[c + 1];
    if (std::all_of(first, last, [](double effect) { return effect == 0; })) continue;
    append(score, {input(encoder.features.size()), {Op::add}});
    add_table(encoder, columns_[c], {first, last}, 1);
  }
}

}  // namespace semgp::detail
