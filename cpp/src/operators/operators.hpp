// The built-in operators, and the user's. Each has a file of its own; a method lists its own.
#pragma once

#include <cstddef>

#include "evolution/breeder.hpp"
#include "operators/step.hpp"
#include "semgp/settings.hpp"

namespace semgp::detail {

Variation geometric_crossover(Crossover kind, bool distinct_parents);
Variation geometric_mutation(Mutation kind, Step step);
Variation random_vector_mutation(Step step);
// Each fits the step of a mutation in the log form, which `plain` makes.
Variation optimal_step_mutation(Variation plain);
Variation local_search_mutation(Variation plain, std::size_t generations);

Selector lexicase_selection(double downsample);
Initialiser semantic_initialisation();

// Adds the selection, survival and initialisation that the settings ask for, and the user's
// operator.
BreedingPlan with_hooks(BreedingPlan plan, const BreedingSettings& settings,
                        const Operator& custom = nullptr, double custom_rate = 0);

// What the user's operator for SLIM may ask about an individual.
struct BlockSource {
  std::function<std::vector<Recipe>(std::size_t)> blocks;
  std::function<std::size_t(std::size_t)> size;
};
// `join` makes an offspring of what that operator gives.
Variation block_variation(BlockOperator custom, BlockSource source,
                          std::function<void(Nursery&, const std::vector<Recipe>&, Program&)> join);

// Canonical GP. Its individuals are a tree and then `suffix` tokens that scale it to the target.
Variation subtree_crossover(std::size_t depth_limit, std::size_t suffix);
Variation subtree_mutation(std::size_t depth_limit, std::size_t suffix);

}  // namespace semgp::detail
