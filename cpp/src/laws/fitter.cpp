#include "laws/fitter.hpp"

#include "support/arrays.hpp"

namespace semgp::detail::laws {

double* Fitter::take() {
  if (taken_ == vectors_.size()) vectors_.emplace_back(sheet.length);
  return vectors_[taken_++].data();
}

double* Fitter::apply(Op op, const double* a, const double* b, double* out) {
  const Operand operands[] = {{a, 1}, {b, 1}};
  kernels_.doubles.primitives[code_of(op)](operands, out = out ? out : take(), sheet.length);
  return out;
}

// The kernel's guard is at 80, and physics goes past that.
double* Fitter::exponential(const double* z) {
  if (array_of(z, sheet.length).abs().maxCoeff() <= 80) return apply(Op::exp, z);
  double* out = take();
  array_of(out, sheet.length) = array_of(z, sheet.length) / 8;
  for (const Op op : {Op::exp, Op::square, Op::square, Op::square}) apply(op, out, nullptr, out);
  return out;
}

const double* Fitter::shaped(Shape shape, const double* z) {
  constexpr Op kOps[] = {Op::constant, Op::exp, Op::sin, Op::cos, Op::log, Op::tanh, Op::arcsine};
  if (shape == Shape::identity) return z;
  if (shape == Shape::exp) return exponential(z);
  const auto values = array_of(z, sheet.length);
  // A sine of a huge argument is noise, and slow.
  const double largest = shape == Shape::asin ? 1 : shape <= Shape::cos ? 1e5 : HUGE_VAL;
  if (values.abs().maxCoeff() > largest || (shape == Shape::log && values.minCoeff() <= 0))
    return nullptr;
  return apply(kOps[static_cast<std::size_t>(shape)], z);
}

const double* Fitter::raised(const double* base, Exponent power) {
  if (power.value == 1) return base;
  const auto values = array_of(base, sheet.length);
  const double least = power.value < 0 || !power.is_whole() ? values.minCoeff() : 0;
  met_pole_ |= power.value < 0 && least <= 0 && values.maxCoeff() >= 0;
  if (least < 0 && !power.is_whole()) return nullptr;
  double* out = take();
  auto result = array_of(out, sheet.length);
  if (!power.on_grid() || std::abs(power.value) > 8) {
    result = values.max(1e-300);
    apply(Op::log, out, nullptr, out);
    result *= power.value;
    return exponential(out);
  }
  power.is_whole() ? void(result = 1) : void(apply(Op::sqrt, base, nullptr, out));
  for (double left = std::abs(power.value); left >= 1; --left) apply(Op::multiply, out, base, out);
  if (power.value < 0) result = result.inverse();
  return out;
}

const double* Fitter::sum_of(const Sum& sum) {
  double* total = take();
  array_of(total, sheet.length) = 0;
  for (const Term& term : sum) {
    double* unit = take();
    array_of(unit, sheet.length) = term.powers.empty() ? 1 : 0;
    for (const auto& [input, exponent] : term.powers)
      kernels_.add_scaled(sheet.logs[input].data(), exponent.value, unit, sheet.length);
    if (!term.powers.empty()) unit = exponential(unit);
    for (const auto& [input, exponent] : term.powers) {
      const double* signs = sheet.signs[input].data();
      if (signs && std::fmod(exponent.value, 2) != 0) apply(Op::multiply, unit, signs, unit);
    }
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
    kernels_.add_scaled(unit, term.coefficient, total, sheet.length);
  }
  return total;
}

const double* Fitter::values(const Sum& law) {
  taken_ = 0, met_pole_ = false;
  units_.clear(), stages_.clear();
  return sum_of(law);
}

double Fitter::loss(const Sum& law) {
  const double* found = values(law);
  if (!found) return HUGE_VAL;
  double* misses = apply(Op::subtract, sheet.target.data(), found);
  residual_ = apply(Op::multiply, misses, sheet.weights.data(), misses);
  const double squares = kernels_.dot(residual_, residual_, sheet.length);
  return std::isfinite(squares) ? squares : HUGE_VAL;
}

// f'(z) / f(z), or null for 1.
const double* Fitter::log_slope(Shape shape, const Stage& stage) {
  if (shape == Shape::exp) return nullptr;
  double* out = apply(Op::inverse, stage.base);
  auto slope = array_of(out, sheet.length);
  const auto z = array_of(stage.argument, sheet.length), f = array_of(stage.base, sheet.length);
  if (shape == Shape::sin) slope *= array_of(apply(Op::cos, stage.argument), sheet.length);
  if (shape == Shape::cos) slope *= -array_of(apply(Op::sin, stage.argument), sheet.length);
  if (shape == Shape::log) slope /= z;
  if (shape == Shape::tanh) slope *= 1 - f.square();
  if (shape == Shape::asin) slope *= (1 - z.square()).max(1e-12).rsqrt();
  return out;
}

// An exponent's column is s (log|x| - m), with s the derivative by the term's logarithm and m the
// mean of log|x| under weights s^2. The coefficient takes up the rest: it falls by exp(-m change).
double Fitter::centre_of(const double* by_log, const double* logs) const {
  const auto s = array_of(by_log, sheet.length);
  const double centre = (s.square() * array_of(logs, sheet.length)).sum() /
                        kernels_.dot(by_log, by_log, sheet.length);
  return std::isfinite(centre) ? centre : 0;
}

void Fitter::add_exponent(Term& term, Exponent& exponent, const double* by_log,
                          const double* logs) {
  const double centre = term.pinned ? 0 : centre_of(by_log, logs);
  double* column = take();
  array_of(column, sheet.length) =
      array_of(by_log, sheet.length) * (array_of(logs, sheet.length) - centre);
  columns.push_back(column);
  parameters_.push_back({&exponent.value, &term.coefficient, centre});
}

void Fitter::move_exponent(const Place& place, Power& power, double to) const {
  const double centre = centre_of(place.by_log, sheet.logs[power.input].data());
  place.term->coefficient *= std::exp((power.exponent.value - to) * centre);
  power.exponent = {to};
}

// The first term of a sum under a power stays, since the parent's coefficient carries the scale.
void Fitter::pass_back(Sum& sum, const double* by_sum, bool first_is_fixed) {
  for (Term& term : sum) {
    double* by_coefficient = apply(Op::multiply, by_sum, units_[next_unit_++]);
    double* by_log = take();
    array_of(by_log, sheet.length) = array_of(by_coefficient, sheet.length) * term.coefficient;
    places.push_back({&term, &sum, by_sum, by_log});
    if (!term.pinned && !(first_is_fixed && &term == &sum[0])) {
      columns.push_back(by_coefficient);
      parameters_.push_back({&term.coefficient, nullptr, 0});
    }
    for (Power& power : term.powers) {
      if (power.exponent.moves())
        add_exponent(term, power.exponent, by_log, sheet.logs[power.input].data());
    }
    for (Factor& factor : term.factors) {
      const Stage stage = stages_[next_stage_++];
      if (factor.power.moves()) {
        const bool positive = array_of(stage.base, sheet.length).minCoeff() > 0;
        positive ? add_exponent(term, factor.power, by_log, apply(Op::log, stage.base))
                 : void(factor.power.free = false);
      }
      double* by_argument = take();
      array_of(by_argument, sheet.length) = array_of(by_log, sheet.length) * factor.power.value;
      if (const double* slope = log_slope(factor.shape, stage))
        apply(Op::multiply, by_argument, slope, by_argument);
      pass_back(factor.sum, by_argument, factor.shape == Shape::identity);
    }
  }
}

void Fitter::differentiate(Sum& law, bool outer_only) {
  places.clear(), columns.clear(), parameters_.clear();
  next_unit_ = next_stage_ = 0;
  if (!outer_only) return pass_back(law, sheet.weights.data(), false);
  for_each_term(law, [&](Term& term, const Sum& sum) {
    const double* unit = units_[next_unit_++];
    if (&sum != &law) return;
    columns.push_back(apply(Op::multiply, sheet.weights.data(), unit));
    parameters_.push_back({&term.coefficient, nullptr, 0});
  });
}

// Keeps the step if it lowers the loss.
bool Fitter::try_step(const Sum& law, const Eigen::VectorXd& step, double& least) {
  std::vector<std::pair<double*, double>> before;
  const auto set = [&](double* place, double value) {
    before.emplace_back(place, std::exchange(*place, value));
  };
  for (std::size_t k = 0; k < parameters_.size(); ++k) {
    const auto [value, coefficient, centre] = parameters_[k];
    const double change = step[static_cast<Eigen::Index>(k)];
    set(value, *value + change);
    if (coefficient) set(coefficient, *coefficient * std::exp(-change * centre));
  }
  const double found = loss(law);
  if (found < least) return least = found, true;
  for (auto undo = before.rbegin(); undo != before.rend(); ++undo) *undo->first = undo->second;
  return false;
}

// Marquardt 1963, on the normal equations of the columns scaled to length 1.
double Fitter::fit(Sum& law, const Effort& effort) {
  double least = loss(law), damping = effort.outer_only || least < 1e-8 ? 1e-12 : 1e-3;
  Eigen::MatrixXd gram;
  Eigen::VectorXd pull, scales;
  Eigen::LLT<Eigen::MatrixXd> solver;
  for (int iteration = 0, idle = 0;
       iteration < effort.iterations && idle < 2 && least > 1e-30 && least < HUGE_VAL;
       ++iteration) {
    differentiate(law, effort.outer_only);
    const auto count = static_cast<Eigen::Index>(columns.size());
    if (count == 0) break;
    gram.setZero(count, count), pull.resize(count), scales.resize(count);
    for (Eigen::Index a = 0; a < count; ++a) {
      const double* column = columns[static_cast<std::size_t>(a)];
      const double squares = kernels_.dot(column, column, sheet.length);
      scales[a] = squares > 1e-300 && squares < HUGE_VAL ? 1 / std::sqrt(squares) : 0;
      pull[a] = scales[a] == 0 ? 0 : scales[a] * kernels_.dot(column, residual_, sheet.length);
      for (Eigen::Index b = 0; b < a && scales[a] != 0; ++b) {
        if (scales[b] != 0)
          gram(a, b) = scales[a] *
                       kernels_.dot(column, columns[static_cast<std::size_t>(b)], sheet.length) *
                       scales[b];
      }
    }
    const double before = least;
    int tries = effort.outer_only ? 1 : 5;
    for (; tries > 0; --tries, damping = std::max(10 * damping, 1e-6)) {
      gram.diagonal().setConstant(1 + damping);
      if (try_step(law, solver.compute(gram).solve(pull).cwiseProduct(scales), least)) break;
    }
    damping = std::max(damping / 10, 1e-14);
    idle = least > 0.99 * before ? idle + 1 : 0;
    if (tries == 0 || (iteration >= 3 && least > effort.rival && least > 0.9 * before)) break;
  }
  return least;
}

}  // namespace semgp::detail::laws
