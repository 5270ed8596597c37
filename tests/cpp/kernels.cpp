// Every kernel of every instruction set that this processor runs, against plain scalar code.
#include "kernels/kernels.hpp"

#include <algorithm>
#include <functional>
#include <limits>

#include "check.hpp"
#include "support/buffer.hpp"

using namespace semgp::detail;

namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

template <class Number = double>
AlignedArray<Number> draw(std::size_t n, std::uint64_t seed, double largest = 50) {
  Random random(seed, n, 0);
  auto values = AlignedArray<Number>::zeros(n);
  for (std::size_t i = 0; i < n; ++i) {
    values[i] =
        static_cast<Number>(i % 11 == 5 ? 0 : random.sign() * random.log_uniform(1e-3, largest));
  }
  return values;
}

void for_each_set(const std::function<void(const Kernels&, std::size_t)>& test) {
  for (const Kernels* const* set = supported_kernels(); *set; ++set) {
    for (const std::size_t n : {1, 7, 8, 9, 33, 100, 1021}) test(**set, n);
  }
}

double plain_logistic(double z) {
  return static_cast<double>(1 / (1 + std::exp(-static_cast<long double>(z))));
}
double plain_aq(double a, double b) { return a / std::sqrt(1 + b * b); }

bool within_ulps(double value, double exact, double ulps) {
  const double allowed = ulps * std::numeric_limits<double>::epsilon() * std::abs(exact);
  return noting(std::abs(value - exact) <= allowed, value, " against ", exact);
}

}  // namespace

TEST(functions_agree_with_scalar_code) {
  for_each_set([](const Kernels& k, std::size_t n) {
    const Buffer a = draw(n, 1, 500), b = draw(n, 2, 1e100);
    Buffer out(n);
    const auto binary = [&](Kernels::Binary kernel, auto plain, double ulps) {
      kernel({a.data(), 1}, {b.data(), 1}, out.data(), padded(n));
      for (std::size_t i = 0; i < n; ++i) CHECK(within_ulps(out[i], plain(a[i], b[i]), ulps));
    };
    binary(k.add, std::plus<>(), 0);
    binary(k.subtract, std::minus<>(), 0);
    binary(k.multiply, std::multiplies<>(), 0);
    binary(k.divide, [](double x, double y) { return y == 0 ? 1 : x / y; }, 0);
    binary(k.aq, plain_aq, 3);

    const auto unary = [&](Kernels::Unary kernel, auto agrees) {
      kernel({a.data(), 1}, out.data(), padded(n));
      for (std::size_t i = 0; i < n; ++i) CHECK(agrees(out[i], a[i]));
    };
    unary(k.logistic, [](double v, double z) { return within_ulps(v, plain_logistic(z), 3); });
    unary(k.damping, [](double v, double z) { return within_ulps(v, plain_aq(1, z), 2); });
    unary(k.bump, [](double v, double z) { return v == 1 / (1 + std::abs(z)); });
    unary(k.tanh, [](double v, double z) { return close(v, std::tanh(z), 1e-15); });
    unary(k.gate, [](double v, double z) { return close(v, 0.5 + plain_aq(z, z) / 2, 1e-15); });
  });
}

TEST(extremes_behave_as_in_scalar_code) {
  for_each_set([](const Kernels& k, std::size_t) {
    alignas(kLineBytes) double z[8] = {kInfinity, -kInfinity, 1e300, -1e300, std::nan("")}, out[8];
    k.logistic({z, 1}, out, 8);
    CHECK(out[0] == 1 && out[1] < 1e-250 && out[2] == 1 && out[3] >= 0 && std::isnan(out[4]));
    k.damping({z, 1}, out, 8);
    CHECK(out[0] == 0 && out[1] == 0 && out[2] == 0 && std::isnan(out[4]) && out[5] == 1);
  });
}

TEST(errors_agree_with_scalar_code_and_ignore_padding) {
  for_each_set([](const Kernels& k, std::size_t n) {
    Buffer a = draw(n, 1);
    const Buffer target = draw(n, 2), weights = draw(n, 3);
    double squares = 0, weighted = 0, dot = 0;
    for (std::size_t i = 0; i < n; ++i) {
      squares += (a[i] - target[i]) * (a[i] - target[i]);
      weighted += weights[i] * std::abs(a[i] - target[i]);
      dot += a[i] * target[i];
    }
    CHECK(close(k.dot(a.data(), target.data(), padded(n)), dot, 1e-10));
    std::fill(a.data() + n, a.data() + padded(n), std::nan(""));
    CHECK(close(k.squared_error(a.data(), target.data(), nullptr, n), squares));
    CHECK(close(k.absolute_error(a.data(), target.data(), weights.data(), n), weighted, 1e-10));
  });
}

TEST(operators_agree_with_scalar_code_and_score_what_they_write) {
  for_each_set([](const Kernels& k, std::size_t n) {
    const Buffer a = draw(n, 1), b = draw(n, 2), c = draw(n, 3), target = draw(n, 4);
    const Operand in[] = {{a.data(), 1}, {b.data(), 1}, {c.data(), 1}};
    Buffer out(n);
    const auto rescored = [&] { return k.squared_error(out.data(), target.data(), nullptr, n); };
    for (const bool squash : {false, true}) {
      const auto third = [&](std::size_t i) { return squash ? plain_logistic(c[i]) : c[i]; };
      double loss = k.blend(in, squash, out.data(), target.data(), n);
      CHECK(loss == rescored());
      for (std::size_t i = 0; i < n; ++i)
        CHECK(close(out[i], third(i) * a[i] + (1 - third(i)) * b[i]));
      loss = k.nudge(in, squash, 0.3, out.data(), target.data(), n);
      CHECK(loss == rescored());
      for (std::size_t i = 0; i < n; ++i) CHECK(close(out[i], a[i] + 0.3 * (b[i] - third(i))));
    }
    const double loss = k.noise(in[0], 5, 0.3, out.data(), target.data(), n);
    CHECK(loss == rescored());
    Buffer sum = draw(n, 2);
    k.add_scaled(a.data(), 0.3, sum.data(), padded(n));
    for (std::size_t i = 0; i < n; ++i) CHECK(close(sum[i], b[i] + 0.3 * a[i]));
  });
}

TEST(noise_is_uniform_and_uncorrelated) {
  for (const Kernels* const* set = supported_kernels(); *set; ++set) {
    constexpr std::size_t n = 40'000;
    const Buffer zeros = Buffer::zeros(n);
    Buffer v(n);
    (*set)->noise({zeros.data(), 1}, 9, 2.0, v.data(), nullptr, n);
    std::vector<double> bins(8);
    for (std::size_t i = 0; i < n; ++i)
      ++bins.at(static_cast<std::size_t>(std::floor(2 * v[i] + 4)));
    for (const double count : bins) CHECK(std::abs(count - n / 8) < 300);
    for (std::size_t lag = 1; lag <= 16; ++lag) {
      double sum = 0;
      for (std::size_t i = lag; i < n; ++i) sum += v[i] * v[i - lag];
      CHECK(std::abs(sum / n) < 0.03);
    }
  }
}

TEST(tallies_and_bounds_agree_with_scalar_code) {
  for_each_set([](const Kernels& k, std::size_t n) {
    const Buffer a = draw(n, 1), target = draw(n, 2), side = draw(n, 3);
    Buffer sides = Buffer::zeros(n), at_least = Buffer::zeros(n), bounds(n);
    AlignedArray<std::int32_t> codes(n);
    k.tally_sides(a.data(), target.data(), sides.data(), n);
    k.tally_at_least(a.data(), target.data(), at_least.data(), n);
    k.bounds(a.data(), target.data(), side.data(), {0.5, -2, 40}, bounds.data(), codes.data(), n);
    for (std::size_t i = 0; i < n; ++i) {
      CHECK(sides[i] == (a[i] > target[i]) - (a[i] < target[i]));
      CHECK(at_least[i] == (a[i] >= target[i]));
      CHECK(bounds[i] == (target[i] - 0.5) / (a[i] - 0.5));
      const int bucket =
          static_cast<int>(std::clamp((bounds[i] + 2) * 40, 0.0, kBoundBuckets - 1.0));
      CHECK(codes[i] ==
            (side[i] == 0 ? 2 * kBoundBuckets : 2 * bucket + ((side[i] > 0) == (a[i] > 0.5))));
    }
  });
}

TEST(the_two_distances_agree_bit_for_bit) {
  for_each_set([](const Kernels& k, std::size_t columns) {
    const Buffer panel = draw(columns * kPanelRows, 1), queries = draw(columns * kPanelQueries, 2);
    Buffer out(kPanelRows * kPanelQueries);
    k.panel_distances(panel.data(), queries.data(), columns, out.data());
    for (std::size_t i = 0; i < kPanelRows * kPanelQueries; ++i) {
      const double* query = queries.data() + i / kPanelRows * columns;
      std::vector<double> row;
      double plain = 0;
      for (std::size_t j = 0; j < columns; ++j) {
        row.push_back(panel[j * kPanelRows + i % kPanelRows]);
        plain += (row[j] - query[j]) * (row[j] - query[j]);
      }
      CHECK(out[i] == k.distance(row.data(), query, columns) && close(out[i], plain));
    }
  });
}

TEST(single_precision_scores_agree_with_scalar_code) {
  for_each_set([](const Kernels& k, std::size_t n) {
    const FloatBuffer x = draw<float>(n, 1, 3), residual = draw<float>(n, 2, 3);
    FloatBuffer inside = draw<float>(n, 3, 1), combined(n);
    const std::size_t length = padded<float>(n);
    for (std::size_t i = 0; i < n; ++i) inside[i] = std::abs(inside[i]);
    const auto gate = [&](std::size_t i) {
      return 0.5 + plain_aq(4 * (x[i] - 0.25), 4 * (x[i] - 0.25)) / 2;
    };
    const auto agree = [&](GateSums sums, auto shape) {
      double mass = 0, energy = 0, match = 0, overlap = 0;
      for (std::size_t i = 0; i < n; ++i) {
        const double h = inside[i] * shape(i);
        mass += h, energy += h * h, match += h * residual[i], overlap += h * inside[i];
      }
      CHECK(close(sums.mass, mass, 1e-3) && close(sums.energy, energy, 1e-3));
      CHECK(close(sums.match, match, 1e-3) && close(sums.overlap, overlap, 1e-3));
    };
    agree(k.score_gate(x.data(), 0.25f, 4, inside.data(), residual.data(), length), gate);
    agree(k.score_line(x.data(), 0.25f, inside.data(), residual.data(), length),
          [&](std::size_t i) { return x[i] - 0.25; });
    for (const int function : {0, 1, 2}) {
      k.combine(function, x.data(), inside.data(), combined.data(), length);
      const float plain[] = {x[n - 1] + inside[n - 1], x[n - 1] - inside[n - 1],
                             x[n - 1] * inside[n - 1]};
      CHECK(combined[n - 1] == plain[function]);
    }
    std::copy_n(inside.data(), length, combined.data());
    k.apply_gate(x.data(), 0.25f, 4, combined.data(), length);
    for (std::size_t i = 0; i < n; ++i) CHECK(close(combined[i], inside[i] * gate(i), 1e-4));
  });
}
