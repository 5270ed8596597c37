#include "laws/moves.hpp"

#include <algorithm>

#include "laws/tidy.hpp"
#include "support/arrays.hpp"

namespace semgp::detail::laws {
namespace {

// After one of its changes, `term_` may be gone.
class Move {
 public:
  Move(Sum& law, Fitter& fitter, Atoms& atoms, Random& random)
      : law_(law),
        fitter_(fitter),
        atoms_(atoms),
        random_(random),
        place_(fitter.places[random.below(fitter.places.size())]),
        term_(*place_.term),
        sum_(*place_.sum) {}

  bool is_outer() const { return &sum_ == &law_; }

  void add_term() {
    const auto [atom, step] = screened(place_.by_sum);
    Term added = atom->term;
    double size = 0;
    for (const Term& term : sum_) size = std::max(size, atoms_.size_of(term));
    const double most = is_outer() ? HUGE_VAL : 0.5 * size / values_of(*atom).abs().maxCoeff();
    added.coefficient = std::clamp(step, -most, most);
    sum_.push_back(added);
  }

  // To first order, each of these multiplies the term by 1 + step g.
  void change_with_atom() {
    constexpr double kPowers[] = {1, 1, -1, -1, -1, 0.5, -0.5, -0.5, 2, -2};
    const auto [atom, step] = screened(place_.by_log);
    Term g = atom->term;
    constexpr double kAsPowerOfSum = 0.4, kAsNewTerm = 0.15, kUnitCoefficient = 0.3,
                     kShortOfPole = 0.8;
    const double as_exponent = atom->is_exponent && !g.factors.empty() ? 0.6 : 0.1;
    Shares shares(random_);
    if (shares.next(as_exponent)) {
      g.coefficient = step;
      term_.factors.push_back({Shape::exp, {g}});
    } else if (shares.next(kAsPowerOfSum)) {
      const double power = one_of(kPowers, random_);
      g.coefficient =
          random_.chance(kUnitCoefficient) ? std::copysign(1, step / power) : step / power;
      const double lowest = (g.coefficient * values_of(*atom)).minCoeff();
      if (power < 1 && lowest <= -1) g.coefficient *= -kShortOfPole / lowest;
      term_.factors.push_back({Shape::identity, {Term{}, g}, {power}});
    } else if (shares.next(kAsNewTerm) || g.factors.empty()) {
      g.coefficient = step;
      g.multiply(term_);
      sum_.push_back(g);
    } else {
      keeping_size([&] { term_.multiply(g, random_.coin() ? 1 : one_of(kPowers, random_)); });
    }
  }

  void remove() {
    if (!term_.factors.empty() && (sum_.size() == 1 || random_.coin())) {
      keeping_size([&] {
        term_.factors.erase(term_.factors.begin() + random_.below(term_.factors.size()));
      });
    } else if (sum_.size() > 1) {
      sum_.erase(sum_.begin() + (&term_ - sum_.data()));
    }
  }

  void change_exponent() {
    const bool drops = !term_.powers.empty() && random_.coin();
    const std::uint32_t input = drops ? one_of(term_.powers, random_).input : atoms_.any_input();
    keeping_size([&] { term_.raise(input, drops ? -term_.exponent_of(input) : random_.sign()); });
  }

  void change_factor() {
    constexpr double kPowers[] = {1, -1, 2, -2, 0.5, -0.5, 1.5, -1.5, 3};
    if (term_.factors.empty()) return;
    Factor& factor = one_of(term_.factors, random_);
    const double power = one_of(kPowers, random_);
    keeping_size([&] {
      factor.shape == Shape::identity ? change_power(factor, power)
                                      : change_function(factor, power);
    });
  }

  // Finds a common denominator or a square, multiplies a sum out or, failing those, gathers the
  // term's own sum under a power.
  void regroup() {
    constexpr double kSeeksSquare = 0.3, kPassedOver = 0.2;
    if ((random_.coin() && share_denominator()) ||
        (random_.chance(kSeeksSquare) && complete_square()))
      return;
    for (auto factor = term_.factors.begin(); factor != term_.factors.end(); ++factor) {
      const double power = factor->power.value;
      if (factor->shape != Shape::identity || (power != 1 && power != 2) ||
          random_.chance(kPassedOver))
        continue;
      Sum parts = expanded(factor->sum, power);
      term_.factors.erase(factor);
      for (Term& part : parts) part.multiply(term_);
      term_.coefficient = 0;
      sum_.insert(sum_.end(), parts.begin(), parts.end());
      return;
    }
    constexpr double kPowers[] = {1, 1, 1, 0.5, 0.5, 2, -1};
    Factor gathered{Shape::identity, sum_, {one_of(kPowers, random_)}};
    for (Term& term : gathered.sum) raise_size(term, 1 / gathered.power.value);
    sum_ = {term_of(gathered)};
  }

  void add_function() {
    const Shape shape = random_.chance(0.25) ? Shape::exp : any_shape();
    const bool moves_inside = !term_.powers.empty() && random_.coin();
    Term u = moves_inside ? Term{1, term_.powers} : atoms_.monomial(4, false);
    // Large enough to bend, and within the function's domain.
    if (shape != Shape::log)
      u.coefficient =
          std::min(0.8 * row_of(shape).high, random_.coin() ? 1.0 : 3.0) / atoms_.size_of(u);
    Factor factor{shape, {u}};
    if (shape == Shape::exp) {
      factor.sum[0].coefficient *= random_.sign();
      factor = {Shape::identity, {term_of(factor), Term{-1}}, {moves_inside ? 1 : random_.sign()}};
    }
    keeping_size([&] {
      if (moves_inside) term_.powers.clear();
      term_.factors.push_back(factor);
    });
  }

  void borrow(const Sum& donor) {
    std::vector<const Term*> terms;
    for_each_term(donor, [&](const Term& term, const Sum&) { terms.push_back(&term); });
    const Term& gift = *one_of(terms, random_);
    constexpr double kOnlyAFactor = 0.7, kFirstSize = 0.1;
    if (!gift.factors.empty() && random_.chance(kOnlyAFactor))
      return keeping_size([&] { term_.factors.push_back(one_of(gift.factors, random_)); });
    Term added = gift;
    added.coefficient *= kFirstSize * atoms_.size_of(term_) / atoms_.size_of(gift);
    sum_.push_back(added);
  }

 private:
  Shape any_shape() { return static_cast<Shape>(1 + random_.below(kShapes - 1)); }

  void change_function(Factor& factor, double power) {
    constexpr double kPlusOne = 0.4, kAnother = 0.6, kNewRate = 0.15, kAsPower = 0.1;
    const double plus_one = factor.shape == Shape::exp ? kPlusOne : 0;
    Shares shares(random_);
    if (shares.next(plus_one)) {
      factor = {Shape::identity, {term_of(factor), Term{random_.sign()}}, {random_.sign()}};
    } else if (shares.next(kAnother - plus_one)) {
      factor.shape = any_shape();
    } else if (shares.next(kNewRate)) {
      const double rate = random_.coin() ? 2 : 0.5;
      for (Term& term : factor.sum) term.coefficient *= rate;
    } else if (shares.next(kAsPower)) {
      as_power(factor, power);
    } else {
      factor.power = {power};
    }
  }

  // The sum may change too, so that to first order, or where one term rules, its value stays.
  void change_power(Factor& factor, double power) {
    constexpr double kToFirstOrder = 0.4, kWhereOneRules = 0.3;
    const double ratio = std::exchange(factor.power, {power}).value / power;
    Shares shares(random_);
    if (shares.next(kToFirstOrder)) {
      for (std::size_t k = 1; k < factor.sum.size(); ++k) factor.sum[k].coefficient *= ratio;
    } else if (shares.next(kWhereOneRules)) {
      for (Term& term : factor.sum) raise_size(term, ratio);
    }
  }

  // a + b / c is (a c + b) / c.
  bool share_denominator() {
    const auto below = std::find_if(
        term_.factors.begin(), term_.factors.end(),
        [](const Factor& f) { return f.shape == Shape::identity && f.power.value == -1; });
    if (below == term_.factors.end() || sum_.size() == 1) return false;
    const Factor denominator = *below;
    term_.factors.erase(below);
    Factor numerator{Shape::identity, {term_}};
    for (const Term& other : sum_) {
      for (std::size_t k = 0; &other != &term_ && k < denominator.sum.size(); ++k)
        numerator.sum.emplace_back(other).multiply(denominator.sum[k]);
    }
    sum_ = {{1, {}, {numerator, denominator}}};
    return true;
  }

  // With the term as m, a + m + b is a (1 + m / 2a)^2 where b = m^2 / 4a.
  bool complete_square() {
    for (Term& a : sum_) {
      Term ratio = term_, wanted = term_;
      ratio.multiply(a, -1);
      ratio.coefficient /= 2;
      wanted.multiply(ratio);
      for (Term& b : sum_) {
        Term left = wanted;
        left.multiply(b, -1);
        const bool cancels = std::all_of(left.powers.begin(), left.powers.end(),
                                         [](const Power& p) { return p.exponent.value == 0; });
        if (&a == &term_ || &b == &a || !cancels || !left.factors.empty() ||
            !(std::abs(left.coefficient - 2) < 0.5))
          continue;
        a.factors.push_back({Shape::identity, {Term{}, ratio}, {2}});
        b.coefficient = term_.coefficient = 0;
        return true;
      }
    }
    return false;
  }

  Eigen::Map<const Eigen::ArrayXd> values_of(const Atom& atom) const {
    return array_of(atom.values.data(), fitter_.sheet.length);
  }

  std::pair<const Atom*, double> screened(const double* along) {
    Screen screen(fitter_.residual(), fitter_.sheet.length);
    for (const double* column : fitter_.columns) screen.add(column);
    return atoms_.best_along(screen, along);
  }

  // An inner term that changed its size would change all around it.
  template <class Change>
  void keeping_size(Change change) {
    const double before = atoms_.size_of(term_);
    change();
    if (const double after = atoms_.size_of(term_); before > 0 && after > 0)
      term_.coefficient *= before / after;
  }

  // |term| ^ power, with the term's sign.
  static void raise_size(Term& term, double power) {
    Term raised{std::copysign(1, term.coefficient)};
    term.coefficient = std::abs(term.coefficient);
    raised.multiply(term, power);
    term = std::move(raised);
  }

  // exp(u) is nearly (1 + u / p) ^ p, cos(u) nearly (1 - u^2 / 2p) ^ p, and the others nearly u.
  static void as_power(Factor& factor, double power) {
    const bool even = factor.shape == Shape::cos;
    if (even || factor.shape == Shape::exp) {
      factor.sum = expanded(factor.sum, even ? 2 : 1);
      for (Term& term : factor.sum)
        term.coefficient *= (even ? -0.5 : 1) * factor.power.value / power;
      factor.sum.emplace_back();
      factor.power = {power};
    }
    factor.shape = Shape::identity;
  }

  Sum& law_;
  Fitter& fitter_;
  Atoms& atoms_;
  Random& random_;
  const Fitter::Place place_;
  Term& term_;
  Sum& sum_;
};

}  // namespace

bool make_move(Sum& law, const Sum& donor, Fitter& fitter, Atoms& atoms, Random& random,
               bool shorten) {
  if (fitter.loss(law) == HUGE_VAL) return true;
  fitter.differentiate(law);
  Move move(law, fitter, atoms, random);
  Shares shares(random);
  const bool only_rewrites = shorten && random.chance(kRewritesExact);
  if (only_rewrites || shares.next(kRegroups)) {
    move.regroup();
  } else if (shares.next(kAddsTerm)) {
    move.add_term();
    return move.is_outer();
  } else if (shares.next(kChangesWithAtom)) {
    move.change_with_atom();
    return move.is_outer();
  } else if (shares.next(kRemoves)) {
    move.remove();
  } else if (shares.next(kChangesExponent)) {
    move.change_exponent();
  } else if (shares.next(kChangesFactor)) {
    move.change_factor();
  } else if (shares.next(kAddsFunction)) {
    move.add_function();
  } else {
    move.borrow(donor);
  }
  return true;
}

}  // namespace semgp::detail::laws
