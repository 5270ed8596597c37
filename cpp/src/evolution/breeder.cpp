#include "evolution/breeder.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "evolution/linear_scaling.hpp"
#include "evolution/survival.hpp"
#include "models/graph_file.hpp"
#include "models/symbolic.hpp"
#include "support/arrays.hpp"
#include "support/text.hpp"

namespace semgp::detail {

Breeder::Breeder(const Context& context, const PopulationSettings& settings, BreedingPlan plan)
    : context_(context),
      problem_(context.problem),
      settings_(settings),
      plan_(std::move(plan)),
      trees_(settings, problem_.features()),
      population_(problem_, context.workers, settings.population_size, plan_.with_eval_rows,
                  context.tracing_seconds),
      winner_{Lineage::make({constant(problem_.mean)}, nullptr),
              Buffer(population_.evaluator().wide_length()), 0},
      diagnostics_(context, settings, plan_.record_changes),
      by_rank_(settings.population_size),
      makers_(settings.population_size) {
  std::fill_n(winner_.vector.data(), population_.evaluator().wide_length(), problem_.mean);
  winner_.error = problem_.objective_error(winner_.vector.data());
  for (const auto& each : plan_.variations) serial_ |= each.second.kind == Origin::custom;
  if (serial_ || plan_.selector || plan_.survival) next_origins_.resize(population_.size());
  context.run->origins.resize(next_origins_.size());
}

void Breeder::prepare() {
  pool_.resize(plan_.pool_size);
  std::vector<Program> squashed;
  for (std::size_t k = 0; k < pool_.size(); ++k) {
    context_.workers.poll(0);
    Random random(context_.seed, 0, k, Purpose::pool);
    pooled_tree(random, k, pool_[k]);
    squashed.emplace_back(pool_[k]).push_back({Op::logistic});
  }
  population_.set_pool(squashed);
}

void Breeder::initial_tree(const TreeBuilder& trees, const Problem& problem, Random& random,
                           Program& out) {
  trees.initial(random, out);
  if (problem.scaled())
    append(out, {constant(problem.spread), {Op::multiply}, constant(problem.mean), {Op::add}});
}

void Breeder::initial_individual(Random& random, std::size_t, Program& out) const {
  initial_tree(trees_, problem_, random, out);
}

Program Breeder::as_tree(const Program& recipe) {
  Program tree;
  const std::function<void(const Lineage&)> write = [&](const Lineage& node) {
    require(node.height < 100 && node.size < 1e5, "init gave a model that is too large for a tree");
    for (const Token& token : node.program)
      token.op == Op::reference ? write(*node.parents[token.index]) : tree.push_back(token);
  };
  for (const Token& token : recipe)
    token.op == Op::reference ? write(*population_.genealogy().pooled(token.index))
                              : tree.push_back(token);
  const char* fault = defect(tree.data(), tree.data() + tree.size(), problem_.features(), 0);
  require(!fault, "init gave an invalid tree: ", fault);
  return tree;
}

Nursery Breeder::nursery_for(std::size_t generation, std::size_t slot, const double* ranks,
                             Purpose purpose) {
  return {Random(context_.seed, generation, slot, purpose),
          population_,
          ranks,
          problem_,
          trees_,
          pool_,
          settings_.tournament_size,
          generation,
          slot,
          nullptr,
          lines(),
          context_.run};
}

void Breeder::start() {
  const std::size_t size = population_.size();
  const auto draw = [&](std::size_t slot, std::size_t attempt) {
    Random random(context_.seed, 0, slot + attempt * size);
    population_.offspring(slot).clear();
    initial_individual(random, slot, population_.offspring(slot));
    population_.note_parents(slot);
  };
  const double cost = (500 + 5 * trees_.initial_nodes()) * static_cast<double>(size);
  context_.workers.for_each(size, cost, [&](std::size_t slot, auto) { draw(slot, 0); });
  if (plan_.initialiser) {
    Nursery nursery = nursery_for(0, 0, nullptr, Purpose::generation);
    plan_.initialiser(nursery, {draw, [this](Program& recipe) { adopt(recipe); }});
  }
  give_birth(0);
}

void Breeder::advance(std::size_t generation) {
  plan_offspring(generation);
  keep_elites();
  for (std::size_t v = 0; v < plan_.variations.size(); ++v) {
    const Variation& variation = plan_.variations[v].second;
    if (variation.finish) {
      Nursery nursery = nursery_for(generation, 0, nullptr, Purpose::generation);
      variation.finish(nursery, slots_made_by(v));
    }
    if (variation.kind == Origin::mutation && generation <= plan_.record_changes)
      diagnostics_.record_changes(population_, slots_made_by(v));
  }
  give_birth(generation);
}

Slots Breeder::slots_made_by(std::size_t variation) const {
  Slots slots;
  for (std::uint32_t slot = 0; slot < makers_.size(); ++slot) {
    if (makers_[slot] == variation) slots.push_back(slot);
  }
  return slots;
}

std::size_t Breeder::best() {
  const std::vector<double>& ranks = ranking();
  return static_cast<std::size_t>(std::min_element(ranks.begin(), ranks.end()) - ranks.begin());
}

void Breeder::plan_offspring(std::size_t generation) {
  constexpr std::size_t kSlotsPerTask = 32;
  const std::size_t size = population_.size();
  const double* ranks = ranking().data();
  if (serial_) population_.realise_all();
  Slots parents;
  if (plan_.selector) {
    Nursery nursery = nursery_for(generation, 0, ranks, Purpose::generation);
    parents = plan_.selector(nursery, plan_.parents_per_slot * size);
  }
  // Recipes made on several threads and run on one would only travel between caches.
  const double cost =
      serial_ ? 0
              : std::min(150.0 * static_cast<double>(size), population_.evaluator().cost_of(size));
  context_.workers.for_each(divide_up(size, kSlotsPerTask), cost, [&](std::size_t task, auto) {
    for (std::size_t slot = task * kSlotsPerTask; slot < std::min(size, (task + 1) * kSlotsPerTask);
         ++slot) {
      if (serial_) context_.workers.poll(0);
      Nursery nursery = nursery_for(generation, slot, ranks);
      nursery.parents = plan_.selector ? &parents : nullptr;
      Program& child = population_.offspring(slot);
      child.clear();
      double draw = nursery.random.uniform();
      const auto chosen = std::find_if(plan_.variations.begin(), plan_.variations.end(),
                                       [&](const auto& v) { return (draw -= v.first) < 0; });
      const bool varied = chosen != plan_.variations.end();
      nursery.birth = next_origins_.empty() ? nullptr : &next_origins_[slot];
      if (nursery.birth) *nursery.birth = {varied ? chosen->second.kind : Origin::copy};
      if (varied) {
        chosen->second.make(nursery, child);
      } else {
        child.push_back(reference(nursery.select()));
      }
      population_.note_parents(slot);
      makers_[slot] = varied ? static_cast<std::uint8_t>(chosen - plan_.variations.begin()) : kCopy;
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
    population_.note_parents(*elite);
    makers_[*elite] = kCopy;
    if (!next_origins_.empty())
      next_origins_[*elite] = {Origin::copy, {static_cast<int>(*elite), -1}};
  }
}

void Breeder::score() {
  if (!plan_.linear_scaling && !problem_.fitness) return;
  const SharedMatrix semantics = population_.share();
  std::vector<double> errors = population_.errors();
  if (plan_.linear_scaling) lines_ = scale_linearly(problem_, context_.workers, semantics, errors);
  if (problem_.fitness) {
    const std::vector<double> given = problem_.fitness_of(rescaled(semantics, lines()));
    // Whatever the fitness makes of them, semantics that are not finite rank last.
    for (std::size_t i = 0; i < errors.size(); ++i) {
      if (std::isfinite(errors[i])) errors[i] = given[i];
    }
    require(*std::min_element(given.begin(), given.end()) < HUGE_VAL,
            "fitness gave no individual a finite error");
  }
  population_.set_errors(std::move(errors));
}

void Breeder::give_birth(std::size_t generation) {
  std::optional<Survival> survival;
  if (plan_.survival && generation > 0) survival.emplace(population_, lines());
  before_birth();
  population_.advance();
  context_.run->origins.swap(next_origins_);
  score();
  if (survival) {
    Nursery nursery = nursery_for(generation, 1, nullptr, Purpose::generation);
    after_survival(survival->apply(plan_.survival, nursery));
    if (plan_.linear_scaling) score();
  }
  after_birth();
  diagnostics_.record_mdd(population_);
  const std::size_t i = best();
  if (!std::isfinite(population_.errors()[i])) return;
  if (!population_.vector(i)) population_.realise({static_cast<std::uint32_t>(i)});
  winner_.lineage = scaled_lineage_of(i);
  winner_.error = population_.errors()[i];
  population_.evaluator().widen(population_.vector(i), winner_.vector.data());
  if (!plan_.linear_scaling) return;
  auto values = array_of(winner_.vector.data(), population_.evaluator().wide_length());
  values = values * lines_[i].slope + lines_[i].intercept;
}

LineagePtr Breeder::scaled_lineage_of(std::size_t i) {
  const LineagePtr bred = lineage_of(i);
  if (!plan_.linear_scaling) return bred;
  const auto [intercept, slope] = lines_[i];
  return Lineage::make(
      {reference(0), constant(slope), {Op::multiply}, constant(intercept), {Op::add}}, &bred);
}

SharedMatrix Breeder::share_population() { return rescaled(population_.share(), lines()); }

double Breeder::best_size() const {
  // A formula keeps at least every other token, so a long ancestry need not be walked.
  constexpr auto kHuge = static_cast<double>(kHugeFormula);
  if (winner_.lineage->size > 2 * kHuge) return kHuge;
  return static_cast<double>(formula_size(model_with(problem_, winner_graph())));
}

void Breeder::report(History& history) {
  history["train_error"].push_back(winner_.error);
  if (problem_.in_study)
    history["plain_train_error"].push_back(problem_.plain_error(winner_.vector.data(), false));
  if (problem_.has_eval_rows() && plan_.with_eval_rows) {
    // In two steps, so that the series stay of one length if a hook stops the fit.
    double& error = history["eval_error"].emplace_back(std::numeric_limits<double>::quiet_NaN());
    error = problem_.eval_error(winner_.vector.data() + population_.evaluator().eval_offset());
  }
}

Outcome Breeder::finish() {
  population_.free_semantics();
  Outcome outcome{model_with(problem_, winner_graph()),
                  {winner_.vector.data(), winner_.vector.data() + problem_.train.count}};
  outcome.approximate = problem_.precision.rows_per_word > 1;
  diagnostics_.hand_over(outcome);
  return outcome;
}

void Breeder::save(Writer& writer) {
  const std::size_t size = population_.size(), length = population_.evaluator().wide_length();
  Genealogy& genealogy = population_.genealogy();
  population_.realise_all();
  std::vector<LineagePtr> roots;
  for (std::size_t i = 0; i < size + pool_.size(); ++i)
    roots.push_back(i < size ? lineage_of(i) : genealogy.pooled(i));
  roots.push_back(winner_.lineage);
  std::vector<std::size_t> places;
  write_graph(writer, flatten(roots, &places));
  for (const std::size_t place : places) writer.integer(place);
  writer.numbers(population_.errors().data(), size);
  Buffer scratch;
  for (std::size_t i = 0; i < size; ++i) writer.numbers(population_.semantics(i, scratch), length);
  writer.number(winner_.error);
  writer.numbers(winner_.vector.data(), length);
  diagnostics_.save(writer);
}

void Breeder::load(Reader& reader) {
  const std::size_t size = population_.size(), length = population_.evaluator().wide_length();
  const std::vector<LineagePtr> nodes = unflatten(read_graph(reader, lineage_features_));
  std::vector<LineagePtr> roots(size + pool_.size() + 1);
  for (LineagePtr& root : roots) root = nodes[reader.index(nodes.size())];
  std::vector<double> errors(size), semantics(length);
  reader.numbers(errors.data(), size);
  for (std::size_t i = 0; i < size; ++i) {
    reader.expect(errors[i] > -HUGE_VAL && plausible(*roots[i]), "an individual is malformed");
    reader.numbers(semantics.data(), length);
    population_.restore(i, roots[i], errors[i], semantics.data());
  }
  for (std::size_t i = size; i < size + pool_.size(); ++i)
    population_.genealogy().set_pooled(i, roots[i]);
  winner_.lineage = roots.back();
  winner_.error = reader.finite();
  reader.numbers(winner_.vector.data(), length);
  diagnostics_.load(reader);
  // A fitness that compares individuals would give others for the survivors alone.
  if (problem_.fitness && !plan_.survival) check_saved_errors();
  if (plan_.linear_scaling) score();
}

// A hook is known by its name, but a closure of that name may now hold another value.
void Breeder::check_saved_errors() {
  constexpr double kRounding = 1e-6;
  const std::vector<double> saved = population_.errors();
  score();
  const std::vector<double> first = population_.errors();
  const auto alike = [](double a, double b) {
    return a == b || std::abs(a - b) < kRounding * std::abs(a);
  };
  if (!std::equal(saved.begin(), saved.end(), first.begin(), alike)) {
    score();  // a fitness that draws at random never repeats itself, and shows nothing
    require(first != population_.errors(),
            "cannot resume: fitness gives other errors than it did in the saved run");
  }
  population_.set_errors(saved);
}

}  // namespace semgp::detail
