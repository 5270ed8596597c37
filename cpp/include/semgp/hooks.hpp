// Code of your own in place of a part of breeding. Each hook is called on the thread that called
// `fit`, for a whole generation at a time.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "semgp/data.hpp"
#include "semgp/recipe.hpp"

namespace semgp {

/// An error for each row of `semantics`. Lower is better, and what is not finite ranks last.
/// `weights` is empty if the rows have none.
using Fitness = std::function<std::vector<double>(const SharedMatrix& semantics, VectorView target,
                                                  VectorView weights)>;

/// What a survival hook chooses from: the parents, and then their offspring.
struct Candidates {
  std::size_t generation;
  std::vector<double> errors, sizes;  ///< a size is the nodes as a tree
  SharedMatrix semantics;             ///< a row for each
  VectorView target, weights;
  std::uint64_t seed;  ///< for the hook's own draws, so that a fit's seed gives one model
};

struct Hooks {
  /// Decides selection, the elites, the history and the winner.
  Fitness fitness = nullptr;
  /// Gives `count` individuals. With P slots, slot s takes the one at s and, for a crossover, the
  /// one at P + s.
  std::function<std::vector<std::size_t>(Breeding&, std::size_t count)> selection = nullptr;
  /// Gives up to `count` initial individuals, in the target's units. The rest are random trees.
  std::function<std::vector<Recipe>(Breeding&, std::size_t count)> init = nullptr;
  /// A saved run resumes only under the same names.
  std::string fitness_name = {}, selection_name = {}, init_name = {};
  /// Gives the `count` candidates that become the next population. One may come several times.
  std::function<std::vector<std::size_t>(const Candidates&, std::size_t count)> survival = nullptr;
  std::string survival_name = {};
};

}  // namespace semgp
