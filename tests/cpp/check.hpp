// A few macros in place of a framework, so that the tests build wherever the library does.
#pragma once

#include <cmath>
#include <stdexcept>
#include <string>
#include <vector>

#include "semgp/semgp.hpp"
#include "support/random.hpp"
#include "support/text.hpp"

struct TestCase {
  const char *file, *name;
  void (*run)();
};
std::vector<TestCase>& test_cases();

#define TEST(name)                                                \
  static void name();                                             \
  [[maybe_unused]] static const TestCase name##_case =            \
      test_cases().emplace_back(TestCase{__FILE__, #name, name}); \
  static void name()

#define CHECK(...) \
  ((__VA_ARGS__)   \
       ? void()    \
       : throw std::logic_error(semgp::detail::text("line ", __LINE__, ": ", #__VA_ARGS__)))

// Whether `action` throws a semgp::Error whose message has `words`.
template <class Action>
bool refuses(const std::string& words, Action action) {
  try {
    action();
  } catch (const semgp::Error& error) {
    return std::string(error.what()).find(words) != std::string::npos;
  }
  return false;
}

inline bool close(double a, double b, double tolerance = 1e-12) {
  return a == b || std::abs(a - b) <= tolerance * (1 + std::abs(b));
}

// Row-major inputs, and a smooth target in units of its own.
struct Sample {
  Sample(std::size_t row_count, std::size_t column_count, std::uint64_t seed = 1)
      : rows(row_count), columns(column_count), x(rows * columns), y(rows) {
    semgp::detail::Random random(seed, 0, 0);
    for (double& value : x) value = random.uniform(-2, 3);
    for (std::size_t i = 0; i < rows; ++i) {
      y[i] = 40 + 5 * x[i * columns] * x[i * columns + columns - 1] + random.uniform();
    }
  }

  semgp::MatrixView inputs() const { return semgp::MatrixView::row_major(x.data(), rows, columns); }
  semgp::Data data() const { return {inputs(), y}; }

  std::size_t rows, columns;
  std::vector<double> x, y;
};

inline semgp::Control seeded(std::uint64_t seed = 7, std::size_t threads = 1) {
  semgp::Control control;
  control.seed = seed;
  control.threads = threads;
  return control;
}

template <class S>
S sized(std::size_t population, std::size_t generations) {
  S settings;
  settings.population_size = population;
  settings.generations = generations;
  return settings;
}

// A small run of every evolving method.
inline std::vector<semgp::Settings> small_methods(std::size_t population, std::size_t generations) {
  using namespace semgp;
  auto gsgp = sized<GsgpSettings>(population, generations);
  gsgp.dispersion_decay = 0;
  auto pooled = gsgp;
  pooled.tree_pool = 9;
  pooled.record_mdd = true;
  auto offsets = sized<RvmSettings>(population, generations);
  offsets.form = RvmForm::offsets;
  auto published = sized<SlimSettings>(population, generations);
  published.variant = SlimVariant::mul_abs;
  published.inflate_rate = 0.6;
  return {gsgp,
          pooled,
          offsets,
          sized<GpSettings>(population, generations),
          published,
          sized<SlimSettings>(population, generations),
          sized<BoostedSettings>(3, generations)};
}
