// The search for an exact formula. Its settings are no alternative of `Settings`, which callers
// may visit, so it has overloads of its own.
#pragma once

#include <type_traits>

#include "semgp/fit.hpp"

namespace semgp {

/// The first six are the choice. A law is made of the rest, whether they are named or not.
enum class LawFunction { exp, sin, cos, log, tanh, asin, add, sub, mul, div, sqrt, square };

struct LawSettings {
  using Functions = std::vector<LawFunction>;

  SEMGP_SETTING(std::optional<std::size_t>, generations, 16, 0, 1e9);
  SEMGP_SETTING(std::size_t, max_nodes, 60, 1, 1e5);
  SEMGP_SETTING(Functions, functions,
                Functions({LawFunction::exp, LawFunction::sin, LawFunction::cos, LawFunction::log,
                           LawFunction::tanh, LawFunction::asin}));
  SEMGP_SETTING(Missing, missing, Missing::fill);
};

namespace detail {

using AnySettings = std::variant<GsgpSettings, RvmSettings, GpSettings, SlimSettings,
                                 BoostedSettings, KnnSettings, LawSettings>;

inline AnySettings widened(const Settings& settings) {
  return std::visit([](const auto& chosen) { return AnySettings(chosen); }, settings);
}

SEMGP_API AnySettings any_defaults(const std::string& method);
SEMGP_API void set_any(AnySettings& settings, std::string_view name, std::string_view value);
SEMGP_API void validate_any(const AnySettings& settings);
SEMGP_API Result fit_any(const AnySettings& settings, const Data& data, const Control& control);

// The overloads are templates so that `fit({}, data)` still means Settings.
template <class S>
using IfLaw = std::enable_if_t<std::is_same_v<S, LawSettings>>;

}  // namespace detail

template <class S, class = detail::IfLaw<S>>
Result fit(const S& settings, const Data& data, const Control& control = {}) {
  return detail::fit_any(settings, data, control);
}

template <class S, class = detail::IfLaw<S>>
void validate(const S& settings) {
  detail::validate_any(settings);
}

inline void set(LawSettings& settings, std::string_view name, std::string_view value) {
  detail::AnySettings any = settings;
  detail::set_any(any, name, value);
  settings = std::get<LawSettings>(any);
}

/// Whether the law search found this model to be exact, to the precision of its data.
SEMGP_API bool is_exact(const Model& model);

}  // namespace semgp
