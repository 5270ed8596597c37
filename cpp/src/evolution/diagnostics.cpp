#include "evolution/diagnostics.hpp"

#include <algorithm>
#include <cmath>

#include "evolution/tallies.hpp"
#include "support/arrays.hpp"
#include "support/memory.hpp"

namespace semgp::detail {

Diagnostics::Diagnostics(const Context& context, const PopulationSettings& settings,
                         std::size_t change_generations)
    : context_(context), with_mdd_(settings.record_mdd) {
  const std::size_t vectors =
      (with_mdd_ ? context.generations + 1 : 0) +
      std::min(change_generations, context.generations) * settings.population_size;
  check_memory(static_cast<double>(vectors) * static_cast<double>(context.problem.train.count),
               "the diagnostics");
}

void Diagnostics::record_mdd(Population& population) {
  if (!with_mdd_) return;
  const std::size_t rows = context_.problem.train.count;
  Buffer counts(rows);
  const Problem& problem = context_.problem;
  tally(population, problem.precision.tally_at_least, problem, context_.workers, counts.data());
  mdd_.resize(mdd_.size() + rows);
  array_of(&mdd_[mdd_.size() - rows], rows) =
      (array_of(counts.data(), rows) / static_cast<double>(population.size()) - 0.5).abs();
}

void Diagnostics::record_mdd_again(Population& population) {
  if (!with_mdd_) return;
  record_mdd(population);
  const auto rows = static_cast<std::ptrdiff_t>(context_.problem.rows);
  if (mdd_.end() - mdd_.begin() > rows) mdd_.erase(mdd_.end() - 2 * rows, mdd_.end() - rows);
}

void Diagnostics::record_changes(Population& population, const Slots& mutants) {
  for (const std::size_t slot : mutants) {
    // Mutating zero gives the change exactly, where child minus a huge parent would not.
    Program change = population.offspring(slot);
    change[0] = constant(0);
    const std::vector<double> values = population.evaluate(change);
    changes_.insert(changes_.end(), values.begin(), values.end());
  }
}

void Diagnostics::hand_over(Outcome& outcome) {
  outcome.mdd = std::move(mdd_);
  outcome.mutation_changes = std::move(changes_);
}

void Diagnostics::save(Writer& writer) const {
  writer.vector(mdd_);
  writer.vector(changes_);
}

void Diagnostics::load(Reader& reader) {
  mdd_ = reader.vector();
  changes_ = reader.vector();
  const std::size_t rows = context_.problem.train.count;
  reader.expect(mdd_.size() % rows == 0 && changes_.size() % rows == 0,
                "its diagnostics have the wrong size");
}

}  // namespace semgp::detail
