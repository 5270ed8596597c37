// The search for an exact formula. Its settings are no alternative of `Settings`, which callers
// may visit, so it has overloads of its own.
#pragma once

#include <type_traits>

#include "semgp/fit.hpp"

namespace semgp {

/// A law may always add, sub, mul, div, sqrt and square. The other functions are the choice.
// clang-format off
enum class LawFunction { exp, sin, cos, log, tanh, asin, add, sub, mul, div, sqrt, square, atan, abs };
// clang-format on

/// How a row's error depends on its target.
enum class Noise {
  automatic,  ///< "auto": the data decides between absolute, and log or relative
  absolute,
  relative,  ///< in proportion to the target's size
  log,       ///< the same, but as a factor: twice too large is as likely as half
  given,     ///< each row's weight is one over the square of its error bar
};

struct LawSettings {
  using Functions = std::vector<LawFunction>;
  using Texts = std::vector<std::string>;

  SEMGP_SETTING(std::optional<std::size_t>, generations, 24, 0, 1e9);  ///< none: until max_time
  SEMGP_SETTING(std::size_t, max_nodes, 60, 1, 1e5);
  SEMGP_SETTING(Functions, functions,
                Functions({LawFunction::exp, LawFunction::sin, LawFunction::cos, LawFunction::log,
                           LawFunction::tanh, LawFunction::asin, LawFunction::atan,
                           LawFunction::abs}));
  SEMGP_SETTING(Missing, missing, Missing::fill);
  SEMGP_SETTING(Noise, noise, Noise::automatic);
  SEMGP_SETTING(double, size_penalty, 1, 0, 1e6);  ///< times the price of a formula's parts
  SEMGP_SETTING(Texts, guesses, Texts());          ///< forms such as "a*exp(-b*t) + c"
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
// A study compares methods by one error, and shows no fitness its test rows.
enum class HistoryError { minimised, rmse };
SEMGP_API Result fit_any(const AnySettings& settings, const Data& data, const Control& control,
                         HistoryError history_error = HistoryError::minimised);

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
