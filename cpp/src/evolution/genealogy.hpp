#pragma once

#include <cstddef>
#include <vector>

#include "evolution/lineage.hpp"
#include "evolution/schedule.hpp"

namespace semgp::detail {

// How each individual of the present generation was made.
class Genealogy {
 public:
  explicit Genealogy(std::size_t size) : recipes_(size), lineages_(size), sources_(size) {}

  // In terms of the generation before.
  const Program& recipe(std::size_t i) const { return recipes_[i]; }
  // For methods whose individuals are whole trees: the tree, even if the recipe is a copy.
  const Program& genome(std::size_t i) const;
  // Made on demand, since most individuals are never selected.
  const LineagePtr& lineage(std::size_t i);

  // What a reference past the individuals stands for.
  const LineagePtr& pooled(std::size_t reference) const { return sources_[reference]; }
  const LineagePtr* sources() const { return sources_.data(); }
  void set_pooled(std::size_t reference, LineagePtr tree);

  // The selected individuals become the parents, and the rest are forgotten.
  void keep_parents(const Schedule& schedule);
  void take_recipes(Schedule& schedule) { recipes_.swap(schedule.recipes); }
  // The recipe refers to individuals of this generation.
  void replace(std::size_t i, const Program& recipe);
  void restore(std::size_t i, LineagePtr lineage) { lineages_[i] = std::move(lineage); }

 private:
  std::vector<Program> recipes_;
  std::vector<LineagePtr> lineages_;
  std::vector<LineagePtr> sources_;  // what the recipes refer to: parents, and then the pool
  Slots parents_;
  LineageRecycler recycler_;
};

}  // namespace semgp::detail
