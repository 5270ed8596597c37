#include "methods/gsgp.hpp"

#include "methods/methods.hpp"
#include "operators/breeding_rules.hpp"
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
  // What local search adds depends on the parent.
  plan.record_changes = s.mutation == Mutation::local_search ? 0 : s.record_changes;
  return with_hooks(std::move(plan), s, s.custom_operator.call, s.custom_rate);
}

Definition define(const GsgpSettings& s, const Data&, const Control&) {
  Definition definition = definition_of<Gsgp>(s, problem_of(s, s.precision));
  if (can_fold(s))
    definition.make = [&s](const Context& context) { return make_folded_gsgp(s, context); };
  add_breeding_rules(s, definition);
  check_rates(s.crossover_rate, s.mutation_rate);
  const bool searches = s.mutation == Mutation::local_search;
  definition.idle(!searches, "unless mutation is local_search", {"local_search_generations"});
  definition.idle(searches, "when mutation is local_search", {"record_changes"});
  definition.idle(s.crossover_rate == 0, "when crossover_rate is 0",
                  {"crossover", "distinct_parents"});
  definition.idle(s.mutation_rate == 0, "when mutation_rate is 0",
                  {"mutation", "mutation_step", "step_mode", "record_changes"});
  definition.idle(s.dispersion == 0, "when dispersion is 0",
                  {"dispersion_decay", "dispersion_kind"});
  definition.replaced(s.custom_operator && s.custom_rate == 1, "when custom_rate is 1",
                      {"crossover", "crossover_rate", "distinct_parents", "mutation",
                       "mutation_rate", "mutation_step", "step_mode"});
  add_operator_rules(bool{s.custom_operator}, s.custom_rate, definition);
  return definition;
}

}  // namespace semgp::detail
