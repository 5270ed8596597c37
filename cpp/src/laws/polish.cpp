#include <iomanip>

#include "laws/last_fit.hpp"
#include "laws/regression.hpp"
#include "support/text.hpp"

namespace semgp::detail::laws {
namespace {

constexpr Effort kRefit{20, HUGE_VAL, 1e-4};

// Makes the cut of this number in the law that the fitter last linearised, if there are so
// many. Each term, power and factor can go, a real exponent can be rounded, a function of something
// tiny can give way to its argument, and a phase can turn a sine into a cosine.
bool make_cut(Fitter& fitter, std::size_t number) {
  std::size_t cuts = 0;
  const auto is_next = [&] { return cuts++ == number; };
  const auto shorter = [](Exponent e) { return e.on_grid() ? 0 : std::round(2 * e.value) / 2; };
  for (const Fitter::Place& at : fitter.places) {
    if (is_next()) at.term->coefficient = 0;
    for (Power& power : at.term->powers) {
      if (is_next())
        fitter.move_exponent({&power.exponent.value, at.term, &power.exponent, &power},
                             shorter(power.exponent));
    }
    for (Factor& factor : at.term->factors) {
      if (is_next()) factor.power = {shorter(factor.power)};
      if (factor.shape != Shape::identity && is_next()) factor.shape = Shape::identity;
      if (bit_of(factor.shape) & kWaves && factor.sum[0].is_constant() && is_next()) {
        factor.shape = factor.shape == Shape::sin ? Shape::cos : Shape::sin;
        factor.sum[0].coefficient = 0;
      }
    }
  }
  return number < cuts;
}

// exp(b x + a x^2) is exp(-a h^2) exp(a (x + h)^2), with h = b / 2a.
void show_peak(Term& term, Sum& exponent) {
  if (exponent.size() != 2 || !exponent[0].is_power_of_one_input(1) ||
      !exponent[1].is_power_of_one_input(2))
    return;
  const std::uint32_t input = exponent[0].powers[0].input;
  const double a = exponent[1].coefficient, h = exponent[0].coefficient / (2 * a);
  if (a > 0 || exponent[1].powers[0].input != input) return;
  term.coefficient *= std::exp(-a * h * h);
  exponent = {power_of({Term{h}, input_term(input)}, 2)};
  exponent[0].coefficient = a;
}

// (1 + k x)^p is |k|^p (x + 1 / k)^p, which shows the place. A shifted input gives way to its own.
void show_places(Sum& law, const Table& table) {
  for_each_term(law, [&](Term& term, const Sum&) {
    for (Factor& factor : term.factors) {
      Sum& sum = factor.sum;
      if (factor.shape == Shape::exp) show_peak(term, sum);
      if (!row_of(factor.shape).scales || sum.size() != 2 || !sum[0].is_constant() ||
          !sum[1].is_power_of_one_input(1))
        continue;
      const std::uint32_t input = sum[1].powers[0].input;
      const double rate = sum[1].coefficient, origin = table.sources[input].origin;
      if (std::abs(rate) > 1 && origin == 0) continue;
      const double out =
          factor.power.is_whole() || factor.shape == Shape::abs ? rate : std::abs(rate);
      term.coefficient *= std::pow(row_of(factor.shape).value(out), factor.power.value);
      sum = {input_term(table.original_of(input), rate / out),
             Term{(sum[0].coefficient - rate * origin) / out}};
    }
  });
}

// Of a coefficient, over its size. It is infinite unless the coefficient is fitted.
double relative_error(Scorer& scorer, Candidate& candidate, const double* value) {
  constexpr double kLeastError = 1e-9;  // a fit that is exact to the bit stops at about this
  Fitter& fitter = scorer.fitter_for(candidate);
  if (!fitter.linearise(candidate.law, Fitter::Jacobian::plain)) return HUGE_VAL;
  const Regression fit(fitter.jacobian(), array_of(fitter.residual(), fitter.batch.count));
  const double* error = fit.errors.data();
  for (const Fitter::Parameter& parameter : fitter.parameters) {
    const double own = std::sqrt(candidate.variance) * *error++ / std::abs(*value);
    if (parameter.value == value) return std::max(kLeastError, own);
  }
  return HUGE_VAL;
}

// The numbers that a coefficient may be, given its relative standard error, simplest first.
std::vector<double> simple_values(double size, double error, int most_intricate, bool decimals) {
  constexpr int kMostDecimals = 8;
  std::vector<double> found;
  for (const SimpleNumber& number : simple_numbers_near(size, kSimpleWithinErrors * error)) {
    const double doubt = number.pi_power || number.rooted ? kIrrationalDoubt : 1;
    if (number.intricacy() <= most_intricate &&
        error * number.intricacy() * doubt < kSimpleByChance)
      found.push_back(number.value());
  }
  for (int digits = 1; decimals && digits <= kMostDecimals; ++digits) {
    double rounded = 0;
    read_number(text(std::setprecision(digits), size), rounded);
    const double intricacy = std::pow(10.0, digits);
    if (std::abs(rounded / size - 1) <= kSimpleWithinErrors * error &&
        error * intricacy < kSimpleByChance)
      found.push_back(rounded);
  }
  return found;
}

}  // namespace

Candidate pruned(Scorer& scorer, Candidate candidate) {
  constexpr double kLeastNatsSaved = 0.5;
  for (std::size_t number = 0;; ++number) {
    Candidate cut = candidate;
    Fitter& fitter = scorer.fitter_for(candidate);
    fitter.linearise(cut.law);
    if (!make_cut(fitter, number)) return candidate;
    if (!simplify(cut.law, scorer.task.grammar)) continue;
    // A part that served one row alone leaves it as an outlier, which a refit would hide again.
    const bool bares_outlier = scorer.outliers_of(cut).size() > cut.outliers.size();
    if (!bares_outlier) scorer.fitter_for(cut).fit_outer(cut.law);
    const std::optional<Candidate> shorter =
        bares_outlier
            ? scorer.under_its_noise(cut)
            : scorer.refitted(cut, {kRefit.iterations, candidate.loss, kRefit.least_gain});
    if (!shorter || shorter->score > candidate.score - kLeastNatsSaved) continue;
    candidate = *shorter;
    number = SIZE_MAX;
  }
}

Candidate with_simple_numbers(Scorer& scorer, Candidate candidate) {
  // The most intricate number for a fit, for a law that is exact, and for one that is to the bit.
  constexpr int kPlain = 4, kIntricate = 24, kVeryIntricate = 2000;
  // Moving a constant by z standard errors raises the loss by z^2 variances.
  const double most_loss =
      candidate.loss + kSimpleWithinErrors * kSimpleWithinErrors * candidate.variance;
  const auto adopt = [&](const Candidate& changed) {
    const std::optional<Candidate> simpler = scorer.refitted(changed, kRefit);
    if (!simpler || simpler->exact < candidate.exact ||
        simpler->to_the_bit < candidate.to_the_bit ||
        (!candidate.to_the_bit && simpler->loss > most_loss))
      return false;
    candidate.law = simpler->law;
    return true;
  };
  Candidate placed = candidate;
  show_places(placed.law, scorer.task.table);
  adopt(placed);
  if (candidate.rough) return candidate;

  // Ones go first, since they make a formula shorter, and decimals last.
  const int most = candidate.to_the_bit ? kVeryIntricate : candidate.exact ? kIntricate : kPlain;
  for (const int intricacy : {1, kPlain, most, 0}) {
    for (std::size_t place = 0; place < numbers_of(candidate.law).size(); ++place) {
      const Number number = numbers_of(candidate.law)[place];
      const double error =
          number.exponent ? HUGE_VAL : relative_error(scorer, candidate, number.value);
      if (!(error < kSimpleByChance)) continue;
      for (const double size : simple_values(std::abs(*number.value), error, intricacy,
                                             intricacy == 0 && candidate.exact)) {
        Candidate changed = candidate;
        Term& term = *numbers_of(changed.law)[place].term;
        term.coefficient = std::copysign(size, term.coefficient);
        term.pinned = true;
        if (adopt(changed)) break;
      }
    }
  }
  return candidate;
}

}  // namespace semgp::detail::laws
