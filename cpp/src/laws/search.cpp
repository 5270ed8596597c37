// The law search. A generation is a few rounds, each with its own rows and archive, whose finds are
// then judged on the whole table. docs/laws.md describes it.
#include "laws/search.hpp"

#include <algorithm>
#include <atomic>

#include "evolution/front.hpp"
#include "laws/judge.hpp"
#include "laws/round.hpp"
#include "laws/spelling.hpp"
#include "models/graph_file.hpp"
#include "models/symbolic.hpp"

namespace semgp::detail {
namespace {

using namespace laws;

constexpr std::size_t kRounds = 4, kBestKept = 6;
// Generations for which a winner must stand: one that is exact, but to rounded data or with many
// constants, since a shorter one may be too; and one that no law seems likely to beat.
constexpr std::size_t kTrialGenerations = 2, kPatience = 6;
// If the fit is still rough after these, the data is taken to hold no law, and rounds take more
// rows.
constexpr std::size_t kGenerationsBeforeRough = 2;

RoundPlan plan_of(std::size_t generation, std::size_t round, bool rough) {
  constexpr double kFloors[] = {1e-5, 1e-26, 1e-7};
  const double floor = kFloors[(generation + round) % 3];
  const std::size_t moves = std::min<std::size_t>(800, 150 + 150 * generation);
  const bool odd = generation % 2;
  if (rough)
    return {round == 0 ? 128u : round == 3 ? 1024u : 384u,
            round == 3 ? 20u : 45u,
            round > 0,
            true,
            0,
            true};
  if (round < 2) return {64, moves, false, round == 1 && odd, floor, false};
  if (round == 2) return {128, moves / 2, true, odd, floor, false};
  return {512, moves / 10, true, true, 1e-26, true};
}

bool is_final(const Verdict& verdict) {
  return verdict.to_the_bit && constants_in(verdict.law) + 2 * real_exponents_in(verdict.law) <= 6;
}

Grammar grammar_of(const LawSettings& settings, const Table& table) {
  Grammar grammar{1, {}};
  for (const LawFunction function : settings.functions) {
    if (function <= LawFunction::asin) grammar.shapes |= 2u << static_cast<unsigned>(function);
  }
  for (const auto& [low, high] : table.ranges) grammar.negative.push_back(low < 0);
  return grammar;
}

class LawSearch : public Method {
 public:
  LawSearch(const Context& context, const LawSettings& settings)
      : context_(context),
        problem_(context.problem),
        table_(problem_, context.seed),
        grammar_(grammar_of(settings, table_)),
        evidence_(problem_, table_),
        max_nodes_(settings.max_nodes),
        judge_(evidence_, grammar_, max_nodes_) {
    crown({constant(problem_.mean)});
    front_.offer(1, train_error_, winner_);
  }

  void start() override {}

  void advance(std::size_t generation) override {
    std::vector<std::vector<Verdict>> finds(kRounds);
    // Rounds after the first that is exact are left out, whether they ran or not.
    std::atomic<std::size_t> last{kRounds - 1};
    const bool rough = !best_.empty() && !best_[0].relative && judge_.is_rough(best_[0].error) &&
                       generation > kGenerationsBeforeRough;
    std::vector<Sum> best;
    for (const Verdict& verdict : best_) best.push_back(verdict.law);
    context_.workers.for_each(kRounds, 1e8, [&](std::size_t round, std::size_t thread) {
      if (round > last) return;
      Judge judge(evidence_, grammar_, max_nodes_);
      const RoundSetting setting{table_, grammar_, best,
                                 [&](const Sum& law) { return judge.admits(law, rough); },
                                 [&] { return context_.workers.poll(thread), round > last; }};
      for (Sum& law : run_round(setting, plan_of(generation, round, rough),
                                Random(context_.seed, generation, round))) {
        if (std::optional<Verdict> verdict = judge.judge(std::move(law)))
          finds[round].push_back(std::move(*verdict));
      }
      const auto top = std::min_element(finds[round].begin(), finds[round].end(), by_score);
      if (top == finds[round].end() || (!best_.empty() && top->score > best_[0].score - 1)) return;
      finds[round].push_back(judge.pruned(*top));
      for (std::size_t known = last; is_final(finds[round].back()) && round < known;)
        last.compare_exchange_weak(known, round);
    });
    ++standing_;
    for (std::size_t round = 0; round <= last; ++round) {
      for (Verdict& verdict : finds[round]) take(std::move(verdict));
    }
  }

  bool converged() const override {
    if (best_.empty()) return problem_.spread == 0;
    const Verdict& winner = best_[0];
    if (is_final(winner)) return true;
    const bool settled = winner.noise_is_left || judge_.is_rough(winner.error);
    return winner.exact ? standing_ >= kTrialGenerations : settled && standing_ >= kPatience;
  }

  void report(History& history) override {
    history["train_error"].push_back(train_error_);
    if (problem_.has_eval_rows()) history["eval_error"].push_back(eval_error_);
  }

  SharedMatrix share_population() override {
    return {MatrixView::row_major(semantics_->data(), 1, problem_.rows), semantics_};
  }

  Outcome finish() override {
    const auto model_of = [&](const Program& program, bool exact) {
      ModelData model = problem_.model_frame();
      model.expression = std::make_shared<Expression>(graph_of(program));
      model.summary.notes["exact"] = exact ? "true" : "false";
      return model;
    };
    const bool exact = best_.empty() ? problem_.spread == 0 : best_[0].exact;
    Outcome outcome{model_of(winner_, exact),
                    {semantics_->data(), semantics_->data() + problem_.rows}};
    // Larger formulas than the winner fit only the noise better.
    const std::size_t nodes = measure_formula(winner_, problem_.encoder).nodes;
    for (const auto& [size, entry] : front_.entries()) {
      if (size < nodes && entry.error > train_error_)
        outcome.front.push_back({model_of(entry.formula, false), entry.error});
    }
    outcome.front.push_back({outcome.model, train_error_});
    return outcome;
  }

  void save(Writer& writer) override {
    write_program(writer, winner_);
    writer.integer(standing_);
    writer.integer(best_.size());
    for (const Verdict& verdict : best_) {
      write_law(writer, verdict.law);
      writer.number(verdict.score), writer.number(verdict.error);
      for (const bool flag :
           {verdict.relative, verdict.exact, verdict.to_the_bit, verdict.noise_is_left})
        writer.integer(flag);
    }
    front_.save(writer);
  }

  void load(Reader& reader) override {
    reader.expect(crown(read_program(reader, problem_.features())), "its winner is malformed");
    standing_ = reader.integer();
    for (std::size_t count = reader.index(kBestKept + 1); count > 0; --count) {
      best_.push_back({read_law(reader, grammar_), reader.finite(), reader.finite(),
                       reader.index(2) > 0, reader.index(2) > 0, reader.index(2) > 0,
                       reader.index(2) > 0});
    }
    front_.load(reader, problem_.features());
  }

 private:
  static bool by_score(const Verdict& a, const Verdict& b) { return a.score < b.score; }

  // Returns false, and changes nothing, unless the program has a value on every training row.
  bool crown(const Program& program) {
    const Expression expression(graph_of(program));
    const Workers workers(context_.workers.threads());
    Buffer values = Buffer::zeros(problem_.rows), on_eval = Buffer::zeros(problem_.eval.count);
    expression.evaluate(problem_.train, workers, values.data());
    const double error = problem_.train_error(values.data());
    if (error == HUGE_VAL) return false;
    expression.evaluate(problem_.eval, workers, on_eval.data());
    if (problem_.has_eval_rows()) eval_error_ = problem_.eval_error(on_eval.data());
    winner_ = program, train_error_ = error;
    semantics_ = std::make_shared<Buffer>(std::move(values));
    return true;
  }

  void take(Verdict verdict) {
    const bool wins = best_.empty() || verdict.score < best_[0].score - 1e-3;
    if (wins || front_.wants(judge_.nodes_of(verdict.law), verdict.error * 1.001)) {
      const bool rough = !verdict.relative && judge_.is_rough(verdict.error);
      const Verdict shown = rough ? verdict : judge_.with_simple_numbers(verdict);
      const Program program = program_of(shown.law, table_.features);
      if (wins && !crown(program)) return;
      front_.offer(judge_.nodes_of(shown.law), shown.error, program);
    }
    // A law that is there already comes again with nearly its score.
    const auto twin = std::find_if(best_.begin(), best_.end(), [&](const Verdict& held) {
      return cost_of(held.law) == cost_of(verdict.law) && std::abs(held.score - verdict.score) < 1;
    });
    if (twin != best_.end() && !wins) return;
    if (wins) verdict.noise_is_left = judge_.leaves_only_noise(verdict);
    if (wins && twin == best_.end()) standing_ = 0;
    if (twin != best_.end()) best_.erase(twin);
    best_.insert(
        wins ? best_.begin() : std::upper_bound(best_.begin() + 1, best_.end(), verdict, by_score),
        std::move(verdict));
    best_.resize(std::min(best_.size(), kBestKept));
  }

  const Context context_;
  const Problem& problem_;
  const Table table_;
  const Grammar grammar_;
  const Evidence evidence_;
  const std::size_t max_nodes_;
  Judge judge_;
  std::vector<Verdict> best_;  // the first is the winner, before its numbers were made simple
  std::size_t standing_ = 0;   // the generations for which it has been
  Program winner_;
  std::shared_ptr<Buffer> semantics_;
  double train_error_ = 0, eval_error_ = 0;
  Front front_;
};

}  // namespace

std::unique_ptr<Method> make_method(const LawSettings& settings, const Context& context) {
  return std::make_unique<LawSearch>(context, settings);
}

}  // namespace semgp::detail
