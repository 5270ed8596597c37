// Not part of the interface: the settings and their values by name, for files and bindings.
#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "semgp/settings.hpp"

namespace semgp::detail {

using Names = std::vector<std::string>;

inline Names names_of(Metric) { return {"rmse", "mae"}; }
inline Names names_of(Init) { return {"ramped", "grow", "full"}; }
inline Names names_of(Crossover) { return {"manhattan", "euclidean"}; }
inline Names names_of(Mutation) { return {"log", "nolog"}; }
inline Names names_of(RvmForm) { return {"semantics", "offsets"}; }
inline Names names_of(Missing) { return {"fill", "error"}; }
inline Names names_of(Precision) { return {"double", "single"}; }
inline Names names_of(SlimVariant) {
  return {"anneal", "+sig2", "+sig1", "+abs", "*sig2", "*sig1", "*abs"};
}
inline Names names_of(StepMode) {
  return {"fixed", "relative", "random", "relative_random", "adaptive"};
}
inline Names names_of(Loss) {
  return {"squared_error", "absolute_error", "huber", "quantile", "poisson", "gamma", "log_loss"};
}
inline Names names_of(Function) {
  return {
#define SEMGP_FUNCTION(code, op, name, ...) #name,
#include "semgp/detail/primitive_table.hpp"
  };
}

// In the order of the alternatives of Settings.
inline Names method_names() { return {"gsgp", "rvm", "gp", "slim", "boosted", "knn"}; }

// Calls visit(Setting) for each that a method has. Hooks are code, and are not among them.
template <class S, class Visit>
void for_each_setting(S& settings, Visit visit) {
  if constexpr (std::is_same_v<std::remove_const_t<S>, Settings>) {
    std::visit([&](auto& chosen) { for_each_setting(chosen, visit); }, settings);
  } else {
    using Base =
        std::conditional_t<std::is_const_v<S>, const PopulationSettings, PopulationSettings>;
    const auto lines = std::make_index_sequence<kSettingLines>();
    if constexpr (std::is_base_of_v<Base, S>)
      visit_lines(static_cast<Base&>(settings), visit, lines);
    visit_lines(settings, visit, lines);
  }
}

}  // namespace semgp::detail
