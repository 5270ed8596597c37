#include "laws/judge.hpp"

#include <algorithm>

#include "laws/spelling.hpp"
#include "models/symbolic.hpp"
#include "support/arrays.hpp"

namespace semgp::detail::laws {
namespace {

// Scores differ by whole nats, so the fits must agree to far less than a part in the row count.
constexpr Effort kFullFit{40, HUGE_VAL, 1e-4};

Target target_under(Noise noise, const Table& table) {
  constexpr double kNoSoftening = 1e-8;
  const Column& y = table.target;
  if (noise == Noise::absolute || noise == Noise::given) return {y, table.root_weights};
  if (noise == Noise::relative) return {y, table.root_weights, table.least_target};
  Target target(y, table.root_weights, kNoSoftening * table.least_target);
  target.log_scale = true;
  double mean = 0, squares = 0, total = 0;
  for (const double value : y) mean += std::log(std::abs(value)) / static_cast<double>(y.size());
  for (std::size_t i = 0; i < y.size(); ++i) {
    total += std::pow(target.weights[i] * y[i], 2);
    squares += std::pow(target.weights[i] * y[i] * (std::log(std::abs(y[i])) - mean), 2);
  }
  const auto [low, high] = std::minmax_element(y.begin(), y.end());
  target.variance = squares + (*low < 0 && *high > 0 ? total : 0);
  return target;
}

double sum_of_logs(const Column& weights) {
  double sum = 0;
  for (const double weight : weights) sum += std::log(weight);
  return sum;
}

}  // namespace

Evidence::Evidence(const Problem& source, const LawSettings& chosen, std::uint64_t seed)
    : problem(source),
      settings(chosen),
      table(source, seed),
      sheet(table.inputs),
      between(table.probes_between()),
      beyond(table.probes_beyond()),
      exactness(source, table),
      grammar{bit_of(Shape::identity), {}} {
  for (std::size_t shape = 0; shape < kShapes; ++shape) {
    const auto& named = settings.functions;
    if (std::count(named.begin(), named.end(), kShapeRows[shape].function))
      grammar.shapes |= 1u << shape;
  }
  for (const auto& [low, high] : table.ranges) grammar.negative.push_back(low < 0);
  const bool has_zero = std::count(table.target.begin(), table.target.end(), 0.0);
  require(settings.noise != Noise::log || !has_zero,
          "noise is 'log', but a target is 0, which has no logarithm: use 'relative'");
  std::vector<Noise> rivals{settings.noise};
  if (settings.noise == Noise::automatic)
    rivals = {Noise::absolute, has_zero ? Noise::relative : Noise::log};
  for (const Noise noise : rivals) {
    Target& target = targets.emplace(noise, target_under(noise, table)).first->second;
    target.rounding_loss = exactness.rounding_loss(target);
  }
}

double Evidence::variance_of(Noise noise, double loss, std::size_t constants) const {
  const double spare_rows = static_cast<double>(sheet.count) - static_cast<double>(constants);
  // Nothing is gained by fitting within the error bars.
  const double given =
      noise == Noise::given ? targets.at(noise).weights[0] / table.root_weights[0] : 0;
  return std::max(loss / std::max(1.0, spare_rows), given * given);
}

Judge::Judge(const Evidence& shared)
    : evidence(shared), fitter_(shared.sheet), between_(shared.between), beyond_(shared.beyond) {}

Fitter& Judge::fitter_for(const Verdict& verdict) {
  Target target = evidence.targets.at(verdict.noise);
  for (const std::uint32_t row : verdict.outliers) target.weights[row] = 0;
  fitter_.aim_at(target);
  return fitter_;
}

std::size_t Judge::nodes_of(const Sum& law) const {
  return measure_formula(program_of(law, evidence.table.sources), evidence.problem.encoder).nodes;
}

bool Judge::strays(Fitter& probes, const Sum& law, double ranges) const {
  const double* found = probes.values(law);
  if (!found || probes.met_pole()) return true;
  const Column& y = evidence.table.target;
  const auto [low, high] = std::minmax_element(y.begin(), y.end());
  const auto values = array_of(found, probes.sheet.count);
  const double margin = ranges * (*high - *low);
  return !(values >= *low - margin && values <= *high + margin).all();
}

bool Judge::has_pole(const Sum& law) {
  bool found = false;
  for_each_term(law, [&](const Term& term, const Sum&) {
    for (const Power& power : term.powers) {
      const auto [low, high] = evidence.table.ranges[power.input];
      found |= power.exponent.value < 0 && low <= 0 && high >= 0;
    }
  });
  return found || strays(between_, law, kSpike);
}

bool Judge::admits(const Sum& law, bool rough) {
  if (rough && (has_pole(law) || strays(beyond_, law, kStray))) return false;
  return nodes_of(law) <= evidence.settings.max_nodes;
}

double Judge::nats_of_form(const Verdict& verdict) const {
  if (verdict.guessed) return 0;
  const double cost =
      cost_of(verdict.law) - kCostOfItsDigits * static_cast<double>(real_exponents_in(verdict.law));
  std::vector<bool> used(evidence.table.inputs.size());
  mark_inputs_in(verdict.law, used);
  const auto inputs = static_cast<double>(evidence.table.originals);
  const auto rows = static_cast<double>(evidence.sheet.count);
  const double price = kNatsOfCost * std::log(std::max(rows, kRowsOfLeastPrice));
  double nats = price * cost;
  // Each input is one of many, and a shifted one has its origin to tell too.
  for (std::size_t j = 0; j < used.size(); ++j) {
    if (used[j]) nats += std::log(inputs) + (j < evidence.table.originals ? 0 : price);
  }
  const double wave = kNatsOfWave * (1 + kRowsOfDoubleWave / rows);
  for_each_term(verdict.law, [&](const Term& term, const Sum&) {
    // A whole number k takes about 2 log k to state (Rissanen 1983). Up to 2, the cost has that.
    for (const Power& power : term.powers)
      nats += 2 * std::log(std::max(1.0, std::abs(power.exponent.value) / 2));
    for (const Factor& factor : term.factors) nats += bit_of(factor.shape) & kWaves ? wave : 0;
  });
  return evidence.settings.size_penalty * nats;
}

// The description length of Bartlett, Desmond and Ferreira 2023 (Exhaustive symbolic regression):
// -log likelihood + the form + the sum over the constants c of log(|c| sqrt(I / 3)),
// where I is c's Fisher information. So a constant pays for each digit that it needs.
void Judge::measure(Verdict& verdict) {
  // Laws that are exact to the bit differ only in their length, so all take the sharpest noise.
  const Noise noise = verdict.to_the_bit ? evidence.targets.rbegin()->first : verdict.noise;
  const Target& target = evidence.targets.at(noise);
  const Table& table = evidence.table;
  Fitter& fitter = fitter_for({{}, noise, verdict.outliers});
  const double found = fitter.loss(verdict.law);
  const double loss = verdict.to_the_bit
                          ? target.exact_loss
                          : std::max({found, target.exact_loss, target.rounding_loss});
  fitter.differentiate(verdict.law);
  const auto all_rows = static_cast<double>(table.target.size());
  const double rows = all_rows - static_cast<double>(verdict.outliers.size());
  verdict.variance =
      evidence.variance_of(noise, loss, fitter.columns.size() + verdict.outliers.size());

  const double spare_rows = rows - static_cast<double>(fitter.columns.size());
  double nats =
      (rows * std::log(2 * kPi * verdict.variance) + spare_rows) / 2 - sum_of_logs(target.weights);
  // With J = Q R, R's diagonal has what the rows tell of each constant, given those before it.
  // The best known go first, or a tiny term would take in for free what is known of a like one.
  Eigen::MatrixXd relative = fitter.jacobian();
  for (Eigen::Index k = 0; k < relative.cols(); ++k)
    relative.col(k) *=
        *fitter.parameters[static_cast<std::size_t>(k)].value / std::sqrt(3 * verdict.variance);
  if (relative.cols() > 0) {
    const Eigen::VectorXd pivots = relative.colPivHouseholderQr().matrixQR().diagonal();
    for (const double pivot : pivots)
      nats += std::max(kLeastNatsOfDigits, std::log(std::abs(pivot)));
  }
  // An outlier is told by its place and its value.
  const double* values = fitter.values(verdict.law);
  for (const std::uint32_t row : verdict.outliers) {
    const double deviation = target.weights[row] * std::abs(table.target[row] - values[row]);
    nats += std::log(all_rows * std::max(deviation, std::sqrt(verdict.variance))) + kNatsOfOutlier;
  }
  const bool odd_noise = evidence.targets.size() > 1 && noise != Noise::absolute;
  verdict.score = nats + nats_of_form(verdict) + odd_noise * kNatsOfOddNoise;
}

std::optional<Verdict> Judge::refitted(Verdict verdict, const Effort& effort) {
  const Target& target = evidence.targets.at(verdict.noise);
  const Table& table = evidence.table;
  verdict.loss = fitter_for(verdict).fit(verdict.law, effort);
  const std::size_t rows = table.target.size() - verdict.outliers.size();
  if (verdict.loss == HUGE_VAL || constants_in(verdict.law) >= rows ||
      !evidence.grammar.allows(verdict.law))
    return {};
  verdict.rough = verdict.loss > kRoughShare * target.variance;
  if (!admits(verdict.law, verdict.rough)) return {};

  verdict.to_the_bit = verdict.outliers.empty() && verdict.loss < target.exact_loss;
  std::optional<Sum> exact;
  if (verdict.outliers.empty() && !verdict.rough)
    exact = evidence.exactness.refitted(verdict.law, fitter_, verdict.to_the_bit);
  verdict.exact = exact.has_value();
  verdict.to_the_bit &= verdict.exact;
  measure(verdict);
  if (exact) verdict.law = std::move(*exact);
  if (!verdict.exact && !verdict.rough && has_pole(verdict.law))
    verdict.score += kNatsOfPole + kNatsOfPoleEachRow * static_cast<double>(rows);

  const double* values = fitter_.values(verdict.law);
  double squares = 0, total = 0;
  for (std::size_t i = 0; i < table.target.size(); ++i) {
    const double weight = table.root_weights[i] / table.root_weights[0];
    squares += std::pow(weight * (table.target[i] - values[i]), 2);
    total += weight * weight;
  }
  verdict.error = std::sqrt(squares / total);
  if (!std::isfinite(verdict.score + verdict.error)) return {};
  return verdict;
}

RowList Judge::outliers_of(const Verdict& verdict) {
  constexpr double kDeviationsInMedian = 0.6745;  // of Gaussian noise
  const std::size_t rows = fitter_.sheet.count;
  const double loss = fitter_for({{}, verdict.noise}).loss(verdict.law);
  if (rows < kRowsForAnOutlier || verdict.exact || loss == HUGE_VAL) return {};
  Column sizes(rows);
  array_of(sizes.data(), rows) = array_of(fitter_.residual(), rows).abs();
  Column sorted = sizes;
  // Each constant can make one residual 0.
  const std::size_t middle = std::min(rows - 1, (rows + constants_in(verdict.law)) / 2);
  std::nth_element(sorted.begin(), sorted.begin() + middle, sorted.end());
  const double least = std::sqrt(evidence.targets.at(verdict.noise).exact_loss);
  const double limit = kOutlierDeviations * std::max(least, sorted[middle] / kDeviationsInMedian);
  RowList far;
  for (std::uint32_t row = 0; row < rows; ++row) {
    if (sizes[row] > limit) far.push_back(row);
  }
  return far.size() <= 1 + (rows - kRowsForAnOutlier) / kRowsForEachMore ? far : RowList();
}

std::optional<Verdict> Judge::judge(const Sum& law, bool guessed) {
  // A noise is not tried if the law as it stands is this much less likely under it, for each row.
  constexpr double kHopelessNats = 1;
  const auto rows = static_cast<double>(fitter_.sheet.count);
  std::vector<std::pair<double, Noise>> order;
  for (const auto& [noise, target] : evidence.targets) {
    const double loss = std::max(fitter_for({{}, noise}).loss(law), target.exact_loss);
    order.emplace_back(std::log(loss) / 2 - sum_of_logs(target.weights) / rows, noise);
  }
  std::sort(order.begin(), order.end());
  std::optional<Verdict> best;
  const auto offer = [&](const std::optional<Verdict>& verdict) {
    if (verdict && (!best || verdict->score < best->score)) best = verdict;
  };
  for (const auto& [nats, noise] : order) {
    if (best && (best->to_the_bit || nats > order[0].first + kHopelessNats)) break;
    std::optional<Verdict> verdict = refitted({law, noise, {}, guessed}, kFullFit);
    offer(verdict);
    // One outlier pulls the fit, and can hide another until it is out.
    for (int pass = 0; pass < 2 && verdict; ++pass) {
      RowList outliers = outliers_of(*verdict);
      if (outliers.empty() || outliers == verdict->outliers) break;
      verdict = refitted({verdict->law, noise, std::move(outliers), guessed}, kFullFit);
      if (verdict && !verdict->rough) offer(verdict);
    }
  }
  return best;
}

// What a formula misses is smooth, and noise is not: so a row's miss must not follow that of the
// row that is nearest in the formula's own inputs.
bool Judge::leaves_only_noise(const Verdict& verdict) {
  constexpr std::size_t kMostCompared = 1024;
  constexpr double kDeviations = 3.5;  // pairs that choose each other count twice
  if (fitter_for(verdict).loss(verdict.law) == HUGE_VAL) return false;
  const std::size_t rows = std::min(fitter_.sheet.count, kMostCompared);
  std::vector<bool> used(evidence.table.inputs.size());
  mark_inputs_in(verdict.law, used);
  const double* residual = fitter_.residual();
  double agreement = 0;
  for (std::size_t i = 0; i < rows; ++i) {
    Column distances = evidence.table.distances_from(i, rows, used);
    distances[i] = HUGE_VAL;
    const auto nearest = std::min_element(distances.begin(), distances.end()) - distances.begin();
    agreement += (residual[i] > 0) == (residual[nearest] > 0) ? 1 : -1;
  }
  return agreement < kDeviations * std::sqrt(static_cast<double>(rows));
}

}  // namespace semgp::detail::laws
