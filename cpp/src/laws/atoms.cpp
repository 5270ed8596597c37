#include "laws/atoms.hpp"

#include <algorithm>
#include <set>

#include "laws/tidy.hpp"
#include "support/arrays.hpp"

namespace semgp::detail::laws {

std::pair<double, double> nearest_on_grid(double exponent) {
  const double whole = std::round(exponent), half = std::floor(exponent) + 0.5;
  const double to_whole = std::abs(exponent - whole), to_half = 0.2 + std::abs(exponent - half);
  return to_whole <= to_half ? std::pair(whole, to_whole) : std::pair(half, to_half);
}

Screen::Screen(const double* residual, std::size_t length) : length_(length), residual_(length) {
  std::copy_n(residual, length, residual_.data());
}

void Screen::add(const double* column) {
  const Kernels& k = kernels();
  Buffer rest(length_);
  std::copy_n(column, length_, rest.data());
  for (const Buffer& q : basis_)
    k.add_scaled(q.data(), -k.dot(q.data(), rest.data(), length_), rest.data(), length_);
  const double squares = k.dot(rest.data(), rest.data(), length_);
  if (!(squares > 1e-14 * k.dot(column, column, length_))) return;
  array_of(rest.data(), length_) /= std::sqrt(squares);
  k.add_scaled(rest.data(), -k.dot(rest.data(), residual_.data(), length_), residual_.data(),
               length_);
  basis_.push_back(std::move(rest));
}

std::pair<double, double> Screen::gain_and_step(const double* column) const {
  const Kernels& k = kernels();
  const double whole = k.dot(column, column, length_),
               pull = k.dot(column, residual_.data(), length_);
  double rest = whole;
  for (const Buffer& q : basis_) rest -= std::pow(k.dot(q.data(), column, length_), 2);
  return rest > 1e-10 * whole ? std::pair(pull * pull / rest, pull / rest) : std::pair(0.0, 0.0);
}

Atoms::Atoms(Fitter& fitter, const Grammar& grammar, std::vector<std::uint32_t> chosen,
             Random& random)
    : inputs(std::move(chosen)),
      fitter_(fitter),
      grammar_(grammar),
      random_(random),
      scratch_(fitter.sheet.length) {
  constexpr std::size_t kDraws = 1500;
  const std::size_t length = fitter.sheet.length;
  std::set<float> known;
  for (std::size_t k = 0; k < kDraws; ++k) {
    Sum law{k == 0 ? Term{} : draw()};
    if (!tidy(law, grammar)) continue;
    if (law.size() > 1) law = {term_of({Shape::identity, law})};
    law[0].coefficient = 1;
    const double* values = fitter.values(law);
    const double sum = values ? array_of(values, length).abs().sum() : HUGE_VAL;
    if (!(sum > 0 && sum < 1e150) ||
        !known.insert(static_cast<float>(std::fmod(1e3 * std::log(sum), 1e3))).second)
      continue;
    const Term& term = law[0];
    const bool is_exponent =
        term.factors.empty() || (term.factors[0].shape == Shape::log && !term.powers.empty());
    std::copy_n(values, length,
                atoms_.emplace_back(Atom{term, Buffer(length), is_exponent}).values.data());
  }
}

Term Atoms::monomial(std::size_t most_inputs, bool squares) {
  Term term;
  for (std::size_t count = 1 + random_.below(most_inputs); count > 0; --count) {
    const std::uint32_t input = any_input();
    if (term.exponent_of(input) == 0)
      term.raise(input, random_.sign() * (squares && random_.chance(0.35) ? 2 : 1));
  }
  return term;
}

double Atoms::size_of(const Term& term) {
  const double* values = fitter_.values({term});
  const double size = values ? array_of(values, fitter_.sheet.length).abs().maxCoeff() : 0;
  return std::isfinite(size) ? size : 0;
}

Sum Atoms::pair() {
  const std::uint32_t a = any_input(), b = any_input();
  const double sign = random_.chance(0.6) ? -1 : 1;
  return {input_term(a), a == b ? Term{sign} : input_term(b, sign)};
}

Term Atoms::draw() {
  constexpr double kRates[] = {1, 1, 1, 1, 0.5, 2, kPi, 2 * kPi}, kPowers[] = {1, 2, -1};
  const double kind = random_.uniform();
  if (kind < 0.4) return monomial(4, true);
  Term atom;
  if (kind < 0.55) {
    atom = term_of({Shape::identity, pair(), {kPowers[random_.below(3)]}});
  } else if (kind < 0.9) {
    Sum angle = random_.chance(0.2) ? pair() : Sum{monomial(3, false)};
    const double size = size_of(angle[0]);
    // In the data's own units, unless those make no angle.
    const double rate =
        size > 300 || size < 0.03 ? random_.log_uniform(1, 30) / size : kRates[random_.below(8)];
    for (Term& term : angle) term.coefficient *= rate;
    atom = term_of(
        {random_.coin() ? Shape::sin : Shape::cos, angle, {random_.chance(0.25) ? 2.0 : 1.0}});
  } else if (kind < 0.93) {
    Term rate = monomial(2, false);
    rate.coefficient = random_.sign() * random_.log_uniform(0.5, 8) / size_of(rate);
    atom = term_of({Shape::exp, {rate}});
  } else {
    Sum argument;
    if (random_.chance(0.2)) argument.push_back(Term{});  // log(1 + u)
    argument.push_back(monomial(2, false));
    atom = term_of({Shape::log, argument});
    if (random_.coin()) atom.multiply(monomial(2, false));
    return atom;
  }
  if (random_.chance(0.25)) atom.multiply(monomial(2, false));
  return atom;
}

std::pair<const Atom*, double> Atoms::best_along(const Screen& screen, const double* along) {
  constexpr std::size_t kCounts[] = {10, 40, 40, 150, 150, 400};
  const std::size_t length = fitter_.sheet.length, first = random_.below(atoms_.size());
  const std::size_t count = std::min(atoms_.size(), kCounts[random_.below(std::size(kCounts))]);
  const bool monomials = random_.chance(0.3);
  std::pair<const Atom*, double> best{&atoms_[0], 0};
  double most = 0;
  for (std::size_t k = 0; k < count; ++k) {
    const Atom& atom = atoms_[k == 0 ? 0 : (first + k) % atoms_.size()];
    if (monomials && !atom.term.factors.empty()) continue;
    array_of(scratch_.data(), length) =
        array_of(along, length) * array_of(atom.values.data(), length);
    if (const auto [gain, step] = screen.gain_and_step(scratch_.data()); gain > most)
      most = gain, best = {&atom, step};
  }
  return best;
}

Sum Atoms::seed(std::size_t count) {
  const Sheet& sheet = fitter_.sheet;
  const std::size_t length = sheet.length;
  const Eigen::ArrayXd sizes = array_of(sheet.target.data(), length).abs();
  const double soft = (random_.coin() ? 0.03 : 0.3) *
                      std::exp(sizes.head(sheet.count).max(1e-3 * sizes.maxCoeff()).log().mean());
  const Eigen::ArrayXd weights = sizes / (sizes.square() + soft * soft).sqrt();
  const auto weighted = [&](const auto& values) {
    array_of(scratch_.data(), length) = weights * values;
    return scratch_.data();
  };
  const auto column_of = [&](const Atom& atom) {
    if (atom.is_exponent) return weighted(array_of(atom.values.data(), length));
    const Operand values{atom.values.data(), 1};
    kernels().doubles.primitives[code_of(Op::log)](&values, scratch_.data(), length);
    return weighted(array_of(scratch_.data(), length));
  };

  const Eigen::VectorXd target = array_of(weighted(sizes.max(1e-300).log()), length);
  Screen screen(scratch_.data(), length);
  Eigen::MatrixXd design = Eigen::MatrixXd::Zero(length, 1 + inputs.size() + count);
  Eigen::Index filled = 0;
  const auto add = [&](const double* column) {
    screen.add(column), design.col(filled++) = array_of(column, length);
  };
  add(weighted(1.0));
  for (const std::uint32_t input : inputs)
    add(weighted(array_of(sheet.logs[input].data(), length)));
  std::vector<const Atom*> chosen(count, &atoms_[0]);
  for (const Atom*& best : chosen) {
    const double seen = random_.coin() ? 1 : 0.5;
    double most = 0;
    for (const Atom& atom : atoms_) {
      if ((!atom.is_exponent && !atom.term.powers.empty()) || !random_.chance(seen)) continue;
      if (const double gain = screen.gain_and_step(column_of(atom)).first; gain > most)
        most = gain, best = &atom;
    }
    add(column_of(*best));
  }

  const Eigen::VectorXd scales = design.colwise().norm().cwiseMax(1e-300).cwiseInverse();
  design *= scales.asDiagonal();
  Eigen::MatrixXd gram = design.transpose() * design;
  gram.diagonal().array() += 1e-12;
  const Eigen::VectorXd steps = gram.llt().solve(design.transpose() * target).cwiseProduct(scales);
  const double* step = steps.data() + 1;
  Term term;
  for (const std::uint32_t input : inputs) {
    term.raise(input, grammar_.negative[input] ? std::round(*step) : nearest_on_grid(*step).first);
    ++step;
  }
  for (const Atom* atom : chosen) {
    if (atom->is_exponent) {
      term.factors.push_back({Shape::exp, {atom->term}});
      term.factors.back().sum[0].coefficient = *step++;
    } else {
      const bool negative = array_of(atom->values.data(), length).minCoeff() < 0;
      const double unit = atom->term.factors[0].power.value, power = *step++ * unit;
      const bool whole = negative || unit == 2;
      term.multiply(atom->term, (atom->term.factors[0].shape == Shape::exp ? power
                                 : whole ? std::round(power)
                                         : nearest_on_grid(power).first) /
                                    unit);
    }
  }
  return {term};
}

}  // namespace semgp::detail::laws
