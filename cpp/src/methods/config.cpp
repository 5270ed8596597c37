#include "semgp/config.hpp"

#include "kernels/kernels.hpp"
#include "neighbours/kd_tree.hpp"
#include "support/workers.hpp"

namespace semgp {

using namespace detail;

std::string version() { return SEMGP_VERSION; }

Config config() {
  Config found{kernels().name, {}, allowed_threads(), KdTree::available()};
  for (const Kernels* const* set = supported_kernels(); *set; ++set) {
    found.available_kernels.emplace_back((*set)->name);
  }
  return found;
}

}  // namespace semgp
