// The interface for operators of your own.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "semgp/data.hpp"
#include "semgp/detail/token.hpp"
#include "semgp/error.hpp"
#include "semgp/function.hpp"

namespace semgp {

class Model;
namespace detail {
struct Parent;
struct RecipeAccess;
}  // namespace detail

/// A formula for an offspring, in terms of parents, inputs, random trees and numbers.
class SEMGP_API Recipe {
 public:
  Recipe(double constant);  // implicit, so that `0.5 * parent` reads as it should

  /// As a formula, in which x0 is an input and p3 an individual of the generation that gave it.
  std::string to_string() const;

  /// For the engine and its bindings.
  explicit Recipe(detail::Program program);
  const detail::Program& program() const { return program_; }

 private:
  friend struct detail::RecipeAccess;
  detail::Program program_;
  std::vector<std::shared_ptr<const detail::Parent>> parents_;  // what its references stand for
};

SEMGP_API Recipe operator+(const Recipe& a, const Recipe& b);
SEMGP_API Recipe operator-(const Recipe& a, const Recipe& b);
SEMGP_API Recipe operator*(const Recipe& a, const Recipe& b);
SEMGP_API Recipe operator/(const Recipe& a, const Recipe& b);  ///< 1 where b is 0
/// a to the power b. Unless b is a whole number, it takes |a|.
SEMGP_API Recipe pow(const Recipe& a, const Recipe& b);
SEMGP_API Recipe aq(const Recipe& a, const Recipe& b);  ///< a / sqrt(1 + b^2)
SEMGP_API Recipe logistic(const Recipe& a);             ///< 1 / (1 + exp(-a))
SEMGP_API Recipe gate(const Recipe& a);                 ///< 1/2 + aq(a, a) / 2

/// Any function of trees. Each of one argument also goes by its own name: sin(a), log(a), ...
SEMGP_API Recipe apply_function(Function function, const std::vector<Recipe>& arguments);
#define SEMGP_RECIPE_1(name) \
  inline Recipe name(const Recipe& a) { return apply_function(Function::name, {a}); }
#define SEMGP_RECIPE_2(name)
#define SEMGP_FUNCTION(code, op, name, arity, ...) SEMGP_RECIPE_##arity(name)
#include "semgp/detail/primitive_table.hpp"
#undef SEMGP_RECIPE_1
#undef SEMGP_RECIPE_2

/// Puts a number in the run's history, under a name and at the present generation. Of several
/// for one generation, the history has the mean.
using Recorder = std::function<void(const std::string& name, double value)>;

/// How an individual was made.
struct Origin {
  enum Kind { initial, copy, crossover, mutation, inflate, deflate, custom };

  Kind kind = initial;
  int parents[2] = {-1, -1};  ///< the first two distinct ones in the generation before, or -1
};

/// What an operator or a hook sees. It and its views are valid only during the call.
/// Vectors cover the training rows of positive weight, in the target's units.
/// Under linear scaling, an individual's semantics and its recipe are the scaled ones.
class SEMGP_API Breeding {
 public:
  virtual ~Breeding() = default;

  virtual std::size_t generation() const = 0;
  virtual std::size_t population_size() const = 0;
  virtual VectorView target() const = 0;
  virtual VectorView semantics(std::size_t individual) const = 0;
  virtual double error(std::size_t individual) const = 0;

  /// Draws from this offspring's own stream, so that a seed gives one model.
  virtual std::size_t select() = 0;  ///< a parent, by the fit's selection
  virtual double uniform() = 0;      ///< in [0, 1)
  virtual Recipe random_tree() = 0;

  /// It stays that individual for the rest of the fit, however long it is kept.
  virtual Recipe parent(std::size_t individual) const = 0;
  virtual Recipe input(std::size_t column) const = 0;  ///< standardised, if the fit scales
  virtual std::vector<double> evaluate(const Recipe& recipe) = 0;

  /// The place in the next generation of the offspring that is being made.
  virtual std::size_t slot() const = 0;
  virtual std::size_t input_count() const = 0;
  virtual VectorView weights() const = 0;  ///< their mean is 1; empty if there are none
  virtual VectorView errors() const = 0;
  virtual SharedMatrix population() const = 0;  ///< a row of semantics for each individual
  /// Each individual's nodes as a tree, up to 1e300.
  virtual std::vector<double> sizes() const = 0;
  virtual Recipe random_tree_of_depth(std::size_t most) = 0;
  /// A regression formula that was fitted to the same columns, as part of a recipe.
  virtual Recipe recipe_of(const Model&) = 0;
  virtual Model model_of(const Recipe&) = 0;  ///< which predicts on rows of your own
  virtual const std::vector<Origin>& origins() const = 0;
  virtual void record(const std::string& name, double value) = 0;  ///< as a Recorder does
  /// In SLIM's operator: an individual's initial tree, and then the blocks that it has gained.
  virtual std::vector<Recipe> blocks(std::size_t individual) = 0;
};

/// Makes one offspring. It is called on the thread that called `fit`, one call at a time.
using Operator = std::function<Recipe(Breeding&)>;
/// The same for published SLIM, which adds or multiplies the blocks as its variant says.
using BlockOperator = std::function<std::vector<Recipe>(Breeding&)>;

}  // namespace semgp
