// The limits of each setting. docs/limits.md lists them.
#include <cmath>

#include "semgp/fit.hpp"
#include "support/text.hpp"
#include "trees/program.hpp"

namespace semgp {

using namespace detail;

namespace {

constexpr std::size_t kMaxPopulation = 10'000'000;
constexpr std::size_t kMaxGenerations = 1'000'000'000;
constexpr std::size_t kMaxEvolvedDepth = 200;
constexpr double kMaxStep = 1e150;

template <class Number, class Low, class High>
void within(const char* name, Number value, Low low, High high) {
  require(value >= static_cast<Number>(low) && value <= static_cast<Number>(high), name,
          " must be between ", low, " and ", high, ", got ", value);
}

void check_rates(double crossover, double mutation) {
  within("crossover_rate", crossover, 0, 1);
  within("mutation_rate", mutation, 0, 1);
  require(crossover + mutation <= 1 + 1e-9,
          "crossover_rate + mutation_rate must be at most 1, got ", crossover, " + ", mutation);
}

void check_population(const PopulationSettings& s) {
  within("population_size", s.population_size, 1, kMaxPopulation);
  within("generations", s.generations.value_or(0), 0, kMaxGenerations);
  within("tournament_size", s.tournament_size, 1, 100'000);
  within("elites", s.elites, 0, s.population_size);
  within("max_depth", s.max_depth, 0, kMaxTreeDepth);
  within("min_depth", s.min_depth, 0, kMaxTreeDepth);
  require(!s.functions.empty(), "functions must name at least one function");
  if (s.constant_range) {
    within("the start of constant_range", s.constant_range->first, -kMaxStep, kMaxStep);
    within("the end of constant_range", s.constant_range->second, s.constant_range->first,
           kMaxStep);
  }
}

void check(const GsgpSettings& s) {
  check_population(s);
  check_rates(s.crossover_rate, s.mutation_rate);
  within("mutation_step", s.mutation_step, 0, kMaxStep);
  within("dispersion", s.dispersion, 0, 1);
  within("dispersion_decay", s.dispersion_decay, 0, 1e6);
  within("tree_pool", s.tree_pool.value_or(1), 1, kMaxPopulation);
  within("custom_rate", s.custom_rate, 0, 1);
}

void check(const RvmSettings& s) {
  check_population(s);
  within("mutation_step", s.mutation_step, 0, kMaxStep);
  within("n_neighbors (k)", s.n_neighbors, 1, kMaxRows);
  for (const std::size_t k : s.eval_neighbors) within("each of eval_neighbors", k, 1, kMaxRows);
}

void check(const GpSettings& s) {
  check_population(s);
  check_rates(s.crossover_rate, s.mutation_rate);
  within("depth_limit", s.depth_limit, s.max_depth, kMaxEvolvedDepth);
}

void check(const SlimSettings& s) {
  check_population(s);
  within("max_nodes", s.max_nodes.value_or(1), 1, 100'000);
  within("chains", s.chains, 1, 1024);
  within("size_penalty", s.size_penalty, 0, 1e6);
  within("inflate_rate", s.inflate_rate, 0, 1);
  within("mutation_step", s.mutation_step, 0, kMaxStep);
  if (s.variant != SlimVariant::anneal) return;
  require(s.metric == Metric::rmse, "metric must be rmse when variant is anneal");
  require(!s.record_mdd, "record_mdd needs a population: choose a variant other than anneal");
}

void check(const BoostedSettings& s) {
  within("population_size", s.population_size, 1, 1024);
  within("generations", s.generations.value_or(0), 0, kMaxGenerations);
  require(s.learning_rate > 0, "learning_rate must be positive, got ", s.learning_rate);
  within("learning_rate", s.learning_rate, 0, 1);
  within("max_gates", s.max_gates, 1, 32);
  within("candidates", s.candidates, 1, 100'000);
}

void check(const KnnSettings& s) { within("n_neighbors (k)", s.n_neighbors, 1, kMaxRows); }

}  // namespace

void validate(const Settings& settings) {
  std::visit([](const auto& chosen) { check(chosen); }, settings);
}

}  // namespace semgp
