#include "methods/gsgp.hpp"

#include "methods/methods.hpp"
#include "operators/operators.hpp"

namespace semgp::detail {

BreedingPlan gsgp_plan(const GsgpSettings& s) {
  BreedingPlan plan;
  const double rest = s.custom_operator ? 1 - s.custom_rate : 1;
  Variation mutation = geometric_mutation(s.mutation, {s.mutation_step, s.step_mode});
  if (s.mutation == Mutation::optimal_step) mutation = optimal_step_mutation(mutation);
  if (s.mutation == Mutation::local_search)
    mutation = local_search_mutation(mutation, s.local_search_generations);
  plan.variations = {
      {rest * s.crossover_rate, geometric_crossover(s.crossover, s.distinct_parents)},
      {rest * s.mutation_rate, mutation},
  };
  plan.parents_per_slot = s.crossover_rate > 0 || s.custom_operator ? 2 : 1;
  plan.linear_scaling = s.linear_scaling;
  plan.pool_size = s.tree_pool.value_or(0);
  plan.record_changes = s.record_changes;
  return with_hooks(std::move(plan), s, s.custom_operator, s.custom_rate);
}

std::unique_ptr<Method> make_method(const GsgpSettings& settings, const Context& context) {
  if (can_fold(settings)) return make_folded_gsgp(settings, context);
  return std::make_unique<Gsgp>(context, settings);
}

}  // namespace semgp::detail
