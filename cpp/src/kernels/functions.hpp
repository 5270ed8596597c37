// The kernel of each row of detail/primitive_table.hpp, on one pack. NaN passes through all but the
// tests, and a lane's result never depends on the other lanes.
#pragma once

#include "kernels/pack.hpp"
#include "semgp/detail/token.hpp"

namespace semgp::detail {
namespace {

// Adding this rounds to a whole number, and leaves that number in the low bits.
constexpr double kRounder = kSingle ? 0x1.8p23 : 0x1.8p52;
// ln 2 in two parts, of which the first times a small whole number is exact (Cody and Waite 1980).
constexpr double kLn2High = kSingle ? 0x1.62e4p-1 : 0x1.62e42feep-1;
constexpr double kLn2Low = kSingle ? 0x1.7f7d1cp-20 : 0x1.a39ef35793c76p-33;

inline Pack add_of(Pack a, Pack b) { return a + b; }
inline Pack subtract_of(Pack a, Pack b) { return a - b; }
inline Pack multiply_of(Pack a, Pack b) { return a * b; }
inline Pack divide_of(Pack a, Pack b) { return b == 0 ? splat(1) : a / b; }
inline Pack abs_of(Pack a) { return (Pack)((Bits)a & ~kSignBit); }
inline Pack square_of(Pack a) { return a * a; }
inline Pack sqrt_of(Pack a) { return root(abs_of(a)); }
inline Pack sign_of(Pack a) { return a > 0 ? splat(1) : a < 0 ? splat(-1) : a; }
inline Pack inverse_of(Pack a) { return a == 0 ? Pack{} : 1 / a; }
inline Pack bump_of(Pack a) { return 1 / (1 + abs_of(a)); }
inline Pack blend_of(Pack a, Pack b, Pack c) { return fused(c, a, (1 - c) * b); }
inline Pack nudge_of(Pack a, Pack b, Pack c, Pack v) { return fused(v, b - c, a); }

inline Pack min_of(Pack a, Pack b) { return lesser(b, a); }
inline Pack max_of(Pack a, Pack b) { return greater(b, a); }
inline Pack fill_of(Pack a, Pack b) { return a == a ? a : b; }
inline Pack is_gap_of(Pack a) { return a == a ? Pack{} : splat(1); }
inline Pack equals_of(Pack a, Pack b) { return a == b ? splat(1) : Pack{}; }
inline Pack at_least_of(Pack a, Pack b) { return max_of(a, b) == a ? splat(1) : Pack{}; }
inline Pack where_of(Pack a, Pack b, Pack c) { return a == 0 ? c : b; }

inline Pack damping_of(Pack a) { return inverse_root(fused(a, a, splat(1))); }
inline Pack aq_of(Pack a, Pack b) { return a * damping_of(b); }
// Past the limit the gate is 0 or 1 to the last bit, and a's square would overflow.
constexpr double kGateLimit = kSingle ? 1e18 : 1e150;
// In two halves, so that a loop can run the first on many rows before the second.
struct HalfGate {
  Pack z, x;
};
#if defined(SEMGP_AVX2) && defined(SEMGP_SINGLE)
// The divider would be slower. From z h and x h^2, a cubic gives the gate to 3e-7.
inline HalfGate begin_gate(Pack z, Pack x) {
  const Pack h = with_halved_exponent(x);
  return {z * h, fused(x * h, h, splat(-51.0 / 64))};
}
inline Pack finish_gate(HalfGate half, Pack /*damping*/) {
  return fused(half.z, polynomial(half.x, 0.560111803, -0.351442194, 0.331606776, -0.347085129),
               splat(0.5));
}
#else
inline HalfGate begin_gate(Pack z, Pack x) { return {z, x}; }
inline Pack finish_gate(HalfGate half, Pack damping) {
  return fused(half.z * damping, splat(0.5), splat(0.5));
}
#endif
inline Pack gate_of(Pack a) {
  const Pack z = clamped(a, kGateLimit), x = fused(z, z, splat(1));
  return finish_gate(begin_gate(z, x), finite_inverse_root(x));
}
inline Pack gated_of(Pack a, Pack b, Pack c, Pack d) { return a * gate_of((b - c) * d); }
inline Pack gate_slope_of(Pack a) {
  const Pack damping = damping_of(a);
  return splat(0.5) * damping * damping * damping;
}

// With z = k ln 2 + r, exp(-z) = power (even - odd) / (even + odd), where power is 2^-k and the
// quotient is the [6/6] Pade approximant of exp(-r), or the [3/3] one in single precision.
// So the logistic, tanh and exp need one division each.
struct Decay {
  explicit Decay(Pack z) {
    constexpr double kBiasedRounder = kRounder + kExponentBias;
    const Pack rounded = fused(z, splat(-0x1.71547652b82fep0), splat(kBiasedRounder));
    const Pack minus_k = rounded - splat(kBiasedRounder);
    const Pack r = fused(minus_k, splat(kLn2Low), fused(minus_k, splat(kLn2High), z)), r2 = r * r;
    power = (Pack)((Bits)rounded << kMantissaBits);
    even = kSingle ? polynomial(r2, 120, 12)
                   : fused(fused(r2 + 840, r2, splat(75600)), r2, splat(665280));
    odd = r * (kSingle ? r2 + 60 : polynomial(r2, 332640, 10080, 42));
  }
  Pack power, even, odd;
};

inline Pack logistic_of(Pack z) {
  // The limit keeps products with the result clear of subnormal numbers.
  const Decay e(clamped(z, kSingle ? 30 : 600));
  const Pack below = e.even + e.odd;
  return below / fused(e.power, e.even - e.odd, below);
}

// (1 - exp(-2a)) / (1 + exp(-2a)), gathered so that nothing cancels near 0, where power is 1.
inline Pack tanh_of(Pack a) {
  const Decay e(clamped(a + a, 40));
  const Pack less = 1 - e.power, more = 1 + e.power;
  return fused(less, e.even, more * e.odd) / fused(more, e.even, less * e.odd);
}

inline Pack exp_of(Pack a) {
  const Decay e(-clamped(a, kExpLimit));
  return e.power * ((e.even - e.odd) / (e.even + e.odd));
}

// With |a| = 2^k m and m within a factor of sqrt(2) of 1, log m = 2 atanh(s) for
// s = (m - 1) / (m + 1), whose series falls by a factor of 34 a term.
inline Pack log_of(Pack a) {
  constexpr double kLeastNormal = kSingle ? 0x1p-126 : 0x1p-1022;
  const Pack size = abs_of(a);
  const auto subnormal = size < splat(kLeastNormal);
  const Bits bits = (Bits)(subnormal ? size * splat(0x1p60) : size);
  const Bits exponent =
      (bits + ((Bits)splat(1) - (Bits)splat(0.7071067811865476))) >> kMantissaBits;
  const Pack m = (Pack)(bits - ((exponent - kExponentBias) << kMantissaBits));
  const Pack k =
      (Pack)(exponent + (Bits)splat(kRounder)) -
      (subnormal ? splat(kRounder + kExponentBias + 60) : splat(kRounder + kExponentBias));
  const Pack s = (m - 1) / (m + 1), s2 = s * s;
  const Pack series = kSingle ? polynomial(s2, 2. / 3, 2. / 5, 2. / 7, 2. / 9)
                              : polynomial(s2, 2. / 3, 2. / 5, 2. / 7, 2. / 9, 2. / 11, 2. / 13,
                                           2. / 15, 2. / 17, 2. / 19);
  const Pack log =
      fused(k, splat(kLn2High), fused(s * s2, series, fused(k, splat(kLn2Low), s + s)));
  return size == 0 ? Pack{} : size < kInfinity ? log : size;
}

// sin(a + quarter_turns pi / 2) = (-1)^k sin r, where k pi is the multiple nearest the argument
// and r is the rest. pi / 2 comes in three parts, so that a - n pi / 2 loses no digits while n has
// at most 20 bits, or 12 in single precision. Beyond that the C library takes over.
template <int quarter_turns>
inline Pack sinusoid(Pack a) {
  constexpr double kHigh = kSingle ? 0x1.92p0 : 0x1.921fb544p0;
  constexpr double kMiddle = kSingle ? 0x1.fb4p-12 : 0x1.0b4611a6p-34;
  constexpr double kLow = kSingle ? 0x1.4442d2p-24 : 0x1.3198a2e037073p-69;
  const Pack rounded =
      fused(a, splat(0x1.45f306dc9c883p-2), splat(0.5 * quarter_turns)) + splat(kRounder);
  const Pack minus_n = fused(rounded - splat(kRounder), splat(-2), splat(quarter_turns));
  const Pack r =
      fused(minus_n, splat(kLow), fused(minus_n, splat(kMiddle), fused(minus_n, splat(kHigh), a)));
  const Pack r2 = r * r;
  const Pack tail = kSingle
                        ? splat(1. / 6227020800)
                        : polynomial(r2, 1. / 6227020800, -1. / 1307674368000, 1. / 355687428096e3,
                                     -1. / 121645100408832e3, 1. / 51090942171709440e3);
  const Pack series = fused(tail, r2, splat(-1. / 39916800));
  const Pack lead = polynomial(r2, -1. / 6, 1. / 120, -1. / 5040, 1. / 362880);
  const Pack sine = fused(r * r2, fused(series, (r2 * r2) * (r2 * r2), lead), r);
  Pack result = (Pack)((Bits)sine ^ ((Bits)rounded << (8 * sizeof(Real) - 1)));
  const Pack beyond = abs_of(a) > splat(kSingle ? 6000 : 1e6) ? splat(1) : Pack{};
  if (__builtin_expect(sum_lanes(beyond) > 0, 0)) {
    for (std::size_t lane = 0; lane < kWidth; ++lane) {
      if (beyond[lane] == 0) continue;
      result[lane] =
          static_cast<Real>(quarter_turns ? __builtin_cos(a[lane]) : __builtin_sin(a[lane]));
    }
  }
  return result;
}
inline Pack sin_of(Pack a) { return sinusoid<0>(a); }
inline Pack cos_of(Pack a) { return sinusoid<1>(a); }

// A law has few nodes, and must be right over the whole range of doubles: the C library serves.
template <class Function>
inline Pack by_lane(Pack a, Pack b, Function function) {
  for (std::size_t lane = 0; lane < kWidth; ++lane)
    a[lane] = static_cast<Real>(function(a[lane], b[lane]));
  return a;
}

inline Pack power_of(Pack a, Pack b) {
  return by_lane(a, b, [](double x, double y) { return y == -1 ? 1 / x : __builtin_pow(x, y); });
}
inline Pack logarithm_of(Pack a) {
  return a > 0 ? log_of(a) : a == 0 ? -splat(kInfinity) : splat(__builtin_nan(""));
}
inline Pack arcsine_of(Pack a) {
  return by_lane(a, a, [](double x, double) { return __builtin_asin(x); });
}
inline Pack arctangent_of(Pack a) {
  return by_lane(a, a, [](double x, double) { return __builtin_atan(x); });
}
inline Pack exponential_of(Pack a) {
  return by_lane(a, a, [](double x, double) { return __builtin_exp(x); });
}

}  // namespace
}  // namespace semgp::detail
