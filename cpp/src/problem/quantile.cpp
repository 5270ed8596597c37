// Radix selection: each pass adds up the weights by one more byte of the values, so it is exact,
// and the ranks exchange 256 sums at a time.
#include "problem/quantile.hpp"

#include <array>
#include <cstring>
#include <numeric>

#include "support/random.hpp"

namespace semgp::detail {
namespace {

constexpr std::uint64_t kSign = std::uint64_t{1} << 63;

// As whole numbers, these are in the order of the values.
std::uint64_t ordered_bits(double value) {
  const std::uint64_t bits = bits_of(value);
  return bits & kSign ? ~bits : bits | kSign;
}

}  // namespace

double weighted_quantile(const double* values, const double* weights, std::size_t n, double share,
                         const Reducer& reducer) {
  std::uint64_t found = 0;
  double wanted = 0;
  for (int shift = 56; shift >= 0; shift -= 8) {
    std::array<double, 256> sums{};
    for (std::size_t i = 0; i < n; ++i) {
      const std::uint64_t leading = ordered_bits(values[i]) >> shift;
      if (leading >> 8 == found) sums[leading & 255] += weights ? weights[i] : 1;
    }
    reducer.sum(sums.data(), sums.size());
    if (shift == 56) wanted = share * std::accumulate(sums.begin(), sums.end(), 0.0);
    std::size_t last = sums.size();  // rounding must not carry the search past the last value
    while (last > 0 && sums[last - 1] == 0) --last;
    if (last == 0) return 0;
    std::size_t byte = 0;
    while (byte + 1 < last && (sums[byte] == 0 || sums[byte] < wanted)) wanted -= sums[byte++];
    found = found << 8 | byte;
  }
  found = found & kSign ? found ^ kSign : ~found;
  double value;
  std::memcpy(&value, &found, sizeof value);
  return value;
}

}  // namespace semgp::detail
