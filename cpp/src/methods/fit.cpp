#include "semgp/fit.hpp"

#include <algorithm>
#include <type_traits>

#include "evolution/loop.hpp"
#include "methods/idle_settings.hpp"
#include "methods/methods.hpp"
#include "neighbours/kd_tree.hpp"
#include "semgp/config.hpp"
#include "support/text.hpp"

namespace semgp {

using namespace detail;

namespace {

Result fit_with(const KnnSettings& settings, const Data& data, const Control&) {
  const Problem problem(data, settings.scale, Metric::rmse);
  const Description description(settings);
  ModelData model = neighbour_model(problem, problem.target.data(), settings.n_neighbors);
  model.method = description.method;
  model.settings = description.json();
  return {make_model(std::move(model)), {data.target.begin(), data.target.end()}};
}

template <class S>
std::size_t generations_of(const S& settings, std::size_t rows) {
  if (settings.generations) return *settings.generations;
  // Random vectors close the distance to the target by about one part in `rows` a generation.
  return S().generations.value_or(std::clamp<std::size_t>(4 * rows, 500, 100'000));
}

template <class S>
Result fit_with(const S& settings, const Data& data, const Control& control) {
  bool scale = true;
  Metric metric = Metric::rmse;
  if constexpr (std::is_base_of_v<PopulationSettings, S>) {
    scale = settings.scale;
    metric = settings.metric;
  }
  if constexpr (std::is_same_v<S, SlimSettings>) scale |= settings.variant == SlimVariant::anneal;
  const Problem problem(data, scale, metric);
  return evolve(Description(settings), problem, generations_of(settings, problem.train.count),
                control, [&](const Context& context) { return make_method(settings, context); });
}

}  // namespace

Result fit(const Settings& settings, const Data& data, const Control& control) {
  validate(settings);
  if (control.warn) {
    for (const std::string& message : idle_settings(settings, data)) control.warn(message);
    if (control.checkpoint.empty() && control.checkpoint_every != Control().checkpoint_every) {
      control.warn("checkpoint_every has no effect without a checkpoint");
    }
  }
  try {
    return std::visit([&](const auto& chosen) { return fit_with(chosen, data, control); },
                      settings);
  } catch (const std::bad_alloc&) {
    const std::size_t megabytes = divide_up(data.inputs.rows * data.inputs.columns, 125'000);
    throw OutOfMemory(text("not enough memory for the fit's lineage and working space, beside ",
                           megabytes, " MB of data"));
  }
}

std::string version() { return SEMGP_VERSION; }

Config config() {
  Config found{kernels().name, {}, allowed_threads(), KdTree::available()};
  for (const Kernels* const* set = supported_kernels(); *set; ++set) {
    found.available_kernels.emplace_back((*set)->name);
  }
  return found;
}

}  // namespace semgp
