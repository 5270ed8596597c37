#include <array>
#include <cstdlib>
#include <string>

#include "kernels/kernels.hpp"
#include "support/buffer.hpp"
#include "support/text.hpp"

namespace semgp::detail {

extern const Kernels baseline_kernels;
#ifdef SEMGP_X86_KERNELS
extern const Kernels avx2_kernels;
extern const Kernels avx512_kernels;
#endif

const Kernels* const* supported_kernels() {
  static const auto sets = [] {
    std::array<const Kernels*, 4> found{&baseline_kernels};
#ifdef SEMGP_X86_KERNELS
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
      found[1] = &avx2_kernels;
      if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq")) {
        found[2] = &avx512_kernels;
      }
    }
#endif
    return found;
  }();
  return sets.data();
}

std::size_t words_for(const VectorKernels& precision, std::size_t rows) {
  return padded(precision.rows_per_word == 1 ? rows : (rows + 1) / 2);
}

const Kernels& kernels() {
  static const Kernels* const chosen = [] {
    const char* pinned = std::getenv("SEMGP_KERNELS");
    const Kernels* found = nullptr;
    std::string names;
    for (const Kernels* const* set = supported_kernels(); *set; ++set) {
      if (!pinned || !*pinned || std::string(pinned) == (*set)->name) found = *set;
      names += text(names.empty() ? "" : ", ", (*set)->name);
    }
    if (!found) fail("SEMGP_KERNELS is '", pinned, "', but this processor runs only: ", names);
    return found;
  }();
  return *chosen;
}

}  // namespace semgp::detail
