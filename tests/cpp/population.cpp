#include "evolution/population.hpp"

#include <algorithm>
#include <set>

#include "check.hpp"

using namespace semgp;
using namespace semgp::detail;

// Reading the population in every generation makes the engine store all of it: the plain path.
TEST(storing_only_promising_offspring_changes_no_result) {
  const Sample sample(1100, 3), held_out(30, 3, 2);
  Data data = sample.data();
  data.eval_inputs = held_out.inputs();
  data.eval_target = held_out.y;
  for (const std::optional<std::size_t> pool : {std::optional<std::size_t>(), {20}}) {
    auto settings = sized<GsgpSettings>(200, 15);
    settings.tournament_size = 10;
    settings.dispersion_decay = 3;
    settings.tree_pool = pool;
    Control reading = seeded();
    reading.callback = [](const Progress& progress) { return !progress.population().owner; };
    const Result sifted = fit(settings, data, seeded()), stored = fit(settings, data, reading);
    CHECK(sifted.model.to_bytes() == stored.model.to_bytes() && sifted.history == stored.history);
  }
}

// The test above would pass if nothing were ever left out.
TEST(offspring_that_are_left_out_are_made_again_bit_for_bit) {
  const Sample sample(1100, 3);
  const Data data = sample.data();
  const Problem problem(data, {Scale::robust});
  const Workers workers(1);
  Population population(problem, workers, 200, false);
  std::vector<std::vector<double>> expected;
  for (std::size_t generation = 0; generation < 3; ++generation) {
    const std::vector<double>& errors = population.errors();
    const auto best =
        static_cast<std::uint32_t>(std::min_element(errors.begin(), errors.end()) - errors.begin());
    if (generation > 0) population.realise({best});
    expected.clear();
    for (std::size_t i = 0; i < population.size(); ++i) {
      Program& child = population.offspring(i) = {generation ? reference(best) : constant(40)};
      append(child, {input(0), constant(static_cast<double>(i) - 3), {Op::multiply}, {Op::add}});
      expected.push_back(population.evaluate(child));
      population.note_parents(i);
    }
    population.advance();
  }
  std::size_t left_out = 0;
  for (std::size_t i = 0; i < population.size(); ++i) left_out += !population.vector(i);
  CHECK(left_out > 150);
  population.realise_all();
  for (std::size_t i = 0; i < population.size(); ++i) {
    CHECK(std::equal(expected[i].begin(), expected[i].end(), population.vector(i)));
  }
}

TEST(offspring_with_many_parents_still_find_room) {
  const Sample sample(20, 2);
  auto settings = sized<GsgpSettings>(12, 4);
  settings.custom_rate = 1;
  settings.custom_operator = [](Breeding& breeding) {
    Recipe sum = 0.1 * breeding.random_tree();
    for (std::size_t i = 0; i < breeding.population_size(); ++i)
      sum = sum + breeding.parent(i) / 12;
    return sum;
  };
  const Result result = fit(settings, sample.data(), seeded());
  CHECK(result.model.predict(sample.inputs()) == result.semantics);
}

TEST(a_shared_population_is_in_order_and_is_never_overwritten) {
  const Sample sample(21, 2);
  std::vector<SharedMatrix> views;
  std::vector<double> best_errors;
  Control control = seeded();
  control.callback = [&](const Progress& progress) {
    views.push_back(progress.population());
    best_errors.push_back(progress.train_error);
    return false;
  };
  auto settings = sized<GsgpSettings>(15, 6);
  settings.metric = Metric::mae;
  fit(settings, sample.data(), control);
  CHECK(views.size() == 7);
  for (std::size_t g = 0; g < views.size(); ++g) {
    std::vector<double> errors(15);
    for (std::size_t i = 0; i < 15 * 21; ++i) {
      errors[i / 21] += std::abs(views[g].view(i / 21, i % 21) - sample.y[i % 21]) / 21;
    }
    CHECK(close(*std::min_element(errors.begin(), errors.end()), best_errors[g]));
  }
}

TEST(a_very_long_lineage_flattens_and_frees_without_recursion) {
  LineagePtr node = Lineage::make({input(0)}, nullptr);
  const std::weak_ptr<const Lineage> oldest = node;
  for (int i = 0; i < 300'000; ++i)
    node = Lineage::make({reference(0), reference(0), {Op::add}}, &node);
  CHECK(flatten({node}).ends.size() == 300'001);
  node.reset();
  CHECK(oldest.expired());
}

TEST(dead_branches_are_reused) {
  LineageRecycler recycler;
  LineagePtr root = recycler.make({input(0)}, nullptr);
  std::set<const Lineage*> nodes;
  const auto make_and_drop = [&](int rounds) {
    for (int round = 0; round < rounds; ++round) {
      LineagePtr child = recycler.make({reference(0), {Op::logistic}}, &root);
      LineagePtr grandchild = recycler.make({reference(0), {Op::logistic}}, &child);
      nodes.insert({child.get(), grandchild.get()});
      recycler.release(child);
      recycler.release(grandchild);
    }
  };
  // A few dead nodes wait their turn. Once that queue has filled, nothing new is ever made.
  make_and_drop(100);
  const std::size_t made = nodes.size();
  const long holders = root.use_count();
  make_and_drop(1000);
  CHECK(nodes.size() == made);
  CHECK(root.use_count() == holders);
}

TEST(seconds_spent_before_a_fit_count_in_its_time) {
  const Sample sample(21, 2);
  Control control = seeded();
  control.seconds_spent = 1000;
  control.max_time = 999;
  double seconds = 0;
  control.callback = [&](const Progress& now) { return seconds = now.seconds, false; };
  const auto run = [&] { return fit(sized<GsgpSettings>(15, 6), sample.data(), control); };
  CHECK(run().history.at("train_error").size() == 1 && seconds >= 1000);
  control.max_time = 2000;
  CHECK(run().history.at("train_error").size() == 7);
  for (const double spent : {std::nan(""), -1e-9, 1e9}) {
    control.seconds_spent = spent;
    CHECK(refuses("seconds_spent", run));
  }
  control.seconds_spent = 1e9 - 1;
  CHECK(run().history.at("train_error").size() == 1 && seconds >= 1e9 - 1);
}
