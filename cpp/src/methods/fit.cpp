#include "semgp/fit.hpp"

#include <algorithm>
#include <type_traits>

#include "boosting/boosted.hpp"
#include "evolution/loop.hpp"
#include "laws/search.hpp"
#include "methods/idle_settings.hpp"
#include "methods/methods.hpp"
#include "methods/over_ranks.hpp"
#include "semgp/detail/fields.hpp"
#include "slim/slim.hpp"
#include "support/float_environment.hpp"
#include "support/text.hpp"

namespace semgp {

using namespace detail;

namespace {

using Time = std::chrono::steady_clock::time_point;

ProblemSettings shape_of(const PopulationSettings& s, Precision precision = Precision::float64) {
  const Loss loss = s.metric == Metric::rmse ? Loss::squared_error : Loss::absolute_error;
  return {s.scale ? Scale::robust : Scale::none, s.missing, loss, 0.5, precision};
}
ProblemSettings shape_of(const GsgpSettings& s) { return shape_of(s, s.precision); }
ProblemSettings shape_of(const GpSettings& s) { return shape_of(s, s.precision); }
ProblemSettings shape_of(const SlimSettings& s) {
  if (s.variant == SlimVariant::anneal) return {Scale::robust, s.missing};
  return shape_of(s, Precision::float64);
}
ProblemSettings shape_of(const BoostedSettings& s) {
  return {Scale::clipped, s.missing, s.loss, s.quantile};
}
ProblemSettings shape_of(const LawSettings& s) { return {Scale::none, s.missing}; }

ProblemSettings shape_of(const KnnSettings& s) {
  return {s.scale ? Scale::robust : Scale::none, s.missing};
}

std::unique_ptr<Method> make_method(const SlimSettings& s, const Context& context) {
  return (s.variant == SlimVariant::anneal ? make_annealed_slim : make_published_slim)(s, context);
}

Result fit_with(const KnnSettings& settings, Problem& problem, const Control&, Time) {
  const Description description(settings);
  ModelData model = problem.neighbour_model(problem.target.data(), settings.n_neighbors);
  model.method = description.method;
  model.settings = description.json();
  return {make_model(std::move(model)), {problem.data.target.begin(), problem.data.target.end()}};
}

template <class S>
std::size_t generations_of(const S& settings, std::size_t rows, const Control& control) {
  if (settings.generations) return *settings.generations;
  if (std::is_same_v<S, LawSettings> && control.max_time) return kEndless;
  // Random vectors close the distance to the target by about one part in `rows` a generation.
  return S().generations.value_or(std::clamp<std::size_t>(4 * rows, 500, 100'000));
}

template <class S>
Result fit_with(const S& settings, Problem& problem, const Control& control, Time start) {
  return evolve(Description(settings), problem, generations_of(settings, problem.rows, control),
                control, start,
                [&](const Context& context) { return make_method(settings, context); });
}

}  // namespace

ProblemSettings detail::problem_settings(const AnySettings& settings) {
  ProblemSettings shape = std::visit([](const auto& chosen) { return shape_of(chosen); }, settings);
  if (const auto* breeding = part_of<BreedingSettings>(settings))
    shape.fitness = breeding->hooks.fitness;
  return shape;
}

static Result fit_share(const AnySettings& settings, const Data& data, const Control& control,
                        HistoryError history_error, const Reducer& reducer) {
  const Time start = std::chrono::steady_clock::now();
  validate_any(settings);
  require(!control.init_model || method_of(settings).goes_on,
          "only boosted GSGP can go on from a model");
  try {
    Problem problem(data, problem_settings(settings), reducer);
    problem.reports_rmse = history_error == HistoryError::rmse && !problem.objective->classes();
    if (control.warn) {
      for (const std::string& message : idle_settings(settings, data, control))
        control.warn(message);
      for (const std::string& message : problem.notices) control.warn(message);
      if (!method_of(settings).fits_levels) {
        for (const std::string& message : pooled_levels(problem.encoder)) control.warn(message);
      }
    }
    return std::visit([&](const auto& chosen) { return fit_with(chosen, problem, control, start); },
                      settings);
  } catch (const std::bad_alloc&) {
    const std::size_t megabytes = divide_up(data.inputs.rows * data.inputs.columns, 125'000);
    throw OutOfMemory(text("not enough memory for the fit's lineage and working space, beside ",
                           megabytes, " MB of data"));
  }
}

Result fit(const Settings& settings, const Data& data, const Control& control) {
  return fit_any(widened(settings), data, control);
}

bool is_exact(const Model& model) {
  const auto& notes = Inspect::summary(model).notes;
  return notes.count("exact") && notes.at("exact") == "true";
}

Result detail::fit_any(const AnySettings& settings, const Data& data, const Control& control,
                       HistoryError history_error) {
  const DefaultFloatEnvironment environment;
  const auto share = [&](const Reducer& reducer) {
    return fit_share(settings, data, control, history_error, reducer);
  };
  return control.ranks.count > 1 ? fit_over_ranks(settings, data, control, share)
                                 : share(Reducer::alone());
}

}  // namespace semgp
