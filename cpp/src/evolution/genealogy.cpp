#include "evolution/genealogy.hpp"

namespace semgp::detail {
namespace {

// A copy has its parent's lineage. So has a random-vector mutant, whose history is all in its
// semantics: that is why such a run's memory doesn't grow.
bool inherits(const Program& recipe) {
  return recipe.back().op == Op::reference || recipe.back().op == Op::noise;
}

}  // namespace

const Program& Genealogy::genome(std::size_t i) const {
  if (lineages_[i]) return lineages_[i]->program;
  return inherits(recipes_[i]) ? sources_[recipes_[i][0].index]->program : recipes_[i];
}

const LineagePtr& Genealogy::lineage(std::size_t i) {
  if (!lineages_[i]) {
    lineages_[i] = inherits(recipes_[i]) ? sources_[recipes_[i][0].index]
                                         : recycler_.make(recipes_[i], sources_.data());
  }
  return lineages_[i];
}

void Genealogy::set_pooled(std::size_t reference, LineagePtr tree) {
  if (reference >= sources_.size()) sources_.resize(reference + 1);
  sources_[reference] = std::move(tree);
}

void Genealogy::keep_parents(const Schedule& schedule) {
  const Slots& selected = schedule.selected;
  for (std::size_t k = 0; k < selected.size(); ++k) {
    if (k + 4 < selected.size()) __builtin_prefetch(recipes_[selected[k + 4]].data());
    lineage(selected[k]);
  }
  for (const std::size_t i : parents_) recycler_.release(sources_[i]);
  for (const std::size_t i : selected) sources_[i] = std::move(lineages_[i]);
  for (const std::size_t i : schedule.unselected) {
    if (lineages_[i]) recycler_.release(lineages_[i]);
  }
  parents_ = selected;
}

void Genealogy::replace(std::size_t i, const Program& recipe) {
  lineage(i);
  lineages_[i] = recycler_.make(recipe, lineages_.data());
}

}  // namespace semgp::detail
