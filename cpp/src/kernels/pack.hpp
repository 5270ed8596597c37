// One register of numbers, and arithmetic on it, for the instruction set being built.
// Only loops.cpp includes this. All of it has internal linkage and none of it calls an inline
// function of the standard library: the linker could merge such code across instruction sets.
#pragma once

#include <cstddef>
#include <cstdint>

#ifdef __AVX2__
#include <immintrin.h>
#endif

namespace semgp::detail {
namespace {

#if defined(SEMGP_AVX512)
constexpr std::size_t kPackBytes = 64;
#elif defined(SEMGP_AVX2)
constexpr std::size_t kPackBytes = 32;
#else
constexpr std::size_t kPackBytes = 16;
#endif
constexpr std::size_t kWidth = kPackBytes / sizeof(double);
constexpr std::size_t kFloatWidth = kPackBytes / sizeof(float);

using Pack = double __attribute__((vector_size(kPackBytes)));
using Bits = std::uint64_t __attribute__((vector_size(kPackBytes)));
using FloatPack = float __attribute__((vector_size(kPackBytes)));
using FloatBits = std::uint32_t __attribute__((vector_size(kPackBytes)));

inline Pack splat(double value) { return value - Pack{}; }
inline FloatPack splat(float value) { return value - FloatPack{}; }
inline Pack load(const double* from) { return *reinterpret_cast<const Pack*>(from); }
inline FloatPack load(const float* from) { return *reinterpret_cast<const FloatPack*>(from); }
inline void store(double* to, Pack pack) { *reinterpret_cast<Pack*>(to) = pack; }
inline void store(float* to, FloatPack pack) { *reinterpret_cast<FloatPack*>(to) = pack; }
inline Pack absolute(Pack a) { return (Pack)((Bits)a & ~(std::uint64_t{1} << 63)); }

// Sixteen bytes at a time first, which keeps the chain of dependent additions short.
template <class Vector>
auto sum_lanes(Vector pack) {
  using Number = decltype(+pack[0]);
  typedef Number Part __attribute__((vector_size(16)));
  Part parts[kPackBytes / 16];
  __builtin_memcpy(parts, &pack, kPackBytes);
  for (std::size_t k = 1; k < kPackBytes / 16; ++k) parts[0] += parts[k];
  Number total = parts[0][0];
  for (std::size_t lane = 1; lane < 16 / sizeof(Number); ++lane) total += parts[0][lane];
  return total;
}

// a b + c. The build turns contraction off, so these are the only fused operations.
#if defined(SEMGP_AVX512)
inline Pack fused(Pack a, Pack b, Pack c) { return _mm512_fmadd_pd(a, b, c); }
inline FloatPack fused(FloatPack a, FloatPack b, FloatPack c) { return _mm512_fmadd_ps(a, b, c); }
inline double fused(double a, double b, double c) { return __builtin_fma(a, b, c); }
#elif defined(SEMGP_AVX2)
inline Pack fused(Pack a, Pack b, Pack c) { return _mm256_fmadd_pd(a, b, c); }
inline FloatPack fused(FloatPack a, FloatPack b, FloatPack c) { return _mm256_fmadd_ps(a, b, c); }
inline double fused(double a, double b, double c) { return __builtin_fma(a, b, c); }
#else
template <class Number>
Number fused(Number a, Number b, Number c) {
  return a * b + c;
}
#endif

#if defined(SEMGP_AVX512)
inline Pack inverse_root_to_14_bits(Pack x) { return _mm512_maskz_rsqrt14_pd(0xff, x); }
#elif defined(SEMGP_AVX2)
// Halving the exponent leaves t = x y^2 in [3/4, 27/32], where a minimax parabola fits 1 / sqrt(t).
inline Pack inverse_root_to_14_bits(Pack x) {
  const Pack y = (Pack)(0x5fe4000000000000 - ((Bits)x >> 1));
  const Pack t = x * y * y;
  return y * fused(fused(splat(0.663153), t, splat(-1.760929)), t, splat(2.102355));
}
#endif

// 1 / sqrt(x), for x >= 1.
inline Pack inverse_root(Pack x) {
#if defined(SEMGP_AVX512) || defined(SEMGP_AVX2)
  // An estimate y, times the series of (1 - e)^(-1/2) in its error e = 1 - x y^2.
  const Pack y = inverse_root_to_14_bits(x);
  const Pack e = fused(-(x * y), y, splat(1.0));
  const Pack series = fused(fused(splat(5.0 / 16), e, splat(3.0 / 8)), e, splat(0.5));
  return x == __builtin_inf() ? Pack{} : fused(y * e, series, y);
#else
  for (std::size_t lane = 0; lane < kWidth; ++lane) x[lane] = __builtin_sqrt(x[lane]);
  return 1.0 / x;
#endif
}

// 1 / sqrt(x) to about 1e-4 or better.
inline FloatPack rough_inverse_root(FloatPack x) {
#if defined(SEMGP_AVX512)
  return _mm512_maskz_rsqrt14_ps(0xffff, x);
#else
  // Halving the exponent, then Newton's method. The processor's own estimate differs by vendor.
  FloatPack y = (FloatPack)(0x5f375a86 - ((FloatBits)x >> 1));
  const FloatPack half = -0.5f * x;
  y *= fused(half * y, y, splat(1.5f));
  return y * fused(half * y, y, splat(1.5f));
#endif
}

// One half of the random bits as numbers that, times kDrawUnit, are uniform in [-1, 1).
#if defined(SEMGP_AVX512)
constexpr double kDrawUnit = 0x1p-63;
inline Pack signed_draw(Bits bits, bool second) {
  return _mm512_cvtepi64_pd((__m512i)(second ? bits << 32 : bits));
}
#else
constexpr double kDrawUnit = 0x1p-31;
inline Pack signed_draw(Bits bits, bool second) {
  // 32 bits go under the top half of 2^52, whose last bit counts units.
#if defined(SEMGP_AVX2)
  const __m256i low = (__m256i)bits, top = _mm256_set1_epi32(0x43300000);
  bits = (Bits)(second ? _mm256_unpackhi_epi32(low, top) : _mm256_unpacklo_epi32(low, top));
#else
  bits = (second ? bits & 0xffffffff : bits >> 32) | 0x4330000000000000;
#endif
  return (Pack)bits - (0x1p52 + 0x1p31);
}
#endif

// Keeps z within the limit, and NaN as it is.
inline Pack clamped(Pack z, double limit) {
#if defined(SEMGP_AVX512)
  return _mm512_maskz_max_pd(0xff, splat(-limit), _mm512_maskz_min_pd(0xff, splat(limit), z));
#elif defined(SEMGP_AVX2)
  return _mm256_max_pd(splat(-limit), _mm256_min_pd(splat(limit), z));
#else
  z = limit < z ? splat(limit) : z;
  return -limit > z ? splat(-limit) : z;
#endif
}

inline Pack damping_of(Pack a) { return inverse_root(fused(a, a, splat(1.0))); }

// With -z = k ln 2 + r, exp(-z) = 2^k (even + odd) / (even - odd) by the [6/6] Pade approximant
// of exp(r), so that the logistic needs one division in all. NaN passes through.
inline Pack logistic_of(Pack z) {
  constexpr double kLimit = 600;  // keeps products with the result clear of subnormal numbers
  constexpr double kRounder = 0x1.8p52 + 1023;  // leaves k, biased, in the low bits
  z = clamped(z, kLimit);
  const Pack rounded = fused(z, splat(-0x1.71547652b82fep0), splat(kRounder));
  const Pack k = rounded - kRounder;
  const Pack minus_r = fused(k, splat(0x1.a39ef35793c76p-33), fused(k, splat(0x1.62e42feep-1), z));
  const Pack r2 = minus_r * minus_r;
  const Pack even = fused(fused(r2 + 840.0, r2, splat(75600.0)), r2, splat(665280.0));
  const Pack minus_odd =
      minus_r * fused(fused(splat(42.0), r2, splat(10080.0)), r2, splat(332640.0));
  const Pack below = even + minus_odd;
  return below / fused((Pack)((Bits)rounded << 52), even - minus_odd, below);
}

}  // namespace
}  // namespace semgp::detail
