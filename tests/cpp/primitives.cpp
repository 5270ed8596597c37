// Every row of the table of primitives: its kernels against the C library, and its derivatives.
#include <functional>
#include <limits>
#include <map>

#include "check.hpp"
#include "kernels/kernels.hpp"
#include "plain.hpp"
#include "support/buffer.hpp"
#include "trees/formula.hpp"

using namespace semgp::detail;

namespace {

constexpr std::size_t kRows = 2001;

// Calls check(operands, result) for each row of the primitive's kernel, in one precision.
void run_kernel(const VectorKernels& k, Op op,
                const std::function<double(Random&, std::size_t)>& draw,
                const std::function<void(const Operands&, double)>& check) {
  Random random(1, code_of(op), 0);
  std::vector<double> wide[kMaxArity], out(kRows);
  Buffer narrow[kMaxArity], result(kRows);
  Operand in[kMaxArity];
  for (std::size_t a = 0; a < kMaxArity; ++a) {
    for (std::size_t i = 0; i < kRows; ++i) wide[a].push_back(draw(random, i));
    k.narrow(wide[a].data(), (narrow[a] = Buffer(kRows)).data(), kRows);
    k.widen(narrow[a].data(), wide[a].data(), kRows);
    in[a] = {narrow[a].data(), 1};
  }
  k.primitives[code_of(op)](in, result.data(), words_for(k, kRows));
  k.widen(result.data(), out.data(), kRows);
  for (std::size_t i = 0; i < kRows; ++i)
    check({wide[0][i], wide[1][i], wide[2][i], wide[3][i]}, out[i]);
}

void for_each_kernel(const std::function<void(const VectorKernels&, Op)>& test) {
  for (const Kernels* const* set = supported_kernels(); *set; ++set) {
    for (const Primitive& row : kPrimitives) {
      if (row.formula) test((*set)->doubles, row.op), test((*set)->singles, row.op);
    }
  }
}

// What a result is rounded relative to: itself, unless its formula ends in a sum.
double size_of(Op op, const Operands& x, double exact, bool single) {
  if (op == Op::gate || (single && (op == Op::logistic || op == Op::sin || op == Op::cos)))
    return 1;
  if (op == Op::gated) return std::abs(x[0]);
  if (op == Op::blend) return (std::abs(x[0]) + std::abs(x[1])) * (1 + std::abs(x[2]));
  if (op == Op::nudge) return std::abs(x[0]) + std::abs(x[3] * (x[1] - x[2]));
  return std::abs(exact);
}

}  // namespace

TEST(kernels_are_within_four_roundings_of_the_c_library) {
  for_each_kernel([](const VectorKernels& k, Op op) {
    const bool single = k.rows_per_word == 2;
    const double rounding = single ? 0x1p-23 : 0x1p-52;
    // Beyond the logistic's own limit, it is 0 or 1 to any use.
    const double largest = op == Op::logistic ? 500 : 1e8;
    const auto draw = [=](Random& random, std::size_t i) {
      if (i % 2) return random.chance(0.1) ? 0 : random.uniform(-7, 7);
      return random.sign() * random.log_uniform(1e-9, largest);
    };
    run_kernel(k, op, draw, [&](const Operands& x, double value) {
      const double exact = plain_primitive(op, x);
      // The unguarded ones leave their domains, and the range of the precision.
      if (std::isnan(exact)) return CHECK(std::isnan(value));
      if (std::abs(exact) > (single ? 3.5e38 : 1e308)) return CHECK(std::abs(value) > 1e38);
      const double size = size_of(op, x, exact, single);
      if (single && size < 1e-37) return CHECK(std::abs(value) < 1e-37);
      const double allowed = (op == Op::gate_slope ? 8 : 4) * rounding * size;  // it is a cube
      CHECK(noting(std::abs(value - exact) <= allowed,
                   text(primitive(op).name, " ", shown(x[0]), " ", shown(value)), " against ",
                   exact));
    });
  });
}

TEST(extremes_behave_as_in_the_c_library) {
  for_each_kernel([](const VectorKernels& k, Op op) {
    const bool single = k.rows_per_word == 2;
    const double huge = single ? 1e30 : 1e300,
                 extremes[] = {huge, -huge, single ? 1e-42 : 1e-320, 0, std::nan("")};
    if (arity(op) != 1) return;
    run_kernel(
        k, op, [&](Random&, std::size_t i) { return extremes[i % 5]; },
        [&](const Operands& x, double value) {
          const double exact = plain_primitive(op, x);
          if (std::abs(exact) > 1e38) return;
          CHECK(close_or_both_nan(value, exact, single ? 1e-6 : 1e-14));
        });
  });
}

TEST(derivatives_agree_with_finite_differences) {
  Random random(2, 0, 0);
  for (const Primitive& row : kPrimitives) {
    for (std::size_t argument = 0; row.formula && argument < row.arity; ++argument) {
      for (int point = 0; point < 50; ++point) {
        Operands x;
        for (double& value : x) value = random.sign() * random.uniform(0.1, 3);
        if (row.op == Op::power || row.op == Op::logarithm) x[0] = std::abs(x[0]);
        if (row.op == Op::arcsine) x[0] /= 3.3;
        const double variables[] = {
            x[0], x[1], x[2], x[3], x[row.arity % kMaxArity], plain_primitive(row.op, x)};
        const double derivative = plain_value(derivative_of(row.op, argument), variables);
        x[argument] += 1e-6;
        const double above = plain_primitive(row.op, x);
        x[argument] -= 2e-6;
        CHECK(close(derivative, (above - plain_primitive(row.op, x)) / 2e-6, 1e-6));
      }
    }
  }
}

TEST(a_derivative_is_zero_at_a_guard) {
  for (const auto& [op, x] : std::map<Op, Operands>{
           {Op::divide, {2, 0}}, {Op::log, {}}, {Op::sqrt, {}}, {Op::abs, {}}, {Op::exp, {99}}}) {
    const double variables[] = {x[0], x[1], 0, 0, 0, plain_primitive(op, x)};
    for (std::size_t k = 0; k < arity(op); ++k)
      CHECK(plain_value(derivative_of(op, k), variables) == 0);
  }
}
