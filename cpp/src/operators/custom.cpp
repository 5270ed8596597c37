// A user's operator, behind the public Breeding interface.
#include <map>
#include <random>
#include <utility>

#include "operators/operators.hpp"
#include "support/text.hpp"

namespace semgp::detail {
namespace {

class NurseryView : public Breeding {
 public:
  NurseryView(Nursery& nursery, std::uint64_t fit)
      : nursery_(nursery),
        population_(nursery.population),
        stamp_(static_cast<double>(scramble(fit + nursery.generation) >> 12)) {}

  std::size_t generation() const override { return nursery_.generation; }
  std::size_t population_size() const override { return population_.size(); }
  VectorView target() const override { return {nursery_.problem.target.data(), rows()}; }
  VectorView semantics(std::size_t i) const override {
    return {population_.semantics(checked(i), widened_[i]), rows()};
  }
  double error(std::size_t i) const override { return population_.errors()[checked(i)]; }

  std::size_t select() override { return nursery_.select(); }
  double uniform() override { return nursery_.random.uniform(); }
  Recipe random_tree() override {
    Program tree;
    nursery_.random_tree(tree);
    return Recipe(std::move(tree));
  }

  Recipe parent(std::size_t i) const override {
    return Recipe(Program{{Op::reference, static_cast<std::uint32_t>(checked(i)), stamp_}});
  }
  Recipe input(std::size_t column) const override {
    require(column < nursery_.problem.features(), "there is no input ", column);
    return Recipe(Program{detail::input(column)});
  }
  std::vector<double> evaluate(const Recipe& recipe) override {
    return population_.evaluate(checked(recipe));
  }

  const Program& checked(const Recipe& recipe) const {
    const Program& program = recipe.program();
    for (const Token& token : program) {
      require(token.op != Op::reference || token.value == stamp_,
              "the custom operator's recipe holds a parent from another generation or fit");
    }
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
  mutable std::map<std::size_t, Buffer> widened_;
  double stamp_;  // tells this generation's parents from those that an operator has kept
};

}  // namespace

Variation custom_variation(Operator custom) {
  const auto make = [custom = std::move(custom), fit = std::uint64_t{std::random_device{}()} << 32](
                        Nursery& nursery, Program& child) {
    NurseryView view(nursery, fit);
    child = view.checked(custom(view));
  };
  return {make, Variation::serial};
}

}  // namespace semgp::detail
