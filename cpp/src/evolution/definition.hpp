// What the engine needs to know of a method, beside its row in the table of methods. Each method's
// own folder has a function `define`, from its settings to this. It throws if they break a rule.
#pragma once

#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "evolution/method.hpp"

namespace semgp::detail {

using MethodFactory = std::function<std::unique_ptr<Method>(const Context&)>;

struct Definition {
  struct Idle {
    std::string name, message;
    bool warns;
  };

  // Names settings that cannot change this fit. The user is warned of those that they changed.
  void idle(bool condition, const char* when, std::initializer_list<const char*> names,
            bool warns = true) {
    for (const std::string name : names) {
      if (condition) idle_settings.push_back({name, name + " has no effect " + when, warns});
    }
  }
  // The same for a step that another has replaced. No warning: presets bring these settings.
  void replaced(bool condition, const char* when, std::initializer_list<const char*> names) {
    idle(condition, when, names, false);
  }

  ProblemSettings problem;
  std::function<std::size_t(std::size_t rows)> generations = nullptr;
  MethodFactory make = nullptr;
  std::function<ModelData(const Problem&)> fit_at_once = nullptr;  // if it does not evolve
  std::vector<Idle> idle_settings = {};
  std::vector<std::string> notices = {};
};

// Of a method that the class M runs, for as many generations as its settings or their default say.
template <class M, class S>
Definition definition_of(const S& settings, ProblemSettings problem) {
  return {std::move(problem),
          [&](std::size_t) { return settings.generations.value_or(S().generations.value_or(0)); },
          [&](const Context& context) { return std::make_unique<M>(context, settings); }};
}

}  // namespace semgp::detail
