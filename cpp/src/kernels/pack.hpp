// One register of numbers, and arithmetic on it, for the instruction set and precision being built.
// Only the loops include this. All of it has internal linkage and none of it calls an inline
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

#ifdef SEMGP_SINGLE
using Real = float;
using RealBits = std::uint32_t;
#else
using Real = double;
using RealBits = std::uint64_t;
#endif
constexpr bool kSingle = sizeof(Real) == sizeof(float);
constexpr int kMantissaBits = kSingle ? 23 : 52;
constexpr RealBits kExponentBias = kSingle ? 127 : 1023;
constexpr RealBits kSignBit = RealBits{1} << (8 * sizeof(Real) - 1);
constexpr Real kInfinity = __builtin_inff();

constexpr std::size_t kWidth = kPackBytes / sizeof(Real);
constexpr std::size_t kPackWords = kPackBytes / sizeof(double);
constexpr std::size_t kFloatWidth = kPackBytes / sizeof(float);

using Pack = Real __attribute__((vector_size(kPackBytes)));
using Bits = RealBits __attribute__((vector_size(kPackBytes)));
using DoublePack = double __attribute__((vector_size(kPackBytes)));
using FloatPack = float __attribute__((vector_size(kPackBytes)));
using FloatBits = std::uint32_t __attribute__((vector_size(kPackBytes)));

inline Pack splat(double value) { return static_cast<Real>(value) - Pack{}; }
inline FloatPack splat_float(float value) { return value - FloatPack{}; }
inline DoublePack load(const double* from) { return *reinterpret_cast<const DoublePack*>(from); }
inline FloatPack load(const float* from) { return *reinterpret_cast<const FloatPack*>(from); }
inline void store(double* to, DoublePack pack) { *reinterpret_cast<DoublePack*>(to) = pack; }
inline void store(float* to, FloatPack pack) { *reinterpret_cast<FloatPack*>(to) = pack; }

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

// fused is a b + c. The build turns contraction off, so these are the only fused operations.
// lesser and greater give b if either is NaN.
#if defined(SEMGP_AVX512)
inline DoublePack fused(DoublePack a, DoublePack b, DoublePack c) {
  return _mm512_fmadd_pd(a, b, c);
}
inline FloatPack fused(FloatPack a, FloatPack b, FloatPack c) { return _mm512_fmadd_ps(a, b, c); }
inline double fused(double a, double b, double c) { return __builtin_fma(a, b, c); }
inline DoublePack lesser(DoublePack a, DoublePack b) { return _mm512_maskz_min_pd(0xff, a, b); }
inline FloatPack lesser(FloatPack a, FloatPack b) { return _mm512_maskz_min_ps(0xffff, a, b); }
inline DoublePack greater(DoublePack a, DoublePack b) { return _mm512_maskz_max_pd(0xff, a, b); }
inline FloatPack greater(FloatPack a, FloatPack b) { return _mm512_maskz_max_ps(0xffff, a, b); }
inline DoublePack root(DoublePack a) { return _mm512_maskz_sqrt_pd(0xff, a); }
inline FloatPack root(FloatPack a) { return _mm512_maskz_sqrt_ps(0xffff, a); }
#elif defined(SEMGP_AVX2)
inline DoublePack fused(DoublePack a, DoublePack b, DoublePack c) {
  return _mm256_fmadd_pd(a, b, c);
}
inline FloatPack fused(FloatPack a, FloatPack b, FloatPack c) { return _mm256_fmadd_ps(a, b, c); }
inline double fused(double a, double b, double c) { return __builtin_fma(a, b, c); }
inline DoublePack lesser(DoublePack a, DoublePack b) { return _mm256_min_pd(a, b); }
inline FloatPack lesser(FloatPack a, FloatPack b) { return _mm256_min_ps(a, b); }
inline DoublePack greater(DoublePack a, DoublePack b) { return _mm256_max_pd(a, b); }
inline FloatPack greater(FloatPack a, FloatPack b) { return _mm256_max_ps(a, b); }
inline DoublePack root(DoublePack a) { return _mm256_sqrt_pd(a); }
inline FloatPack root(FloatPack a) { return _mm256_sqrt_ps(a); }
#else
template <class Number>
Number fused(Number a, Number b, Number c) {
  return a * b + c;
}
inline Pack lesser(Pack a, Pack b) { return a < b ? a : b; }
inline Pack greater(Pack a, Pack b) { return a > b ? a : b; }
inline Pack root(Pack a) {
  for (std::size_t lane = 0; lane < kWidth; ++lane) {
    a[lane] = kSingle ? __builtin_sqrtf(static_cast<float>(a[lane]))
                      : static_cast<Real>(__builtin_sqrt(a[lane]));
  }
  return a;
}
#endif

// Keeps z within the limit, and NaN as it is.
inline Pack clamped(Pack z, double limit) {
  return greater(splat(-limit), lesser(splat(limit), z));
}

// The polynomial in x with these coefficients, from the constant up.
template <class... Higher>
inline Pack polynomial(Pack x, double constant, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    static_cast<void>(x);
    return splat(constant);
  } else {
    return fused(polynomial(x, higher...), x, splat(constant));
  }
}

#ifdef SEMGP_AVX2
// For a finite x >= 1, an h such that t = x h^2 lies in [3/4, 27/32], where a short polynomial fits
// 1 / sqrt(t). The processor's own estimate of that root differs by vendor.
inline Pack with_halved_exponent(Pack x) {
  return (Pack)(static_cast<RealBits>(kSingle ? 0x5f200000 : 0x5fe4000000000000) - ((Bits)x >> 1));
}

// 1 / sqrt(x), to 14 bits.
inline Pack estimated_inverse_root(Pack x) {
  const Pack h = with_halved_exponent(x);
  return h * polynomial(x * h * h, 2.102355, -1.760929, 0.663153);
}
#endif

// From 14 bits of it in y. The series of (1 - e)^(-1/2) in e = 1 - x y^2 gives the rest.
inline Pack refined_inverse_root(Pack x, Pack y) {
  const Pack e = fused(-(x * y), y, splat(1));
  return fused(y * e, polynomial(e, 1.0 / 2, 3.0 / 8, 5.0 / 16), y);
}

// 1 / sqrt(x), for a finite x >= 1.
inline Pack finite_inverse_root(Pack x) {
#if defined(SEMGP_AVX512) && !defined(SEMGP_SINGLE)
  return refined_inverse_root(x, _mm512_maskz_rsqrt14_pd(0xff, x));
#elif defined(SEMGP_AVX2) && !defined(SEMGP_SINGLE)
  return refined_inverse_root(x, estimated_inverse_root(x));
#elif defined(SEMGP_AVX512)
  const Pack y = _mm512_maskz_rsqrt14_ps(0xffff, x);
  return fused(y * 0.5f, fused(-(x * y), y, splat(1)), y);
#else
  return 1 / root(x);
#endif
}

inline Pack inverse_root(Pack x) { return x == kInfinity ? Pack{} : finite_inverse_root(x); }

// 1 / sqrt(x) to about 1e-4 or better.
inline FloatPack rough_inverse_root(FloatPack x) {
#if defined(SEMGP_AVX512)
  return _mm512_maskz_rsqrt14_ps(0xffff, x);
#else
  // Halving the exponent, then Newton's method. The processor's own estimate differs by vendor.
  FloatPack y = (FloatPack)(0x5f375a86 - ((FloatBits)x >> 1));
  const FloatPack half = -0.5f * x;
  y *= fused(half * y, y, splat_float(1.5f));
  return y * fused(half * y, y, splat_float(1.5f));
#endif
}

#ifndef SEMGP_SINGLE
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
#endif

}  // namespace
}  // namespace semgp::detail
