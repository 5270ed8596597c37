#include "operators/breeding_rules.hpp"

#include "support/text.hpp"
#include "trees/function_set.hpp"

namespace semgp::detail {

ProblemSettings problem_of(const PopulationSettings& s, Precision precision) {
  const Loss loss = s.metric == Metric::rmse ? Loss::squared_error : Loss::absolute_error;
  return {s.scale ? Scale::robust : Scale::none, s.missing, loss, 0.5, precision};
}

void add_population_rules(const PopulationSettings& s, Definition& definition) {
  require(s.elites <= s.population_size, "elites must be between 0 and ", s.population_size,
          ", got ", s.elites);
  FunctionSet{s.functions};  // which checks them
  definition.idle(s.init == Init::grow || s.init == Init::full, "unless init is ramped",
                  {"min_depth"});
}

void add_breeding_rules(const BreedingSettings& s, Definition& definition) {
  add_population_rules(s, definition);
  require(s.downsample > 0, "downsample must be positive");
  definition.problem.fitness = s.hooks.fitness.call;
  const bool lexicase = s.selection == Selection::lexicase && !s.hooks.selection;
  definition.idle(!lexicase, "unless selection is lexicase", {"downsample"});
  definition.idle(bool{s.hooks.selection}, "beside a selection hook", {"selection"});
  definition.replaced(lexicase || s.hooks.selection, "unless selection is tournament",
                      {"tournament_size"});
  definition.idle(bool{s.hooks.fitness}, "beside a fitness", {"metric"});
}

void add_operator_rules(bool has_operator, double custom_rate, Definition& definition) {
  definition.idle(!has_operator, "without a custom_operator", {"custom_rate"});
  if (has_operator && custom_rate == 0)
    definition.notices.emplace_back("custom_operator has no effect when custom_rate is 0");
}

void check_rates(double crossover, double mutation) {
  require(crossover + mutation <= 1 + 1e-9,
          "crossover_rate + mutation_rate must be at most 1, got ", crossover, " + ", mutation);
}

}  // namespace semgp::detail
