#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "evolution/method.hpp"
#include "evolution/population.hpp"

namespace semgp::detail {

// The measures of the two papers. Each costs nothing unless it is asked for.
class Diagnostics {
 public:
  Diagnostics(const Context& context, const PopulationSettings& settings,
              std::size_t change_generations);

  // Mean dimension distribution: Oliveira et al. 2016, equation 6.
  void record_mdd(Population& population);
  // Its authors measure the population that selection sees, which is after dispersion.
  void record_mdd_again(Population& population);
  // What each planned mutation adds to each row: Vanneschi et al. 2020, Figure 3.
  void record_changes(Population& population, const Slots& mutants);

  void hand_over(Outcome& outcome);
  void save(Writer& writer) const;
  void load(Reader& reader);

 private:
  Context context_;
  bool with_mdd_;
  std::vector<double> mdd_, changes_;
};

}  // namespace semgp::detail
