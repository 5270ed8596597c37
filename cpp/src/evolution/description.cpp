#include "evolution/description.hpp"

#include <iomanip>

#include "semgp/detail/fields.hpp"
#include "support/text.hpp"

namespace semgp::detail {
namespace {

template <class Value>
std::string to_json(const Value& value) {
  if constexpr (std::is_enum_v<Value>) {
    return '"' + names_of(value).at(static_cast<std::size_t>(value)) + '"';
  } else {
    return text(std::boolalpha, std::setprecision(17), value);
  }
}

std::string to_json(const std::string& words) { return json_string(words); }

std::string to_json(const std::pair<double, double>& range) {
  return text("[", to_json(range.first), ", ", to_json(range.second), "]");
}

template <class Value>
std::string to_json(const std::vector<Value>& values) {
  std::string items;
  for (const Value& value : values) items += (items.empty() ? "" : ", ") + to_json(value);
  return "[" + items + "]";
}

template <class Value>
std::string to_json(const std::optional<Value>& value) {
  return value ? to_json(*value) : "null";
}

}  // namespace

Description::Description(const AnySettings& settings) : method(method_of(settings).name) {
  for_each_setting(settings,
                   [this](auto setting) { values[setting.name] = to_json(setting.value); });
  if (const auto* gsgp = std::get_if<GsgpSettings>(&settings); gsgp && gsgp->custom_operator) {
    hooks["custom_operator"] = gsgp->custom_operator_name;
  }
  if (const auto* slim = std::get_if<SlimSettings>(&settings); slim && slim->custom_operator) {
    hooks["custom_operator"] = slim->custom_operator_name;
  }
  if (const auto* breeding = part_of<BreedingSettings>(settings)) {
    const Hooks& given = breeding->hooks;
    if (given.fitness) hooks["fitness"] = given.fitness_name;
    if (given.selection) hooks["selection"] = given.selection_name;
    if (given.init) hooks["init"] = given.init_name;
    if (given.survival) hooks["survival"] = given.survival_name;
  }
}

Description Description::of_defaults() const { return Description(any_defaults(method)); }

std::string Description::json() const {
  std::string members;
  for (const auto& [name, value] : values) {
    members += text(members.empty() ? "\"" : ", \"", name, "\": ", value);
  }
  return "{" + members + "}";
}

}  // namespace semgp::detail

namespace {

// The defaults of the variant's alternative at this place.
template <class Variant, std::size_t place = 0>
Variant defaults_at(std::size_t wanted) {
  if constexpr (place < std::variant_size_v<Variant>) {
    return place == wanted ? Variant(std::in_place_index<place>)
                           : defaults_at<Variant, place + 1>(wanted);
  } else {
    semgp::detail::fail("the law search's settings are a LawSettings");
  }
}

std::size_t place_of(const std::string& method) {
  return static_cast<std::size_t>(&semgp::detail::method_row(method) - semgp::detail::kMethods);
}

}  // namespace

semgp::detail::AnySettings semgp::detail::any_defaults(const std::string& method) {
  return defaults_at<AnySettings>(place_of(method));
}

semgp::Settings semgp::default_settings(const std::string& method) {
  return defaults_at<Settings>(place_of(method));
}
