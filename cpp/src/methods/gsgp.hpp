#pragma once

#include "evolution/breeder.hpp"
#include "operators/dispersion.hpp"

namespace semgp::detail {

BreedingPlan gsgp_plan(const GsgpSettings& settings);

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
