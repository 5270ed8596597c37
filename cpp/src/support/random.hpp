#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace semgp::detail {

// The output function of SplitMix64 (Steele, Lea and Flood 2014).
constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

inline std::uint64_t bits_of(double value) {
  std::uint64_t bits;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

// What a hash takes of a cell. Gaps are alike, whichever NaN stands for them.
inline std::uint64_t bits_of_cell(double cell) { return std::isnan(cell) ? 1 : bits_of(cell); }

// Keeps the streams of one generation and slot apart.
enum class Purpose : std::uint64_t {
  offspring = 1,
  dispersion,
  pool,
  constants,
  folds,
  span,
  generation
};

// A stream for each (seed, generation, slot), so that no result depends on the threads.
// The draws are our own because the standard distributions differ between platforms.
class Random {
 public:
  Random(std::uint64_t seed, std::uint64_t generation, std::uint64_t slot,
         Purpose purpose = Purpose::offspring)
      : state_(scramble(scramble(scramble(seed + kGamma) + generation) +
                        (static_cast<std::uint64_t>(purpose) << 56) + slot)) {}

  std::uint64_t bits() { return scramble(state_ += kGamma); }
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  double log_uniform(double low, double high) { return low * std::pow(high / low, uniform()); }
  bool coin() { return bits() >> 63; }
  bool chance(double probability) { return uniform() < probability; }
  double sign() { return coin() ? 1 : -1; }

  // In [0, count), for counts below 2^32.
  std::uint32_t below(std::size_t count) {
    return static_cast<std::uint32_t>(((bits() >> 32) * count) >> 32);
  }

 private:
  static constexpr std::uint64_t kGamma = 0x9e3779b97f4a7c15;
  std::uint64_t state_;
};

}  // namespace semgp::detail
