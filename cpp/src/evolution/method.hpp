#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "evolution/problem.hpp"
#include "semgp/fit.hpp"
#include "support/bytes.hpp"
#include "support/workers.hpp"

namespace semgp::detail {

using History = std::map<std::string, std::vector<double>>;

// What the loop lends a method for the length of a fit.
struct Context {
  const Problem& problem;
  const Workers& workers;
  std::uint64_t seed;
  std::size_t generations;
};

// What a method hands back. The loop adds the settings to the models, and the history.
struct Outcome {
  struct Point {
    ModelData model;
    double train_error;
  };

  ModelData model;
  std::vector<double> semantics;
  std::vector<double> mdd = {}, mutation_changes = {};
  std::vector<Point> front = {};
};

// A step from one population to the next, a stop rule and a final model.
// StopFit may cut prepare, start or step short: report and finish must then still describe the
// last whole generation, or the target's mean if there was none.
class Method {
 public:
  virtual ~Method() = default;

  virtual void prepare() {}  // before start or load
  virtual void start() = 0;  // makes generation 0
  virtual void step(std::size_t generation) = 0;
  virtual bool converged() const { return false; }

  virtual void report(History& history) = 0;  // appends to each series
  virtual SharedMatrix share_population() = 0;
  virtual Outcome finish() = 0;

  virtual void save(Writer& writer) = 0;
  virtual void load(Reader& reader) = 0;
};

}  // namespace semgp::detail
