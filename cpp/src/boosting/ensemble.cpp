#include "boosting/ensemble.hpp"

#include <algorithm>

#include "boosting/shared_round.hpp"
#include "models/graph_file.hpp"
#include "support/arrays.hpp"
#include "support/memory.hpp"

namespace semgp::detail {
namespace {

// With many rows the error creeps down for ever. So on long data only a fall of this share renews
// the patience, and on shorter data one that is smaller in proportion.
constexpr double kProgress = 1e-3;

}  // namespace

Workshop::Workshop(const Context& lent, const BoostedSettings& chosen)
    : context(lent),
      problem(lent.problem),
      settings(chosen),
      outputs(problem.objective->outputs()),
      folds(problem, settings.population_size, context.seed),
      rows(problem, folds, context.workers),
      evaluator(problem, context.workers, true),
      length(evaluator.length()),
      boosters(problem.reducer.shared() ? folds.individuals() : context.workers.threads()),
      judges(problem.rows),
      judged_weights(Buffer::zeros(problem.rows)) {
  weigh_judged_rows();
}

void Workshop::weigh_judged_rows() {
  double total = 0;
  for (std::size_t place = 0; place < rows.count; ++place) {
    const std::size_t k = folds.judged(place), row = folds.order[place];
    judges[row] = static_cast<std::uint16_t>(k % folds.individuals());
    total += judged_weights[row] = k < folds.individuals() ? rows.weight(place) : 0;
  }
  judged_total = problem.reducer.sum(total);
}

double Workshop::judged_error(Scores scores) const {
  if (!folds.holds_out()) return 0;
  const double loss =
      problem.objective->loss(scores, problem.target.data(), judged_weights.data(), problem.rows);
  return problem.error_from(problem.reducer.sum(loss), judged_total);
}

Ensemble::Ensemble(Workshop& workshop, const std::vector<Slopes>& starts)
    : shop_(workshop),
      slot_offset_(starts.empty() ? 0 : shop_.folds.individuals()),
      scores_(allocate(shop_.folds.individuals() * shop_.outputs, shop_.length,
                       "the individuals' scores")),
      trees_(shop_.folds.individuals() * shop_.outputs, TreeSource(shop_.rows.features)),
      gains_(trees_.size()),
      recipes_(trees_.size()),
      terms_(shop_.outputs),
      slopes_(shop_.outputs),
      constants_(shop_.problem.objective->start()),
      mean_(shop_.outputs * shop_.length),
      judged_(Buffer::zeros(shop_.outputs * shop_.length)),
      trial_(Buffer::zeros(shop_.outputs * shop_.length)) {
  for (std::size_t v = 0; v < trees_.size(); ++v) {
    vectors_.push_back(&scores_[v * shop_.length]);
    std::fill_n(vectors_[v], shop_.length, constants_[v % shop_.outputs]);
  }
  if (!starts.empty()) start_from(starts);
  keep(renewed_error_ = start_error_ = judge(trial_));
}

void Ensemble::start_from(const std::vector<Slopes>& starts) {
  const std::size_t features = shop_.rows.features;
  for (std::size_t v = 0; v < starts.size(); ++v) {
    recipes_[v] = {constant(starts[v].back())};
    for (std::size_t j = 0; j < features; ++j)
      append(recipes_[v], {input(j), constant(starts[v][j]), {Op::multiply}, {Op::add}});
  }
  run_recipes(static_cast<double>(features) / 4);
  for (std::size_t output = 0; output < shop_.outputs; ++output) {
    Slopes& sum = slopes_[output] = Slopes(features + 1);
    for (std::size_t k = 0; k < shop_.folds.voters; ++k) {
      array_of(sum.data(), sum.size()) +=
          array_of(starts[k * shop_.outputs + output].data(), sum.size());
    }
    constants_[output] = sum.back() / static_cast<double>(shop_.folds.voters);
    sum.pop_back();
  }
}

void Ensemble::run_recipes(double terms) {
  std::vector<Evaluator::Job> jobs;
  for (std::size_t v = 0; v < recipes_.size(); ++v) jobs.push_back({&recipes_[v], vectors_[v]});
  shop_.evaluator.run(jobs, vectors_.data(), 4 * terms);
}

bool Ensemble::stops_early() const {
  return shop_.settings.early_stopping && shop_.folds.holds_out();
}

bool Ensemble::converged() const {
  return stops_early() && generation_ >= renewed_at_ + 50 + renewed_at_ / 8;
}

void Ensemble::find_terms(std::size_t generation) {
  const std::size_t individuals = shop_.folds.individuals(), outputs = shop_.outputs;
  const auto count = static_cast<double>(generation - generation_);
  const double cost = count * static_cast<double>(shop_.settings.candidates * vectors_.size() *
                                                  (shop_.rows.count + 200));
  const bool shared = shop_.problem.reducer.shared();
  const auto write_recipes = [&](std::size_t k) {
    for (std::size_t v = k * outputs; v < (k + 1) * outputs; ++v) {
      Program& recipe = recipes_[v] = {constant(gains_[v].constant)};
      for (const Program& term : gains_[v].terms) {
        append_fused(recipe, term.data(), term.data() + term.size());
        recipe.push_back({Op::add});
      }
      append(recipe, {reference(v), {Op::add}});
    }
  };
  shop_.context.workers.for_each(individuals, cost, [&](std::size_t k, std::size_t thread) {
    std::optional<Booster>& booster = shop_.boosters[shared ? k : thread];
    if (!booster) booster.emplace(shop_.rows, shop_.settings);
    booster->begin({k,
                    shop_.context.seed,
                    slot_offset_ + k,
                    generation_,
                    generation,
                    {vectors_[k * outputs], shop_.length},
                    &trees_[k * outputs],
                    &gains_[k * outputs]});
    if (!shared) booster->run(), write_recipes(k);
  });
  if (!shared) return;
  run_shared_round(shop_.boosters, shop_.problem, shop_.context.workers, generation_, generation);
  for (std::size_t k = 0; k < individuals; ++k) write_recipes(k);
}

bool Ensemble::advance_to(std::size_t generation) {
  find_terms(generation);
  run_recipes(static_cast<double>(generation - generation_));
  record_terms();
  generation_ = generation;

  const double error = judge(trial_);
  if (error <
      renewed_error_ * (1 - kProgress * std::min(1.0, shop_.problem.all_rows / kSpanRows))) {
    renewed_at_ = generation;
    renewed_error_ = error;
  }
  if (stops_early() && !(error < kept_.error)) return false;
  keep(error);
  return true;
}

void Ensemble::record_terms() {
  const std::size_t voters = shop_.folds.voters;
  for (std::size_t output = 0; output < shop_.outputs; ++output) {
    for (std::size_t g = 0; g < gains_[0].terms.size(); ++g) {
      for (std::size_t k = 0; k < voters; ++k) {
        append(terms_[output].tokens, gains_[k * shop_.outputs + output].terms[g]);
        if (k > 0) terms_[output].tokens.push_back({Op::add});
      }
      end_statement(terms_[output]);
    }
    for (std::size_t k = 0; k < voters; ++k) {
      constants_[output] +=
          gains_[k * shop_.outputs + output].constant / static_cast<double>(voters);
    }
  }
}

double Ensemble::judge(Buffer& out) const {
  const std::size_t outputs = shop_.outputs, length = shop_.length;
  for (std::size_t output = 0; output < outputs; ++output) {
    const double* first = vectors_[output];
    for (std::size_t row = 0; row < shop_.rows.count; ++row) {
      out[output * length + row] = first[shop_.judges[row] * outputs * length + row];
    }
  }
  return shop_.judged_error({out.data(), length});
}

void Ensemble::keep(double error) {
  kept_ = {generation_, constants_, error};
  std::swap(judged_, trial_);
  const std::size_t size = shop_.outputs * shop_.length;
  std::fill_n(mean_.data(), size, 0.0);
  for (std::size_t k = 0; k < shop_.folds.voters; ++k) {
    kernels().add_scaled(&scores_[k * size], 1 / static_cast<double>(shop_.folds.voters),
                         mean_.data(), size);
  }
}

Program Ensemble::append_model(Graph& graph, std::size_t output, double share) const {
  Summation sum(graph);
  for (std::size_t j = 0; j < slopes_[output].size(); ++j) {
    if (slopes_[output][j] == 0) continue;
    append(graph.tokens, {input(j), constant(slopes_[output][j]), {Op::multiply}});
    sum.add();
  }
  for (std::size_t g = 0; g < kept_.generation; ++g) {
    const Statement terms = statement(terms_[output], g);
    graph.tokens.insert(graph.tokens.end(), terms.first, terms.last);
    sum.add();
  }
  const Token total = sum.finish(), level = constant(share * kept_.constants[output]);
  if (total.op == Op::constant) return {level};
  return {level,
          total,
          constant(share / static_cast<double>(shop_.folds.voters)),
          {Op::multiply},
          {Op::add}};
}

void Ensemble::save(Writer& writer) const {
  for (const std::size_t value : {slot_offset_, kept_.generation, renewed_at_})
    writer.integer(value);
  for (const double value : {kept_.error, start_error_, renewed_error_}) writer.number(value);
  for (std::size_t output = 0; output < shop_.outputs; ++output) {
    write_graph(writer, terms_[output]);
    writer.vector(slopes_[output]);
    writer.number(constants_[output]);
    writer.number(kept_.constants[output]);
  }
  writer.numbers(mean_.data(), shop_.outputs * shop_.length);
  writer.numbers(judged_.data(), shop_.outputs * shop_.length);
  writer.numbers(scores_.data(), vectors_.size() * shop_.length);
  for (const TreeSource& trees : trees_) trees.save(writer);
}

void Ensemble::load(Reader& reader) {
  if (reader.version() == 1) {
    load_first_version(reader);
  } else {
    for (std::size_t* value : {&slot_offset_, &kept_.generation, &renewed_at_})
      *value = reader.index(UINT32_MAX);
    for (double* value : {&kept_.error, &start_error_, &renewed_error_}) *value = reader.number();
    for (std::size_t output = 0; output < shop_.outputs; ++output) {
      terms_[output] = read_graph(reader, shop_.rows.features);
      slopes_[output] = reader.vector_within(kMaxMagnitude * kMaxMagnitude);
      constants_[output] = reader.finite();
      kept_.constants[output] = reader.finite();
    }
    reader.numbers(mean_.data(), shop_.outputs * shop_.length);
    reader.numbers(judged_.data(), shop_.outputs * shop_.length);
    reader.numbers(scores_.data(), vectors_.size() * shop_.length);
    for (TreeSource& trees : trees_) trees.load(reader);
  }
  generation_ = terms_[0].ends.size();
  for (std::size_t output = 0; output < shop_.outputs; ++output) {
    const Program& tokens = terms_[output].tokens;
    reader.expect(terms_[output].ends.size() == generation_ && kept_.generation <= generation_ &&
                      slopes_[output].size() <= shop_.rows.features &&
                      std::none_of(tokens.begin(), tokens.end(),
                                   [](const Token& t) { return t.op == Op::reference; }),
                  "its terms are malformed");
  }
}

// One output, whose statements each end by adding the one before.
void Ensemble::load_first_version(Reader& reader) {
  const Graph chain = read_graph(reader, shop_.rows.features);
  for (std::size_t g = 0; g < chain.ends.size(); ++g) {
    const auto [first, last] = statement(chain, g);
    reader.expect(
        g == 0 || (last - first > 2 && last[-2].op == Op::reference && last[-1].op == Op::add),
        "its terms are malformed");
    terms_[0].tokens.insert(terms_[0].tokens.end(), first, last - (g == 0 ? 0 : 2));
    end_statement(terms_[0]);
  }
  constants_[0] = reader.finite();
  renewed_at_ = kept_.generation = reader.integer();
  kept_.constants[0] = reader.finite();
  renewed_error_ = kept_.error = reader.number();
  reader.numbers(mean_.data(), shop_.length);
  for (std::size_t k = 0; k < vectors_.size(); ++k) {
    reader.numbers(vectors_[k], shop_.length);
    trees_[k].load(reader);
  }
}

}  // namespace semgp::detail
