// Built once for each instruction set. SEMGP_SET is its name.
#include "kernels/kernels.hpp"
#include "kernels/pack.hpp"

namespace semgp::detail {
namespace {

constexpr std::size_t kLine = 8;

inline Pack load(Operand operand, std::size_t i) {
  return load(operand.values + i * operand.stride);
}

// Four packs at a time, so that the processor can overlap their long chains of arithmetic.
template <class Function, class... Operands>
[[gnu::always_inline]] inline void map(double* out, std::size_t n, Function function,
                                       Operands... operands) {
  const double* end = out + n;
  for (; out + 4 * kWidth <= end; out += 4 * kWidth) {
    const Pack a = function(load(operands, 0)...), b = function(load(operands, kWidth)...),
               c = function(load(operands, 2 * kWidth)...),
               d = function(load(operands, 3 * kWidth)...);
    store(out, a);
    store(out + kWidth, b);
    store(out + 2 * kWidth, c);
    store(out + 3 * kWidth, d);
    ((operands.values += operands.stride * 4 * kWidth), ...);
  }
  for (std::size_t i = 0; out + i < end; i += kWidth)
    store(out + i, function(load(operands, i)...));
}

template <Pack (*function)(Pack)>
void unary(Operand a, double* out, std::size_t n) {
  map(out, n, [](Pack x) { return function(x); }, a);
}

template <Pack (*function)(Pack, Pack)>
void binary(Operand a, Operand b, double* out, std::size_t n) {
  map(out, n, [](Pack x, Pack y) { return function(x, y); }, a, b);
}

inline Pack sum_of(Pack a, Pack b) { return a + b; }
inline Pack difference_of(Pack a, Pack b) { return a - b; }
inline Pack product_of(Pack a, Pack b) { return a * b; }
inline Pack quotient_of(Pack a, Pack b) { return b == 0.0 ? splat(1.0) : a / b; }
inline Pack aq_of(Pack a, Pack b) { return a * damping_of(b); }
inline Pack tanh_of(Pack a) { return fused(logistic_of(a + a), splat(2.0), splat(-1.0)); }
inline Pack bump_of(Pack a) { return 1.0 / (1.0 + absolute(a)); }
inline Pack gate_of(Pack a) { return fused(aq_of(a, a), splat(0.5), splat(0.5)); }

// Four running sums hide the latency of the addition. add(sum, make(i), i) takes in the pack at i.
// Four are made before any is added, so that their chains overlap even if `add` stores.
template <class Make, class Add>
[[gnu::always_inline]] inline Pack accumulate(std::size_t n, Make make, Add add) {
  Pack a{}, b{}, c{}, d{};
  std::size_t i = 0;
  for (; i + 4 * kWidth <= n; i += 4 * kWidth) {
    const Pack p = make(i), q = make(i + kWidth), r = make(i + 2 * kWidth),
               s = make(i + 3 * kWidth);
    a = add(a, p, i);
    b = add(b, q, i + kWidth);
    c = add(c, r, i + 2 * kWidth);
    d = add(d, s, i + 3 * kWidth);
  }
  for (; i < n; i += kWidth) a = add(a, make(i), i);
  return (a + b) + (c + d);
}

// The same, for the first n values alone.
template <class Make, class Add>
[[gnu::always_inline]] inline double sum_rows(std::size_t n, Make make, Add add) {
  const std::size_t whole = n / kWidth * kWidth;
  double sum = sum_lanes(accumulate(whole, make, add));
  if (whole < n) {
    const Pack tail = add(Pack{}, make(whole), whole);
    for (std::size_t lane = 0; lane < n - whole; ++lane) sum += tail[lane];
  }
  return sum;
}

template <bool squared>
double loss(const double* values, const double* target, const double* weights, std::size_t n) {
  const auto total = [=](auto weighted) {
    const auto miss_at = [=](std::size_t i) { return load(values + i) - load(target + i); };
    return sum_rows(n, miss_at, [=](Pack sum, Pack miss, std::size_t i) {
      return squared ? fused(weighted(miss, i), miss, sum) : sum + weighted(absolute(miss), i);
    });
  };
  if (weights) return total([=](Pack a, std::size_t i) { return a * load(weights + i); });
  return total([](Pack a, std::size_t) { return a; });
}

// Writes make(i) for each pack in turn, and scores it if there is a target.
template <class Make>
[[gnu::always_inline]] inline double produce(double* out, const double* target, std::size_t n,
                                             Make make) {
  double sum = 0;
  std::size_t done = 0;
  if (target) {
    sum = sum_rows(n, make, [=](Pack total, Pack value, std::size_t i) {
      const Pack miss = value - load(target + i);
      store(out + i, value);
      return fused(miss, miss, total);
    });
    done = (n + kWidth - 1) / kWidth * kWidth;
  }
  for (; done < n || done % kLine != 0; done += kWidth) store(out + done, make(done));
  return sum;
}

// Writes mix(a, b, c). In the usual case of three vectors the compiler knows the strides.
template <class Mix>
[[gnu::always_inline]] inline double mix_three(const Operand* in, bool squash, double* out,
                                               const double* target, std::size_t n, Mix mix) {
  const Operand a = in[0], b = in[1], c = in[2];
  if (squash) {
    return produce(out, target, n, [=](std::size_t i) {
      return mix(load(a, i), load(b, i), logistic_of(load(c, i)));
    });
  }
  if (a.stride & b.stride & c.stride) {
    return produce(out, target, n, [=](std::size_t i) {
      return mix(load(a.values + i), load(b.values + i), load(c.values + i));
    });
  }
  return produce(out, target, n,
                 [=](std::size_t i) { return mix(load(a, i), load(b, i), load(c, i)); });
}

[[gnu::flatten]] double blend(const Operand* abc, bool squash, double* out, const double* target,
                              std::size_t n) {
  return mix_three(abc, squash, out, target, n,
                   [](Pack a, Pack b, Pack share) { return fused(share, a, (1.0 - share) * b); });
}

[[gnu::flatten]] double nudge(const Operand* abc, bool squash, double step, double* out,
                              const double* target, std::size_t n) {
  return mix_three(abc, squash, out, target, n,
                   [step](Pack a, Pack b, Pack c) { return fused(splat(step), b - c, a); });
}

// xoshiro256+ (Blackman and Vigna 2021), with a generator in each lane. Its three weak bits
// are the last digits of a draw.
class LaneRandom {
 public:
  explicit LaneRandom(std::uint64_t seed) {
    Bits counter{};
    for (std::size_t lane = 0; lane < kWidth; ++lane) counter[lane] = lane;
    for (Bits& word : state_) {
      counter += kWidth;
      word = seed + counter * 0x9e3779b97f4a7c15;
      word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9;
      word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
      word ^= word >> 31;
    }
  }

  Bits next() {
    const Bits result = state_[0] + state_[3];
    const Bits shifted = state_[1] << 17;
    state_[2] ^= state_[0];
    state_[3] ^= state_[1];
    state_[1] ^= state_[2];
    state_[0] ^= state_[3];
    state_[2] ^= shifted;
    state_[3] = (state_[3] << 45) | (state_[3] >> 19);
    return result;
  }

 private:
  Bits state_[4];
};

[[gnu::flatten]] double noise(Operand a, std::uint64_t seed, double step, double* out,
                              const double* target, std::size_t n) {
  LaneRandom random(seed);
  Bits bits{};
  const Pack scale = splat(step * kDrawUnit);
  // Each word gives two draws of 32 bits.
  return produce(out, target, n, [&](std::size_t i) {
    const bool second = i & kWidth;
    if (!second) bits = random.next();
    return fused(signed_draw(bits, second), scale, load(a, i));
  });
}

inline Pack side_of(Pack value, Pack target) {
  return value > target ? splat(1.0) : value < target ? splat(-1.0) : Pack{};
}
inline Pack at_least_of(Pack value, Pack target) { return value >= target ? splat(1.0) : Pack{}; }

template <Pack (*score)(Pack, Pack)>
void tally(const double* values, const double* target, double* counts, std::size_t n) {
  for (std::size_t i = 0; i < n; i += kWidth) {
    store(counts + i, load(counts + i) + score(load(values + i), load(target + i)));
  }
}

void bounds(const double* values, const double* target, const double* sides, BoundScale scale,
            double* out, std::int32_t* codes, std::size_t n) {
  using Codes = std::int32_t __attribute__((vector_size(kPackBytes / 2)));
  for (std::size_t i = 0; i < n; i += kWidth) {
    const Pack value = load(values + i) - scale.origin, side = load(sides + i);
    const Pack bound = (load(target + i) - scale.origin) / value;
    Pack place = (bound - scale.low) * scale.density;
    place = place > 0.0 ? place : Pack{};
    place = place < kBoundBuckets - 1.0 ? place : splat(kBoundBuckets - 1.0);
    Pack upper = side * value > 0.0 ? splat(1.0) : Pack{};
    upper = absolute(bound) < __builtin_inf() ? upper : splat(2.0 * kBoundBuckets);
    upper = side != 0.0 ? upper : splat(2.0 * kBoundBuckets);
    place = upper > 1.0 ? Pack{} : place;
    store(out + i, bound);
    *reinterpret_cast<Codes*>(codes + i) =
        2 * __builtin_convertvector(place, Codes) + __builtin_convertvector(upper, Codes);
  }
}

void panel_distances(const double* panel, const double* queries, std::size_t columns, double* out) {
  // Two packs of rows by four queries fill the registers and share every load.
  for (std::size_t first = 0; first < kPanelRows; first += 2 * kWidth) {
    Pack sums[kPanelQueries][2] = {};
    for (std::size_t column = 0; column < columns; ++column) {
      for (std::size_t query = 0; query < kPanelQueries; ++query) {
        for (std::size_t half = 0; half < 2; ++half) {
          const Pack gap = load(panel + column * kPanelRows + first + half * kWidth) -
                           queries[query * columns + column];
          sums[query][half] = fused(gap, gap, sums[query][half]);
        }
      }
    }
    for (std::size_t query = 0; query < kPanelQueries; ++query) {
      store(out + query * kPanelRows + first, sums[query][0]);
      store(out + query * kPanelRows + first + kWidth, sums[query][1]);
    }
  }
}

double distance(const double* row, const double* query, std::size_t columns) {
  double sum = 0;
  for (std::size_t column = 0; column < columns; ++column) {
    const double gap = row[column] - query[column];
    sum = fused(gap, gap, sum);
  }
  return sum;
}

double dot(const double* a, const double* b, std::size_t n) {
  return sum_lanes(accumulate(
      n, [=](std::size_t i) { return load(a + i); },
      [=](Pack sum, Pack x, std::size_t i) { return fused(x, load(b + i), sum); }));
}

void add_scaled(const double* a, double factor, double* sum, std::size_t n) {
  for (std::size_t i = 0; i < n; i += kWidth) {
    store(sum + i, fused(load(a + i), splat(factor), load(sum + i)));
  }
}

inline FloatPack rough_gate(FloatPack values, float cut, float slope) {
  const FloatPack half_z = fused(values, splat(slope / 2), splat(-cut * slope / 2));
  const FloatPack z = half_z + half_z;
  return fused(half_z, rough_inverse_root(fused(z, z, splat(1.0f))), splat(0.5f));
}

template <class Shape>
GateSums score(const float* values, const float* inside, const float* residual, std::size_t n,
               Shape shape) {
  FloatPack mass{}, energy{}, match{}, overlap{};
  for (std::size_t i = 0; i < n; i += kFloatWidth) {
    const FloatPack h = load(inside + i) * shape(load(values + i));
    mass += h;
    energy = fused(h, h, energy);
    match = fused(h, load(residual + i), match);
    overlap = fused(h, load(inside + i), overlap);
  }
  return {sum_lanes(mass), sum_lanes(energy), sum_lanes(match), sum_lanes(overlap)};
}

GateSums score_gate(const float* values, float cut, float slope, const float* inside,
                    const float* residual, std::size_t n) {
  return score(values, inside, residual, n, [=](FloatPack x) { return rough_gate(x, cut, slope); });
}

GateSums score_line(const float* values, float centre, const float* inside, const float* residual,
                    std::size_t n) {
  return score(values, inside, residual, n, [=](FloatPack x) { return x - centre; });
}

void apply_gate(const float* values, float cut, float slope, float* inside, std::size_t n) {
  for (std::size_t i = 0; i < n; i += kFloatWidth) {
    const FloatPack h = load(inside + i) * rough_gate(load(values + i), cut, slope);
    store(inside + i, h < 1e-6f ? FloatPack{} : h);  // subnormal numbers are slow
  }
}

void combine(int function, const float* a, const float* b, float* out, std::size_t n) {
  for (std::size_t i = 0; i < n; i += kFloatWidth) {
    const FloatPack x = load(a + i), y = load(b + i);
    store(out + i, function == 0 ? x + y : function == 1 ? x - y : x * y);
  }
}

}  // namespace

#define SEMGP_QUOTE(word) #word
#define SEMGP_NAME(set) SEMGP_QUOTE(set)
#define SEMGP_JOIN(set) set##_kernels
#define SEMGP_TABLE(set) SEMGP_JOIN(set)

extern const Kernels SEMGP_TABLE(SEMGP_SET) = {
    SEMGP_NAME(SEMGP_SET),
    binary<sum_of>,
    binary<difference_of>,
    binary<product_of>,
    binary<quotient_of>,
    binary<aq_of>,
    unary<logistic_of>,
    unary<tanh_of>,
    unary<bump_of>,
    unary<gate_of>,
    unary<damping_of>,
    blend,
    nudge,
    noise,
    loss<true>,
    loss<false>,
    tally<side_of>,
    tally<at_least_of>,
    bounds,
    panel_distances,
    distance,
    dot,
    add_scaled,
    score_gate,
    apply_gate,
    score_line,
    combine,
};

}  // namespace semgp::detail
