#include "boosting/state.hpp"

#include <algorithm>

#include "boosting/eval_rows.hpp"
#include "evolution/watch.hpp"
#include "support/arrays.hpp"
#include "support/text.hpp"

namespace semgp::detail {
namespace {

constexpr std::size_t kBlockRows = 512, kMostKeptCells = 1 << 21;
// With fewer new rows, a fresh fit gains a few percent at most, for several times the work.
constexpr double kRacingShare = 0.2;

const Problem& with_level_means(const Context& context, const Folds& folds,
                                const std::vector<LevelColumn>& levels) {
  if (context.new_problem)
    add_level_means(context.problem, folds, levels, context.new_problem->encoder);
  return context.problem;
}

// A row that alone makes nearly all of a feature's variance has a wild cell. Its error would drown
// the others', so it does not validate, unless over a hundredth of the rows are like it.
std::vector<bool> wild_rows(const SearchRows& rows) {
  const Problem& problem = rows.problem;
  std::vector<bool> found(rows.count);
  for (std::size_t j = 0; j < rows.features; ++j) {
    if (problem.encoder.feature(j).form != Feature::value) continue;
    for (std::size_t i = 0; i < rows.count; ++i) {
      if (makes_the_variance(rows.column(j)[i], problem)) found[rows.folds.order[i]] = true;
    }
  }
  const auto count = static_cast<double>(std::count(found.begin(), found.end(), true));
  return problem.reducer.sum(count) > problem.all_rows / 100 ? std::vector<bool>(rows.count)
                                                             : found;
}

template <class IsChosen>
Validation validation_of(const Problem& problem, IsChosen is_chosen) {
  Validation rows{Buffer::zeros(problem.rows)};
  for (std::size_t i = 0; i < problem.rows; ++i) {
    if (is_chosen(i)) rows.total += rows.weights[i] = problem.weighted ? problem.weights()[i] : 1;
  }
  rows.total = problem.reducer.sum(rows.total);
  return rows;
}

}  // namespace

BoostingState::BoostingState(const Context& lent, const BoostedSettings& chosen)
    : context(lent),
      problem(lent.problem),
      settings(chosen),
      outputs(problem.objective->outputs()),
      eval_offset(padded(problem.rows)),
      length(eval_offset + padded(problem.eval.count)),
      earlier(context.init_model ? std::optional<EarlierModel>(
                                       std::in_place, Inspect::data(*context.init_model), context)
                                 : std::nullopt),
      folds(problem, settings.population_size, context.seed),
      history(earlier ? RowHistory(problem, folds.originals, earlier->summary()) : RowHistory()),
      levels(level_columns(problem, folds)),
      rows(with_level_means(context, folds, levels), folds, context.workers),
      validators(problem.rows),
      keeps_inputs_(length * rows.features <= kMostKeptCells),
      workspaces_(context.workers.threads()) {
  if (stops_on_eval()) check_eval_rows(problem);
  const std::vector<bool> is_wild = wild_rows(rows);
  all_rows = validation_of(problem, [&](std::size_t i) { return !is_wild[i]; });
  new_rows = validation_of(problem, [&](std::size_t i) {
    return !is_wild[i] && !history.is_new.empty() && history.is_new[i];
  });
  assign_validators();
  for (const auto& [part, offset] :
       {std::pair{&problem.train, std::size_t{0}}, {&problem.eval, eval_offset}}) {
    for (std::size_t first = 0; first < part->count; first += kBlockRows)
      blocks_.push_back({part, first, std::min(kBlockRows, part->count - first), offset + first});
  }
  inputs_.resize(keeps_inputs_ ? blocks_.size() : workspaces_.size());
}

bool BoostingState::races() const {
  return stops_early() && history.has_old_rows && history.new_share >= kRacingShare;
}

void BoostingState::assign_validators() {
  for (std::size_t place = 0; place < rows.count; ++place)
    validators[folds.order[place]] = folds.folds[place];
}

double BoostingState::validation_error(const double* held_out, const Validation& judges) const {
  if (!validates()) return 0;
  const Objective& objective = *problem.objective;
  if (stops_on_eval()) {
    const double loss =
        objective.validation_loss({held_out + eval_offset, length}, problem.eval_target.data(),
                                  problem.eval_weights(), problem.eval.count);
    return problem.error_from(problem.reducer.sum(loss), problem.all_eval_rows);
  }
  const double loss = objective.validation_loss({held_out, length}, problem.target.data(),
                                                judges.weights.data(), problem.rows);
  return problem.error_from(problem.reducer.sum(loss), judges.total);
}

void BoostingState::add_gains(const std::vector<Gains>& gains, double* const* scores) {
  GatedSums sums;
  for (const Gains& each : gains) sums.push_back(each.terms);
  const GatedPlan plan(sums);
  const double cost = 10 * plan.nanoseconds_per_row() * static_cast<double>(length);
  context.workers.for_each(blocks_.size(), cost, [&](std::size_t b, std::size_t thread) {
    const Block& block = blocks_[b];
    Workspace& workspace = workspaces_[thread];
    if (!workspace.sums.data()) workspace.sums = Buffer(gains.size() * kBlockRows);
    InputBlock& inputs = inputs_[keeps_inputs_ ? b : thread];
    const bool traces = thread == 0 && block.rows == &problem.eval && !stops_on_eval();
    const Stopwatch stopwatch(traces ? context.tracing_seconds : nullptr);
    inputs.move_to(*block.rows, block.first, block.size);
    plan.run(inputs, workspace.gated, workspace.sums.data());
    for (std::size_t v = 0; v < gains.size(); ++v) {
      const auto sum = array_of(&workspace.sums[v * GatedPlan::stride_of(block.size)], block.size);
      array_of(scores[v] + block.offset, block.size) += sum * rows.unit + gains[v].constant;
    }
  });
}

void BoostingState::run(const std::vector<Round>& rounds) {
  if (problem.reducer.shared()) {
    if (!over_ranks_) over_ranks_.emplace(rows, settings, context.workers);
    return over_ranks_->run(rounds);
  }
  const std::size_t terms = (rounds[0].last - rounds[0].done) * rounds.size() * outputs;
  const double cost = static_cast<double>(terms * settings.candidates * (rows.count + 200));
  context.workers.for_each(rounds.size(), cost, [&](std::size_t k, std::size_t thread) {
    std::optional<Booster>& booster = workspaces_[thread].booster;
    if (!booster) booster.emplace(rows, settings);
    booster->begin(rounds[k]);
    booster->run();
  });
}

}  // namespace semgp::detail
