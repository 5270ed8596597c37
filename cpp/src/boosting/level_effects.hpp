#pragma once

#include <cstddef>
#include <vector>

#include "boosting/search_rows.hpp"

namespace semgp::detail {

// A term is additive, and a gate on an indicator takes one level at a time. So where the levels'
// means are well known, they become a feature too: one for each individual and output in turn, from
// the rows that it sees, which no other individual may read.
void add_level_means(const Problem& problem, const Folds& folds, Encoder& encoder);

// The term of boosting for columns of many levels: a number for each level, added to the score.
// Each individual fits its own to the rows that it sees, so no target reaches its own validation.
class LevelEffects {
 public:
  // For each such column in turn, a number for each code. That of an unknown level stays 0.
  using Tables = std::vector<double>;

  LevelEffects(const SearchRows& rows, const Workers& workers);

  std::size_t size() const { return starts_.back(); }  // of a Tables
  // Moves the tables and the scores towards what the residuals ask for. Each has one for every
  // individual and output, and a vector's eval rows start at `eval_offset`.
  void refit(std::vector<Tables>& tables, const std::vector<double*>& scores,
             std::size_t eval_offset) const;
  // Adds `tables` to the encoder as features, and their sum to the score.
  void append_to(Encoder& encoder, Program& score, const double* tables) const;

 private:
  void refit_one(std::size_t k, Tables* tables, double* const* scores,
                 std::size_t eval_offset) const;

  const SearchRows& rows_;
  const Workers& workers_;
  std::vector<std::uint32_t> columns_;
  std::vector<std::size_t> starts_{0};             // of each column in a Tables
  std::vector<std::vector<std::uint32_t>> codes_;  // of each column, at each place
};

}  // namespace semgp::detail
