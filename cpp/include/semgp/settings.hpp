// The settings of each method. The names and defaults are those of the Python estimators.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "semgp/error.hpp"
#include "semgp/recipe.hpp"

namespace semgp {

enum class Metric { rmse, mae };
enum class Function { add, sub, mul, div, aq };
enum class Init { ramped, grow, full };
enum class Crossover { manhattan, euclidean };
enum class Mutation { log, nolog };
enum class RvmForm { semantics, offsets };
enum class SlimVariant { anneal, add_sig2, add_sig1, add_abs, mul_sig2, mul_sig1, mul_abs };

/// How `mutation_step` becomes the step of one mutation.
enum class StepMode {
  fixed,            ///< as it is
  relative,         ///< times the standard deviation of the target
  random,           ///< times U[0, 1]
  relative_random,  ///< times both
  adaptive,         ///< times U[0, 1] and the parent's error, over the root of the row count
};

/// What the methods that breed a population of trees share.
struct PopulationSettings {
  std::size_t population_size = 200;
  std::optional<std::size_t> generations = 1000;
  std::size_t tournament_size = 4;
  std::size_t elites = 1;
  Metric metric = Metric::rmse;
  std::vector<Function> functions = {Function::add, Function::sub, Function::mul, Function::aq};
  std::optional<std::pair<double, double>> constant_range = std::pair{-1.0, 1.0};
  Init init = Init::ramped;
  std::size_t min_depth = 1;  ///< where the ramp starts, in edges
  std::size_t max_depth = 4;  ///< of initial and random trees, in edges
  bool lone_leaves = true;    ///< whether grow may pick a leaf at the root
  bool scale = true;          ///< standardise the inputs and centre the search on the target
  bool record_mdd = false;
};

/// Geometric semantic GP, with geometric dispersion.
struct GsgpSettings : PopulationSettings {
  GsgpSettings() {
    generations = 2000;
    tournament_size = 16;
    max_depth = 5;
  }
  Crossover crossover = Crossover::manhattan;
  double crossover_rate = 0.5;
  bool distinct_parents = true;
  Mutation mutation = Mutation::log;
  double mutation_rate = 0.5;
  double mutation_step = 0.25;
  StepMode step_mode = StepMode::relative_random;
  double dispersion = 0.2;
  double dispersion_decay = 10;
  std::optional<std::size_t> tree_pool = std::nullopt;
  Operator custom_operator = nullptr;
  double custom_rate = 0.5;        ///< its share of the offspring; the other rates split the rest
  std::size_t record_changes = 0;  ///< in this many generations, from the first
  std::string custom_operator_name = {};  ///< a saved run resumes only under the same name
};

/// GP with random-vector mutation, which predicts from the nearest training rows.
struct RvmSettings : PopulationSettings {
  RvmSettings() {
    population_size = 32;
    generations = std::nullopt;  // four for each row, from 500 to 100,000
    tournament_size = 16;
  }
  std::size_t n_neighbors = 5;
  RvmForm form = RvmForm::semantics;
  double mutation_step = 6;
  StepMode step_mode = StepMode::adaptive;
  std::vector<std::size_t> eval_neighbors = {};  ///< more values of k to trace on the eval rows
  std::size_t record_changes = 0;
};

/// Canonical tree GP.
struct GpSettings : PopulationSettings {
  GpSettings() {
    population_size = 500;
    generations = 200;
    tournament_size = 7;
  }
  double crossover_rate = 0.9;
  double mutation_rate = 0.1;
  std::size_t depth_limit = 8;  ///< a deeper child is replaced by its parent
};

/// SLIM-GSGP: a formula of bounded size.
struct SlimSettings : PopulationSettings {
  SlimSettings() {
    population_size = 100;
    tournament_size = 2;
  }
  std::optional<std::size_t> max_nodes = 150;
  SlimVariant variant = SlimVariant::anneal;
  std::size_t chains = 4;     ///< anneal only
  double size_penalty = 1;    ///< anneal only
  double inflate_rate = 0.2;  ///< this and the rest: the six published variants only
  double mutation_step = 1;
  StepMode step_mode = StepMode::relative_random;
};

/// Gradient boosting in geometric semantic form.
struct BoostedSettings {
  std::size_t population_size = 5;
  std::optional<std::size_t> generations = 3000;
  double learning_rate = 0.25;
  std::size_t max_gates = 6;
  std::size_t candidates = 12;
  bool early_stopping = true;
};

/// The mean target of the nearest training rows.
struct KnnSettings {
  std::size_t n_neighbors = 5;
  bool scale = false;
};

using Settings =
    std::variant<GsgpSettings, RvmSettings, GpSettings, SlimSettings, BoostedSettings, KnnSettings>;

/// A published method, exactly. Use `std::get` to change a setting.
SEMGP_API Settings preset(const std::string& name);
SEMGP_API std::vector<std::string> preset_names();

}  // namespace semgp
