#include "slim/genomes.hpp"

#include <algorithm>

#include "support/arrays.hpp"

namespace semgp::detail {

std::uint32_t PartPool::add(Program part) {
  if (unused_.empty()) {
    unused_.push_back(static_cast<std::uint32_t>(sizes_.size()));
    sizes_.emplace_back();
    facts_.emplace_back();
  }
  const std::uint32_t id = new_parts_.emplace_back(unused_.back());
  unused_.pop_back();
  sizes_[id] = measure_formula(part, problem_.encoder);
  facts_[id].tokens = part.size();
  new_programs_.push_back(std::move(part));
  return id;
}

void PartPool::evaluate_new_parts() {
  population_.lend_to_pool(new_parts_, new_programs_);
  for (const std::uint32_t part : new_parts_) {
    const auto sizes = array_of(population_.vector(part), problem_.rows).abs();
    facts_[part].magnitudes = {sizes.minCoeff(), sizes.maxCoeff()};
  }
  pooled_.insert(pooled_.end(), new_parts_.begin(), new_parts_.end());
  new_parts_.clear();
  new_programs_.clear();
}

void PartPool::keep_only(const std::vector<Genome>& individuals,
                         const std::vector<Genome>& parents) {
  // A sweep reads every genome, so it waits until the pool has grown by a quarter.
  if (pooled_.size() < next_sweep_) return;
  std::vector<char> alive(sizes_.size());
  for (std::size_t i = 0; i < individuals.size(); ++i) {
    for (const std::uint32_t part : individuals[i].parts) alive[part] = true;
    for (const std::uint32_t part : parents[i].parts) alive[part] = true;
  }
  const auto dead =
      std::partition(pooled_.begin(), pooled_.end(), [&](auto id) { return alive[id]; });
  for (auto id = dead; id != pooled_.end(); ++id)
    population_.take_from_pool(unused_.emplace_back(*id));
  pooled_.erase(dead, pooled_.end());
  next_sweep_ = pooled_.size() + pooled_.size() / 4;
}

void PartPool::append(Genome& genome, std::uint32_t part) const {
  genome.parts.push_back(part);
  genome.tokens += facts_[part].tokens + 1;
  genome.least_nodes += sizes_[part].nodes - 1;
}

void PartPool::erase(Genome& genome, std::size_t place) const {
  const std::uint32_t part = genome.parts[place];
  genome.parts.erase(genome.parts.begin() + static_cast<std::ptrdiff_t>(place));
  genome.tokens -= facts_[part].tokens + 1;
  genome.least_nodes -= sizes_[part].nodes - 1;
}

std::vector<Program> parts_of(const Lineage& individual) {
  const Program& formula = individual.program;
  std::vector<Program> parts;
  for (const Token& token : formula) {
    if (token.op == Op::reference) parts.push_back(individual.parents[token.index]->program);
  }
  if (!parts.empty()) return parts;
  // Every built-in block squashes a tree, and no initial tree's last operand does.
  const auto squashes = [](const Token& token) {
    return token.op == Op::logistic || token.op == Op::bump;
  };
  const Token* tokens = formula.data();
  std::size_t end = formula.size();
  while (arity(formula[end - 1].op) == 2) {
    const std::size_t start = subtree_start(formula, end - 2);
    if (std::none_of(tokens + start, tokens + end - 1, squashes)) break;
    parts.emplace_back(tokens + start, tokens + end - 1);
    end = start;
  }
  parts.emplace_back(tokens, tokens + end);
  std::reverse(parts.begin(), parts.end());
  return parts;
}

}  // namespace semgp::detail
