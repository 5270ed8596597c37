// Boosted GSGP. Each individual is blind to its own share of the rows, and gains one fitted term a
// generation. The model is their mean, a Euclidean crossover.
//
// One ensemble starts at a constant. Gates are slow to build a sum of many slopes, so a second
// starts from ridge regressions, for as long as those are nearly as good as the first ensemble. The
// two are mixed in the proportion that does best on the held-out rows.
#include "boosting/boosted.hpp"

#include <algorithm>
#include <optional>

#include "boosting/ensemble.hpp"
#include "models/link.hpp"
#include "support/arrays.hpp"

namespace semgp::detail {
namespace {

constexpr double kLinearTolerance = 1.05;
constexpr std::size_t kRoundRows = 8192, kLongestRound = 16;

class Boosted : public Method {
 public:
  Boosted(const Context& context, const BoostedSettings& settings)
      : shop_(context, settings),
        problem_(context.problem),
        plain_(shop_, {}),
        mixed_(shop_.outputs * shop_.length) {
    mix();
  }

  void start() override {
    if (converged() || !shop_.settings.early_stopping || !shop_.folds.holds_out()) return;
    const std::vector<Slopes> starts = fit_linear_starts(shop_.rows, shop_.context.workers);
    if (!starts.empty()) linear_.emplace(shop_, starts);
    mix();
  }

  void advance(std::size_t generation) override {
    if (!ends_round(generation)) return;
    bool changed = !plain_.converged() && plain_.advance_to(generation);
    if (linear_ && linear_->start_error() > kLinearTolerance * plain_.error()) {
      linear_.reset();
      changed = true;
    }
    if (changed) mix();  // now, since the next line may be cut short
    if (linear_ && !linear_->converged() && linear_->advance_to(generation)) mix();
  }

  bool converged() const override {
    return problem_.spread == 0 || (plain_.converged() && (!linear_ || linear_->converged()));
  }

  // The history describes the model that stopping now would give.
  void report(History& history) override {
    if (std::exchange(unmeasured_, false)) {
      train_error_ = problem_.train_error({mixed_.data(), shop_.length});
      if (problem_.has_eval_rows())
        eval_error_ = problem_.eval_error({&mixed_[shop_.evaluator.eval_offset()], shop_.length});
    }
    history["train_error"].push_back(train_error_);
    if (shop_.folds.holds_out()) history["validation_error"].push_back(judged_error_);
    if (problem_.has_eval_rows()) history["eval_error"].push_back(eval_error_);
  }

  SharedMatrix share_population() override {
    const std::size_t vectors = shop_.folds.voters * shop_.outputs;
    const auto copy = std::make_shared<std::vector<double>>(
        plain_.voters(), plain_.voters() + vectors * shop_.length);
    return {{copy->data(), vectors, problem_.rows, static_cast<std::ptrdiff_t>(shop_.length), 1},
            copy};
  }

  Outcome finish() override {
    Graph graph;
    for (std::size_t output = 0; output < shop_.outputs; ++output) {
      Program score =
          linear_share_ < 1 ? plain_.append_model(graph, output, 1 - linear_share_) : Program();
      if (linear_share_ > 0) append(score, linear_->append_model(graph, output, linear_share_));
      if (linear_share_ > 0 && linear_share_ < 1) score.push_back({Op::add});
      append(graph.tokens, score);
      graph.outputs.push_back(end_statement(graph).index);
    }
    Outcome outcome{problem_.model_frame(), std::vector<double>(problem_.rows)};
    for (std::size_t row = 0; row < problem_.rows; ++row) {
      outcome.semantics[row] =
          prediction_of(outcome.model.link, &mixed_[row], shop_.outputs, shop_.length);
    }
    outcome.model.expression = std::make_shared<Expression>(std::move(graph));
    return outcome;
  }

  void save(Writer& writer) override {
    shop_.folds.save(writer);
    plain_.save(writer);
    writer.integer(linear_.has_value());
    if (linear_) linear_->save(writer);
  }

  void load(Reader& reader) override {
    shop_.folds.load(reader);
    shop_.weigh_judged_rows();
    plain_.load(reader);
    if (reader.version() > 1 && reader.index(2))
      linear_.emplace(shop_, std::vector<Slopes>()).load(reader);
    mix();
  }

  bool searches_as_in(std::uint32_t version) const override { return version > 1; }

 private:
  // Past kRoundRows, a pass over all rows waits for several terms: at most an eighth of those so
  // far.
  bool ends_round(std::size_t generation) const {
    std::size_t round = 1;
    while (problem_.all_rows > kRoundRows && round < kLongestRound && 16 * round < generation)
      round *= 2;
    return generation % round == 0 || generation == shop_.context.generations;
  }

  void mix() {
    const std::size_t size = shop_.outputs * shop_.length;
    auto mixed = array_of(mixed_.data(), size);
    unmeasured_ = true;
    linear_share_ = 0;
    judged_error_ = plain_.error();
    mixed = array_of(plain_.mean(), size);
    if (!linear_) return;
    for (const double share : {0.25, 0.5, 0.75, 1.0}) {
      mixed =
          (1 - share) * array_of(plain_.judged(), size) + share * array_of(linear_->judged(), size);
      const double error = shop_.judged_error({mixed_.data(), shop_.length});
      if (error < judged_error_) judged_error_ = error, linear_share_ = share;
    }
    mixed = (1 - linear_share_) * array_of(plain_.mean(), size) +
            linear_share_ * array_of(linear_->mean(), size);
  }

  Workshop shop_;
  const Problem& problem_;
  Ensemble plain_;
  std::optional<Ensemble> linear_;
  Buffer mixed_;  // the model's scores
  double linear_share_ = 0, judged_error_ = 0, train_error_ = 0, eval_error_ = 0;
  bool unmeasured_ = true;
};

}  // namespace

std::unique_ptr<Method> make_method(const BoostedSettings& settings, const Context& context) {
  return std::make_unique<Boosted>(context, settings);
}

}  // namespace semgp::detail
