// Boosted GSGP. Each individual is blind to its own share of the rows, and gains one fitted term a
// generation. The model is their mean, a Euclidean crossover.
//
// One ensemble starts at a constant. Gates are slow to build a sum of many slopes, so a second
// starts from ridge regressions, for as long as those are nearly as good as the first ensemble. A
// fit that goes on has one that starts from its earlier model, alone unless many rows are new. They
// are mixed in the proportions that do best on the held-out rows.
#include "boosting/boosted.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>

#include "boosting/ensemble.hpp"
#include "problem/quantile.hpp"
#include "support/arrays.hpp"
#include "support/text.hpp"

namespace semgp::detail {
namespace {

constexpr double kLinearTolerance = 1.05;
constexpr std::size_t kRoundRows = 8192, kLongestRound = 16;
// A step of the ridge path costs about as much as one generation for every so many features. It
// waits for that many, so that on a wide table something has been learnt when the time runs out.
constexpr std::size_t kFeaturesPerGeneration = 64;

class Boosted : public Method {
 public:
  Boosted(const Context& context, const BoostedSettings& settings)
      : shared_(context, settings),
        problem_(context.problem),
        mixed_(shared_.outputs * shared_.length) {
    if (!shared_.earlier || shared_.races())
      ensembles_[Ensemble::flat].emplace(shared_, Ensemble::flat);
    if (shared_.earlier)
      ensembles_[Ensemble::earlier_model].emplace(shared_, Ensemble::earlier_model);
    Shares first{};
    first[shared_.earlier ? Ensemble::earlier_model : Ensemble::flat] = 1;
    take(first);
  }

  void start() override {
    if (ensembles_[Ensemble::flat] && !converged() && shared_.stops_early() &&
        shared_.folds.holds_out())
      ridge_.emplace(shared_.rows, shared_.context.workers);
  }

  void advance(std::size_t generation) override {
    if (!ends_round(generation)) return;
    if (ridge_) follow_ridge_path(generation);
    for (std::size_t k = 0; k < Ensemble::kStarts; ++k) {
      if (goes_on(k) && ensembles_[k]->advance_to(generation)) mix();
    }
    if (line_is_beaten() && shares_[Ensemble::line] == 0) ensembles_[Ensemble::line].reset();
    has_advanced_ = true;
  }

  std::size_t evaluations(std::size_t generation) const override {
    std::size_t going = 0;
    for (std::size_t k = 0; k < Ensemble::kStarts; ++k) going += generation > 0 && goes_on(k);
    return going * shared_.folds.members * shared_.outputs * shared_.settings.candidates;
  }

  bool converged() const override {
    for (std::size_t k = 0; k < Ensemble::kStarts; ++k) {
      if (goes_on(k)) return problem_.spread == 0;
    }
    return !ridge_;
  }

  // The history describes the model that stopping now would give.
  void report(History& history) override {
    if (std::exchange(unmeasured_, false)) {
      train_error_ = problem_.train_error({mixed_.data(), shared_.length});
      if (problem_.in_study)
        plain_error_ = problem_.plain_error({mixed_.data(), shared_.length}, false);
      if (problem_.has_eval_rows())
        eval_error_ = problem_.eval_error({&mixed_[shared_.eval_offset], shared_.length});
    }
    history["train_error"].push_back(train_error_);
    if (problem_.in_study) history["plain_train_error"].push_back(plain_error_);
    if (shared_.validates()) history["validation_error"].push_back(validation_error_);
    if (problem_.has_eval_rows()) history["eval_error"].push_back(eval_error_);
  }

  SharedMatrix share_population() override {
    const std::size_t vectors = shared_.folds.members * shared_.outputs;
    const double* members =
        ensembles_[shared_.earlier ? Ensemble::earlier_model : Ensemble::flat]->members();
    const auto copy =
        std::make_shared<std::vector<double>>(members, members + vectors * shared_.length);
    return {{copy->data(), vectors, problem_.rows, static_cast<std::ptrdiff_t>(shared_.length), 1},
            copy};
  }

  Outcome finish() override {
    Assembly assembly(shared_);
    for (std::size_t k = 0; k < Ensemble::kStarts; ++k) {
      if (shares_[k] > 0) ensembles_[k]->add_to(assembly, shares_[k]);
    }
    assembly.scores[0].constant += calibration();
    if (has_advanced_) {
      assembly.settle_levels(mixed_.data());
      assembly.centre_unknown_levels();
      assembly.bound(mixed_.data());
    }
    Outcome outcome{assembly.model(), {}};
    outcome.approximate = true;
    outcome.notices = notices(outcome.model);
    // A few new rows stay new, until there are enough of them to race.
    Summary& summary = outcome.model.summary;
    const bool keeps_filter =
        shared_.history.has_old_rows && !shared_.races() && shared_.stops_early();
    summary.rows = keeps_filter ? shared_.earlier->summary().rows : problem_.all_rows;
    summary.row_filter =
        keeps_filter ? shared_.earlier->summary().row_filter : row_filter_of(problem_);
    return outcome;
  }

  void save(Writer& writer) override {
    shared_.folds.save(writer);
    for (const std::optional<Ensemble>& ensemble : ensembles_) {
      writer.integer(ensemble.has_value());
      if (ensemble) ensemble->save(writer);
    }
    writer.numbers(shares_.data(), shares_.size());
    writer.integer(has_advanced_);
    writer.integer(ridge_ ? ridge_->steps() + 1 : 0);
  }

  void load(Reader& reader) override {
    shared_.folds.load(reader);
    shared_.assign_validators();
    for (const auto start : {Ensemble::flat, Ensemble::line, Ensemble::earlier_model}) {
      const bool is_saved = reader.index(2),
                 is_first = start == (shared_.earlier ? Ensemble::earlier_model : Ensemble::flat);
      reader.expect(is_saved ? shared_.earlier || start != Ensemble::earlier_model : !is_first,
                    "it has other ensembles than the fit");
      ensembles_[start].reset();
      if (is_saved) ensembles_[start].emplace(shared_, start).load(reader);
    }
    Shares shares;
    for (std::size_t k = 0; k < Ensemble::kStarts; ++k) {
      shares[k] = reader.finite();
      reader.expect(shares[k] == 0 || (shares[k] > 0 && ensembles_[k]), "a share is malformed");
    }
    has_advanced_ = reader.index(2);
    // The path holds no chance, so it is walked again and not stored.
    if (const std::size_t steps = reader.integer(); steps > 0) {
      reader.expect(ensembles_[Ensemble::flat].has_value(), "it has other ensembles than the fit");
      ridge_.emplace(shared_.rows, shared_.context.workers);
      while (ridge_->steps() + 1 < steps && !ridge_->finished()) ridge_->step();
    }
    take(shares);
  }

 private:
  using Shares = std::array<double, Ensemble::kStarts>;

  bool line_is_beaten() const {
    const auto &line = ensembles_[Ensemble::line], &plain = ensembles_[Ensemble::flat];
    const bool is_users_choice = shared_.stops_on_eval() && shares_[Ensemble::line] > 0;
    return line && plain && !is_users_choice &&
           line->start_error() > kLinearTolerance * plain->error();
  }
  bool goes_on(std::size_t k) const {
    return ensembles_[k] && !ensembles_[k]->converged() &&
           !(k == Ensemble::line && line_is_beaten());
  }

  // Past kRoundRows, a pass over all rows waits for several terms: at most an eighth of those so
  // far.
  bool ends_round(std::size_t generation) const {
    std::size_t round = 1;
    while (problem_.all_rows > kRoundRows && round < kLongestRound && 16 * round < generation)
      round *= 2;
    return generation % round == 0 || generation == shared_.context.generations;
  }

  std::vector<std::string> notices(const ModelData& model) const {
    const std::optional<Ensemble>& plain = ensembles_[Ensemble::flat];
    if (!shared_.earlier && plain->converged() &&
        model.expression->graph().tokens.size() == model.outputs())
      return {"nothing predicted the held-out rows better than a constant" + wild_target()};
    if (!shared_.history.is_new.empty() && !shared_.history.has_old_rows)
      return {"many rows that init_model has learnt are not in X, so it may now be worse on those"};
    if (shared_.earlier && shared_.new_rows.total == 0 && shared_.stops_early() &&
        !shared_.stops_on_eval()) {
      return {"no row is known to be new to init_model, so the validation error may be too low"};
    }
    return {};
  }

  std::string wild_target() const {
    Eigen::Index row = 0;
    const double furthest =
        (array_of(problem_.target.data(), problem_.rows) - problem_.mean).abs().maxCoeff(&row);
    if (!makes_the_variance(furthest / problem_.spread, problem_)) return "";
    return text(", and y is ", problem_.target[static_cast<std::size_t>(row)], " at row ",
                problem_.source_row(static_cast<std::size_t>(row)),
                " (counting from 0), far from all others: correct it, or use loss=\"huber\"");
  }

  void follow_ridge_path(std::size_t generation) {
    const std::size_t due = generation * kFeaturesPerGeneration / shared_.rows.features;
    if (!goes_on(Ensemble::flat) && !ridge_->finished()) ridge_->step();
    while (ridge_->steps() < due && !ridge_->finished()) ridge_->step();
    if (!ridge_->finished()) return;
    if (!ridge_->best().empty())
      ensembles_[Ensemble::line].emplace(shared_, Ensemble::line, ridge_->best(), generation);
    ridge_.reset();
    mix();
  }

  // Into `mixed_`, of what `scores` gives of each ensemble.
  void blend(const double* (Ensemble::*scores)() const, const Shares& shares) {
    auto mixed = array_of(mixed_.data(), shared_.outputs * shared_.length);
    mixed = 0;
    for (std::size_t k = 0; k < shares.size(); ++k) {
      if (shares[k] > 0)
        mixed += shares[k] * array_of((*ensembles_[k].*scores)(), shared_.outputs * shared_.length);
    }
  }

  double validation_error(const Shares& shares, const Validation& rows) {
    for (std::size_t k = 0; k < shares.size(); ++k) {
      if (shares[k] == 1 && &ensembles_[k]->validation() == &rows) return ensembles_[k]->error();
    }
    blend(&Ensemble::held_out, shares);
    return shared_.validation_error(mixed_.data(), rows);
  }

  // Each ensemble in turn takes a share from those before it, in quarters.
  void mix() {
    std::optional<Shares> best;
    for (std::size_t k = 0; k < Ensemble::kStarts; ++k) {
      if (!ensembles_[k]) continue;
      const Shares before = best.value_or(Shares{});
      double least = HUGE_VAL;
      for (double share = best ? 0 : 1; share <= 1; share += 0.25) {
        Shares shares = before;
        for (double& each : shares) each *= 1 - share;
        shares[k] = share;
        const double error = validation_error(shares, ensembles_[k]->validation());
        if (best && !(error < least)) continue;
        least = error;
        best = shares;
      }
    }
    take(*best);
  }

  // The rows that an earlier model has seen would flatter the history.
  const Validation& unseen_rows() const {
    return shared_.new_rows.total > 0 ? shared_.new_rows : shared_.all_rows;
  }

  void take(const Shares& shares) {
    validation_error_ = validation_error(shares_ = shares, unseen_rows());
    blend(&Ensemble::mean, shares_);
    unmeasured_ = true;
  }

  // A fitted quantile hugs its training rows, and covers too few new ones. This shift makes it
  // cover its share of the held-out rows (Romano, Patterson and Candes 2019). An earlier model was
  // shifted for its own rows, so then the new ones count by their share.
  double calibration() {
    const std::optional<double> coverage = problem_.objective->coverage();
    if (!coverage || !shared_.folds.holds_out()) return 0;
    const bool knows_rows =
        shares_[Ensemble::earlier_model] == 1 && !shared_.history.is_new.empty();
    blend(&Ensemble::held_out, shares_);
    auto residuals = array_of(mixed_.data(), problem_.rows);
    residuals = array_of(problem_.target.data(), problem_.rows) - residuals;
    const double shift = weighted_quantile(mixed_.data(), unseen_rows().weights.data(),
                                           problem_.rows, *coverage, problem_.reducer);
    blend(&Ensemble::mean, shares_);
    return knows_rows && !shared_.races() ? shift * shared_.history.new_share : shift;
  }

  BoostingState shared_;
  const Problem& problem_;
  std::optional<Ensemble> ensembles_[Ensemble::kStarts];
  std::optional<RidgePath> ridge_;  // until it is finished
  Shares shares_{};
  Buffer mixed_;  // the model's scores
  double validation_error_ = 0, train_error_ = 0, plain_error_ = 0, eval_error_ = 0;
  bool unmeasured_ = true;
  bool has_advanced_ = false;  // until then the model is as it began, without last touches
};

}  // namespace

Definition define(const BoostedSettings& s, const Data& data, const Control&) {
  require(s.learning_rate > 0, "learning_rate must be positive, got ", s.learning_rate);
  require(s.quantile > 0 && s.quantile < 1, "quantile must lie strictly between 0 and 1");
  Definition definition =
      definition_of<Boosted>(s, {Scale::clipped, s.missing, s.loss, s.quantile});
  definition.idle(s.loss != Loss::quantile, "unless loss is quantile", {"quantile"});
  definition.idle(s.early_stopping == EarlyStopping::off, "without early_stopping", {"patience"});
  if (s.early_stopping == EarlyStopping::held_out && s.population_size == 1 && !data.order.size)
    definition.notices.emplace_back("early_stopping has no effect when population_size is 1");
  return definition;
}

}  // namespace semgp::detail
