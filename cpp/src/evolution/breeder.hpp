#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "evolution/diagnostics.hpp"
#include "evolution/method.hpp"
#include "evolution/nursery.hpp"

namespace semgp::detail {

// What tells one bred method from another.
struct BreedingPlan {
  // Each offspring comes from one of these, with its chance. What is left over is reproduction.
  std::vector<std::pair<double, Variation>> variations;
  std::size_t pool_size = 0;
  std::size_t record_changes = 0;
  bool with_eval_rows = true;
};

// The generation that GSGP, RVMGP, canonical GP and published SLIM share: tournaments, operators
// and elites, on a population that starts as random trees.
class Breeder : public Method {
 public:
  // In a scaled fit an initial individual is spread * tree + mean: this many tokens more.
  static constexpr std::size_t kScalingTokens = 4;

  Breeder(const Context& context, const PopulationSettings& settings, BreedingPlan plan);

  void prepare() override;
  void start() override;
  void advance(std::size_t generation) override;
  void report(History& history) override;
  SharedMatrix share_population() override { return population_.share(); }
  Outcome finish() override;
  void save(Writer& writer) override;
  void load(Reader& reader) override;

 protected:
  struct Winner {
    LineagePtr lineage;
    Buffer vector;  // in doubles, whatever the precision
    double error;
  };

  virtual void initial_individual(Random& random, std::size_t slot, Program& out) const;
  virtual void pooled_tree(Random& random, std::size_t /*place*/, Program& out) const {
    trees_.grow(random, out);
  }
  // Once all the offspring's recipes are written, and once they are the population.
  virtual void before_birth() {}
  virtual void after_birth() {}
  // Whether a saved run's individual is one that the operators could have made.
  virtual bool plausible(const Lineage&) const { return true; }

  // What selection minimises.
  virtual const std::vector<double>& ranking() { return population_.errors(); }
  std::size_t best();

  const Context context_;
  const Problem& problem_;
  const PopulationSettings settings_;
  const BreedingPlan plan_;
  TreeBuilder trees_;
  std::vector<Program> pool_;
  Population population_;
  Winner winner_;

 private:
  void plan_offspring(std::size_t generation);
  void keep_elites();
  void give_birth();

  Diagnostics diagnostics_;
  std::vector<std::uint32_t> by_rank_;
  std::vector<std::uint8_t> mutated_;
};

}  // namespace semgp::detail
