#include "laws/seeds.hpp"

#include <algorithm>

#include "support/arrays.hpp"

namespace semgp::detail::laws {
namespace {

using Eigen::Index;

struct Regression {
  Regression(Eigen::MatrixXd design, const Eigen::VectorXd& target) {
    constexpr double kRidge = 1e-12;  // for columns that are one
    const Index rows = design.rows(), count = design.cols();
    const Eigen::VectorXd scales = design.colwise().norm().cwiseMax(1e-300).cwiseInverse();
    Eigen::MatrixXd whole = Eigen::MatrixXd::Zero(rows + count + 1, count + 1);
    whole.topRows(rows) << design * scales.asDiagonal(), target;
    whole.bottomRows(count + 1).diagonal().head(count).setConstant(kRidge);
    const Eigen::MatrixXd r = whole.householderQr().matrixQR().topRows(count + 1);
    const Eigen::MatrixXd inverse = r.topLeftCorner(count, count)
                                        .triangularView<Eigen::Upper>()
                                        .solve(Eigen::MatrixXd::Identity(count, count));
    const Eigen::VectorXd steps = inverse * r.col(count).head(count);
    coefficients = steps.cwiseProduct(scales);
    worths = steps.array().square() / inverse.rowwise().squaredNorm().array();
    loss = r(count, count) * r(count, count);
  }

  Eigen::VectorXd coefficients, worths;  // the rise in the loss without each column
  double loss;
};

}  // namespace

Sum Seeds::product(std::size_t count) {
  // The logarithm of a target near 0 is mostly noise, so rows under a share of the usual size fade.
  constexpr double kFades[] = {0.03, 0.3}, kLeastShare = 1e-3;
  const std::size_t length = sheet_.length;
  Eigen::ArrayXd sizes = Eigen::ArrayXd::Zero(length);
  sizes.head(sheet_.count) = array_of(target_.values.data(), sheet_.count).abs();
  const double usual =
      std::exp(sizes.head(sheet_.count).max(kLeastShare * sizes.maxCoeff()).log().mean());
  const Eigen::ArrayXd weights =
      sizes / (sizes.square() + std::pow(one_of(kFades, random_) * usual, 2)).sqrt();
  Buffer scratch(length);
  const auto weighted = [&](const auto& values) {
    array_of(scratch.data(), length) = weights * values;
    return scratch.data();
  };
  const auto column_of = [&](const Atom& atom) {
    if (atom.is_exponent) return weighted(array_of(atom.values.data(), length));
    const Operand values{atom.values.data(), 1};
    kernels().doubles.primitives[code_of(Op::log)](&values, scratch.data(), length);
    return weighted(array_of(scratch.data(), length));
  };

  const Eigen::VectorXd target = array_of(weighted(sizes.max(1e-300).log()), length);
  Screen screen(scratch.data(), length);
  Eigen::MatrixXd design = Eigen::MatrixXd::Zero(length, 1 + atoms_.inputs.size() + count);
  Index filled = 0;
  const auto add = [&](const double* column) {
    screen.add(column);
    design.col(filled++) = array_of(column, length);
  };
  add(weighted(1.0));
  for (const std::uint32_t input : atoms_.inputs)
    add(weighted(array_of(sheet_.logs[input].data(), length)));
  std::vector<const Atom*> chosen(count, &atoms_.all[0]);
  for (const Atom*& best : chosen) {
    const double seen = random_.coin() ? 1 : 0.5;
    double most = 0;
    for (const Atom& atom : atoms_.all) {
      const bool is_factor = atom.term.powers.empty() && atom.term.factors.size() == 1;
      if (!(atom.is_exponent || is_factor) || !random_.chance(seen)) continue;
      const double gain = screen.gain_and_step(column_of(atom)).first;
      if (gain > most) best = &atom;
      most = std::max(most, gain);
    }
    add(column_of(*best));
  }

  const Regression fit(design, target);
  const double* step = fit.coefficients.data() + 1;
  Term term;
  for (const std::uint32_t input : atoms_.inputs) {
    term.raise(input, grammar_.negative[input] ? std::round(*step) : nearest_on_grid(*step).first);
    ++step;
  }
  for (const Atom* atom : chosen) {
    if (atom->is_exponent) {
      term.factors.push_back({Shape::exp, {atom->term}});
      term.factors.back().sum[0].coefficient = *step++;
      continue;
    }
    const Factor& factor = atom->term.factors[0];
    const double unit = factor.power.value, power = *step++ * unit;
    const bool whole = unit == 2 || array_of(atom->values.data(), length).minCoeff() < 0;
    const double rounded = whole ? std::round(power) : nearest_on_grid(power).first;
    term.multiply(atom->term, (factor.shape == Shape::exp ? power : rounded) / unit);
  }
  return {term};
}

Sum Seeds::sum(bool ratio) {
  constexpr std::size_t kDegrees[] = {0, 0, 1, 1, 2, 3, 4, 5, 8}, kMostAtoms = 4, kMostColumns = 24;
  const std::size_t rows = sheet_.count, length = sheet_.length,
                    most = std::min(kMostColumns, rows / 2);
  Eigen::ArrayXd above = Eigen::ArrayXd::Zero(length), below = above;
  above.head(rows) = array_of(target_.weights.data(), rows);
  below.head(rows) = -above.head(rows) * array_of(target_.values.data(), rows);
  Buffer scratch(length);
  const auto column = array_of(scratch.data(), length);
  array_of(scratch.data(), length) = -below;
  Screen screen(scratch.data(), length);

  struct Part {
    Term term;
    bool is_below;
    Eigen::VectorXd column;
  };
  std::vector<Part> parts;
  const auto weigh = [&](const auto& values, bool is_below) {
    array_of(scratch.data(), length) = (is_below ? below : above) * values;
    return scratch.data();
  };
  const auto add = [&](const Term& term, const auto& values, bool is_below) {
    screen.add(weigh(values, is_below));
    parts.push_back({term, is_below, column});
  };
  add(Term{}, 1.0, false);
  for (const bool is_below : {false, true}) {
    const std::size_t degree =
        is_below ? ratio * (1 + random_.below(3)) : one_of(kDegrees, random_);
    for (std::size_t k = 1; k <= degree && parts.size() + atoms_.inputs.size() <= most; ++k) {
      const auto power = static_cast<double>(k);
      for (const std::uint32_t input : atoms_.inputs)
        add({1, {{input, {power}}}}, array_of(sheet_.values[input].data(), length).pow(power),
            is_below);
    }
  }
  const bool monomials = ratio || random_.chance(0.25);
  for (std::size_t count = random_.below(kMostAtoms + 1); count > 0 && parts.size() < most;
       --count) {
    const bool is_below = ratio && random_.coin();
    const Atom* best = nullptr;
    double gain = 0;
    for (const Atom& atom : atoms_.all) {
      if (monomials && !atom.term.factors.empty()) continue;
      const double own =
          screen.gain_and_step(weigh(array_of(atom.values.data(), length), is_below)).first;
      if (own > gain) best = &atom;
      gain = std::max(gain, own);
    }
    if (best) add(best->term, array_of(best->values.data(), length), is_below);
  }

  // Backward elimination, at a price that is drawn so that seeds differ in length.
  const double price = random_.log_uniform(4 / static_cast<double>(rows), 2);
  for (;;) {
    Eigen::MatrixXd design(length, parts.size());
    for (Index k = 0; k < design.cols(); ++k)
      design.col(k) = parts[static_cast<std::size_t>(k)].column;
    const Regression fit(design, -below);
    Index weakest = 0;
    if (parts.size() > 1 &&
        fit.worths.minCoeff(&weakest) < std::expm1(price) * (fit.loss + 1e-20)) {
      parts.erase(parts.begin() + weakest);
      continue;
    }
    Sum numerator, denominator{Term{}};
    const double* coefficient = fit.coefficients.data();
    for (const Part& part : parts)
      (part.is_below ? denominator : numerator).emplace_back(part.term).coefficient =
          *coefficient++;
    if (numerator.empty()) numerator.emplace_back();
    return {Term{1, {}, {{Shape::identity, numerator}, {Shape::identity, denominator, {-1}}}}};
  }
}

}  // namespace semgp::detail::laws
