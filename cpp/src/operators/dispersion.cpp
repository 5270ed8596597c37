#include "operators/dispersion.hpp"

#include <cmath>

#include "evolution/tallies.hpp"
#include "support/random.hpp"

namespace semgp::detail {

Dispersion::Dispersion(const Context& context, double rate, double decay)
    : context_(context),
      rate_(rate),
      decay_(decay),
      sides_{Buffer(context.problem.rows)},
      sweeps_(context.workers.threads()),
      scratch_(sweeps_.size()) {}

void Dispersion::apply(Population& population, std::size_t generation) {
  if (rate_ == 0) return;
  // Equation 5, whose g counts from 0.
  const double chance = rate_ * std::exp(-decay_ * static_cast<double>(generation - 1) /
                                         static_cast<double>(context_.generations));
  const bool sides_known = std::exchange(sides_.known, false);
  if (chance * static_cast<double>(population.size()) > 0.05) population.count_sides_into(sides_);
  Random random(context_.seed, generation, 0, Purpose::dispersion);
  chosen_.clear();
  draws_.clear();
  for (std::uint32_t i = 0; i < population.size(); ++i) {
    if (!random.chance(chance)) continue;
    chosen_.push_back(i);
    draws_.push_back(random.uniform());
  }
  if (chosen_.empty()) return;

  const Problem& problem = context_.problem;
  const std::size_t rows = problem.train.count;
  const double origin = problem.scaled() ? problem.mean : 0;
  double* sides = sides_.counts.data();
  if (!sides_known)
    tally(population, problem.precision.tally_sides, problem, context_.workers, sides);
  population.realise(chosen_);
  if (recipes_.size() < chosen_.size()) recipes_.resize(chosen_.size());
  const double cost = 10.0 * static_cast<double>(rows * chosen_.size());
  context_.workers.for_each(chosen_.size(), cost, [&](std::size_t k, std::size_t thread) {
    double m = sweeps_[thread].multiplier(population.semantics(chosen_[k], scratch_[thread]),
                                          problem.target.data(), sides, rows, origin, draws_[k]);
    if (!std::isfinite(m * origin)) m = 1;
    Program& recipe = recipes_[k];
    recipe = {reference(chosen_[k]), constant(m), {Op::multiply}};
    if (problem.scaled()) append(recipe, {constant((1 - m) * origin), {Op::add}});
  });
  population.transform(chosen_, recipes_);
}

}  // namespace semgp::detail
