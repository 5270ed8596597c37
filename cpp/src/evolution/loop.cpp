#include "evolution/loop.hpp"

#include <random>
#include <utility>

#include "evolution/checkpoint.hpp"
#include "evolution/watch.hpp"
#include "models/link.hpp"
#include "support/text.hpp"

namespace semgp::detail {
namespace {

class Run {
 public:
  Run(const Description& description, Problem& problem, std::size_t generations,
      const Control& control, Watch::Clock::time_point start)
      : description_(description),
        problem_(problem),
        generations_(generations),
        control_(control),
        file_(control.checkpoint, problem.reducer),
        watch_(control, start),
        workers_(control.threads, [this] { watch_.abandon_if_overdue(); }) {}

  Result operator()(const MethodFactory& make_method) {
    bool whole = true;
    try {
      for (bool stop = begin(make_method); !stop && !finished(); stop = after_generation()) {
        state_.evaluations += method_->evaluations(state_.generation + 1);
        method_->advance(state_.generation + 1);
        ++state_.generation;
      }
    } catch (const StopFit&) {
      require(!problem_.reducer.shared(), "StopFit cannot stop several ranks: return true");
      whole = false;
      watch_.armed = false;
      if (!state_.history.count("train_error")) report();
    }
    if (whole) write_checkpoint();
    std::string saved = whole && control_.keep_state ? save() : "";
    Result result = collect();
    result.state = std::move(saved);
    result.checkpointed = checkpointed_ == state_.generation;
    return result;
  }

 private:
  // Makes generation 0 or resumes. Like after_generation, it returns whether to stop.
  bool begin(const MethodFactory& make_method) {
    SavedRun saved(control_, file_);
    if (saved || control_.keep_state || !control_.checkpoint.empty()) {
      fingerprint_ = problem_.fingerprint();
      if (control_.init_model) fingerprint_ += digest_of(*control_.init_model);
    }
    if (saved) {
      state_ = saved.open(description_, fingerprint_, generations_, problem_);
    } else {
      state_.seed = control_.seed
                        ? *control_.seed
                        : static_cast<std::uint64_t>(problem_.reducer.max(std::random_device{}()));
    }
    problem_.reducer.agree(saved ? state_.generation + 1 : 0,
                           "the generation that they resume from");
    method_ =
        make_method({problem_, workers_, state_.seed, generations_, saved ? nullptr : &problem_,
                     control_.init_model ? &*control_.init_model : nullptr, &state_, tracing()});
    watch_.armed = !saved;
    method_->prepare();
    if (!saved) {
      state_.evaluations = method_->evaluations(0);
      method_->start();
      return after_generation();
    }
    saved.load_into(*method_);
    if (control_.resume.empty()) checkpointed_ = state_.generation;
    watch_.armed = true;
    return false;
  }

  bool finished() const { return state_.generation >= generations_ || method_->converged(); }

  bool has_learnt() const {
    const std::vector<double>& errors = state_.history.at("train_error");
    return errors.back() < errors.front();
  }

  double* tracing() { return control_.callback ? &watch_.tracing_seconds : nullptr; }

  void report() {
    const Stopwatch stopwatch(tracing());
    method_->report(state_.history);
    std::vector<double>& counts = state_.history["evaluations"];
    counts.resize(state_.generation, NAN);
    counts.push_back(static_cast<double>(state_.evaluations));
  }

  bool callback_stops() {
    const Stopwatch stopwatch(tracing());
    return control_.callback && control_.callback(progress());
  }

  void even_out_history() {
    for (auto& [name, series] : state_.history) series.resize(state_.generation + 1, NAN);
  }

  bool after_generation() {
    report();
    const bool asked =
        callback_stops();  // first, so that a checkpoint has what the callback records
    // The first checkpoint comes at once, so that a path that cannot be written fails early.
    const Reducer& reducer = problem_.reducer;
    if (!control_.checkpoint.empty() && reducer.sum(watch_.seconds() >= next_checkpoint_) > 0)
      write_checkpoint();
    const bool stop = asked || watch_.should_stop();
    double votes[] = {1.0 * stop, 1.0 * watch_.interrupted()};
    reducer.sum(votes, 2);
    const bool interrupted = votes[1] > 0 || reducer.follower_interrupted();
    if (interrupted && !watch_.interrupted() && control_.warn)
      control_.warn("the fit stopped because another rank was interrupted");
    return votes[0] > 0 || interrupted;
  }

  Progress progress() {
    Progress now;
    now.generation = state_.generation;
    now.generations = generations_;
    now.train_error = state_.history.at("train_error").back();
    if (problem_.has_eval_rows()) now.eval_error = state_.history.at("eval_error").back();
    now.evaluations = state_.evaluations;
    now.seconds = watch_.seconds();
    now.tracing_seconds = watch_.tracing_seconds;
    now.population = [this] { return method_->share_population(); };
    now.size = [this] { return method_->best_size(); };
    now.record = [this](auto& name, double value) {
      state_.record(name, value, state_.generation);
    };
    return now;
  }

  std::string save() {
    even_out_history();
    return save_run(description_, fingerprint_, state_, problem_.encoder, *method_);
  }

  // Once there is a checkpoint, a full disk costs the protection but not the fit.
  void write_checkpoint() {
    if (control_.checkpoint.empty() || checkpointed_ == state_.generation) return;
    try {
      file_.write([this] { return save(); });
      checkpointed_ = state_.generation;
      checkpoint_failed_ = false;
    } catch (const std::exception& error) {
      if (!checkpointed_ || problem_.reducer.ended()) throw;
      if (!std::exchange(checkpoint_failed_, true) && control_.warn) {
        control_.warn(
            text(error.what(), "; the checkpoint still holds generation ", *checkpointed_));
      }
    }
    next_checkpoint_ = watch_.seconds() + control_.checkpoint_every;
  }

  // The last errors, and the semantics, become those of the model itself.
  void measure(Outcome& outcome) {
    const ModelData& model = outcome.model;
    const std::size_t outputs = model.outputs(),
                      stride = padded(std::max(problem_.rows, problem_.eval.count));
    Buffer scores = Buffer::zeros(outputs * stride);
    const auto scores_on = [&](Rows rows) {
      rows.encoder = &model.encoder;
      std::vector<double> by_row(rows.count * outputs);
      model.expression->evaluate(rows, workers_, by_row.data());
      for (std::size_t i = 0; i < rows.count; ++i) {
        for (std::size_t k = 0; k < outputs; ++k) scores[k * stride + i] = by_row[i * outputs + k];
      }
      return Scores(scores.data(), stride);
    };
    const Scores fitted = scores_on(problem_.train);
    state_.history.at("train_error").back() = problem_.train_error(fitted);
    if (const auto plain = state_.history.find("plain_train_error"); plain != state_.history.end())
      plain->second.back() = problem_.plain_error(fitted, false);
    outcome.semantics.resize(problem_.rows);
    for (std::size_t i = 0; i < problem_.rows; ++i)
      outcome.semantics[i] = prediction_of(model.link, &scores[i], outputs, stride);
    if (!problem_.has_eval_rows()) return;
    state_.history["eval_error"].resize(state_.generation + 1);
    state_.history["eval_error"].back() = problem_.eval_error(scores_on(problem_.eval));
  }

  Result collect() {
    even_out_history();
    watch_.armed = false;
    Description described = description_;
    described.values["random_state"] = text(state_.seed);
    const auto sample = std::make_shared<RowSample>(problem_.train, problem_.weights(),
                                                    Importances::kRows, problem_.reducer);
    const auto label = [&](ModelData& model) {
      model.method = described.method;
      model.settings = described.json();
      if (described.hooks.count("fitness")) {
        const std::string& name = described.hooks["fitness"];
        model.summary.fitness = name.empty() ? "fitness" : name;
      }
      return make_fitted_model(std::move(model), sample);
    };

    Outcome outcome = method_->finish();
    if (outcome.approximate) measure(outcome);
    if (watch_.out_of_time() && !finished() && !has_learnt() && !control_.init_model)
      outcome.notices.emplace_back("max_time ran out before the fit had learnt anything");
    for (const std::string& notice : outcome.notices) {
      if (control_.warn) control_.warn(notice);
    }
    outcome.model.summary.train_error = state_.history.at("train_error").back();
    if (const auto found = state_.history.find("validation_error"); found != state_.history.end()) {
      outcome.model.summary.validation_error = found->second.back();
    }
    Result result{label(outcome.model), std::move(outcome.semantics), std::move(state_.history)};
    result.mdd = std::move(outcome.mdd);
    result.mutation_changes = std::move(outcome.mutation_changes);
    result.evolved_rows = problem_.train.count;
    for (auto& [kind, model, error] : outcome.formulas) {
      model.summary.train_error = error;
      result.formulas.push_back({kind, label(model), error});
    }
    if (!problem_.kept.empty()) {
      // Rows of weight 0 were never evolved, so the model speaks for them.
      std::vector<double> all = result.model.predict(problem_.train.matrix, control_.threads);
      for (std::size_t i = 0; i < problem_.kept.size(); ++i) {
        all[problem_.kept[i]] = result.semantics[i];
      }
      result.semantics = std::move(all);
    }
    return result;
  }

  const Description& description_;
  Problem& problem_;
  const std::size_t generations_;
  const Control& control_;
  const CheckpointFile file_;
  Watch watch_;
  const Workers workers_;
  std::unique_ptr<Method> method_;
  RunState state_;
  std::uint64_t fingerprint_ = 0;
  std::optional<std::size_t> checkpointed_;
  bool checkpoint_failed_ = false;
  double next_checkpoint_ = 0;
};

}  // namespace

void RunState::record(const std::string& name, double value, std::size_t at) {
  require(name != "train_error" && name != "plain_train_error" && name != "eval_error" &&
              name != "validation_error" && name != "evaluations" &&
              name.rfind("eval_error_k", 0) != 0,
          "the fit itself records '", name, "': choose another name");
  history[name].resize(at + 1, NAN);
  if (std::isnan(value)) return;
  Tally& tally = recorded_[name];
  if (tally.generation != at) tally = {at};
  history[name][at] = (tally.sum += value) / static_cast<double>(++tally.count);
}

Result evolve(const Description& description, Problem& problem, std::size_t generations,
              const Control& control, std::chrono::steady_clock::time_point start,
              const MethodFactory& make_method) {
  require(control.max_time.value_or(1) > 0, "max_time must be positive");
  require(control.checkpoint_every >= 0, "checkpoint_every must not be negative");
  return Run(description, problem, generations, control, start)(make_method);
}

}  // namespace semgp::detail
