#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "problem/problem.hpp"
#include "semgp/fit.hpp"
#include "support/bytes.hpp"
#include "support/workers.hpp"

namespace semgp::detail {

using History = NamedVectors;

// As a count of generations: the run ends at its time limit.
constexpr std::size_t kEndless = 1'000'000'000;

// The loop's share of a run's state. The method's share follows it in a checkpoint.
struct RunState {
  // A user's own measurement. Several for one generation give their mean.
  void record(const std::string& name, double value, std::size_t at);

  std::uint64_t seed = 0;
  std::size_t generation = 0;
  History history;
  std::uint64_t evaluations = 0;
  std::vector<Origin> origins;  // of each individual, if a hook may read them

 private:
  struct Tally {
    std::size_t generation = 0, count = 0;
    double sum = 0;
  };
  std::map<std::string, Tally> recorded_;  // the latest generation's, which no checkpoint needs
};

// What the loop lends a method for the length of a fit.
struct Context {
  const Problem& problem;
  const Workers& workers;
  std::uint64_t seed;
  std::size_t generations;
  // The same problem, whose encoder a new run may add to. A resumed run has none.
  Problem* new_problem = nullptr;
  const Model* init_model = nullptr;
  RunState* run = nullptr;
  double* tracing_seconds = nullptr;  // for a Stopwatch over eval rows; null if nobody reads it
};

inline ModelData model_with(const Problem& problem, Graph graph) {
  ModelData model = problem.model_frame();
  model.expression = std::make_shared<Expression>(std::move(graph));
  return model;
}

// What a method hands back. The loop adds the settings to the models, and the history.
struct Outcome {
  struct Formula {
    KeptFormula::Kind kind;
    ModelData model;
    double train_error;
  };

  ModelData model;
  std::vector<double> semantics;
  std::vector<double> mdd = {}, mutation_changes = {};
  std::vector<Formula> formulas = {};
  bool approximate = false;  // the search's arithmetic was not the model's, so measure the model
  std::vector<std::string> notices = {};
};

// The way from one population to the next, a stop rule and a final model.
// StopFit may cut prepare, start or advance short: report and finish must then still describe the
// last whole generation, or the target's mean if there was none.
class Method {
 public:
  virtual ~Method() = default;

  virtual void prepare() {}  // before start or load
  virtual void start() = 0;  // makes generation 0
  virtual void advance(std::size_t generation) = 0;
  // Those that a generation takes, asked before it is made. Any more go to Context::run.
  virtual std::size_t evaluations(std::size_t generation) const = 0;
  virtual bool converged() const { return false; }

  virtual void report(History& history) = 0;  // appends to each series
  virtual SharedMatrix share_population() = 0;
  virtual double best_size() const { return NAN; }  // the formula size of what finish would give
  virtual Outcome finish() = 0;

  virtual void save(Writer& writer) = 0;
  virtual void load(Reader& reader) = 0;
};

}  // namespace semgp::detail
