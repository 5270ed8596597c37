#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "trees/program.hpp"

namespace semgp::detail {

using Slots = std::vector<std::uint32_t>;

// The next generation's recipes: which parents they need, and in what order to make them.
class Schedule {
 public:
  explicit Schedule(std::size_t size)
      : recipes(size),
        uses(size),
        order(size),
        size_(size),
        parents_(size),
        keys_(size),
        ranks_(size) {}

  // Call it once a recipe is written, on the same thread.
  void note_parents(std::size_t child);
  // Fills all that follows from the recipes.
  void plan();

  // A lone parent is visited twice, which spares a branch that cannot be predicted.
  template <class Visit>
  void for_each_parent(std::size_t child, Visit visit) const {
    const Parents& parents = parents_[child];
    if (parents.count == 1 || parents.count == 2) {
      visit(parents.listed[0]);
      visit(parents.listed[parents.count - 1]);
    } else if (parents.count > 2) {
      for (const Token& token : recipes[child]) {
        if (token.op == Op::reference && token.index < size_) visit(token.index);
      }
    }
  }

  std::vector<Program> recipes;
  Slots uses;                  // of each individual, in visits
  Slots selected, unselected;  // the individuals with children, and those without
  Slots order;                 // of the children

 private:
  // Kept apart from the recipe, where the serial part of a generation can read them quickly.
  struct Parents {
    std::uint32_t count, listed[3];
  };

  void order_children();
  void sort_by_key();

  std::size_t size_;
  std::vector<Parents> parents_;
  Slots keys_, starts_, ranks_;
};

}  // namespace semgp::detail
