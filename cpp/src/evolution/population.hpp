#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "evolution/arena.hpp"
#include "evolution/evaluator.hpp"
#include "evolution/lineage.hpp"

namespace semgp::detail {

using Semantics = Eigen::Map<const Eigen::VectorXd, Eigen::Aligned64>;

// Individuals: each is a semantic vector, its error and a pointer to its lineage.
// In a recipe, references below size() are individuals, and the rest are the trees of the pool.
//
// Most offspring never win a tournament, and storing their vectors would cost more than making
// them. So only those that look good enough to win are stored. The rest are made again, bit for
// bit, if they are wanted after all: call `realise` before reading an individual's semantics.
class Population {
 public:
  Population(const Problem& problem, const Workers& workers, std::size_t size, bool with_eval_rows);

  std::size_t size() const { return size_; }
  std::size_t length() const { return evaluator_.length(); }
  std::size_t eval_offset() const { return evaluator_.eval_offset(); }
  double generation_cost() const { return evaluator_.cost_of(size_); }
  const std::vector<double>& errors() const { return errors_; }
  Semantics semantics(std::size_t i) const { return {vectors_[i], rows_}; }
  const double* vector(std::size_t i) const { return vectors_[i]; }  // eval rows included

  void realise(const std::vector<std::uint32_t>& individuals);
  void realise_all();

  // For each training row, a kernel's tally over all individuals.
  void tally(Kernels::Tally kernel, double* counts);
  // Kernels::tally_sides. After `expect_sides`, the next generation counts them as it is made.
  const double* sides();
  void expect_sides() { sides_expected_ = true; }

  // The recipe that made the individual, in terms of the generation before.
  const Program& recipe(std::size_t i) const { return recipes_[i]; }
  // For methods whose individuals are whole trees: the tree, even if the recipe is a copy.
  const Program& genome(std::size_t i) const;
  // Made on demand, since most individuals are never selected.
  const LineagePtr& lineage(std::size_t i);

  // Caches the value of each program for recipes to refer to. Call it first, if at all.
  void set_pool(const std::vector<Program>& programs);

  // Where to write the recipe of the next generation's individual i.
  Program& offspring(std::size_t i) { return offspring_[i]; }
  // Call it once that recipe is written, on the same thread.
  void seal(std::size_t i);
  // Makes the offspring, which replace the individuals.
  void advance();
  // Replaces individuals by recipes that refer to nothing but the one replaced.
  void transform(const std::vector<std::uint32_t>& chosen, const std::vector<Program>& recipes);
  // A recipe's value on the training rows.
  std::vector<double> evaluate(const Program& recipe);

  SharedMatrix share();
  // Makes room for the model, once the run is over.
  void free_semantics() { arena_.clear(); }

  // The lineage of the individuals and then of the pool, as a saved run needs it.
  std::vector<LineagePtr> roots();
  // Restores those, and returns where to put individual i's vector.
  void restore(const std::vector<LineagePtr>& roots, std::vector<double> errors);
  double* restored_vector(std::size_t i) { return vectors_[i] = arena_.take(); }

 private:
  // An offspring's parents, where the serial part of a generation can read them quickly.
  struct Parents {
    std::uint32_t count, listed[3];
  };

  template <class Visit>
  void for_each_parent(std::size_t child, Visit visit) const;
  void retire_unselected();
  void order_offspring();
  double storing_threshold();
  void make_in_waves();
  void release(double*& vector);

  const Problem& problem_;
  const Workers& workers_;
  std::size_t size_;
  Eigen::Index rows_;
  Evaluator evaluator_;
  Arena arena_;
  Buffer pool_;
  std::vector<double*> vectors_;  // of the individuals, then of the pool
  std::vector<double> errors_;
  std::vector<Program> recipes_;
  std::vector<LineagePtr> lineages_;
  std::vector<LineagePtr> sources_;      // what recipes_ refer to
  std::vector<double*> source_vectors_;  // the same, while an individual may have to be made again
  LineageRecycler recycler_;
  Buffer sides_;
  bool sides_expected_ = false, sides_known_ = false;
  bool all_wanted_ = true;  // by the last generation's readers, and so probably by the next's
  double last_median_ = 0;  // of the errors of the last generation's parents

  // Scratch, kept so that a generation allocates nothing but lineage.
  std::vector<Program> offspring_;
  std::vector<Parents> parents_;
  std::vector<double> parent_errors_;
  std::vector<std::uint32_t> uses_, selected_, sources_in_use_, keys_, starts_, ranks_, order_;
  std::vector<Evaluator::Job> jobs_;
};

}  // namespace semgp::detail
