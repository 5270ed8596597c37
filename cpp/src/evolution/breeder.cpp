#include "evolution/breeder.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "models/graph_file.hpp"

namespace semgp::detail {

Breeder::Breeder(const Context& context, const PopulationSettings& settings, BreedingPlan plan)
    : context_(context),
      problem_(context.problem),
      settings_(settings),
      plan_(std::move(plan)),
      trees_(settings, problem_.features(), plan_.constant_pool),
      population_(problem_, context.workers, settings.population_size, plan_.with_eval_rows),
      winner_{Lineage::make({constant(problem_.mean)}, nullptr), Buffer(population_.length()), 0},
      diagnostics_(context, settings, plan_.record_changes),
      by_rank_(settings.population_size),
      mutated_(settings.population_size) {
  std::fill_n(winner_.vector.data(), population_.length(), problem_.mean);
  winner_.error = problem_.train_error(winner_.vector.data());
}

void Breeder::prepare() {
  pool_.resize(plan_.pool_size);
  std::vector<Program> squashed;
  for (std::size_t k = 0; k < pool_.size(); ++k) {
    context_.workers.poll(0);
    Random random(context_.seed, 0, k, Purpose::pool);
    if (plan_.given_trees.empty()) {
      trees_.grow(random, pool_[k]);
    } else {
      pool_[k] = plan_.given_trees[population_.size() + k];
    }
    squashed.emplace_back(pool_[k]).push_back({Op::logistic});
  }
  population_.set_pool(squashed);
}

void Breeder::initial_individual(Random& random, std::size_t slot, Program& out) const {
  if (!plan_.given_trees.empty()) return append(out, plan_.given_trees[slot]);
  trees_.initial(random, out);
  if (problem_.scaled) {
    append(out, {constant(problem_.spread), {Op::multiply}, constant(problem_.mean), {Op::add}});
  }
}

void Breeder::start() {
  const std::size_t size = population_.size();
  const double cost = (500 + 5 * trees_.initial_nodes()) * static_cast<double>(size);
  context_.workers.for_each(size, cost, [&](std::size_t slot, auto) {
    Random random(context_.seed, 0, slot);
    initial_individual(random, slot, population_.offspring(slot));
    population_.seal(slot);
  });
  population_.advance();
  close_generation();
}

void Breeder::step(std::size_t generation) {
  plan_offspring(generation);
  keep_elites();
  diagnostics_.record_changes(population_, mutated_, generation);
  population_.advance();
  close_generation();
}

const std::vector<double>& Breeder::ranking() {
  if (!plan_.maximise) return population_.errors();
  negated_errors_ = population_.errors();
  for (double& error : negated_errors_) error = std::isfinite(error) ? -error : error;
  return negated_errors_;
}

std::size_t Breeder::best() {
  const std::vector<double>& ranks = ranking();
  return static_cast<std::size_t>(std::min_element(ranks.begin(), ranks.end()) - ranks.begin());
}

void Breeder::plan_offspring(std::size_t generation) {
  constexpr std::size_t kSlotsPerTask = 32;
  const std::size_t size = population_.size();
  const double* ranks = ranking().data();
  const bool serial = std::any_of(plan_.variations.begin(), plan_.variations.end(),
                                  [](const auto& v) { return v.second.kind == Variation::serial; });
  if (serial) population_.realise_all();
  // Recipes made on several threads and run on one would only travel between caches.
  const double cost =
      serial ? 0 : std::min(150.0 * static_cast<double>(size), population_.generation_cost());
  context_.workers.for_each(divide_up(size, kSlotsPerTask), cost, [&](std::size_t task, auto) {
    for (std::size_t slot = task * kSlotsPerTask; slot < std::min(size, (task + 1) * kSlotsPerTask);
         ++slot) {
      if (serial) context_.workers.poll(0);
      Nursery nursery{Random(context_.seed, generation, slot),
                      population_,
                      ranks,
                      problem_,
                      trees_,
                      pool_,
                      settings_.tournament_size,
                      generation};
      Program& child = population_.offspring(slot);
      child.clear();
      double draw = nursery.random.uniform();
      const auto chosen = std::find_if(plan_.variations.begin(), plan_.variations.end(),
                                       [&](const auto& v) { return (draw -= v.first) < 0; });
      const bool varied = chosen != plan_.variations.end();
      if (varied) {
        chosen->second.make(nursery, child);
      } else {
        child.push_back(reference(nursery.select()));
      }
      population_.seal(slot);
      mutated_[slot] = varied && chosen->second.kind == Variation::mutation;
    }
  });
}

// An elite keeps its slot, as in GSGP-C++.
void Breeder::keep_elites() {
  const std::vector<double>& ranks = ranking();
  const auto end = by_rank_.begin() + static_cast<std::ptrdiff_t>(settings_.elites);
  std::iota(by_rank_.begin(), by_rank_.end(), 0);
  std::partial_sort(by_rank_.begin(), end, by_rank_.end(), [&](std::uint32_t a, std::uint32_t b) {
    return std::pair(ranks[a], a) < std::pair(ranks[b], b);
  });
  for (auto elite = by_rank_.begin(); elite != end; ++elite) {
    population_.offspring(*elite).assign(1, reference(*elite));
    population_.seal(*elite);
    mutated_[*elite] = false;
  }
}

void Breeder::close_generation() {
  diagnostics_.record_mdd(population_);
  const std::size_t i = best();
  if (!std::isfinite(population_.errors()[i])) return;
  if (!population_.vector(i)) population_.realise({static_cast<std::uint32_t>(i)});
  winner_.lineage = population_.lineage(i);
  winner_.error = population_.errors()[i];
  std::copy_n(population_.vector(i), population_.length(), winner_.vector.data());
}

void Breeder::report(History& history) {
  history["train_error"].push_back(winner_.error);
  if (problem_.eval.count > 0 && plan_.with_eval_rows) {
    history["eval_error"].push_back(
        problem_.eval_error(winner_.vector.data() + population_.eval_offset()));
  }
}

Outcome Breeder::finish() {
  population_.free_semantics();
  Outcome outcome{problem_.model_frame(),
                  {winner_.vector.data(), winner_.vector.data() + problem_.train.count}};
  outcome.model.expression = std::make_shared<Expression>(flatten({winner_.lineage}));
  diagnostics_.hand_over(outcome);
  return outcome;
}

void Breeder::save(Writer& writer) {
  std::vector<LineagePtr> roots = population_.roots();
  roots.push_back(winner_.lineage);
  std::vector<std::size_t> steps;
  write_graph(writer, flatten(roots, &steps));
  for (const std::size_t step : steps) writer.integer(step);
  writer.numbers(population_.errors().data(), population_.size());
  for (std::size_t i = 0; i < population_.size(); ++i) {
    writer.numbers(population_.vector(i), population_.length());
  }
  writer.number(winner_.error);
  writer.numbers(winner_.vector.data(), population_.length());
  diagnostics_.save(writer);
}

void Breeder::load(Reader& reader) {
  const std::vector<LineagePtr> nodes = unflatten(read_graph(reader, problem_.features()));
  std::vector<LineagePtr> roots(population_.size() + pool_.size() + 1);
  for (LineagePtr& root : roots) root = nodes[reader.index(nodes.size())];
  std::vector<double> errors(population_.size());
  reader.numbers(errors.data(), errors.size());
  for (std::size_t i = 0; i < population_.size(); ++i) {
    reader.expect(errors[i] >= 0 && plausible(*roots[i]), "an individual is malformed");
    reader.numbers(population_.restored_vector(i), population_.length());
  }
  population_.restore(roots, std::move(errors));
  winner_.lineage = roots.back();
  winner_.error = reader.finite();
  reader.numbers(winner_.vector.data(), population_.length());
  diagnostics_.load(reader);
}

}  // namespace semgp::detail
