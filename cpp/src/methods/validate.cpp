// Each setting's own limits, which settings.hpp gives.
#include <iomanip>

#include "methods/methods.hpp"
#include "semgp/detail/fields.hpp"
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

void check_limits(const std::string& name, const TreeFunction& function, double, double) {
  std::visit([&](const auto& held) { check_limits(name, held, 0, 0); }, function);
}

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

}  // namespace

Definition detail::define_method(const Settings& settings, const Data& data,
                                 const Control& control) {
  for_each_setting(settings, [](auto s) { check_limits(s.name, s.value, s.low, s.high); });
  return std::visit([&](const auto& chosen) { return define(chosen, data, control); }, settings);
}

std::vector<std::string> validate(const Settings& settings) {
  const DefaultFloatEnvironment environment;
  const Definition definition = define_method(settings, {}, {});
  std::vector<std::string> sentences = definition.notices;
  for (const Definition::Idle& idle : definition.idle_settings) sentences.push_back(idle.message);
  return sentences;
}

}  // namespace semgp
