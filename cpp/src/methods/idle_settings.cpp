// Settings that were changed from their defaults, but that the other settings leave without effect.
#include "methods/idle_settings.hpp"

#include <initializer_list>

#include "evolution/description.hpp"
#include "semgp/detail/fields.hpp"
#include "support/text.hpp"

namespace semgp::detail {
namespace {

class Findings {
 public:
  Findings(const AnySettings& settings, const AnySettings& defaults)
      : given_(settings), defaults_(defaults) {}

  void idle(bool condition, const char* when, std::initializer_list<const char*> names) {
    for (const char* name : names) {
      if (condition && given_.values.at(name) != defaults_.values.at(name)) {
        messages.push_back(text(name, " has no effect ", when));
      }
    }
  }

  std::vector<std::string> messages;

 private:
  Description given_, defaults_;
};

void find_in_trees(const PopulationSettings& s, Findings& found) {
  found.idle(s.init == Init::grow || s.init == Init::full, "unless init is ramped", {"min_depth"});
}

void find_in_breeding(const BreedingSettings& s, Findings& found) {
  const bool lexicase = s.selection == Selection::lexicase && !s.hooks.selection;
  find_in_trees(s, found);
  found.idle(!lexicase, "unless selection is lexicase", {"downsample"});
  found.idle(s.hooks.selection != nullptr, "beside a selection hook", {"selection"});
  found.idle(s.hooks.fitness != nullptr, "beside a fitness", {"metric"});
}

template <class S>
void find_in_operator(const S& s, Findings& found) {
  found.idle(!s.custom_operator, "without a custom_operator", {"custom_rate"});
  if (s.custom_operator && s.custom_rate == 0) {
    found.messages.emplace_back("custom_operator has no effect when custom_rate is 0");
  }
}

void find(const GsgpSettings& s, const Data&, Findings& found) {
  find_in_breeding(s, found);
  found.idle(s.mutation != Mutation::local_search, "unless mutation is local_search",
             {"local_search_generations"});
  found.idle(s.mutation == Mutation::local_search, "when mutation is local_search",
             {"record_changes"});
  found.idle(s.crossover_rate == 0, "when crossover_rate is 0", {"crossover", "distinct_parents"});
  found.idle(s.mutation_rate == 0, "when mutation_rate is 0",
             {"mutation", "mutation_step", "step_mode", "record_changes"});
  found.idle(s.dispersion == 0, "when dispersion is 0", {"dispersion_decay", "dispersion_kind"});
  find_in_operator(s, found);
}

void find(const RvmSettings& s, const Data& data, Findings& found) {
  find_in_trees(s, found);
  found.idle(data.eval_target.size == 0, "without an eval_set", {"eval_neighbors"});
}

void find(const GpSettings& s, const Data&, Findings& found) { find_in_breeding(s, found); }

void find(const SlimSettings& s, const Data&, Findings& found) {
  const bool anneals = s.variant == SlimVariant::anneal;
  if (!anneals) find_in_breeding(s, found);
  find_in_operator(s, found);
  found.idle(!anneals, "unless variant is anneal", {"chains", "size_penalty"});
  found.idle(anneals, "when variant is anneal",
             {"population_size", "tournament_size", "elites", "functions", "constant_range", "init",
              "min_depth", "max_depth", "lone_leaves", "scale", "inflate_rate", "mutation_step",
              "step_mode", "selection", "downsample", "linear_scaling"});
}

void find(const BoostedSettings& s, const Data& data, Findings& found) {
  found.idle(s.loss != Loss::quantile, "unless loss is quantile", {"quantile"});
  found.idle(!s.early_stopping, "without early_stopping", {"patience", "stop_on_eval"});
  if (s.early_stopping && s.population_size == 1 && !s.stop_on_eval && data.order.size == 0) {
    found.messages.emplace_back("early_stopping has no effect when population_size is 1");
  }
}

void find(const KnnSettings&, const Data&, Findings&) {}
void find(const LawSettings&, const Data&, Findings&) {}

}  // namespace

std::vector<std::string> idle_settings(const AnySettings& settings, const Data& data,
                                       const Control& control) {
  std::vector<std::string> messages = std::visit(
      [&](const auto& chosen) {
        Findings found(settings, std::decay_t<decltype(chosen)>());
        find(chosen, data, found);
        return found.messages;
      },
      settings);
  if (data.groups.size + data.order.size > 0 && !method_of(settings).holds_out) {
    messages.push_back(text(data.groups.size ? "groups" : "order",
                            " has no effect on a method that holds out no rows"));
  }
  if (control.checkpoint.empty() && control.checkpoint_every != Control().checkpoint_every) {
    messages.emplace_back("checkpoint_every has no effect without a checkpoint");
  }
  return messages;
}

}  // namespace semgp::detail
