#include "evolution/schedule.hpp"

#include <numeric>

namespace semgp::detail {

void Schedule::note_parents(std::size_t child) {
  Parents& found = parents_[child];
  std::uint32_t count = 0;
  for (const Token& token : recipes[child]) {
    found.listed[std::min(count, 2u)] = token.index;
    count += (token.op == Op::reference) & (token.index < size_);
  }
  found.count = count;
}

void Schedule::plan() {
  std::fill(uses.begin(), uses.end(), 0);
  for (std::size_t i = 0; i < size_; ++i) for_each_parent(i, [&](auto p) { ++uses[p]; });
  // Whether an individual was selected cannot be predicted, so list both kinds without branching.
  std::size_t chosen = 0, passed = 0;
  selected.resize(size_);
  unselected.resize(size_);
  for (std::uint32_t i = 0; i < size_; ++i) {
    selected[chosen] = unselected[passed] = i;
    chosen += uses[i] > 0;
    passed += uses[i] == 0;
  }
  selected.resize(chosen);
  unselected.resize(passed);
  order_children();
}

// A stable counting sort of 0, 1, ... by their keys, which are at most size_.
void Schedule::sort_by_key() {
  starts_.assign(size_ + 2, 0);
  for (const std::uint32_t key : keys_) ++starts_[key + 1];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (std::uint32_t i = 0; i < size_; ++i) order[starts_[keys_[i]]++] = i;
}

// The children of the least used parents go first, which frees those parents' vectors early.
// Siblings go together, while their parent is in cache.
void Schedule::order_children() {
  const auto last = static_cast<std::uint32_t>(size_);
  for (std::size_t i = 0; i < size_; ++i) keys_[i] = std::min(uses[i], last);
  sort_by_key();
  for (std::uint32_t rank = 0; rank < size_; ++rank) ranks_[order[rank]] = rank;
  for (std::size_t i = 0; i < size_; ++i) {
    keys_[i] = last;
    for_each_parent(i, [&](auto p) { keys_[i] = std::min(keys_[i], ranks_[p]); });
  }
  sort_by_key();
}

}  // namespace semgp::detail
