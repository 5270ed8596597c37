#pragma once

#include "evolution/breeder.hpp"
#include "operators/dispersion.hpp"

namespace semgp::detail {

BreedingPlan gsgp_plan(const GsgpSettings& settings);

// Whether the run needs nothing of the rows but the squared errors of weighted sums of its trees.
bool can_fold(const GsgpSettings& settings);
std::unique_ptr<Method> make_folded_gsgp(const GsgpSettings& settings, const Context& context);

class Gsgp : public Breeder {
 public:
  Gsgp(const Context& context, const GsgpSettings& settings)
      : Breeder(context, settings, gsgp_plan(settings)), dispersion_(context, settings) {}

  void advance(std::size_t generation) override {
    if (dispersion_.apply(population_, generation)) {
      score();
      diagnostics_.record_mdd_again(population_);
    }
    Breeder::advance(generation);
  }

 private:
  Dispersion dispersion_;
};

}  // namespace semgp::detail
