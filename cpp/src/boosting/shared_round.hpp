#pragma once

#include <optional>

#include "boosting/booster.hpp"
#include "support/workers.hpp"

namespace semgp::detail {

// Takes individuals that have begun a round through it together, on rows that lie on several ranks.
// Each term's shape is searched for on one rank's rows, and its steps are fitted on everyone's.
void run_shared_round(std::vector<std::optional<Booster>>& boosters, const Problem& problem,
                      const Workers& workers, std::size_t done, std::size_t last);

}  // namespace semgp::detail
