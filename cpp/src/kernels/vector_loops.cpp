// The loops over semantic vectors. Built for each instruction set, SEMGP_SET, in each precision.
#include "kernels/functions.hpp"
#include "kernels/kernels.hpp"
#include "kernels/sums.hpp"

namespace semgp::detail {
namespace {

constexpr std::size_t kLineRows = 64 / sizeof(Real);

inline const Real* rows_of(const Word* words) { return reinterpret_cast<const Real*>(words); }
inline Real* rows_of(Word* words) { return reinterpret_cast<Real*>(words); }

inline Pack load(Operand operand, std::size_t row) {
  return load(rows_of(operand.values) + row * operand.stride);
}

// Four packs at a time, so that the processor can overlap their long chains of arithmetic.
template <auto function, class... Operands>
[[gnu::always_inline]] inline void map(Word* words, std::size_t count, Operands... operands) {
  Real* out = rows_of(words);
  const Real* end = rows_of(words + count);
  for (; out + 4 * kWidth <= end; out += 4 * kWidth) {
    const Pack a = function(load(operands, 0)...), b = function(load(operands, kWidth)...),
               c = function(load(operands, 2 * kWidth)...),
               d = function(load(operands, 3 * kWidth)...);
    store(out, a);
    store(out + kWidth, b);
    store(out + 2 * kWidth, c);
    store(out + 3 * kWidth, d);
    ((operands.values += operands.stride * 4 * kPackWords), ...);
  }
  for (std::size_t i = 0; out + i < end; i += kWidth)
    store(out + i, function(load(operands, i)...));
}

template <class... Packs>
constexpr std::size_t operand_count(Pack (*)(Packs...)) {
  return sizeof...(Packs);
}

template <auto function>
[[gnu::flatten]] void elementwise(const Operand* in, Word* out, std::size_t words) {
  constexpr std::size_t count = operand_count(function);
  if constexpr (count == 1) map<function>(out, words, in[0]);
  if constexpr (count == 2) map<function>(out, words, in[0], in[1]);
  if constexpr (count == 3) map<function>(out, words, in[0], in[1], in[2]);
  if constexpr (count == 4) map<function>(out, words, in[0], in[1], in[2], in[3]);
}

#ifdef SEMGP_AVX2
// Writes finish(half of gate(z), damping_of(z), row) for z = argument(row). Without an instruction
// for it, that root is a chain of operations too long for the processor to overlap with the next.
// So each stage has a short loop of its own. Returns the words done: it stops where z is huge or
// not finite.
template <class Argument, class Finish>
[[gnu::always_inline]] inline std::size_t map_in_stages(Word* out, std::size_t words,
                                                        Argument argument, Finish finish) {
  constexpr std::size_t kChunk = 32, kLinePacks = kLineRows / kWidth;
  HalfGate halves[kChunk];
  Pack estimates[kChunk];
  for (std::size_t done = 0; done < words; done += kChunk * kPackWords) {
    const std::size_t left = (words - done) / kPackWords, packs = left < kChunk ? left : kChunk;
    const std::size_t first = done / kPackWords * kWidth;
    Pack totals[kLinePacks] = {};
    for (std::size_t line = 0; line < packs; line += kLinePacks) {
      for (std::size_t j = 0, k = line; j < kLinePacks; ++j, ++k) {
        const Pack z = argument(first + k * kWidth), x = fused(z, z, splat(1));
        halves[k] = begin_gate(z, x);
        totals[j] += x;
      }
    }
    if (!(sum_lanes(totals[0] + totals[1]) < kGateLimit)) return done;
#pragma GCC unroll 2
    for (std::size_t k = 0; k < (kSingle ? 0 : packs); ++k)
      estimates[k] = estimated_inverse_root(halves[k].x);
#pragma GCC unroll 2
    for (std::size_t k = 0, row = first; k < packs; ++k, row += kWidth)
      store(rows_of(out) + row,
            finish(halves[k], kSingle ? Pack{} : refined_inverse_root(halves[k].x, estimates[k]),
                   row));
  }
  return words;
}

inline Operand past(Operand operand, std::size_t words) {
  return {operand.values + words * operand.stride, operand.stride};
}

template <>
[[gnu::flatten]] void elementwise<gated_of>(const Operand* in, Word* out, std::size_t words) {
  const Operand a = in[0], b = in[1], c = in[2], d = in[3];
  const auto with_factor = [&](auto factor) {
    const Pack cut = load(c, 0), slope = load(d, 0);
    return map_in_stages(
        out, words, [=](std::size_t row) { return (load({b.values, 1}, row) - cut) * slope; },
        [=](HalfGate half, Pack damping, std::size_t row) {
          return factor(row) * finish_gate(half, damping);
        });
  };
  // A plan for one row has another gate in each lane, and too few to be worth it.
  const std::size_t done =
      !b.stride || c.stride || d.stride ? 0
      : a.stride ? with_factor([=](std::size_t row) { return load({a.values, 1}, row); })
                 : with_factor([constant = load(a, 0)](std::size_t) { return constant; });
  map<gated_of>(out + done, words - done, past(a, done), past(b, done), past(c, done),
                past(d, done));
}

#ifndef SEMGP_SINGLE
template <>
[[gnu::flatten]] void elementwise<aq_of>(const Operand* in, Word* out, std::size_t words) {
  const Operand a = in[0], b = in[1];
  const std::size_t done =
      !b.stride
          ? 0
          : map_in_stages(
                out, words, [=](std::size_t row) { return load({b.values, 1}, row); },
                [=](HalfGate, Pack damping, std::size_t row) { return load(a, row) * damping; });
  map<aq_of>(out + done, words - done, past(a, done), past(b, done));
}
#endif
#endif

template <bool squared>
double loss(const Word* values, const Word* target, const Word* weights, std::size_t n) {
  const auto total = [=](auto weighted) {
    const auto residual_at = [=](std::size_t i) {
      return load(rows_of(values) + i) - load(rows_of(target) + i);
    };
    return sum_rows(n, residual_at, [=](Pack sum, Pack residual, std::size_t i) {
      return squared ? fused(weighted(residual, i), residual, sum)
                     : sum + weighted(abs_of(residual), i);
    });
  };
  if (weights) return total([=](Pack a, std::size_t i) { return a * load(rows_of(weights) + i); });
  return total([](Pack a, std::size_t) { return a; });
}

// Writes make(i) for each pack in turn, and scores it if there is a target.
template <class Make>
[[gnu::always_inline]] inline double produce(Word* words, const Word* target, std::size_t n,
                                             Make make) {
  Real* out = rows_of(words);
  double sum = 0;
  std::size_t done = 0;
  if (target) {
    sum = sum_rows(n, make, [=](Pack total, Pack value, std::size_t i) {
      const Pack residual = value - load(rows_of(target) + i);
      store(out + i, value);
      return fused(residual, residual, total);
    });
    done = (n + kWidth - 1) / kWidth * kWidth;
  }
  for (; done < n || done % kLineRows != 0; done += kWidth) store(out + done, make(done));
  return sum;
}

// Writes mix(a, b, c). In the usual case of three vectors the compiler knows the strides.
template <class Mix>
[[gnu::always_inline]] inline double mix_three(const Operand* in, bool squash, Word* out,
                                               const Word* target, std::size_t n, Mix mix) {
  const Operand a = in[0], b = in[1], c = in[2];
  if (squash) {
    return produce(out, target, n, [=](std::size_t i) {
      return mix(load(a, i), load(b, i), logistic_of(load(c, i)));
    });
  }
  if (a.stride & b.stride & c.stride) {
    return produce(out, target, n, [=](std::size_t i) {
      return mix(load({a.values, 1}, i), load({b.values, 1}, i), load({c.values, 1}, i));
    });
  }
  return produce(out, target, n,
                 [=](std::size_t i) { return mix(load(a, i), load(b, i), load(c, i)); });
}

[[gnu::flatten]] double blend(const Operand* abc, bool squash, Word* out, const Word* target,
                              std::size_t n) {
  return mix_three(abc, squash, out, target, n,
                   [](Pack a, Pack b, Pack c) { return blend_of(a, b, c); });
}

[[gnu::flatten]] double nudge(const Operand* abc, bool squash, double step, Word* out,
                              const Word* target, std::size_t n) {
  return mix_three(abc, squash, out, target, n,
                   [step](Pack a, Pack b, Pack c) { return nudge_of(a, b, c, splat(step)); });
}

#ifndef SEMGP_SINGLE
using Draws = Bits;

// xoshiro256+ (Blackman and Vigna 2021), with a generator in each lane. Its three weak bits
// are the last digits of a draw.
class LaneRandom {
 public:
  explicit LaneRandom(std::uint64_t seed) {
    Draws counter{};
    for (std::size_t lane = 0; lane < kPackWords; ++lane) counter[lane] = lane;
    for (Draws& word : state_) {
      counter += kPackWords;
      word = seed + counter * 0x9e3779b97f4a7c15;
      word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9;
      word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
      word ^= word >> 31;
    }
  }

  Draws next() {
    const Draws result = state_[0] + state_[3];
    const Draws shifted = state_[1] << 17;
    state_[2] ^= state_[0];
    state_[3] ^= state_[1];
    state_[1] ^= state_[2];
    state_[0] ^= state_[3];
    state_[2] ^= shifted;
    state_[3] = (state_[3] << 45) | (state_[3] >> 19);
    return result;
  }

 private:
  Draws state_[4];
};

[[gnu::flatten]] double noise(Operand a, std::uint64_t seed, double step, Word* out,
                              const Word* target, std::size_t n) {
  LaneRandom random(seed);
  Draws bits{};
  const Pack scale = splat(step * kDrawUnit);
  // Each word gives two draws of 32 bits.
  return produce(out, target, n, [&](std::size_t i) {
    const bool second = i & kWidth;
    if (!second) bits = random.next();
    return fused(signed_draw(bits, second), scale, load(a, i));
  });
}
#else
constexpr std::nullptr_t noise = nullptr;
#endif

inline Pack side_of(Pack value, Pack target) {
  return value > target ? splat(1) : value < target ? splat(-1) : Pack{};
}

template <Pack (*score)(Pack, Pack)>
void tally(const Word* values, const Word* target, Word* counts, std::size_t n) {
  for (std::size_t i = 0; i < n; i += kWidth) {
    store(rows_of(counts) + i,
          load({counts, 1}, i) + score(load({values, 1}, i), load({target, 1}, i)));
  }
}

void narrow(const double* values, Word* out, std::size_t n) {
  Real* rows = rows_of(out);
  for (std::size_t i = 0; i < n; ++i) rows[i] = static_cast<Real>(values[i]);
  for (std::size_t i = n; i % kLineRows != 0; ++i) rows[i] = rows[n - 1];
}

void widen(const Word* values, double* out, std::size_t n) {
  for (std::size_t i = 0; i < n; ++i) out[i] = rows_of(values)[i];
}

}  // namespace

extern const VectorKernels SEMGP_TABLE = {
    sizeof(Word) / sizeof(Real),
    {
#define SEMGP_SPECIAL(...) nullptr,
#define SEMGP_PRIMITIVE(code, op, ...) elementwise<op##_of>,
#include "semgp/detail/primitive_table.hpp"
    },
    elementwise<damping_of>,
    blend,
    nudge,
    noise,
    loss<true>,
    loss<false>,
    tally<side_of>,
    tally<at_least_of>,
    narrow,
    widen,
};

}  // namespace semgp::detail
