// The user's operator, selection and initialisation, behind the public Breeding interface.
#include "evolution/linear_scaling.hpp"
#include "evolution/survival.hpp"
#include "operators/operators.hpp"
#include "operators/parent_keeper.hpp"
#include "support/text.hpp"

namespace semgp::detail {
namespace {

// What the views of one fit share.
struct Shared {
  void end_generation(Population& population) {
    parents.end_generation(population);
    semantics = {};
  }

  ParentKeeper parents;
  SharedMatrix semantics;  // once it has been asked for
};

class NurseryView : public Breeding {
 public:
  NurseryView(Nursery& nursery, Shared& shared)
      : nursery_(nursery), population_(nursery.population), shared_(shared) {}

  std::size_t generation() const override { return nursery_.generation; }
  std::size_t slot() const override { return nursery_.slot; }
  std::size_t population_size() const override { return population_.size(); }
  std::size_t input_count() const override { return nursery_.problem.features(); }
  VectorView target() const override { return {nursery_.problem.target.data(), rows()}; }
  VectorView weights() const override {
    return {nursery_.problem.weights(), nursery_.problem.weighted ? rows() : 0};
  }

  SharedMatrix population() const override {
    checked(0);
    if (!shared_.semantics.owner) shared_.semantics = rescaled(population_.share(), nursery_.lines);
    return shared_.semantics;
  }
  VectorView semantics(std::size_t i) const override {
    return {&population().view(checked(i), 0), rows()};
  }
  VectorView errors() const override { return checked(0), population_.errors(); }
  double error(std::size_t i) const override { return population_.errors()[checked(i)]; }
  std::vector<double> sizes() const override {
    std::vector<double> all;
    while (all.size() < population_.size())
      all.push_back(population_.genealogy().lineage(checked(all.size()))->size);
    return all;
  }

  std::size_t select() override { return checked(0), nursery_.choose(); }
  double uniform() override { return nursery_.random.uniform(); }
  Recipe random_tree() override {
    Program tree;
    nursery_.random_tree(tree);
    return Recipe(std::move(tree));
  }
  Recipe random_tree_of_depth(std::size_t most) override {
    require(most <= 17, "the depth of a random tree must be at most 17, got ", most);
    Program tree;
    nursery_.trees.grow(nursery_.random, most, tree);
    return Recipe(std::move(tree));
  }
  Recipe parent(std::size_t i) const override {
    const Recipe bred = shared_.parents.parent(checked(i));
    if (!nursery_.lines || !std::isfinite(error(i))) return bred;
    return bred * nursery_.lines[i].slope + nursery_.lines[i].intercept;
  }
  Recipe recipe_of(const Model& model) override { return shared_.parents.model(nursery_, model); }
  Recipe input(std::size_t column) const override {
    require(column < input_count(), "there is no input ", column);
    return Recipe(Program{detail::input(column)});
  }
  std::vector<double> evaluate(const Recipe& recipe) override {
    if (nursery_.generation > 0) population_.realise_all();
    ++nursery_.run->evaluations;
    return population_.evaluate(shared_.parents.program(nursery_, recipe));
  }
  Model model_of(const Recipe& recipe) override {
    ++nursery_.run->evaluations;
    return shared_.parents.model_of(nursery_, recipe);
  }
  const std::vector<Origin>& origins() const override { return checked(0), nursery_.run->origins; }
  void record(const std::string& name, double value) override {
    nursery_.run->record(name, value, nursery_.generation);
  }
  std::vector<Recipe> blocks(std::size_t) override { fail("only SLIM's operator has blocks"); }

 protected:
  std::size_t rows() const { return nursery_.problem.rows; }
  std::size_t checked(std::size_t i) const {
    require(nursery_.generation > 0, "there is no population yet when init is called");
    require(i < population_.size(), "there is no individual ", i, " in a population of ",
            population_.size());
    return i;
  }

  Nursery& nursery_;
  Population& population_;
  Shared& shared_;
};

// SLIM's pool holds its blocks, and has no room for whole individuals.
class BlockView : public NurseryView {
 public:
  BlockView(Nursery& nursery, Shared& shared, const BlockSource& source)
      : NurseryView(nursery, shared), source_(source) {}

  std::vector<Recipe> blocks(std::size_t i) override { return source_.blocks(checked(i)); }
  std::vector<double> sizes() const override {
    std::vector<double> all;
    while (all.size() < population_size())
      all.push_back(static_cast<double>(source_.size(all.size())));
    return all;
  }
  Recipe parent(std::size_t) const override { fail(kNoParents); }
  Recipe recipe_of(const Model&) override { fail(kNoParents); }

 private:
  static constexpr const char* kNoParents =
      "SLIM's operator works on blocks, not on whole individuals or models: use blocks(i)";
  const BlockSource& source_;
};

Variation users_variation(decltype(Variation::make) make, const std::shared_ptr<Shared>& shared) {
  return {std::move(make), Origin::custom,
          [=](Nursery& nursery, const Slots&) { shared->end_generation(nursery.population); }};
}

Variation custom_variation(const Operator& custom, const std::shared_ptr<Shared>& shared) {
  const auto make = [=](Nursery& nursery, Program& child) {
    NurseryView view(nursery, *shared);
    child = shared->parents.program(nursery, custom(view));
    for (const Token& token : child) {
      if (token.op == Op::reference && token.index < view.population_size())
        nursery.as_parent(token.index);
    }
  };
  return users_variation(make, shared);
}

Selector custom_selection(const Hooks& hooks, const std::shared_ptr<Shared>& shared) {
  return [shared, selection = hooks.selection.call](Nursery& nursery, std::size_t count) {
    NurseryView view(nursery, *shared);
    const std::vector<std::size_t> chosen = selection(view, count);
    shared->end_generation(nursery.population);
    return checked_choice("selection", chosen, count, view.population_size());
  };
}

Initialiser custom_initialisation(const Hooks& hooks, const std::shared_ptr<Shared>& shared) {
  return [shared, init = hooks.init.call](Nursery& nursery, const Founders& founders) {
    NurseryView view(nursery, *shared);
    const std::vector<Recipe> recipes = init(view, view.population_size());
    require(recipes.size() <= view.population_size(), "init gave ", recipes.size(),
            " individuals for a population of ", view.population_size());
    for (std::size_t slot = 0; slot < recipes.size(); ++slot) {
      founders.adopt(nursery.population.offspring(slot) =
                         shared->parents.program(nursery, recipes[slot]));
      nursery.population.note_parents(slot);
    }
  };
}

}  // namespace

Variation block_variation(
    BlockOperator custom, BlockSource source,
    std::function<void(Nursery&, const std::vector<Recipe>&, Program&)> join) {
  const auto shared = std::make_shared<Shared>();
  const auto make = [=](Nursery& nursery, Program& child) {
    BlockView view(nursery, *shared, source);
    join(nursery, custom(view), child);
  };
  return users_variation(make, shared);
}

BreedingPlan with_hooks(BreedingPlan plan, const BreedingSettings& settings, const Operator& custom,
                        double custom_rate) {
  const auto shared = std::make_shared<Shared>();
  if (settings.selection == Selection::lexicase)
    plan.selector = lexicase_selection(settings.downsample);
  if (settings.init == Init::semantic) plan.initialiser = semantic_initialisation();
  if (settings.hooks.selection) plan.selector = custom_selection(settings.hooks, shared);
  if (settings.hooks.init) plan.initialiser = custom_initialisation(settings.hooks, shared);
  plan.survival = settings.hooks.survival.call;
  if (custom) plan.variations.emplace_back(custom_rate, custom_variation(custom, shared));
  return plan;
}

}  // namespace semgp::detail
