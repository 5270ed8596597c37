#include "laws/judge.hpp"

#include <algorithm>

#include "laws/round.hpp"
#include "laws/spelling.hpp"
#include "laws/tidy.hpp"
#include "models/symbolic.hpp"
#include "support/arrays.hpp"

namespace semgp::detail::laws {
namespace {

constexpr double kPriceOfCost = 5;      // in twice the log likelihood
constexpr double kRoughShare = 0.01;    // of the variance: a fit that leaves more is no law
constexpr double kCoarsestLoss = 1e-5;  // data that is rounded more cannot show a law to be exact
constexpr double kTameRanges = 4;       // how many of the target's ranges a rough fit may stray

std::vector<Column> jitter(std::vector<Column> inputs) {
  Random random(0, 0, 0);
  for (Column& x : inputs) {
    const Column rounding = rounding_of(x, 3);
    for (std::size_t i = 0; i < x.size(); ++i)
      x[i] += x[i] == 0 ? 0 : random.sign() * rounding[i] / std::sqrt(3);
  }
  return inputs;
}

}  // namespace

Evidence::Evidence(const Problem& source, const Table& rows)
    : problem(source),
      table(rows),
      absolute(rows.inputs),
      probes(rows.probes(false)),
      wide_probes(rows.probes(true)),
      jittered(jitter(rows.inputs)),
      target_rounding(rounding_of(rows.target, 0)) {
  const Column& y = table.target;
  absolute.set_target(y, table.root_weights, 0);
  for (std::size_t i = 0; i < y.size(); ++i) {
    squares += std::pow(table.root_weights[i] * y[i], 2);
    unexplained += std::pow(absolute.weights[i] * (y[i] - problem.mean), 2);
  }
  const auto [low, high] = std::minmax_element(y.begin(), y.end());
  const double least = std::min(std::abs(*low), std::abs(*high));
  if ((*low > 0) != (*high > 0) || least == 0 || std::abs(*high - *low) < 30 * least) return;
  relative.emplace(table.inputs).set_target(y, table.root_weights, least / 10);
  double logs = 0;
  for (std::size_t i = 0; i < y.size(); ++i)
    logs += std::log(absolute.weights[i] / relative->weights[i]);
  relative_scale = std::exp(2 * logs / static_cast<double>(y.size()));
}

Judge::Judge(const Evidence& evidence, const Grammar& grammar, std::size_t max_nodes)
    : evidence_(evidence),
      grammar_(grammar),
      max_nodes_(max_nodes),
      absolute_(evidence.absolute),
      probes_(evidence.probes),
      wide_probes_(evidence.wide_probes),
      jittered_(evidence.jittered) {
  if (evidence.relative) relative_.emplace(*evidence.relative);
}

std::size_t Judge::nodes_of(const Sum& law) const {
  return measure_formula(program_of(law, evidence_.table.features), evidence_.problem.encoder)
      .nodes;
}

bool Judge::is_rough(double error) const {
  return error * error > kRoughShare * std::pow(evidence_.problem.spread, 2);
}

bool Judge::has_pole(const Sum& law) {
  bool found = false;
  for_each_term(law, [&](const Term& term, const Sum&) {
    for (const Power& power : term.powers) {
      const auto [low, high] = evidence_.table.ranges[power.input];
      found |= power.exponent.value < 0 && low <= 0 && high >= 0;
    }
  });
  probes_.values(law);
  return found || probes_.met_pole();
}

bool Judge::admits(const Sum& law, bool rough) {
  if (rough) {
    const double* values = has_pole(law) ? nullptr : wide_probes_.values(law);
    if (!values || wide_probes_.met_pole()) return false;
    const Column& y = evidence_.table.target;
    const auto [low, high] = std::minmax_element(y.begin(), y.end());
    const auto strays = (array_of(values, wide_probes_.sheet.length) - (*low + *high) / 2).abs();
    if (!(strays <= kTameRanges * (*high - *low)).all()) return false;
  }
  return nodes_of(law) <= max_nodes_;
}

// The loss that the true law would have, from the rounding of the target and the inputs alone.
double Judge::rounding_loss(const Sum& law, Fitter& fitter) {
  const double *values = fitter.values(law), *moved = jittered_.values(law);
  double loss = 0;
  for (std::size_t i = 0; i < fitter.sheet.count; ++i) {
    const double shift = moved ? moved[i] - values[i] : 0, rounding = evidence_.target_rounding[i];
    loss += std::pow(fitter.sheet.weights[i], 2) * (shift * shift + rounding * rounding / 3);
  }
  return loss;
}

// The score is like BIC. Each constant also costs two rows, which matters when there are few.
std::optional<Verdict> Judge::verdict_on(Sum law, bool relative, double loss) {
  if (loss == HUGE_VAL || (relative && loss > kRoughShare) || !grammar_.allows(law)) return {};
  const auto rows = static_cast<double>(absolute_.sheet.count);
  const double spare_rows = std::max(0.0, rows - 2 * static_cast<double>(constants_in(law)));
  const double floor = loss < 3 * kCoarsestLoss ? rounding_loss(law, fitter_for(relative)) : 0;
  const bool to_the_bit = loss < kExactLoss && spare_rows > 0;
  const bool exact = to_the_bit || (floor < kCoarsestLoss && loss < 2 * floor && spare_rows > 3);
  const double error =
      std::sqrt((relative ? absolute_.loss(law) : loss) * evidence_.squares / rows);
  if (!admits(law, !exact && !relative && is_rough(error)) || (!exact && has_pole(law))) return {};
  const double likely = std::max(loss, kExactLoss) * (relative ? evidence_.relative_scale : 1);
  const double score =
      spare_rows * std::log(likely / (evidence_.unexplained + 1e-26)) + kPriceOfCost * cost_of(law);
  return Verdict{std::move(law), score, error, relative, exact, to_the_bit};
}

std::optional<Verdict> Judge::judge(Sum law) {
  std::optional<Verdict> best;
  for (const bool relative : {true, false}) {
    if (relative && !relative_) continue;
    Sum fitted = law;
    const double loss = fitter_for(relative).fit(fitted, {15});
    std::optional<Verdict> verdict = verdict_on(std::move(fitted), relative, loss);
    if (verdict && (!best || verdict->score < best->score)) best = std::move(verdict);
    if (best && best->to_the_bit) break;
  }
  return best;
}

// What a formula misses is smooth, and noise is not: so a row's miss must not follow that of the
// row that is nearest in the formula's own inputs.
bool Judge::leaves_only_noise(const Verdict& verdict) {
  Fitter& fitter = fitter_for(verdict.relative);
  if (fitter.loss(verdict.law) == HUGE_VAL) return false;
  const std::size_t n = std::min<std::size_t>(fitter.sheet.count, 1024);
  std::vector<bool> used(grammar_.negative.size());
  mark_inputs_in(verdict.law, used);
  double agreement = 0;
  Eigen::ArrayXd distances(n);
  for (std::size_t i = 0; i < n; ++i) {
    distances = 0;
    for (std::size_t j = 0; j < used.size(); ++j) {
      const auto [low, high] = evidence_.table.ranges[j];
      const Column& x = evidence_.table.inputs[j];
      if (used[j] && low < high)
        distances += ((array_of(x.data(), n) - x[i]) * (1 / (high - low))).square();
    }
    Eigen::Index nearest = static_cast<Eigen::Index>(i);
    distances[nearest] = HUGE_VAL;
    distances.minCoeff(&nearest);
    agreement += (fitter.residual()[i] > 0) == (fitter.residual()[nearest] > 0) ? 1 : -1;
  }
  return agreement < 3.5 * std::sqrt(static_cast<double>(n));
}

Verdict Judge::pruned(Verdict verdict) {
  for (std::size_t change = 0;; ++change) {
    Sum law = verdict.law;
    Fitter& fitter = fitter_for(verdict.relative);
    fitter.loss(law);
    fitter.differentiate(law);
    // Each term, power and factor can go, a real exponent can be rounded, a function of
    // something tiny can give way to its argument, and a phase can turn a sine into a cosine.
    std::size_t place = 0;
    for (const Fitter::Place& at : fitter.places) {
      if (place++ == change) at.term->coefficient = 0;
      for (Power& power : at.term->powers) {
        if (place++ == change)
          fitter.move_exponent(
              at, power, power.exponent.on_grid() ? 0 : std::round(2 * power.exponent.value) / 2);
      }
      for (Factor& factor : at.term->factors) {
        if (place++ == change)
          factor.power = {factor.power.on_grid() ? 0 : std::round(2 * factor.power.value) / 2};
        if (factor.shape != Shape::identity && place++ == change) factor.shape = Shape::identity;
        const bool waves = factor.shape == Shape::sin || factor.shape == Shape::cos;
        if (waves && factor.sum[0].is_constant() && place++ == change) {
          factor.shape = factor.shape == Shape::sin ? Shape::cos : Shape::sin;
          factor.sum[0].coefficient = 0;
        }
      }
    }
    if (change >= place) return verdict;
    if (!tidy(law, grammar_)) continue;
    const double rival = fitter.loss(verdict.law);
    fitter.fit(law, {1, HUGE_VAL, true});
    const double loss = fitter.fit(law, {12, rival});
    std::optional<Verdict> shorter = verdict_on(std::move(law), verdict.relative, loss);
    if (shorter && shorter->score < verdict.score - 1)
      verdict = std::move(*shorter), change = SIZE_MAX;
  }
}

Verdict Judge::with_simple_numbers(Verdict verdict) {
  Fitter& fitter = fitter_for(verdict.relative);
  const double free_loss = fitter.loss(verdict.law);
  const auto rows = static_cast<double>(fitter.sheet.count);
  const double allowed = verdict.to_the_bit ? std::max(kExactLoss, 10 * free_loss)
                                            : free_loss * std::exp(std::min(10 / rows, 1.0));
  const auto term_at = [](Sum& law, std::size_t place) {
    Term* found = nullptr;
    for_each_term(law, [&](Term& term, Sum&) { found = place-- == 0 ? &term : found; });
    return found;
  };
  // Ones go first, since they make a formula shorter.
  for (const int most_intricate : {1, 4, verdict.to_the_bit ? 2000 : verdict.exact ? 24 : 4}) {
    for (std::size_t place = 0; const Term* term = term_at(verdict.law, place); ++place) {
      if (term->pinned) continue;
      const double tolerance = verdict.to_the_bit ? 1e-6 : most_intricate <= 4 ? 0.1 : 0.02;
      for (const SimpleNumber& number :
           simple_numbers_near(std::abs(term->coefficient), tolerance)) {
        if (number.intricacy() > most_intricate) break;
        Sum law = verdict.law;
        Term& changed = *term_at(law, place);
        changed.coefficient = std::copysign(number.value(), changed.coefficient);
        changed.pinned = true;
        const double loss = fitter.fit(law, {10});
        std::optional<Verdict> simpler =
            loss <= allowed ? verdict_on(std::move(law), verdict.relative, loss) : std::nullopt;
        if (!simpler || nodes_of(simpler->law) > max_nodes_) continue;
        verdict.law = std::move(simpler->law), verdict.error = simpler->error;
        break;
      }
    }
  }
  return verdict;
}

}  // namespace semgp::detail::laws
