// The inflate and deflate mutations of SLIM-GSGP (Vanneschi 2024). An individual is one program:
// its initial tree, then each block with the addition or multiplication that attaches it.
#include <algorithm>

#include "models/formula_size.hpp"
#include "operators/operators.hpp"

namespace semgp::detail {
namespace {

void append_change(Nursery& nursery, SlimVariant variant, Program& out) {
  if (variant == SlimVariant::add_abs || variant == SlimVariant::mul_abs) {
    nursery.random_tree(out);  // 1 - 2 / (1 + |R|)
    append(out, {{Op::bump}, constant(-2), {Op::multiply}, constant(1), {Op::add}});
  } else if (variant == SlimVariant::add_sig1 || variant == SlimVariant::mul_sig1) {
    nursery.squashed_tree(out);  // 2 s(R) - 1
    append(out, {constant(2), {Op::multiply}, constant(-1), {Op::add}});
  } else {
    nursery.squashed_tree(out);  // s(R1) - s(R2)
    nursery.squashed_tree(out);
    out.push_back({Op::subtract});
  }
}

// Where the block that ends at `end` begins, or `end` if only the initial tree is left.
// Every block squashes a tree, and no initial tree does.
std::size_t block_start(const Program& genome, std::size_t end) {
  if (arity(genome[end - 1].op) != 2) return end;
  const std::size_t start = subtree_start(genome, end - 2);
  const bool squashes = std::any_of(&genome[start], &genome[end - 1], [](const Token& token) {
    return token.op == Op::logistic || token.op == Op::bump;
  });
  return squashes ? start : end;
}

}  // namespace

Variation inflate_mutation(SlimVariant variant, Step step, std::optional<std::size_t> max_nodes) {
  const bool multiplies = variant >= SlimVariant::mul_sig2;
  step.in_target_units = !multiplies;
  return {[=](Nursery& nursery, Program& child) {
    const std::size_t parent = nursery.select();
    child = nursery.population.genome(parent);
    append_change(nursery, variant, child);
    append(child, {constant(step.draw(nursery, parent)), {Op::multiply}});
    if (multiplies) append(child, {constant(1), {Op::add}});
    child.push_back({multiplies ? Op::multiply : Op::add});
    if (child.size() > kMaxProgramTokens ||
        (max_nodes && formula_size(child, nursery.problem.scaled) > *max_nodes)) {
      child.assign(1, reference(parent));
    }
  }};
}

Variation deflate_mutation() {
  return {[](Nursery& nursery, Program& child) {
    const std::size_t parent = nursery.select();
    const Program& genome = nursery.population.genome(parent);
    std::size_t blocks = 0, first = 0, last = 0;
    for (std::size_t end = genome.size(), start; (start = block_start(genome, end)) < end;
         end = start) {
      if (nursery.random.below(++blocks) == 0) first = start, last = end;  // reservoir sampling
    }
    if (blocks == 0) return child.push_back(reference(parent));
    child.assign(genome.data(), genome.data() + first);
    child.insert(child.end(), genome.data() + last, genome.data() + genome.size());
  }};
}

}  // namespace semgp::detail
