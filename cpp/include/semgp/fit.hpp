#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "semgp/data.hpp"
#include "semgp/error.hpp"
#include "semgp/model.hpp"
#include "semgp/ranks.hpp"
#include "semgp/settings.hpp"

namespace semgp {

/// The state of a run after a generation. Generation 0 is the initial population.
struct Progress {
  std::size_t generation = 0;
  std::size_t generations = 0;  ///< where the run ends, at the latest
  double train_error = 0;
  std::optional<double> eval_error;
  std::uint64_t evaluations = 0;  ///< so far; docs/hooks.md says what one is for each method
  double seconds = 0;
  double tracing_seconds = 0;  ///< of those, what callbacks, eval rows and the history have taken

  // Call these inside the callback only.
  std::function<SharedMatrix()> population;  ///< its semantics, a row for each individual
  std::function<double()> size;  ///< the best formula's, if the method breeds trees, or NaN
  Recorder record;
};

/// How a fit runs. Only the seed and `init_model` change the model that a given generation holds.
struct Control {
  std::optional<std::uint64_t> seed;  ///< if empty: that of the resumed run, or a random one
  std::size_t threads = 0;            ///< 0 means all that are allowed
  std::optional<double> max_time;     ///< in seconds
  double seconds_spent = 0;  ///< before the call. They count in `max_time` and `Progress::seconds`.

  /// A model that boosted GSGP or SLIM goes on from. Give its training rows again, in any order,
  /// beside the new rows.
  std::optional<Model> init_model;

  /// Called after each generation on the calling thread. Return true to stop.
  std::function<bool(const Progress&)> callback;
  /// Polled on the calling thread about 20 times a second, inside generations too.
  /// Return true to stop at once.
  std::function<bool()> interrupted;
  std::function<void(const std::string&)> warn;
  /// For a comparison of methods. "eval_error" and "plain_train_error" are then the unweighted RMSE
  /// or log loss, whatever is minimised, and `max_time` leaves out `Progress::tracing_seconds`.
  bool in_study = false;

  /// A file that is written now and then, and at the end. If it exists, the run resumes from it.
  std::string checkpoint;
  double checkpoint_every = 60;  ///< in seconds

  bool keep_state = false;  ///< fills Result::state
  std::string_view resume;  ///< the Result::state of a run to continue

  /// For one fit of GSGP or boosted GSGP over several processes. All call `fit` with the same
  /// settings, seed and columns, and each with its own rows, if it has any.
  Ranks ranks = {};
};

/// An operator or a hook throws this to end the fit, which then returns the best model so far.
struct SEMGP_API StopFit {};

/// A formula that SLIM or the law search kept: the best of its size, or the fit of a guess.
struct KeptFormula {
  enum Kind { smaller, winner, larger, guess };

  Kind kind;
  Model model;
  double train_error;
};

struct Result {
  Model model;
  std::vector<double> semantics = {};  ///< the winner's output on each training row
  /// "train_error", "evaluations", with eval rows "eval_error", and whatever was recorded: a value
  /// for each generation, from 0, or NaN.
  std::map<std::string, std::vector<double>> history = {};
  std::vector<KeptFormula> formulas = {};  ///< smallest first, and then the guesses

  /// Diagnostics, row-major, with a column for each training row of positive weight:
  std::vector<double> mdd = {};               ///< a row for each generation
  std::vector<double> mutation_changes = {};  ///< a row for each mutation
  std::size_t evolved_rows = 0;               ///< the count of those columns

  std::string state = {};     ///< empty unless asked for, or if the last generation was cut short
  bool checkpointed = false;  ///< whether the checkpoint file holds the last generation
  std::vector<std::string> warnings = {};  ///< `Control::warn` hears each as it arises
};

SEMGP_API Result fit(const Settings& settings, const Data& data, const Control& control = {});

/// Throws if `fit` would refuse these settings on any data. Returns a sentence for each setting
/// that cannot change a fit, as the others are.
SEMGP_API std::vector<std::string> validate(const Settings& settings);

}  // namespace semgp
