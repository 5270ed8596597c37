#include <algorithm>

#include "check.hpp"
#include "slim/growth.hpp"

using namespace semgp;
using namespace semgp::detail;

namespace {

// What annealed SLIM builds on a sample.
struct SlimParts {
  explicit SlimParts(const Sample& sample) : data(sample.data()) {}

  const Data data;
  const Problem problem{data, {Scale::robust}};
  const BlockSpace space{problem, 1};
  const Workers workers{1};
  RunState run;
  Polisher polisher{{problem, workers, 1, 0, nullptr, nullptr, &run}, space};
};

// Whether an input that takes these values is coarse, and whether it may have a kink.
std::pair<bool, bool> verdict_on(const std::vector<double>& values) {
  Sample sample(72, 2);
  for (std::size_t i = 0; i < sample.rows; ++i) sample.x[2 * i] = values[i % values.size()];
  const SlimParts parts(sample);
  const Block kink{1, {Factor{Factor::abs, 1, {0}, {1}}}};
  return {parts.space.coarse_input() == 0u, parts.space.is_smooth_on_grids(kink)};
}

constexpr std::pair kFine{false, true}, kGrid{true, false}, kUneven{true, true};

}  // namespace

TEST(a_grid_has_three_to_eight_values) {
  CHECK(verdict_on({0, 2}) == kFine);
  CHECK(verdict_on({0, 2, 4}) == kGrid);
  CHECK(verdict_on({0, 2, 4, 6, 8, 10, 12, 14}) == kGrid);
  CHECK(verdict_on({0, 2, 4, 6, 8, 10, 12, 14, 16}) == kFine);
  CHECK(verdict_on({0, 1, 2, 3}) == kFine);
}

TEST(the_steps_of_a_grid_differ_by_a_twentieth_at_most) {
  for (const double sign : {-1, 1}) {
    CHECK(verdict_on({0, 10, 20, 30 + sign * 0.49}) == kGrid);
    CHECK(verdict_on({0, 10, 20, 30 + sign * 0.51}) == kUneven);
  }
}

TEST(growth_draws_all_blocks_afresh_after_two_idle_stages_and_ends_after_four) {
  const Sample sample(200, 2);
  SlimParts parts(sample);
  // The sample's own law leaves only noise. No grown block reads an input as it is, as this does.
  BlockSum law(parts.problem, parts.space);
  law.assign({Block{2, {Factor{Factor::raw, 1, {0}}, Factor{Factor::raw, 1, {1}}}}});
  Growth growth(parts.space, parts.polisher, 300);
  growth.start_from(law.fitted());
  std::vector<bool> keeps_the_law;
  for (Random random(1, 0, 0); growth.is_running();) {
    if (const FittedSum* sum = growth.advance(random))
      keeps_the_law.push_back(!sum->blocks.empty() &&
                              sum->blocks[0].factors[0].link == Factor::raw);
  }
  CHECK(keeps_the_law == std::vector<bool>{true, true, true, false, false});
}

TEST(the_polisher_counts_each_sum_block_and_jacobian) {
  const Sample sample(80, 2);
  SlimParts parts(sample);
  const auto spent = [&] { return std::exchange(parts.run.evaluations, 0); };
  FittedSum sum{{}, {}, parts.problem.mean};
  Random random(1, 0, 0);
  parts.polisher.grow(sum, {0, 1}, 2, random);
  CHECK(spent() == 1 + 100);  // the sum, and the blocks that are drawn
  parts.polisher.polish(sum, 1, 1e6, 1);
  CHECK(spent() == 4);  // the sum, its Jacobian, a probe of the curvature, and the step
}
