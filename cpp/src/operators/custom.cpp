// A user's operator, behind the public Breeding interface.
#include <utility>

#include "operators/operators.hpp"
#include "support/text.hpp"

namespace semgp::detail {
namespace {

class NurseryView : public Breeding {
 public:
  explicit NurseryView(Nursery& nursery) : nursery_(nursery), population_(nursery.population) {}

  std::size_t generation() const override { return nursery_.generation; }
  std::size_t population_size() const override { return population_.size(); }
  VectorView target() const override { return {nursery_.problem.target.data(), rows()}; }
  VectorView semantics(std::size_t i) const override {
    return {population_.vector(checked(i)), rows()};
  }
  double error(std::size_t i) const override { return population_.errors()[checked(i)]; }

  std::size_t select() override { return nursery_.select(); }
  double uniform() override { return nursery_.random.uniform(); }
  Recipe random_tree() override {
    Program tree;
    nursery_.random_tree(tree);
    return Recipe(std::move(tree));
  }

  Recipe parent(std::size_t i) const override { return Recipe(Program{reference(checked(i))}); }
  Recipe input(std::size_t column) const override {
    require(column < nursery_.problem.features(), "there is no input ", column);
    return Recipe(Program{detail::input(column)});
  }
  std::vector<double> evaluate(const Recipe& recipe) override {
    return population_.evaluate(checked(recipe));
  }

  const Program& checked(const Recipe& recipe) const {
    const Program& program = recipe.program();
    const char* fault = defect(program.data(), program.data() + program.size(),
                               nursery_.problem.features(), population_.size());
    require(!fault, "the custom operator's recipe is invalid: ", fault);
    return program;
  }

 private:
  std::size_t rows() const { return nursery_.problem.train.count; }
  std::size_t checked(std::size_t i) const {
    require(i < population_.size(), "there is no individual ", i, " in a population of ",
            population_.size());
    return i;
  }

  Nursery& nursery_;
  Population& population_;
};

}  // namespace

Variation custom_variation(Operator custom) {
  const auto make = [custom = std::move(custom)](Nursery& nursery, Program& child) {
    NurseryView view(nursery);
    child = view.checked(custom(view));
  };
  return {make, Variation::serial};
}

}  // namespace semgp::detail
