// Published SLIM's individuals: each is an initial tree and a list of blocks. Those parts lie in
// the population's pool, once for all who have them.
#pragma once

#include <cstddef>
#include <vector>

#include "evolution/population.hpp"
#include "models/symbolic.hpp"

namespace semgp::detail {

struct Genome {
  Slots parts;                    // references to the pool
  std::size_t tokens = 0;         // written out, with a join for each part
  std::uint64_t least_nodes = 1;  // of the formula, if every part merges into the whole
};

class PartPool {
 public:
  PartPool(Population& population, const Problem& problem)
      : population_(population),
        problem_(problem),
        sizes_(population.size()),
        facts_(population.size()) {}

  // A new part has a reference at once, and its values after `evaluate_new_parts`.
  std::uint32_t add(Program part);
  void evaluate_new_parts();
  // Now and then frees the parts that none of these has. An individual that wasn't stored is made
  // again from its recipe, which may take away a part of its parent's.
  void keep_only(const std::vector<Genome>& individuals, const std::vector<Genome>& parents);

  const Program& program(std::uint32_t part) const {
    return population_.genealogy().pooled(part)->program;
  }
  // The least and the greatest, on the training rows.
  std::pair<double, double> magnitudes(std::uint32_t part) const { return facts_[part].magnitudes; }
  void append(Genome& genome, std::uint32_t part) const;
  void erase(Genome& genome, std::size_t place) const;
  // Of a recipe that refers to parts.
  std::uint64_t nodes_of(const Program& recipe) const {
    return measure_formula(recipe, problem_.encoder, sizes_.data()).nodes;
  }

 private:
  struct Facts {
    std::size_t tokens;
    std::pair<double, double> magnitudes;
  };

  Population& population_;
  const Problem& problem_;
  std::vector<Subformula> sizes_;  // these two are by a part's reference
  std::vector<Facts> facts_;
  std::vector<Program> new_programs_;
  Slots pooled_, unused_, new_parts_;
  std::size_t next_sweep_ = 0;
};

// The parts of a saved individual, which is a flat formula if it has no parents.
std::vector<Program> parts_of(const Lineage& individual);

}  // namespace semgp::detail
