#pragma once

#include <optional>
#include <vector>

#include "boosting/earlier_model.hpp"
#include "boosting/level_effects.hpp"
#include "boosting/row_filter.hpp"
#include "boosting/shared_round.hpp"
#include "evolution/method.hpp"

namespace semgp::detail {

// The training rows that validate, by their weights, and the total on all ranks.
struct Validation {
  Buffer weights;
  double total = 0;
};

// Whether one row that lies so many deviations out makes nearly all of a column's variance.
inline bool makes_the_variance(double deviations, const Problem& problem) {
  return deviations * deviations > 0.9 * problem.all_rows;
}

// What the ensembles of one fit share.
struct BoostingState {
  BoostingState(const Context& lent, const BoostedSettings& chosen);

  bool stops_on_eval() const { return settings.early_stopping == EarlyStopping::eval_set; }
  bool validates() const { return stops_on_eval() || folds.holds_out(); }
  bool stops_early() const { return settings.early_stopping != EarlyStopping::off && validates(); }
  // Whether a fit that goes on has so many new rows that a fresh start may do better.
  bool races() const;
  // Of held-out scores: a training row's from the individual that is blind to it, and an eval row's
  // from the members' mean.
  double validation_error(const double* held_out, const Validation& judges) const;
  // Call it when the folds have changed.
  void assign_validators();
  void run(const std::vector<Round>& rounds);
  // Adds each one's terms and constant to its vector of scores.
  void add_gains(const std::vector<Gains>& gains, double* const* scores);

  const Context context;
  const Problem& problem;
  const BoostedSettings settings;
  const std::size_t outputs;
  // A vector of scores has the training rows and then the eval rows, each padded.
  const std::size_t eval_offset, length;
  const std::optional<EarlierModel> earlier;
  Folds folds;
  const RowHistory history;
  const std::vector<LevelColumn> levels;
  const SearchRows rows;
  std::vector<std::uint16_t> validators;  // for each row
  Validation all_rows, new_rows;          // the second are those that `earlier` never saw

 private:
  struct Block {
    const Rows* rows;
    std::size_t first, size, offset;
  };
  struct Workspace {
    std::optional<Booster> booster;
    GatedPlan::Workspace gated;
    Buffer sums;
  };

  std::vector<Block> blocks_;
  std::vector<InputBlock> inputs_;  // for each block if they are few, or else for each thread
  bool keeps_inputs_;
  std::vector<Workspace> workspaces_;  // for each thread
  std::optional<SharedRounds> over_ranks_;
};

}  // namespace semgp::detail
