// Subtree crossover and mutation (Koza 1992), at a node picked uniformly.
#include "operators/operators.hpp"

namespace semgp::detail {
namespace {

struct Span {
  Program::const_iterator first, last;
};

Span pick_subtree(Random& random, const Program& genome, std::size_t suffix) {
  const std::size_t root = random.below(genome.size() - suffix);
  return {genome.begin() + static_cast<std::ptrdiff_t>(subtree_start(genome, root)),
          genome.begin() + static_cast<std::ptrdiff_t>(root + 1)};
}

// Replaces a subtree of a selected parent by what `graft` appends. A child past the limits
// becomes a copy of its parent.
template <class Graft>
Variation replace_subtree(std::size_t depth_limit, std::size_t suffix, Graft graft) {
  return {[=](Nursery& nursery, Program& child) {
    const std::size_t parent = nursery.select();
    const Program& genome = nursery.population.genealogy().genome(parent);
    const Span cut = pick_subtree(nursery.random, genome, suffix);
    child.assign(genome.begin(), cut.first);
    graft(nursery, child);
    child.insert(child.end(), cut.last, genome.end());
    if (child.size() > kMaxProgramTokens || depth(child) > depth_limit + suffix / 2) {
      child.assign(1, reference(parent));
    }
  }};
}

}  // namespace

Variation subtree_crossover(std::size_t depth_limit, std::size_t suffix) {
  return replace_subtree(depth_limit, suffix, [suffix](Nursery& nursery, Program& child) {
    const Program& donor = nursery.population.genealogy().genome(nursery.select());
    const Span gift = pick_subtree(nursery.random, donor, suffix);
    child.insert(child.end(), gift.first, gift.last);
  });
}

Variation subtree_mutation(std::size_t depth_limit, std::size_t suffix) {
  return replace_subtree(depth_limit, suffix,
                         [](Nursery& nursery, Program& child) { nursery.random_tree(child); });
}

}  // namespace semgp::detail
