// The built-in operators. Each has a file of its own; a method lists those that it uses.
#pragma once

#include <cstddef>

#include "evolution/nursery.hpp"
#include "operators/step.hpp"
#include "semgp/settings.hpp"

namespace semgp::detail {

Variation geometric_crossover(Crossover kind, bool distinct_parents);
Variation geometric_mutation(Mutation kind, Step step);
Variation random_vector_mutation(Step step);
Variation custom_variation(Operator custom);

// Canonical GP. Its individuals are a tree and then `suffix` tokens that scale it to the target.
Variation subtree_crossover(std::size_t depth_limit, std::size_t suffix);
Variation subtree_mutation(std::size_t depth_limit, std::size_t suffix);

}  // namespace semgp::detail
