// The archive keeps the best law of each cost and kind. A move changes one of them. Then its
// constants, and often its exponents too, move freely, and the exponents are rounded again.
#include "laws/round.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "laws/moves.hpp"
#include "laws/tidy.hpp"

namespace semgp::detail::laws {
namespace {

constexpr double kHighestCost = 48;
constexpr std::size_t kMostRealExponents = 4, kMostFreed = 36, kShorteningMoves = 200;

std::vector<bool> inputs_in(const std::vector<Sum>& laws, std::size_t count) {
  std::vector<bool> used(count);
  for (std::size_t k = 0; k < std::min<std::size_t>(2, laws.size()); ++k) {
    mark_inputs_in(laws[k], used);
  }
  return used;
}

class Round {
 public:
  Round(const RoundSetting& setting, const RoundPlan& plan, Random random)
      : setting_(setting),
        plan_(plan),
        random_(random),
        sheet_(setting.table.sample(
            random_, plan.rows,
            plan.fine ? 0 : setting.table.typical_target * (random_.below(3) ? 1 : 4))),
        fitter_(sheet_),
        atoms_(fitter_, setting.grammar,
               setting.table.choose_inputs(random_, inputs_in(setting.best, sheet_.logs.size())),
               random_) {}

  std::vector<Sum> run() {
    refine({Term{}}, HUGE_VAL, 0, true);
    for (std::size_t k = 0; plan_.from_best && k < setting_.best.size(); ++k)
      refine(setting_.best[k], HUGE_VAL, 0, false);
    for (const std::size_t count : {0, 1, 1, 2, 3}) {
      const Sum seed = atoms_.seed(count);
      for (const int freedom : {0, 2}) refine(seed, HUGE_VAL, freedom, true);
    }
    std::size_t left = plan_.moves;
    for (bool shortening = false; left > 0 && !archive_.empty() && !setting_.abandoned(); --left) {
      if (least_ < kExactLoss && !std::exchange(shortening, true)) left = kShorteningMoves;
      Entry& parent = choose(
          random_.log_uniform(4 / static_cast<double>(sheet_.count), plan_.fine ? 0.1 : 1), true);
      ++parent.uses;
      Sum law = parent.law;
      const Sum& donor = std::next(archive_.begin(), random_.below(archive_.size()))->second.law;
      const bool refit = make_move(law, donor, fitter_, atoms_, random_, parent.loss < kExactLoss);
      refine(std::move(law), parent.loss, static_cast<int>((random_.below(5) + 1) / 2), refit);
    }
    std::vector<Sum> laws;
    std::set<const Entry*> taken;
    for (const double price : {0.003, 0.01, 0.03, 0.1, 0.3, 1.0}) {
      if (!archive_.empty() && taken.insert(&choose(price, false)).second)
        laws.push_back(choose(price, false).law);
    }
    return laws;
  }

 private:
  struct Entry {
    Sum law;
    double loss, log_loss, floored, cost;
    std::size_t uses = 0;
  };

  Entry& choose(double price, bool as_parent) {
    Entry* best = nullptr;
    double lowest = HUGE_VAL;
    for (auto& [cell, entry] : archive_) {
      const double fatigue =
          as_parent ? 0.15 * static_cast<double>(entry.uses) + 3 * random_.uniform() : 0;
      const double log_loss = as_parent && entry.loss > kExactLoss ? entry.floored : entry.log_loss;
      if (const double value = log_loss + price * (entry.cost + fatigue); value < lowest)
        lowest = value, best = &entry;
    }
    return *best;
  }

  void file(Sum law, double loss) {
    const double cost = cost_of(law), log_loss = std::log(std::max(loss, kExactLoss));
    const std::size_t real = real_exponents_in(law);
    if (loss == HUGE_VAL || cost > kHighestCost || real > kMostRealExponents ||
        2 * constants_in(law) > sheet_.count + 1)
      return;
    const std::tuple cell{static_cast<int>(cost / 1.5), shapes_in(law), real > 0};
    const auto held = archive_.find(cell);
    if (held != archive_.end() &&
        log_loss + 0.05 * cost > held->second.log_loss + 0.05 * held->second.cost - 1e-3)
      return;
    if (!setting_.grammar.allows(law) || !setting_.admits(law)) return;
    archive_[cell] = {std::move(law), loss, log_loss, std::log(loss + plan_.floor), cost};
    least_ = std::min(least_, loss);
  }

  // Freedom 1 frees the exponents of the inputs that are never negative, zeros included, and
  // freedom 2 the powers of sums too.
  void free_exponents(Sum& law, int freedom) {
    std::size_t terms = 0;
    for_each_term(law, [&](const Term& term, const Sum&) { terms += !term.is_constant(); });
    const double share =
        static_cast<double>(kMostFreed) / static_cast<double>(terms * atoms_.inputs.size() + 1);
    const bool few_rows = sheet_.count < 2 * terms * atoms_.inputs.size();
    for_each_term(law, [&](Term& term, const Sum&) {
      if (term.is_constant() || !random_.chance(share)) return;
      for (const std::uint32_t input : atoms_.inputs) {
        if (setting_.grammar.negative[input] ||
            (few_rows && term.exponent_of(input) == 0 && random_.chance(0.7)))
          continue;
        term.raise(input, 0).free = true;
      }
      for (Factor& factor : term.factors)
        factor.power.free = freedom > 1 && factor.shape == Shape::identity;
    });
  }

  void refine(Sum law, double parent_loss, int freedom, bool refit_outer) {
    if (!tidy(law, setting_.grammar) || cost_of(law) > kHighestCost + 6) return;
    if (refit_outer) {
      // From 0, so that coefficients of any size are found at once.
      for (Term& term : law) term.coefficient = 0;
      fitter_.fit(law, {1, HUGE_VAL, true});
    }
    if (freedom > 0) free_exponents(law, freedom);
    const double loss = fitter_.fit(law, {25, parent_loss});
    if (loss > std::max(3 * parent_loss, 1e-12) || loss == HUGE_VAL) return;
    if (loss > 1e-20 &&
        !seen_.emplace(std::lround(std::log(loss) / 0.003), std::lround(10 * cost_of(law))).second)
      return;
    round_exponents(law, loss, parent_loss);
  }

  // Fixes the nearer half of the exponents that move, and refits the rest, until none is left.
  // On the way, a law with a few real exponents is filed too.
  void round_exponents(Sum& law, double loss, double parent_loss) {
    for (bool changed = false;; changed = true) {
      if (fitter_.loss(law) == HUGE_VAL) return;
      fitter_.differentiate(law);
      std::vector<double> distances;
      const auto for_each_moving = [&](auto visit) {
        for (const Fitter::Place& place : fitter_.places) {
          for (Power& power : place.term->powers) {
            if (power.exponent.moves()) visit(place, power.exponent, &power);
          }
          for (Factor& factor : place.term->factors) {
            if (factor.power.moves()) visit(place, factor.power, nullptr);
          }
        }
      };
      for_each_moving([&](const auto&, Exponent& e, const Power*) {
        distances.push_back(distance_of(e.value, loss));
      });
      if (distances.empty()) return settle(std::move(law), loss, changed);
      std::sort(distances.begin(), distances.end());
      const double close = loss < 1e-12 ? 1e-3 : 0.04;
      const bool all_real = distances.size() <= kMostRealExponents && distances[0] > close;
      const double reach = distances[0] <= close && distances.size() <= 3 * kMostRealExponents
                               ? close
                               : std::max(close, distances[(distances.size() - 1) / 2]);
      const Sum unrounded = all_real && plan_.real_exponents && loss < parent_loss ? law : Sum();
      for_each_moving([&](const Fitter::Place& place, Exponent& e, Power* power) {
        if (distance_of(e.value, loss) > reach) return;
        const double to = nearest_on_grid(e.value).first;
        power ? fitter_.move_exponent(place, *power, to) : void(e = {to});
      });
      if (!unrounded.empty()) settle(unrounded, loss, false);
      loss = fitter_.fit(law, {4});
      if (loss > std::max(30 * parent_loss, 1e-6)) return;
    }
  }

  // Whole numbers go first, unless the fit is so good that a half must be meant.
  static double distance_of(double exponent, double loss) {
    const auto [nearest, distance] = nearest_on_grid(exponent);
    return loss < 1e-12 || std::abs(exponent - nearest) < 0.02 ? std::abs(exponent - nearest)
                                                               : distance;
  }

  void settle(Sum law, double loss, bool refit) {
    for_each_term(law, [](Term& term, const Sum&) {
      for (Power& power : term.powers) power.exponent.free = false;
      for (Factor& factor : term.factors) factor.power.free = false;
    });
    if (!tidy(law, setting_.grammar)) return;
    loss = fitter_.fit(law, {refit || loss < 1e-7 ? 30 : 0});
    if (loss < 1e-10) {  // terms that have faded go
      Sum shorter = law;
      fitter_.loss(shorter);
      fitter_.differentiate(shorter);
      for (const Fitter::Place& place : fitter_.places) {
        if (kernels().dot(place.by_log, place.by_log, sheet_.length) < std::max(1e-14, 100 * loss))
          place.term->coefficient = 0;
      }
      if (tidy(shorter, setting_.grammar) && cost_of(shorter) < cost_of(law)) {
        const double found = fitter_.fit(shorter, {30});
        file(std::move(shorter), found);
      }
    }
    file(std::move(law), loss);
  }

  const RoundSetting& setting_;
  const RoundPlan plan_;
  Random random_;
  const Sheet sheet_;
  Fitter fitter_;
  Atoms atoms_;
  std::map<std::tuple<int, unsigned, bool>, Entry> archive_;
  std::set<std::pair<long, long>> seen_;
  double least_ = HUGE_VAL;
};

}  // namespace

std::vector<Sum> run_round(const RoundSetting& setting, const RoundPlan& plan, Random random) {
  return Round(setting, plan, random).run();
}

}  // namespace semgp::detail::laws
