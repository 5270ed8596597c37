// Not part of the interface: the one list of settings and their names, for files and bindings.
#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include "semgp/settings.hpp"

namespace semgp::detail {

using Names = std::vector<std::string>;

inline Names names_of(Metric) { return {"rmse", "mae"}; }
inline Names names_of(Function) { return {"add", "sub", "mul", "div", "aq"}; }
inline Names names_of(Init) { return {"ramped", "grow", "full"}; }
inline Names names_of(Crossover) { return {"manhattan", "euclidean"}; }
inline Names names_of(Mutation) { return {"log", "nolog"}; }
inline Names names_of(RvmForm) { return {"semantics", "offsets"}; }
inline Names names_of(SlimVariant) {
  return {"anneal", "+sig2", "+sig1", "+abs", "*sig2", "*sig1", "*abs"};
}
inline Names names_of(StepMode) {
  return {"fixed", "relative", "random", "relative_random", "adaptive"};
}

// In the order of the alternatives of Settings.
inline Names method_names() { return {"gsgp", "rvm", "gp", "slim", "boosted", "knn"}; }

inline Settings default_settings(const std::string& method) {
  const Settings all[] = {GsgpSettings{}, RvmSettings{},     GpSettings{},
                          SlimSettings{}, BoostedSettings{}, KnnSettings{}};
  for (const Settings& settings : all) {
    if (method_names()[settings.index()] == method) return settings;
  }
  throw Error("there is no method '" + method + "'");
}

// Calls visit(name, member) for each setting but the custom operator, which is code.
template <class S, class Visit>
void for_each_field(S& s, Visit&& visit) {
#define SEMGP_FIELD(name) visit(#name, s.name)
  using Type = std::remove_const_t<S>;
  if constexpr (!std::is_same_v<Type, KnnSettings>) {
    SEMGP_FIELD(population_size);
    SEMGP_FIELD(generations);
  }
  if constexpr (std::is_base_of_v<PopulationSettings, Type>) {
    SEMGP_FIELD(tournament_size);
    SEMGP_FIELD(elites);
    SEMGP_FIELD(metric);
    SEMGP_FIELD(functions);
    SEMGP_FIELD(constant_range);
    SEMGP_FIELD(init);
    SEMGP_FIELD(min_depth);
    SEMGP_FIELD(max_depth);
    SEMGP_FIELD(lone_leaves);
    SEMGP_FIELD(scale);
    SEMGP_FIELD(record_mdd);
  }
  if constexpr (std::is_same_v<Type, GsgpSettings>) {
    SEMGP_FIELD(crossover);
    SEMGP_FIELD(crossover_rate);
    SEMGP_FIELD(distinct_parents);
    SEMGP_FIELD(mutation);
    SEMGP_FIELD(mutation_rate);
    SEMGP_FIELD(mutation_step);
    SEMGP_FIELD(step_mode);
    SEMGP_FIELD(dispersion);
    SEMGP_FIELD(dispersion_decay);
    SEMGP_FIELD(tree_pool);
    SEMGP_FIELD(custom_rate);
    SEMGP_FIELD(record_changes);
  } else if constexpr (std::is_same_v<Type, RvmSettings>) {
    SEMGP_FIELD(n_neighbors);
    SEMGP_FIELD(form);
    SEMGP_FIELD(mutation_step);
    SEMGP_FIELD(step_mode);
    SEMGP_FIELD(eval_neighbors);
    SEMGP_FIELD(record_changes);
  } else if constexpr (std::is_same_v<Type, GpSettings>) {
    SEMGP_FIELD(crossover_rate);
    SEMGP_FIELD(mutation_rate);
    SEMGP_FIELD(depth_limit);
  } else if constexpr (std::is_same_v<Type, SlimSettings>) {
    SEMGP_FIELD(max_nodes);
    SEMGP_FIELD(variant);
    SEMGP_FIELD(chains);
    SEMGP_FIELD(size_penalty);
    SEMGP_FIELD(inflate_rate);
    SEMGP_FIELD(mutation_step);
    SEMGP_FIELD(step_mode);
  } else if constexpr (std::is_same_v<Type, BoostedSettings>) {
    SEMGP_FIELD(learning_rate);
    SEMGP_FIELD(max_gates);
    SEMGP_FIELD(candidates);
    SEMGP_FIELD(early_stopping);
  } else {
    SEMGP_FIELD(n_neighbors);
    SEMGP_FIELD(scale);
  }
#undef SEMGP_FIELD
}

}  // namespace semgp::detail
