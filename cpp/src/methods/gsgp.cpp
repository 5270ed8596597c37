#include "methods/gsgp.hpp"

#include "methods/methods.hpp"
#include "operators/operators.hpp"

namespace semgp::detail {

BreedingPlan gsgp_plan(const GsgpSettings& s) {
  BreedingPlan plan;
  const double rest = s.custom_operator ? 1 - s.custom_rate : 1;
  plan.variations = {
      {rest * s.crossover_rate, geometric_crossover(s.crossover, s.distinct_parents)},
      {rest * s.mutation_rate, geometric_mutation(s.mutation, {s.mutation_step, s.step_mode})},
  };
  if (s.custom_operator) {
    plan.variations.emplace_back(s.custom_rate, custom_variation(s.custom_operator));
  }
  plan.pool_size = s.tree_pool.value_or(0);
  plan.record_changes = s.record_changes;
  return plan;
}

std::unique_ptr<Method> make_method(const GsgpSettings& settings, const Context& context) {
  return std::make_unique<Gsgp>(context, settings);
}

}  // namespace semgp::detail
