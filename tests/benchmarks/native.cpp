// Benchmarks that need C++. The input is the row and column counts, the rows, and the target.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <iostream>

#include "kernels/kernels.hpp"
#include "semgp/semgp.hpp"
#include "support/buffer.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

using namespace semgp;
using namespace semgp::detail;

namespace {

// The best of several rounds, each long enough for the clock.
template <class Action>
double nanoseconds(Action action) {
  using Clock = std::chrono::steady_clock;
  double best = 1e300;
  for (int round = 0; round < 7; ++round) {
    const Clock::time_point start = Clock::now();
    std::chrono::duration<double, std::nano> spent{};
    double calls = 0;
    for (int batch = 1; spent.count() < 3e7; batch *= 2) {
      for (int call = 0; call < batch; ++call) action();
      calls += batch;
      spent = Clock::now() - start;
    }
    best = std::min(best, spent.count() / calls);
  }
  return best;
}

Model fitted(const Settings& settings, const Data& data) {
  Control control;
  control.seed = 1;
  control.threads = 1;
  return fit(settings, data, control).model;
}

void latencies(const Data& data) {
  const std::pair<const char*, Settings> methods[] = {{"SLIM", SlimSettings()},
                                                      {"KNN", KnnSettings()},
                                                      {"boosted GSGP", BoostedSettings()},
                                                      {"GSGP", GsgpSettings()}};
  for (const auto& [name, settings] : methods) {
    const Model model = fitted(settings, data);
    std::size_t row = 0;
    const auto next_row = [&] { return &data.inputs(row++ % data.inputs.rows, 0); };
    const double plain = nanoseconds([&] { model.predict_row(next_row()); });
    const double batch =
        nanoseconds([&] { model.predict(data.inputs, 1); }) / static_cast<double>(data.inputs.rows);
    std::printf("%s, %zu nodes: a batch's row %.2f us, predict_row %.2f us", name,
                model.node_count(), batch / 1000, plain / 1000);
    if (model.neighbor_count() == 0) {
      Predictor predictor(model);
      const double prepared = nanoseconds([&] { predictor.predict_row(next_row()); });
      std::printf(", Predictor %.2f us = %.1f rows of a batch", prepared / 1000, prepared / batch);
    }
    std::printf("\n");
  }
}

#ifdef __x86_64__
// Twelve independent chains of multiply-adds keep every unit busy, and touch no memory.
#define PEAK(name, flags, Vector, fma)                    \
  [[gnu::target(flags), gnu::noinline]] void name() {     \
    Vector sums[12] = {}, factor = {};                    \
    for (int round = 0; round < 1000; ++round) {          \
      _Pragma("GCC unroll 12") for (Vector& sum : sums) { \
        sum = fma(factor, factor, sum);                   \
        asm volatile("" : "+v"(sum), "+v"(factor));       \
      }                                                   \
    }                                                     \
  }
PEAK(peak_avx2, "avx2,fma", __m256d, _mm256_fmadd_pd)
PEAK(peak_avx512, "avx512f", __m512d, _mm512_fmadd_pd)

void limit(const Data& data) {
  const VectorKernels& k = kernels().doubles;
  const std::string set = kernels().name;
  if (set == "baseline") return;
  const double peak = set == "avx2" ? nanoseconds(peak_avx2) / (12'000 * 4)
                                    : nanoseconds(peak_avx512) / (12'000 * 8);
  std::printf("\nthe processor's limit: %.4f ns for one multiply-add on one row\n", peak);

  const std::size_t n = data.target.size, length = padded(n);
  Buffer memory = Buffer::zeros(5 * length);
  for (std::size_t i = 0; i < 4 * length; ++i) memory[i] = data.target[i % n] / 40 - 1;
  const Operand in[] = {{&memory[0], 1}, {&memory[length], 1}, {&memory[2 * length], 1}};
  const double* target = &memory[3 * length];
  double* out = &memory[4 * length];
  const auto report = [&](const char* name, auto action) {
    const double time = nanoseconds(action) / static_cast<double>(n);
    std::printf("%-38s%.3f ns a row, the time of %.1f multiply-adds\n", name, time, time / peak);
  };
  for (const Op op : {Op::add, Op::aq, Op::logistic, Op::sin, Op::exp, Op::log}) {
    report(primitive(op).name, [&] { k.primitives[code_of(op)](in, out, length); });
  }
  report("mutation and error", [&] { k.nudge(in, false, 0.1, out, target, n); });
  report("logistic, mutation and error", [&] { k.nudge(in, true, 0.1, out, target, n); });

  auto settings = std::get<GsgpSettings>(preset("oliveira2016-gsgp"));
  settings.generations = 500;
  const double offspring = 500.0 * static_cast<double>(settings.population_size);
  const double whole = nanoseconds([&] { fitted(settings, data); }) / offspring;
  Data few = data;
  few.inputs.rows = few.target.size = 8;
  const double fixed = nanoseconds([&] { fitted(settings, few); }) / offspring;
  const double per_row = (whole - fixed) / static_cast<double>(n - 8);
  std::printf("an offspring of the 2016 GSGP: %.0f ns, of which %.0f ns remain on 8 rows\n", whole,
              fixed);
  std::printf("the rest is %.3f ns a row, the time of %.1f multiply-adds\n", per_row,
              per_row / peak);
}
#else
void limit(const Data&) {}
#endif

}  // namespace

int main() {
  std::size_t rows = 0, columns = 0;
  std::cin >> rows >> columns;
  std::vector<double> x(rows * columns), y(rows);
  for (double& value : x) std::cin >> value;
  for (double& value : y) std::cin >> value;
  const Data data{MatrixView::row_major(x.data(), rows, columns), y};
  latencies(data);
  limit(data);
}
