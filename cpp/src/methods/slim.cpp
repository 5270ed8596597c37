// SLIM-GSGP as published (Vanneschi 2024), under a limit on the formula's size.
#include "evolution/breeder.hpp"
#include "methods/front.hpp"
#include "methods/methods.hpp"
#include "models/formula_size.hpp"
#include "operators/operators.hpp"

namespace semgp::detail {
namespace {

BreedingPlan plan_of(const SlimSettings& s) {
  BreedingPlan plan;
  plan.variations = {
      {s.inflate_rate, inflate_mutation(s.variant, {s.mutation_step, s.step_mode}, s.max_nodes)},
      {1 - s.inflate_rate, deflate_mutation()},
  };
  return plan;
}

class Slim : public Breeder {
 public:
  Slim(const Context& context, const SlimSettings& settings)
      : Breeder(context, settings, plan_of(settings)),
        max_nodes_(settings.max_nodes.value_or(kHugeFormula)) {}

  void start() override {
    Breeder::start();
    update_front();
  }
  void step(std::size_t generation) override {
    Breeder::step(generation);
    update_front();
  }

  Outcome finish() override {
    Outcome outcome = Breeder::finish();
    offer(winner_.lineage->program, winner_.error);
    outcome.front = front_.points(problem_, true);
    return outcome;
  }

  void save(Writer& writer) override {
    Breeder::save(writer);
    front_.save(writer);
  }
  void load(Reader& reader) override {
    Breeder::load(reader);
    reader.expect(winner_.lineage->parents.empty(), "its winner is malformed");
    front_.load(reader, problem_.features());
  }

 private:
  void initial_individual(Random& random, std::size_t slot, Program& out) const override {
    constexpr int kAttempts = 100;
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
      Breeder::initial_individual(random, slot, out);
      if (formula_size(out, problem_.scaled) <= max_nodes_) return;
      out.clear();
    }
    out.push_back(constant(problem_.mean));
  }

  bool plausible(const Lineage& node) const override { return node.parents.empty(); }

  void offer(const Program& formula, double error) {
    front_.offer(formula_size(formula, problem_.scaled), error, formula);
  }
  void update_front() {
    for (std::size_t i = 0; i < population_.size(); ++i) {
      offer(population_.genome(i), population_.errors()[i]);
    }
  }

  std::uint64_t max_nodes_;
  Front front_;
};

}  // namespace

std::unique_ptr<Method> make_method(const SlimSettings& settings, const Context& context) {
  if (settings.variant == SlimVariant::anneal) return make_annealed_slim(settings, context);
  return std::make_unique<Slim>(context, settings);
}

}  // namespace semgp::detail
