// The shares in this file say how often each kind of part is drawn.
#include <set>

#include "laws/island.hpp"

namespace semgp::detail::laws {

Atoms::Atoms(Fitter& on_sample, const Grammar& allowed, std::vector<std::uint32_t> chosen,
             double placed_share, Random& stream)
    : fitter(on_sample), grammar(allowed), random(stream), inputs(std::move(chosen)) {
  constexpr std::size_t kDraws = 1500;  // enough for most monomials of a few inputs
  const std::size_t length = fitter.batch.length;
  std::set<float> known;  // atoms with one sum of sizes are taken to be one
  for (std::size_t k = 0; k < kDraws; ++k) {
    const bool is_placed = random.chance(placed_share);
    Sum law{k == 0 ? Term{} : is_placed ? placed() : plain()};
    if (!simplify(law, grammar)) continue;
    if (law.size() > 1) law = {power_of(law, 1)};
    law[0].coefficient = 1;
    const double* values = fitter.values(law);
    const double sum = values ? array_of(values, length).abs().sum() : HUGE_VAL;
    if (!(sum > 0 && sum < kLargestCoefficient) ||
        !known.insert(static_cast<float>(std::fmod(1e3 * std::log(sum), 1e3))).second)
      continue;
    // A monomial, u log v, or at times a shifted power, as in Arrhenius's law in degrees Celsius.
    const Term& term = law[0];
    const Shape shape = term.factors.empty() ? Shape::exp : term.factors[0].shape;
    const bool is_exponent =
        term.factors.empty() || (shape == Shape::log && !term.powers.empty()) ||
        (shape == Shape::identity && term.factors[0].sum.back().factors.empty() && is_placed &&
         random.coin());
    all.push_back({term, array_of(values, length), is_exponent});
  }
}

Term Atoms::monomial(std::size_t most_inputs, bool squares) {
  constexpr double kSquared = 0.35;
  Term term;
  for (std::size_t count = 1 + random.below(most_inputs); count > 0; --count) {
    const std::uint32_t input = any_input();
    const double sign = random.sign();
    if (term.exponent_of(input) == 0)
      term.raise(input, squares && random.chance(kSquared) ? 2 * sign : sign);
  }
  return term;
}

double Atoms::size_of(const Term& term) {
  const double* values = fitter.values({term});
  const double size = values ? array_of(values, fitter.batch.length).abs().maxCoeff() : 0;
  return std::isfinite(size) ? size : 0;
}

Sum Atoms::pair() {
  constexpr double kDifference = 0.6;
  const std::uint32_t a = any_input(), b = any_input();
  const double sign = random.chance(kDifference) ? -1 : 1;
  return {input_term(a), a == b ? Term{sign} : input_term(b, sign)};
}

// In the data's own units, unless those make no angle.
Term Atoms::wave() {
  constexpr double kRates[] = {1, 1, 1, 1, 0.5, 2, kPi, 2 * kPi};
  constexpr double kLeastAngle = 0.03, kMostAngle = 300, kMostDrawnAngle = 30;
  constexpr double kOfPair = 0.2, kOfSquares = 0.2, kSquared = 0.25;
  Sum angle = random.chance(kOfPair) ? pair() : Sum{monomial(3, random.chance(kOfSquares))};
  const double size = size_of(angle[0]);
  const double rate = size > kMostAngle || size < kLeastAngle
                          ? random.log_uniform(1, kMostDrawnAngle) / size
                          : one_of(kRates, random);
  scale(angle, rate);
  const Shape shape = random.coin() ? Shape::sin : Shape::cos;
  return function_of(shape, angle, random.chance(kSquared) ? 2 : 1);
}

Term Atoms::plain() {
  constexpr double kMonomial = 0.36, kPair = 0.13, kWave = 0.3, kTwoWaves = 0.05, kGrowth = 0.03;
  constexpr double kSaturation = 0.03, kSize = 0.02;  // the rest are logarithms
  constexpr double kTimesMonomial = 0.25, kOnePlus = 0.3, kFewestFolds = 0.5, kMostFolds = 8;
  constexpr double kPowers[] = {1, 2, -1};
  Shares shares(random);
  if (shares.next(kMonomial)) return monomial(4, true);
  Term atom;
  if (shares.next(kPair)) {
    const Sum base = pair();
    atom = power_of(base, one_of(kPowers, random));
  } else if (shares.next(kWave)) {
    atom = wave();
  } else if (shares.next(kTwoWaves)) {
    atom = wave();
    atom.multiply(wave());
    return atom;
  } else if (shares.next(kGrowth)) {
    Term rate = monomial(2, false);
    rate.coefficient = random.log_uniform(kFewestFolds, kMostFolds) / size_of(rate);
    rate.coefficient *= random.sign();
    atom = function_of(Shape::exp, {rate});
  } else if (shares.next(kSaturation)) {  // Hill's function
    Term hill;
    hill.raise(any_input(), 1).value += random.below(4);
    atom = power_of({Term{}, hill}, -1);
  } else if (shares.next(kSize)) {
    Term product;
    for (std::size_t count = 1 + random.below(3); count > 0; --count)
      product.raise(any_input(), 0).value = 1;
    const bool has_sign = std::any_of(product.powers.begin(), product.powers.end(),
                                      [&](const Power& p) { return grammar.negative[p.input]; });
    atom = function_of(has_sign ? Shape::abs : Shape::identity, {product}, random.coin() ? 1 : 0.5);
  } else {
    Sum argument{monomial(2, true)};
    if (random.chance(kOnePlus)) argument.emplace_back();  // log(1 + u)
    atom = function_of(Shape::log, argument);
    if (random.coin()) atom.multiply(monomial(2, false));
    return atom;
  }
  if (random.chance(kTimesMonomial)) atom.multiply(monomial(2, false));
  return atom;
}

// The place and the width come from rows that are drawn, so they suit any units and any spacing.
Term Atoms::placed() {
  constexpr double kDecay = 0.16, kPeak = 0.2, kLogistic = 0.14, kShiftedPower = 0.14;
  constexpr double kShiftedLog = 0.04, kLorentzian = 0.06, kPhasedWave = 0.18;  // the rest: kSteps
  constexpr double kNarrowest = 0.1, kWidest = 2;  // of the distance between two rows
  constexpr double kPowers[] = {-1, -1, -1, -2, -0.5, 0.5}, kRowsInPeriod = 4;
  constexpr Shape kSteps[] = {Shape::atan, Shape::tanh, Shape::abs};
  const std::uint32_t input = any_input();
  const std::size_t rows = fitter.batch.count;
  const auto x = array_of(fitter.batch.values[input].data(), rows);
  const double place = x[random.below(rows)], other = x[random.below(rows)];
  const double span = std::abs(x[random.below(rows)] - other);
  const double width = span * random.log_uniform(kNarrowest, kWidest), rate = random.sign() / width;
  const auto line = [&](double slope, double zero) {
    return Sum{Term{-slope * zero}, input_term(input, slope)};
  };
  const Sum positive = line(rate, rate > 0 ? x.minCoeff() - width : x.maxCoeff() + width);
  Term square = power_of(line(rate, place), 2);

  Shares shares(random);
  if (shares.next(kDecay)) return function_of(Shape::exp, {input_term(input, rate)});
  if (shares.next(kPeak)) {
    square.coefficient = -1;
    return function_of(Shape::exp, {square});
  }
  if (shares.next(kLogistic))
    return power_of({Term{}, function_of(Shape::exp, line(rate, place))}, -1);
  if (shares.next(kShiftedPower)) return power_of(positive, one_of(kPowers, random));
  if (shares.next(kShiftedLog)) return function_of(Shape::log, positive);
  if (shares.next(kLorentzian)) return power_of({Term{}, square}, -1);
  if (shares.next(kPhasedWave)) {
    const double periods = random.log_uniform(0.5, static_cast<double>(rows) / kRowsInPeriod);
    return function_of(Shape::sin, line(2 * kPi * periods / (x.maxCoeff() - x.minCoeff()), place));
  }
  return function_of(one_of(kSteps, random), line(rate, place));
}

std::pair<const Atom*, double> Atoms::best(
    const ForwardSelection& selection, const double* along,
    const std::function<const double*(const Atom&)>& values_of, std::size_t first,
    std::size_t count) const {
  const std::size_t length = fitter.batch.length;
  Buffer column(length);
  std::pair<const Atom*, double> found{&all[0], 0};
  double most = 0;
  for (std::size_t k = 0; k < std::min(count, all.size()); ++k) {
    const Atom& atom = all[k == 0 ? 0 : (first + k) % all.size()];
    const double* values = values_of(atom);
    if (!values) continue;
    ++Fitter::evaluations;
    array_of(column.data(), length) = array_of(along, length) * array_of(values, length);
    const auto [gain, step] = selection.gain_and_step(column);
    if (gain > most) found = {&atom, step};
    most = std::max(most, gain);
  }
  return found;
}

}  // namespace semgp::detail::laws
