#include "laws/fitter.hpp"

#include "problem/marquardt.hpp"
#include "trees/formula.hpp"

namespace semgp::detail::laws {
namespace {

// The deviance residual r of a count y at the mean f, and -dr/df = (y - f) / (f r).
std::pair<double, double> deviance_residual(double y, double f) {
  // Under this share of y + 1/6 it goes on as its tangent, so that a negative mean has a loss too.
  constexpr double kLeastShare = 1e-3, kNearlyEqual = 1e-6;
  const double mean = std::max(f, kLeastShare * (y + kCountOffset)), excess = (y - mean) / mean;
  if (std::abs(excess) < kNearlyEqual) return {(y - f) / std::sqrt(mean), 1 / std::sqrt(mean)};
  const double deviance = 2 * ((y > 0 ? y * std::log1p(excess) : 0) - (y - mean));
  const double residual = std::copysign(std::sqrt(deviance), excess), slope = excess / residual;
  return {residual + slope * (mean - f), slope};
}

}  // namespace

Fitter& Fitter::aim_at(const Target& target, std::size_t first) {
  target_ = Buffer(batch.length);
  weights_ = Buffer::zeros(batch.length);
  std::copy_n(target.values.data() + first, batch.count, target_.data());
  std::fill(target_.data() + batch.count, target_.data() + batch.length, target_[batch.count - 1]);
  std::copy_n(target.weights.data() + first, batch.count, weights_.data());
  log_scale_ = target.log_scale;
  counts_ = target.counts;
  return *this;
}

double* Fitter::take() {
  if (taken_ == vectors_.size()) vectors_.emplace_back(batch.length);
  return vectors_[taken_++].data();
}

double* Fitter::apply(Op op, const double* a, const double* b, double* out) {
  const Operand operands[] = {{a, 1}, {b, 1}};
  kernels_.doubles.primitives[code_of(op)](operands, out = out ? out : take(), batch.length);
  return out;
}

// Physics goes past the kernel's guard, and there exp(z) = exp(z / 8)^8.
double* Fitter::exponential(const double* z) {
  if (view(z).abs().maxCoeff() <= kExpLimit) return apply(Op::exp, z);
  double* out = take();
  view(out) = view(z) / 8;
  for (const Op op : {Op::exp, Op::square, Op::square, Op::square}) apply(op, out, nullptr, out);
  return out;
}

const double* Fitter::shaped(Shape shape, const double* z) {
  if (shape == Shape::identity) return z;
  if (shape == Shape::exp) return exponential(z);
  const auto values = view(z);
  const ShapeRow& row = row_of(shape);
  return values.minCoeff() < row.low || values.maxCoeff() > row.high ? nullptr
                                                                     : apply(row.fitted, z);
}

const double* Fitter::raised(const double* base, Exponent power) {
  if (power.value == 1) return base;
  const auto values = view(base);
  const double least = power.value < 0 || !power.is_whole() ? values.minCoeff() : 0;
  met_pole_ |= power.value < 0 && least <= 0 && values.maxCoeff() >= 0;
  if (least < 0 && !power.is_whole()) return nullptr;
  double* out = take();
  auto result = view(out);
  if (!power.on_grid() || std::abs(power.value) > kLargestExponent) {
    result = values.max(1e-300);
    apply(Op::log, out, nullptr, out);
    result *= power.value;
    return exponential(out);
  }
  result = 1;
  if (!power.is_whole()) apply(Op::sqrt, base, nullptr, out);
  for (double left = std::abs(power.value); left >= 1; --left) apply(Op::multiply, out, base, out);
  if (power.value < 0) result = result.inverse();
  return out;
}

double* Fitter::product_of(const std::vector<Power>& powers) {
  double* out = take();
  // Through logarithms, x - 1985 would lose its last digits.
  if (powers.empty() || (powers.size() == 1 && powers[0].exponent.value == 1)) {
    view(out) = 1;
    for (const Power& only : powers) view(out) = view(batch.values[only.input].data());
    return out;
  }
  view(out) = 0;
  for (const auto& [input, exponent] : powers) {
    const double* other = reads_other_logs_ ? batch.other_logs[input].data() : nullptr;
    kernels_.add_scaled(other ? other : batch.logs[input].data(), exponent.value, out,
                        batch.length);
  }
  out = exponential(out);
  for (const auto& [input, exponent] : powers) {
    const double* signs = batch.signs[input].data();
    if (signs && std::fmod(exponent.value, 2) != 0) apply(Op::multiply, out, signs, out);
  }
  return out;
}

const double* Fitter::sum_of(const Sum& sum) {
  double* total = take();
  view(total) = 0;
  for (const Term& term : sum) {
    double* unit = product_of(term.powers);
    units_.push_back(unit);
    for (const Factor& factor : term.factors) {
      const std::size_t stage = stages_.size();
      stages_.emplace_back();
      const double* argument = sum_of(factor.sum);
      const double* base = argument ? shaped(factor.shape, argument) : nullptr;
      const double* value = base ? raised(base, factor.power) : nullptr;
      if (!value) return nullptr;
      stages_[stage] = {argument, base};
      apply(Op::multiply, unit, value, unit);
    }
    kernels_.add_scaled(unit, term.coefficient, total, batch.length);
  }
  return total;
}

const double* Fitter::values(const Sum& law) {
  taken_ = 0;
  met_pole_ = false;
  units_.clear();
  stages_.clear();
  return sum_of(law);
}

double Fitter::loss(const Sum& law) {
  ++evaluations;
  const double* found = values(law);
  if (!found) return HUGE_VAL;
  double* misses = apply(Op::subtract, target_.data(), found);
  by_output_ = weights_.data();
  if (log_scale_) {
    // Under this ratio the logarithm goes on as its tangent, so that a wrong sign has a loss too.
    constexpr double kLeastRatio = 0.01;
    double *kept = take(), *slopes = take();
    const auto y = view(target_.data());
    const auto ratio = view(found) / y;
    view(kept) = ratio.max(kLeastRatio);
    view(misses) = y * ((kLeastRatio - ratio).max(0.0) / kLeastRatio - view(apply(Op::log, kept)));
    by_output_ = apply(Op::divide, weights_.data(), kept, slopes);
  } else if (counts_) {
    double* slopes = take();
    for (std::size_t i = 0; i < batch.length; ++i) {
      const auto [residual, slope] = deviance_residual(target_[i], found[i]);
      const double spread = std::sqrt(target_[i] + kCountOffset);
      misses[i] = spread * residual;
      slopes[i] = weights_[i] * spread * slope;
    }
    by_output_ = slopes;
  }
  residual_ = apply(Op::multiply, misses, weights_.data(), misses);
  const double squares = kernels_.dot(residual_, residual_, batch.length);
  return std::isfinite(squares) ? squares : HUGE_VAL;
}

// The derivative that the table of primitives gives.
const double* Fitter::slope_of(Shape shape, const Stage& stage) {
  std::vector<const double*> stack;
  for (const Token& token : derivative_of(row_of(shape).fitted, 0)) {
    const std::size_t level = stack.size() - arity(token.op);
    const double* made = token.index == FormulaNode::kResult ? stage.base : stage.argument;
    if (token.op == Op::constant) {
      made = std::fill_n(take(), batch.length, token.value) - batch.length;
    } else if (token.op != Op::input) {
      made = apply(token.op, stack[level], stack.back());
    }
    stack.resize(level);
    stack.push_back(made);
  }
  return stack.back();
}

// sum(s^2 log x) / sum(s^2), where s is the derivative by the term's logarithm.
double Fitter::centre_of(const double* by_log, const double* logs) const {
  const double centre =
      (view(by_log).square() * view(logs)).sum() / kernels_.dot(by_log, by_log, batch.length);
  return std::isfinite(centre) ? centre : 0;
}

// Of a term that has the factor exp(exponent logs).
void Fitter::add_exponent(const Place& place, double& exponent, const double* logs) {
  const double centre =
      place.term->pinned || kind_ != Jacobian::centred ? 0 : centre_of(place.by_log, logs);
  double* column = take();
  view(column) = view(place.by_log) * (view(logs) - centre);
  columns.push_back(column);
  parameters.push_back({&exponent, &place.term->coefficient, centre});
}

void Fitter::move_exponent(const Number& number, double to) const {
  for (const Place& place : places) {
    if (place.term != number.term || !number.power) continue;
    const double centre = centre_of(place.by_log, batch.logs[number.power->input].data());
    place.term->coefficient *= std::exp((*number.value - to) * centre);
  }
  *number.exponent = {to};
}

// Reverse-mode differentiation, from the weighted output's derivative by this sum.
void Fitter::pass_back(Sum& sum, const double* by_sum, bool scales) {
  for (Term& term : sum) {
    const double* unit = units_[next_unit_++];
    double *by_coefficient = apply(Op::multiply, by_sum, unit), *by_log = take();
    view(by_log) = view(by_coefficient) * term.coefficient;
    const Place place = places.emplace_back(Place{&term, &sum, by_sum, by_log});
    const bool fixed = term.pinned || (scales && &term == &sum[0]);
    if (!fixed || kind_ == Jacobian::whole) {
      columns.push_back(by_coefficient);
      parameters.push_back({&term.coefficient});
    }
    for (Power& power : term.powers) {
      if (power.exponent.moves())
        add_exponent(place, power.exponent.value, batch.logs[power.input].data());
    }
    for (Factor& factor : term.factors) {
      const Stage stage = stages_[next_stage_++];
      const double least = factor.power.moves() ? view(stage.base).minCoeff() : -1;
      if (least > 0 || (least == 0 && kind_ == Jacobian::whole)) {
        add_exponent(place, factor.power.value, apply(Op::log, stage.base));
      } else {
        factor.power.free = false;
      }
      // The derivative of log f(z)^p is p f'(z) / f(z).
      double* by_argument = take();
      view(by_argument) = view(by_log) * factor.power.value;
      if (factor.shape != Shape::exp)
        apply(Op::multiply, by_argument, apply(Op::inverse, stage.base), by_argument);
      if (factor.shape != Shape::exp && factor.shape != Shape::identity)
        apply(Op::multiply, by_argument, slope_of(factor.shape, stage), by_argument);
      pass_back(factor.sum, by_argument, row_of(factor.shape).scales);
    }
  }
}

// After `loss`.
void Fitter::differentiate(Sum& law, Jacobian kind) {
  ++evaluations;
  places.clear();
  columns.clear();
  parameters.clear();
  next_unit_ = next_stage_ = 0;
  kind_ = kind;
  if (kind != Jacobian::outer_coefficients) return pass_back(law, by_output_, false);
  for_each_term(law, [&](Term& term, const Sum& sum) {
    const double* unit = units_[next_unit_++];
    if (&sum != &law) return;
    columns.push_back(apply(Op::multiply, by_output_, unit));
    parameters.push_back({&term.coefficient});
  });
}

bool Fitter::linearise(Sum& law, Jacobian kind) {
  if (loss(law) == HUGE_VAL) return false;
  differentiate(law, kind);
  return true;
}

Eigen::MatrixXd Fitter::jacobian() const {
  Eigen::MatrixXd matrix(batch.count, columns.size());
  for (Eigen::Index k = 0; k < matrix.cols(); ++k)
    matrix.col(k) = array_of(columns[static_cast<std::size_t>(k)], batch.count);
  return matrix;
}

// Keeps the step if it lowers the loss.
double Fitter::try_step(const Sum& law, const Eigen::VectorXd& step, double least) {
  std::vector<std::pair<double*, double>> before;
  const auto set = [&](double* place, double value) {
    before.emplace_back(place, std::exchange(*place, value));
  };
  for (std::size_t k = 0; k < parameters.size(); ++k) {
    const auto [value, coefficient, centre] = parameters[k];
    const double change = step[static_cast<Eigen::Index>(k)];
    set(value, *value + change);
    if (coefficient) set(coefficient, *coefficient * std::exp(-change * centre));
  }
  const double found = loss(law);
  if (found < least) return found;
  for (auto undo = before.rbegin(); undo != before.rend(); ++undo) *undo->first = undo->second;
  return least;
}

// A fit can lean on the stand-in for 0, as x^0.001 does, and then the model gives something else.
// So another stand-in must give the same values.
bool Fitter::holds_at_zero(const Sum& law) {
  constexpr double kSameShare = 1e-6;  // of the largest value
  bool meets_zero = false;
  for_each_term(law, [&](const Term& term, const Sum&) {
    for (const Power& power : term.powers)
      meets_zero |= batch.other_logs[power.input].data() != nullptr;
  });
  if (!meets_zero) return true;
  reads_other_logs_ = true;
  const double* other = values(law);
  reads_other_logs_ = false;
  if (!other) return false;
  const Eigen::ArrayXd others = view(other);
  const double* own = values(law);
  return own && (view(own) - others).abs().maxCoeff() <= kSameShare * view(own).abs().maxCoeff();
}

double Fitter::fit(Sum& law, const Effort& effort, Jacobian kind) {
  // A problem that is linear, or nearly solved, wants Gauss-Newton's step.
  constexpr double kSlightDamping = 1e-12, kDampingAfterMiss = 1e-6, kNearlyExact = 1e-8;
  constexpr double kNothingLeft = 1e-30;  // but rounding
  constexpr int kStepsOfGrace = 3;        // after those, each step must gain on a rival
  constexpr double kGainOnRival = 0.1;
  const double first = loss(law);
  double before = first;
  int steps = 0;
  Descent descent;
  descent.linearise = [&](NormalEquations& equations, double now) {
    const bool is_slow = now > (1 - kGainOnRival) * std::exchange(before, now);
    if (now <= kNothingLeft || (steps++ > kStepsOfGrace && is_slow && now > effort.rival))
      return false;
    differentiate(law, kind);
    const auto count = static_cast<Eigen::Index>(columns.size());
    equations.gram.resize(count, count);
    equations.pull.resize(count);
    const double* const* column = columns.data();
    for (Eigen::Index a = 0; a < count; ++a) {
      equations.pull[a] = kernels_.dot(column[a], residual_, batch.length);
      for (Eigen::Index b = 0; b <= a; ++b)
        equations.gram(a, b) = kernels_.dot(column[a], column[b], batch.length);
    }
    return count > 0;
  };
  descent.attempt = [&](const auto& step, double least) { return try_step(law, step, least); };
  descent.iterations = effort.iterations;
  descent.least_gain = effort.least_gain;
  descent.least_after_miss = kDampingAfterMiss;
  if (kind == Jacobian::outer_coefficients) descent.tries = 1;
  if (descent.tries == 1 || first < kNearlyExact) descent.damping = kSlightDamping;
  if (first == HUGE_VAL) return first;
  const double reached = descent.run(first);
  return holds_at_zero(law) ? reached : HUGE_VAL;
}

}  // namespace semgp::detail::laws
