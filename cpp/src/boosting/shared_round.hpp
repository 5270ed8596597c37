#pragma once

#include <optional>
#include <vector>

#include "boosting/booster.hpp"

namespace semgp::detail {

// Takes all individuals through a round, on rows that lie on several ranks. One rank chooses each
// term's gates, and all fit its steps.
//
// A rank's own rows may be one region, and cannot show where a gate should cut between two. So
// every rank also holds one pooled sample of all ranks' rows, on which half of the terms are
// chosen.
class SharedRounds {
 public:
  SharedRounds(const SearchRows& own, const BoostedSettings& settings, const Workers& workers);
  SharedRounds(const SharedRounds&) = delete;

  void run(const std::vector<Round>& rounds);

 private:
  // Fills `all` with the sample's value(place), each from the rank that has that row.
  template <class Number, class Value>
  void pool(Number* all, Value value) const;
  void begin(const std::vector<Round>& rounds);
  void add_terms(std::size_t generation, std::size_t output);

  const SearchRows& own_;
  const Problem& problem_;
  const Workers& workers_;
  const std::size_t own_count_, own_first_;  // this rank's part of the sample
  Folds folds_;
  SearchRows sample_;
  std::vector<Booster> on_own_, on_sample_;  // for each individual
};

}  // namespace semgp::detail
