#include "semgp/fit.hpp"

#include <algorithm>

#include "evolution/loop.hpp"
#include "methods/methods.hpp"
#include "methods/over_ranks.hpp"
#include "semgp/detail/fields.hpp"
#include "support/float_environment.hpp"
#include "support/text.hpp"

namespace semgp {

using namespace detail;

namespace {

constexpr double kLongestSeconds = 1e9;  // that a clock of nanoseconds surely holds

// What was given, but cannot change this fit.
void warn_of_idle(const Settings& settings, const Definition& definition, const Data& data,
                  const Control& control) {
  const Description given(settings), defaults(default_settings(given.method));
  for (const Definition::Idle& idle : definition.idle_settings) {
    if (idle.warns && given.values.at(idle.name) != defaults.values.at(idle.name))
      control.warn(idle.message);
  }
  for (const std::string& notice : definition.notices) control.warn(notice);
  if (data.groups.size + data.order.size > 0 && !method_of(settings).holds_out) {
    control.warn(text(data.groups.size ? "groups" : "order",
                      " has no effect on a method that holds out no rows"));
  }
  if (control.checkpoint.empty() && control.checkpoint_every != Control().checkpoint_every)
    control.warn("checkpoint_every has no effect without a checkpoint");
}

// Nothing would keep a model true to the rows that are left out.
void check_init_model(const ModelData& model, const Problem& problem) {
  const Encoder &theirs = model.encoder, &ours = problem.encoder;
  require(theirs.width == ours.width &&
              (theirs.names.empty() || ours.names.empty() || theirs.names == ours.names),
          "init_model was fitted to other columns, or to these in another order");
  require(2 * problem.all_rows >= model.summary.rows, "init_model has learnt ",
          static_cast<std::size_t>(model.summary.rows), " rows, and X has only ",
          static_cast<std::size_t>(problem.all_rows),
          problem.kept.empty() ? "" : " of positive weight",
          ": give its rows again, beside the new ones");
}

void warn_of_new_codes(const Model& model, const Data& data, const Control& control) {
  for (std::size_t j = 0; j < data.columns.size() && !data.sorts_levels; ++j) {
    const std::vector<std::string>& given = data.columns[j].levels;
    const std::vector<std::string> kept = model.column(j).levels;
    if (kept.empty() ||
        (given.size() <= kept.size() && std::equal(given.begin(), given.end(), kept.begin())))
      continue;
    control.warn(
        text("column ", j,
             " (counting from 0) has rare or unseen levels, so the model has other codes than X: "
             "to predict, take each code from level_code"));
  }
}

Result fit_share(const Settings& settings, const Data& data, const Control& control,
                 const Reducer& reducer) {
  require(control.seconds_spent >= 0 && control.seconds_spent < kLongestSeconds,
          "seconds_spent must be a time, got ", control.seconds_spent);
  using Clock = std::chrono::steady_clock;
  const std::chrono::duration<double> spent(control.seconds_spent);
  const auto start = Clock::now() - std::chrono::duration_cast<Clock::duration>(spent);
  const Definition definition = define_method(settings, data, control);
  require(!control.init_model || method_of(settings).goes_on,
          "only boosted GSGP and SLIM can go on from a model");
  Problem problem(data, definition.problem, reducer);
  if (control.init_model) check_init_model(Inspect::data(*control.init_model), problem);
  problem.in_study = control.in_study;
  warn_of_idle(settings, definition, data, control);
  for (const std::string& message : problem.notices) control.warn(message);
  if (!method_of(settings).fits_levels) {
    for (const std::string& message : pooled_levels(problem, problem.encoder))
      control.warn(message);
  }
  const Description description(settings);
  if (method_of(settings).evolves) {
    return evolve(description, problem, definition.generations(problem.rows), control, start,
                  definition.make);
  }
  ModelData model = definition.fit_at_once(problem);
  model.method = description.method;
  model.settings = description.json();
  return {make_model(std::move(model)), {data.target.begin(), data.target.end()}};
}

}  // namespace

Result fit(const Settings& settings, const Data& data, const Control& given) {
  const DefaultFloatEnvironment environment;
  std::vector<std::string> warnings;
  Control control = given;
  control.warn = [&](const std::string& message) {
    warnings.push_back(message);
    if (given.warn) given.warn(message);
  };
  const auto share = [&](const Reducer& reducer) {
    try {
      return fit_share(settings, data, control, reducer);
    } catch (const std::bad_alloc&) {
      const std::size_t megabytes = divide_up(data.inputs.rows * data.inputs.columns, 125'000);
      throw OutOfMemory(text("not enough memory for the fit's lineage and working space, beside ",
                             megabytes, " MB of data"));
    }
  };
  Result result = control.ranks.count > 1 ? fit_over_ranks(settings, data, control, share)
                                          : share(Reducer::alone());
  warn_of_new_codes(result.model, data, control);
  result.warnings = std::move(warnings);
  return result;
}

}  // namespace semgp
