// Each setting's own limits, which settings.hpp gives, and the rules between settings.
#include <iomanip>

#include "semgp/detail/fields.hpp"
#include "semgp/fit.hpp"
#include "support/float_environment.hpp"
#include "support/text.hpp"

namespace semgp {

using namespace detail;

namespace {

void within(const std::string& name, double value, double low, double high) {
  require(value >= low && value <= high, std::setprecision(15), name, " must be between ", low,
          " and ", high, ", got ", value);
}

template <class Value>
void check_limits(const std::string& name, const Value& value, double low, double high) {
  if constexpr (std::is_enum_v<Value>) {
    require(static_cast<std::size_t>(value) < names_of(value).size(), name, " has no such value");
  } else if (low < high) {
    within(name, static_cast<double>(value), low, high);
  }
}

void check_limits(const std::string&, const std::string&, double, double) {}

void check_limits(const std::string& name, const std::pair<double, double>& range, double low,
                  double high) {
  within("the start of " + name, range.first, low, high);
  within("the end of " + name, range.second, range.first, high);
}

template <class Value>
void check_limits(const std::string& name, const std::vector<Value>& values, double low,
                  double high) {
  for (const Value& value : values) check_limits("each of " + name, value, low, high);
}

template <class Value>
void check_limits(const std::string& name, const std::optional<Value>& value, double low,
                  double high) {
  if (value) check_limits(name, *value, low, high);
}

void check_rates(double crossover, double mutation) {
  require(crossover + mutation <= 1 + 1e-9,
          "crossover_rate + mutation_rate must be at most 1, got ", crossover, " + ", mutation);
}

void check(const PopulationSettings& s) {
  check_limits("elites", s.elites, 0, static_cast<double>(s.population_size));
  require(!s.functions.empty(), "functions must name at least one function");
}

void check(const BreedingSettings& s) {
  check(static_cast<const PopulationSettings&>(s));
  require(s.downsample > 0, "downsample must be positive");
}

void check(const GsgpSettings& s) {
  check(static_cast<const BreedingSettings&>(s));
  check_rates(s.crossover_rate, s.mutation_rate);
}

void check(const GpSettings& s) {
  check(static_cast<const BreedingSettings&>(s));
  check_rates(s.crossover_rate, s.mutation_rate);
  require(s.depth_limit >= s.max_depth, "depth_limit must be at least max_depth, which is ",
          s.max_depth, ", got ", s.depth_limit);
}

void check(const SlimSettings& s) {
  check(static_cast<const BreedingSettings&>(s));
  if (s.variant != SlimVariant::anneal) return;
  require(s.metric == Metric::rmse, "metric must be rmse when variant is anneal");
  require(!s.hooks.fitness && !s.hooks.selection && !s.hooks.init,
          "fitness, selection and init need a population: choose a variant other than anneal");
  require(!s.hooks.survival && !s.custom_operator,
          "survival and custom_operator need a population: choose a variant other than anneal");
  require(!s.record_mdd, "record_mdd needs a population: choose a variant other than anneal");
}

void check(const BoostedSettings& s) {
  require(s.learning_rate > 0, "learning_rate must be positive, got ", s.learning_rate);
  require(s.quantile > 0 && s.quantile < 1, "quantile must lie strictly between 0 and 1");
}

void check(const KnnSettings&) {}
void check(const LawSettings&) {}

}  // namespace

void validate(const Settings& settings) { validate_any(widened(settings)); }

void detail::validate_any(const AnySettings& settings) {
  const DefaultFloatEnvironment environment;
  for_each_setting(settings, [](auto s) { check_limits(s.name, s.value, s.low, s.high); });
  std::visit([](const auto& chosen) { check(chosen); }, settings);
}

}  // namespace semgp
