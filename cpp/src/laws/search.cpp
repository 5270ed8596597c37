#include "laws/search.hpp"

#include <atomic>

#include "evolution/front.hpp"
#include "laws/guess.hpp"
#include "laws/island.hpp"
#include "laws/last_fit.hpp"
#include "models/graph_file.hpp"
#include "models/summary_file.hpp"
#include "models/symbolic.hpp"
#include "semgp/detail/fields.hpp"
#include "support/text.hpp"

namespace semgp::detail {
namespace {

using namespace laws;

constexpr std::size_t kBestKept = 6;  // for islands to start from
// Generations for which a winner must stand: one that is exact, but to rounded data or with many
// constants, since a shorter one may be too; and one that no law seems likely to beat.
constexpr std::size_t kTrialGenerations = 2, kPatience = 9;
constexpr double kWorthThreads = 1e8;  // nanoseconds, for an island or a last fit

// No shorter law is likely to be exact too. A real exponent can hide a whole one.
bool is_final(const Candidate& candidate) {
  constexpr std::size_t kFewConstants = 6;  // a series that passes for a law needs more
  return candidate.to_the_bit &&
         constants_in(candidate.law) + 2 * real_exponents_in(candidate.law) <= kFewConstants;
}

bool by_score(const Candidate& a, const Candidate& b) { return a.score < b.score; }

constexpr double Candidate::* kNumbers[] = {&Candidate::score, &Candidate::loss,
                                            &Candidate::variance, &Candidate::error};
constexpr bool Candidate::* kFlags[] = {&Candidate::rough, &Candidate::exact,
                                        &Candidate::to_the_bit, &Candidate::noise_is_left};

void write_candidate(Writer& writer, const Candidate& candidate) {
  write_law(writer, candidate.law);
  writer.integer(true);  // its score follows
  writer.integer(static_cast<std::uint64_t>(candidate.noise));
  writer.integer(candidate.outliers.size());
  for (const std::uint32_t row : candidate.outliers) writer.integer(row);
  for (const auto number : kNumbers) writer.number(candidate.*number);
  for (const auto flag : kFlags) writer.integer(candidate.*flag);
}

// One that was saved without a score that still holds is scored now, and may be refused.
std::optional<Candidate> read_candidate(Reader& reader, Scorer& scorer) {
  Candidate candidate{read_law(reader, scorer.task.grammar)};
  if (!reader.index(2)) return scorer.scored(candidate.law);
  candidate.noise = static_cast<Noise>(reader.index(names_of(Noise()).size()));
  candidate.outliers.resize(reader.count());
  for (std::uint32_t& row : candidate.outliers)
    row = static_cast<std::uint32_t>(reader.index(scorer.task.batch.count));
  for (const auto number : kNumbers) candidate.*number = reader.finite();
  for (const auto flag : kFlags) candidate.*flag = reader.index(2);
  const bool stands = scorer.task.targets.count(candidate.noise) &&
                      scorer.fitter_for(candidate).loss(candidate.law) < HUGE_VAL;
  return stands ? candidate : scorer.scored(candidate.law);
}

class LawSearch : public Method {
 public:
  LawSearch(const Context& context, const LawSettings& settings)
      : context_(context),
        task_(problem_, settings, context.seed,
              columns_named_in(settings.guesses, problem_.encoder)) {
    for (const std::string& source : settings.guesses)
      guesses_.push_back(read_guess(source, task_, queries_));
    make_winner({{constant(problem_.mean)}, {problem_.spread == 0}});
    front_.offer(1, train_error_, winner_.program);
  }

  void prepare() override {
    Fitter::evaluations = 0;
    for (const Family& guess : guesses_) {
      guess_fits_.push_back(fits_of(guess, scorer_, Random(context_.seed, 0, guess_fits_.size()),
                                    [&] { context_.workers.poll(0); }));
      for (const auto& [noise, fit] : guess_fits_.back()) {
        if ((!best_guess_ || by_score(fit, *best_guess_)) &&
            scorer_.admits(guess.law_at(fit.constants), fit.rough))
          best_guess_ = fit;
      }
    }
    spent_on_guesses_ = Fitter::evaluations;
  }

  void start() override {}

  void advance(std::size_t generation) override {
    std::vector<std::vector<Candidate>> finds(kIslands);
    std::uint64_t spent[kIslands] = {};
    // Islands after the first that is exact are left out, whether they ran or not.
    std::atomic<std::size_t> last{kIslands - 1};
    std::vector<Sum> best;
    for (const Candidate& candidate : best_) best.push_back(candidate.law);
    const Candidate* winner = best_.empty() ? nullptr : &best_[0];
    const RowList suspects = winner ? scorer_.outliers_of(*winner) : RowList();
    context_.workers.for_each(kIslands, kWorthThreads, [&](std::size_t island, std::size_t thread) {
      if (island > last) return;
      const auto abandoned = [&] {
        context_.workers.poll(thread);
        return island > last;
      };
      Fitter::evaluations = 0;
      Scorer scorer(task_);
      const IslandPlan plan = plan_of(generation, island, task_.table, winner, suspects);
      for (const Sum& law :
           run_island(plan, best, scorer, Random(context_.seed, generation, island), abandoned)) {
        if (std::optional<Candidate> candidate = scorer.scored(law))
          finds[island].push_back(std::move(*candidate));
      }
      const auto top = std::min_element(finds[island].begin(), finds[island].end(), by_score);
      if (top != finds[island].end() && (!winner || top->score <= winner->score - kTiedNats)) {
        finds[island].push_back(pruned(scorer, *top));
        for (std::size_t known = last; is_final(finds[island].back()) && island < known;)
          last.compare_exchange_weak(known, island);
      }
      spent[island] = Fitter::evaluations;
    });
    ++standing_;
    bool has_changed = generation == 1;
    // The islands can build on a guess that is within the grammar.
    for (std::size_t k = 0; generation == 1 && k < guess_fits_.size(); ++k) {
      for (const auto& [noise, fit] : guess_fits_[k]) {
        if (!task_.grammar.allows(fit.law)) continue;
        if (std::optional<Candidate> candidate = scorer_.scored(fit.law))
          take(std::move(*candidate));
      }
    }
    for (std::size_t island = 0; island <= last; ++island) {
      context_.run->evaluations += spent[island];
      for (Candidate& candidate : finds[island]) has_changed |= take(std::move(candidate));
    }
    if (!has_changed || best_.empty()) return;
    const std::optional<Report> report = last_fit(scorer_, leader());
    if (!report || !make_winner(*report))
      make_winner({program_of(best_[0].law, task_.table.sources), {}});
  }

  std::size_t evaluations(std::size_t generation) const override {
    return generation == 0 ? spent_on_guesses_ : 0;
  }

  bool converged() const override {
    if (best_.empty()) return problem_.spread == 0;
    const Candidate& winner = leader();
    if (winner.exact) return is_final(winner) || standing_ >= kTrialGenerations;
    return context_.generations != kEndless && (winner.noise_is_left || winner.rough) &&
           standing_ >= kPatience;
  }

  void report(History& history) override {
    history["train_error"].push_back(train_error_);
    if (problem_.has_eval_rows()) history["eval_error"].push_back(eval_error_);
  }

  SharedMatrix share_population() override {
    return {MatrixView::row_major(semantics_->data(), 1, problem_.rows), semantics_};
  }

  // The front and the guesses get their last fits here, under the noise that the winner chose.
  Outcome finish() override {
    Outcome outcome{model_of(winner_), {semantics_->data(), semantics_->data() + problem_.rows}};
    outcome.notices = task_.table.notices;
    outcome.notices.insert(outcome.notices.end(), queries_.begin(), queries_.end());
    const std::optional<Report> won = best_.empty() ? std::nullopt : last_fit(scorer_, leader());
    const std::string told = won ? won->notice : "";
    if (!told.empty()) outcome.notices.push_back("the formula" + told);

    Front front;
    std::map<std::size_t, LawSummary> summaries;
    for (const Report& report : front_reports()) {
      const std::size_t nodes = measure_formula(report.program, problem_.encoder).nodes;
      const double error = values_of(report.program).train_error;
      if (front.wants(nodes, error)) summaries[nodes] = report.summary;
      front.offer(nodes, error, report.program);
    }
    outcome.formulas = front.around(outcome.model, train_error_,
                                    [](const Front::Entry& entry) { return entry.error; });
    for (auto& [kind, model, error] : outcome.formulas) {
      if (kind != KeptFormula::winner)
        model.summary.law = summaries[*model.expression->formula_nodes];
    }
    for (std::size_t k = 0; k < guess_fits_.size(); ++k) report_guess(k, told, outcome);
    return outcome;
  }

  void save(Writer& writer) override {
    write_program(writer, winner_.program);
    writer.integer(standing_);
    writer.integer(best_.size());
    for (const Candidate& candidate : best_) write_candidate(writer, candidate);
    front_.save(writer);
    write_law_summary(writer, winner_.summary);
    for (const auto& [nodes, entry] : front_.entries()) {
      const auto& [summary, candidate] = front_laws_[nodes];
      write_law_summary(writer, summary);
      writer.integer(candidate.has_value());
      if (candidate) write_candidate(writer, *candidate);
    }
  }

  void load(Reader& reader) override {
    reader.expect(make_winner({read_program(reader, problem_.features()), {}}),
                  "its winner is malformed");
    standing_ = reader.integer();
    for (std::size_t count = reader.index(kBestKept + 1); count > 0; --count) {
      if (std::optional<Candidate> candidate = read_candidate(reader, scorer_))
        best_.push_back(std::move(*candidate));
    }
    front_.load(reader, problem_.features());
    winner_.summary = read_law_summary(reader);
    if (winner_.summary.noise.empty() && !best_.empty()) {
      const std::optional<Report> report = last_fit(scorer_, best_[0]);
      winner_.summary.exact = report && report->summary.exact;
    }
    for (const auto& [nodes, entry] : front_.entries()) {
      front_laws_[nodes].summary = read_law_summary(reader);
      if (reader.index(2)) front_laws_[nodes].candidate = read_candidate(reader, scorer_);
    }
  }

 private:
  struct Values {
    Buffer on_train;
    double train_error, eval_error;
  };
  // Without a candidate, a formula of the front is reported as it stands.
  struct FrontLaw {
    LawSummary summary;
    std::optional<Candidate> candidate;
  };

  // The errors are the RMSE on the rows that have every input, so that formulas can be compared.
  Values values_of(const Program& program) const {
    const Expression expression(graph_of(program));
    const Workers workers(context_.workers.threads());
    Buffer on_train = Buffer::zeros(problem_.rows), on_eval = Buffer::zeros(problem_.eval.count);
    expression.evaluate(problem_.train, workers, on_train.data());
    expression.evaluate(problem_.eval, workers, on_eval.data());
    const auto rmse = [](const Buffer& found, const Buffer& y, const double* weights,
                         const RowList& rows) {
      double squares = 0, total = 0;
      for (const std::uint32_t row : rows) {
        squares += (weights ? weights[row] : 1) * (found[row] - y[row]) * (found[row] - y[row]);
        total += weights ? weights[row] : 1;
      }
      return std::isfinite(squares) ? std::sqrt(squares / total) : HUGE_VAL;
    };
    const double train_error =
        rmse(on_train, problem_.target, problem_.weights(), task_.table.complete);
    return {std::move(on_train), train_error,
            rmse(on_eval, problem_.eval_target, nullptr, task_.table.complete_eval)};
  }

  // Returns false, and changes nothing, unless the program has a value on every complete row.
  bool make_winner(const Report& report) {
    Values values = values_of(report.program);
    if (values.train_error == HUGE_VAL) return false;
    winner_ = report;
    train_error_ = values.train_error;
    eval_error_ = values.eval_error;
    semantics_ = std::make_shared<Buffer>(std::move(values.on_train));
    return true;
  }

  // On a tie, the user's own formula.
  const Candidate& leader() const {
    const bool guess_leads = best_guess_ && best_guess_->score < best_[0].score + kTiedNats &&
                             best_guess_->exact >= best_[0].exact;
    return guess_leads ? *best_guess_ : best_[0];
  }

  // An exact law leaves no noise to choose by.
  std::optional<Noise> chosen_noise() const {
    if (best_.empty()) return best_guess_ ? std::optional(best_guess_->noise) : std::nullopt;
    return leader().exact ? std::nullopt : std::optional(leader().noise);
  }

  ModelData model_of(const Report& report) const {
    ModelData model = problem_.model_frame();
    model.expression = std::make_shared<Expression>(graph_of(report.program));
    model.summary.law = report.summary;
    return model;
  }

  // Keeps it among the best, and on the front, if it earns that. Returns whether it now leads.
  bool take(Candidate candidate) {
    const bool wins = best_.empty() || candidate.score < best_[0].score - kSameNats;
    const Program program = program_of(candidate.law, task_.table.sources);
    if (wins && values_of(program).train_error == HUGE_VAL) return false;
    const std::size_t nodes = scorer_.nodes_of(candidate.law);
    if (front_.wants(nodes, candidate.error)) front_laws_[nodes] = {{}, candidate};
    front_.offer(nodes, candidate.error, program);
    // A law that is there already comes again with nearly its score.
    const auto twin = std::find_if(best_.begin(), best_.end(), [&](const Candidate& held) {
      return cost_of(held.law) == cost_of(candidate.law) &&
             std::abs(held.score - candidate.score) < kTiedNats;
    });
    if (twin != best_.end() && !wins) return false;
    if (wins) candidate.noise_is_left = scorer_.leaves_only_noise(candidate);
    if (wins && twin == best_.end() && (!best_guess_ || by_score(candidate, *best_guess_)))
      standing_ = 0;
    if (twin != best_.end()) best_.erase(twin);
    best_.insert(wins ? best_.begin()
                      : std::upper_bound(best_.begin() + 1, best_.end(), candidate, by_score),
                 std::move(candidate));
    best_.resize(std::min(best_.size(), kBestKept));
    return wins;
  }

  std::vector<Report> front_reports() {
    std::vector<Report> reports;
    std::vector<std::optional<Candidate>> candidates;
    for (const auto& [nodes, entry] : front_.entries()) {
      reports.push_back({entry.formula, front_laws_[nodes].summary});
      candidates.push_back(front_laws_[nodes].candidate);
    }
    const std::optional<Noise> noise = chosen_noise();
    context_.workers.for_each(reports.size(), kWorthThreads, [&](std::size_t k, std::size_t) {
      std::optional<Candidate>& candidate = candidates[k];
      if (!candidate) return;
      Scorer scorer(task_);
      if (noise && candidate->noise != *noise)
        candidate = scorer.under_its_noise({candidate->law, *noise});
      reports[k] = (candidate ? last_fit(scorer, *candidate) : std::nullopt).value_or(Report{});
    });
    erase_if(reports, [](const Report& report) { return report.program.empty(); });
    return reports;
  }

  void report_guess(std::size_t k, const std::string& told, Outcome& outcome) {
    const Candidate* fit = nullptr;
    for (const auto& [noise, each] : guess_fits_[k]) {
      if (!fit || noise == chosen_noise() || (fit->noise != chosen_noise() && by_score(each, *fit)))
        fit = &each;
    }
    const std::optional<Report> report = fit ? last_fit(scorer_, *fit) : std::nullopt;
    const double error = report ? values_of(report->program).train_error : HUGE_VAL;
    const std::string guess = text("the guess '", guesses_[k].guess, "'");
    if (error == HUGE_VAL) {
      outcome.notices.push_back(
          text("no constants were found that give ", guess, " a value on every row"));
      return;
    }
    if (!report->notice.empty() && report->notice != told)
      outcome.notices.push_back(guess + report->notice);
    outcome.formulas.push_back({KeptFormula::guess, model_of(*report), error});
  }

  const Context context_;
  const Problem& problem_ = context_.problem;
  const Task task_;
  Scorer scorer_{task_};
  std::vector<Family> guesses_;
  std::vector<std::string> queries_;  // about their names
  std::vector<std::map<Noise, Candidate>> guess_fits_;
  std::uint64_t spent_on_guesses_ = 0;   // evaluations
  std::optional<Candidate> best_guess_;  // that may be the model
  std::vector<Candidate> best_;  // that the search found, before their numbers were made simple
  std::size_t standing_ = 0;     // the generations for which the first has been so
  Report winner_;
  std::shared_ptr<Buffer> semantics_;
  double train_error_ = 0, eval_error_ = 0;
  Front front_;
  std::map<std::size_t, FrontLaw> front_laws_;  // by the count of nodes
};

}  // namespace

Definition define(const LawSettings& s, const Data&, const Control& control) {
  Definition definition = definition_of<LawSearch>(s, {Scale::none, s.missing});
  definition.make = [&](const Context& context) {
    if (context.new_problem) leave_gaps_open(context.new_problem->encoder);
    return std::make_unique<LawSearch>(context, s);
  };
  if (!s.generations && control.max_time)
    definition.generations = [](std::size_t) { return kEndless; };
  return definition;
}

}  // namespace semgp::detail
