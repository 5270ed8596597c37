// The vector loops. They are written once, built for each instruction set, and chosen at run time.
// Every pointer is aligned to a cache line, and every vector is padded to one.
#pragma once

#include <cstddef>
#include <cstdint>

namespace semgp::detail {

// A vector (stride 1) or a constant (stride 0: one cache line filled with it).
struct Operand {
  const double* values;
  std::size_t stride;
};

// Rows that the distance kernel takes at a time, stored column by column, and queries likewise.
constexpr std::size_t kPanelRows = 16;
constexpr std::size_t kPanelQueries = 4;

// A bound's bucket is (bound - low) * density, cut to the range of buckets.
constexpr std::int32_t kBoundBuckets = 256;
struct BoundScale {
  double origin, low, density;
};

// Sums over rows of h, h^2, h r and h inside, for a candidate term h and the residual r.
struct GateSums {
  float mass, energy, match, overlap;
};

struct Kernels {
  using Unary = void (*)(Operand a, double* out, std::size_t n);
  using Binary = void (*)(Operand a, Operand b, double* out, std::size_t n);
  // `weights` may be null. Padding is not counted.
  using Loss = double (*)(const double* values, const double* target, const double* weights,
                          std::size_t n);
  using Tally = void (*)(const double* values, const double* target, double* counts, std::size_t n);

  const char* name;

  // The functions of programs (see Op). `out` may be one of the vector operands.
  Binary add, subtract, multiply, divide, aq;
  Unary logistic, tanh, bump, gate;
  Unary damping;  // 1 / sqrt(1 + a^2): multiply(a, damping(b)) is aq(a, b), bit for bit
  // An offspring ends in one of these. Given a target, they return squared_error of what they
  // write, bit for bit, from the same pass.
  // With `squash` they take the logistic of c as they go, which hides the wait for the parents.
  double (*blend)(const Operand* abc, bool squash, double* out, const double* target,
                  std::size_t n);
  double (*nudge)(const Operand* abc, bool squash, double step, double* out, const double* target,
                  std::size_t n);
  double (*noise)(Operand a, std::uint64_t seed, double step, double* out, const double* target,
                  std::size_t n);

  Loss squared_error, absolute_error;
  Tally tally_sides;     // adds 1 above the target and -1 below it
  Tally tally_at_least;  // adds 1 at or above the target
  // Dispersion's bound on m for each row, (target - origin) / (value - origin), and its code:
  // twice its bucket, plus 1 for an upper bound. A row that bounds nothing gets 2 * kBoundBuckets.
  void (*bounds)(const double* values, const double* target, const double* sides, BoundScale scale,
                 double* bounds, std::int32_t* codes, std::size_t n);

  // Squared distances, summed in column order, so that the two agree bit for bit.
  // `queries` is row-major; `out` gets kPanelRows values for each query.
  void (*panel_distances)(const double* panel, const double* queries, std::size_t columns,
                          double* out);
  double (*distance)(const double* row, const double* query, std::size_t columns);

  // Least squares. Padding must be 0 in one of the operands.
  double (*dot)(const double* a, const double* b, std::size_t n);
  void (*add_scaled)(const double* a, double factor, double* sum, std::size_t n);

  // Candidate gates are only ranked, so single precision serves. The candidate is
  // h = inside * gate(slope * (values - cut)), and `inside` is 0 in the padding.
  GateSums (*score_gate)(const float* values, float cut, float slope, const float* inside,
                         const float* residual, std::size_t n);
  void (*apply_gate)(const float* values, float cut, float slope, float* inside, std::size_t n);
  // The same sums for h = inside * (values - centre).
  GateSums (*score_line)(const float* values, float centre, const float* inside,
                         const float* residual, std::size_t n);
  // a + b, a - b or a b, for `function` 0, 1 or 2.
  void (*combine)(int function, const float* a, const float* b, float* out, std::size_t n);
};

// The sets that this processor can run, slowest first, up to a null pointer.
const Kernels* const* supported_kernels();

// The fastest, or the one that SEMGP_KERNELS names.
const Kernels& kernels();

}  // namespace semgp::detail
