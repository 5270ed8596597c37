// Annealed SLIM. Each chain is one individual that inflates, deflates, replaces and varies its
// blocks, with all steps refitted after every change, under a penalty for size. Now and then the
// best is polished. A formula that is too large to anneal is grown from the winner.
#include <algorithm>
#include <cmath>

#include "evolution/front.hpp"
#include "evolution/watch.hpp"
#include "models/symbolic.hpp"
#include "slim/block_sum.hpp"
#include "slim/earlier_blocks.hpp"
#include "slim/growth.hpp"
#include "slim/slim.hpp"
#include "support/text.hpp"

namespace semgp::detail {
namespace {

// Past so many nodes annealing stalls, and growth takes over: from this generation, which ends a
// cycle.
constexpr std::size_t kMostAnnealedNodes = 150, kGrowthFrom = 111;
// The winner tries a leap after so many generations, unless it leaves more than this share of the
// variance: on noisy tables leaps only take time.
constexpr std::size_t kLeapEvery = 10;
constexpr double kMostLossToLeap = 0.01;
constexpr double kDeflateRate = 0.1, kInflateRate = 0.25;  // the other moves vary a block
// After so many generations the best chain, polished, replaces the worst.
constexpr std::size_t kSelectEvery = 40;

// The temperature falls in cycles, each three times as long as the last. So a run is cool soon
// after it starts, and its course doesn't depend on how long it is going to be.
struct Cycle {
  explicit Cycle(std::size_t generation) {
    for (const std::size_t next : {37u, 111u, 333u, 1000u}) {
      if (generation > end) start = std::exchange(end, next);
    }
    while (generation > end) start = std::exchange(end, 3 * end);
    progress = static_cast<double>(generation - start) / static_cast<double>(end - start);
  }

  std::size_t start = 0, end = 12;
  double progress;
};

// An exact fit leaves rounding in its numbers: 2.0000000000001 a + 3e-14 for 2 a.
Program without_rounding(Program formula, double spread) {
  for (Token& token : formula) {
    if (token.op != Op::constant || token.value == 0) continue;
    const double unit = std::pow(10.0, 7 - std::floor(std::log10(std::abs(token.value))));
    const double short_form = std::round(token.value * unit) / unit;
    if (std::abs(short_form / token.value - 1) < 1e-9) token.value = short_form;
  }
  if (formula.size() > 1 && std::abs(formula[0].value) < 1e-9 * spread) {
    // The constant comes first, then the first block, then the addition that joins them.
    std::size_t end = 1;
    for (std::size_t pending = 1; pending > 2 || arity(formula[end].op) < pending; ++end) {
      pending = pending + 1 - arity(formula[end].op);
    }
    formula.erase(formula.begin() + static_cast<std::ptrdiff_t>(end));
    formula.erase(formula.begin());
  }
  return formula;
}

class AnnealedSlim : public Method {
 public:
  AnnealedSlim(const Context& context, const SlimSettings& settings)
      : context_(context),
        problem_(context.problem),
        rows_(static_cast<double>(problem_.train.count)),
        max_nodes_(settings.max_nodes.value_or(kHugeFormula)),
        annealed_nodes_(std::min(max_nodes_, kMostAnnealedNodes)),
        // A generation is a fixed amount of work, up to a point.
        moves_(static_cast<std::size_t>(std::clamp(2e5 / (rows_ + 300), 10.0, 200.0))),
        space_(problem_, settings.size_penalty),
        polisher_(context, space_),
        growth_(space_, polisher_, max_nodes_),
        winner_{{}, {}, problem_.mean},
        semantics_(Buffer::zeros(problem_.train.count)),
        predictions_(Buffer::zeros(problem_.eval.count)) {
    for (std::size_t k = 0; k < settings.chains; ++k) chains_.emplace_back(problem_, space_);
    score_winner();
  }

  void start() override {
    if (!context_.init_model) return;
    FittedSum earlier = blocks_of(Inspect::data(*context_.init_model), problem_);
    const std::size_t nodes = space_.nodes(earlier.blocks);
    require(nodes <= max_nodes_ + 2, "init_model has about ", nodes, " nodes, and max_nodes is ",
            max_nodes_);
    for (BlockSum& chain : chains_)
      chain.assign(nodes <= annealed_nodes_ ? earlier.blocks : std::vector<Block>());
    winner_ = earlier;
    winner_.loss = std::max(kExactLoss, loss_of(earlier));
    score_winner();
    if (nodes > annealed_nodes_ && nodes <= max_nodes_) growth_.start_from(std::move(earlier));
  }

  // Once a grown formula leads, annealing has no more to give.
  bool anneals() const {
    return !growth_.has_started() || space_.nodes(winner_.blocks) <= annealed_nodes_;
  }
  bool awaits_growth() const { return max_nodes_ > annealed_nodes_ && !growth_.has_started(); }
  bool converged() const override {
    return space_.empty() || problem_.spread == 0 || !(anneals() || growth_.is_running());
  }
  std::size_t evaluations(std::size_t generation) const override {
    return generation > 0 && anneals() ? moves_ * chains_.size() : 0;
  }

  void advance(std::size_t generation) override {
    if (anneals()) anneal(generation);
    if (anneals() && generation % kLeapEvery == 0 && winner_.loss < kMostLossToLeap) {
      Random random(context_.seed, generation, chains_.size() + 1);
      BlockSum scratch(problem_, space_);
      if (const auto sum = leap(winner_, annealed_nodes_, scratch, space_, polisher_, random))
        consider_polished(*sum);
    }
    if (generation == kGrowthFrom && awaits_growth() && !space_.coarse_input())
      growth_.start_from(winner_);
    if (!growth_.is_running()) return;
    Random random(context_.seed, generation, chains_.size());
    if (const FittedSum* grown = growth_.advance(random)) consider_polished(*grown);
  }

  void consider_polished(FittedSum sum) {
    if (polisher_.rows() < problem_.rows) sum.loss = std::max(kExactLoss / 10, loss_of(sum));
    consider(sum);
  }

  void anneal(std::size_t generation) {
    const Cycle cycle(generation);
    const double hot = 0.01 + 2 / rows_, cold = 0.2 / rows_;
    const double temperature = hot * std::pow(cold / hot, cycle.progress);
    const double cost = 3 * (rows_ + 300) * static_cast<double>(moves_ * chains_.size());
    context_.workers.for_each(chains_.size(), cost, [&](std::size_t k, std::size_t thread) {
      Random random(context_.seed, generation, k);
      for (std::size_t move = 0; move < moves_; ++move) {
        try_move(random, chains_[k], temperature);
        context_.workers.poll(thread);
      }
    });

    const auto [best, worst] =
        std::minmax_element(chains_.begin(), chains_.end(),
                            [&](const auto& a, const auto& b) { return energy(a) < energy(b); });
    if (generation % kSelectEvery == 0 || generation == cycle.end) {
      FittedSum polished = best->fitted();
      polisher_.polish_small(polished);
      BlockSum trial(problem_, space_);
      trial.assign(polished.blocks);
      if (energy(trial) < energy(*best)) best->assign(polished.blocks);
    }
    if (generation % kSelectEvery == 0 && best != worst) worst->assign(best->blocks());
    for (const BlockSum& chain : chains_) consider(chain.fitted());
  }

  void report(History& history) override {
    history["train_error"].push_back(problem_.train_error(semantics_.data()));
    if (problem_.eval.count == 0) return;
    history["eval_error"].push_back(problem_.eval_error(predictions_.data()));
  }

  SharedMatrix share_population() override {
    const std::size_t n = problem_.train.count;
    const auto values = std::make_shared<std::vector<double>>(chains_.size() * n);
    for (std::size_t k = 0; k < chains_.size(); ++k) {
      evaluate(space_.formula(chains_[k].fitted()), problem_.train, values->data() + k * n);
    }
    return {MatrixView::row_major(values->data(), chains_.size(), n), values};
  }

  Outcome finish() override {
    ModelData frame = problem_.model_frame();
    frame.encoder = space_.unscaled();
    frame.summary.rows = problem_.all_rows;
    Outcome outcome{frame, {semantics_.data(), semantics_.data() + problem_.train.count}};
    outcome.model.expression = std::make_shared<Expression>(graph_of(formula_of(winner_)));
    const double error = problem_.train_error(semantics_.data());
    if (const auto j = space_.coarse_input(); j && awaits_growth()) {
      outcome.notices.push_back(text("column ",
                                     problem_.column_name(problem_.encoder.feature(*j).column),
                                     " has so few values that a formula of over ", annealed_nodes_,
                                     " nodes could be wild between them, so none was tried"));
    }

    // Deflating the winner, least useful block first, fills the small end of the front.
    BlockSum deflated(problem_, space_);
    for (deflated.assign(winner_.blocks); offer(deflated.fitted()), !deflated.blocks().empty();)
      deflated.remove(deflated.weakest(deflated.blocks().size()));
    outcome.formulas = front_.around(outcome.model, error, [&](const Front::Entry& entry) {
      return train_error_of(entry.formula);
    });
    return outcome;
  }

  void save(Writer& writer) override {
    for (const BlockSum& chain : chains_) space_.write(writer, chain.blocks());
    space_.write(writer, winner_.blocks);
    front_.save(writer);
    writer.integer(true);  // the winner's own steps follow
    write_fitted(writer, space_, winner_);
    growth_.save(writer);
  }

  void load(Reader& reader) override {
    for (BlockSum& chain : chains_) chain.assign(space_.read(reader));
    BlockSum refitted(problem_, space_);
    refitted.assign(space_.read(reader));
    winner_ = refitted.fitted();
    front_.load(reader, problem_.features());
    if (reader.index(2)) {
      winner_ = read_fitted(reader, space_);
      growth_.load(reader);
    }
    score_winner();
  }

 private:
  static constexpr double kExactLoss = 1e-11;
  static constexpr double kTie = 1e-9;  // what rounding could decide must not change the winner

  // In extreme units a step can overflow on its way back from the standardised inputs.
  static bool is_finite(const Program& formula) {
    return std::all_of(formula.begin(), formula.end(),
                       [](const Token& t) { return std::isfinite(t.value); });
  }

  double energy(const BlockSum& sum) const { return space_.energy(sum.blocks(), sum.loss()); }

  // Metropolis' rule (Kirkpatrick, Gelatt and Vecchi 1983): a move is taken if it raises the energy
  // by less than -temperature log(u), for a uniform u.
  void try_move(Random& random, BlockSum& chain, double temperature) const {
    const std::vector<Block>& blocks = chain.blocks();
    const double slack = -temperature * std::log(1 - random.uniform());
    const auto accepts = [&](double loss, double extra_price) {
      return std::log(loss / chain.loss()) + extra_price < slack;
    };
    const auto any = [&]() -> const Block& { return blocks[random.below(blocks.size())]; };

    std::size_t slot = random.below(std::max<std::size_t>(blocks.size(), 1));
    const double kind = random.uniform();
    if (!blocks.empty() && kind < kDeflateRate) {
      if (accepts(chain.loss_without(slot), -space_.price(blocks[slot]))) chain.remove(slot);
      return;
    }
    Block block;
    if (!blocks.empty() && kind > kDeflateRate + kInflateRate) {
      block = space_.vary(random, blocks[slot], any());
    } else {
      // Inflate, with a new block or a variant of an old one. With no room, replace.
      const bool is_new = blocks.empty() || random.coin();
      block = is_new ? space_.draw(random) : space_.vary(random, blocks[slot], any());
      if (space_.nodes(blocks) + space_.nodes(block) <= annealed_nodes_) {
        slot = blocks.size();
      } else if (blocks.empty()) {
        return;
      } else if (random.coin()) {
        slot = chain.weakest(blocks.size());
      }
    }
    const bool replaces = slot < blocks.size();
    if (space_.nodes(blocks) + space_.nodes(block) - (replaces ? space_.nodes(blocks[slot]) : 0) >
        annealed_nodes_)
      return;
    if (accepts(chain.loss_with(slot, block),
                space_.price(block) - (replaces ? space_.price(blocks[slot]) : 0))) {
      chain.accept(slot, block);
    }
  }

  void offer(const FittedSum& sum) {
    if (!front_.wants(space_.nodes(sum.blocks) - 1, sum.loss)) return;
    if (const Program formula = formula_of(sum); is_finite(formula))
      front_.offer(measure_formula(formula, space_.unscaled()).nodes, sum.loss, formula);
  }

  void consider(const FittedSum& sum) {
    offer(sum);
    if (space_.energy(sum.blocks, sum.loss) < space_.energy(winner_.blocks, winner_.loss) - kTie &&
        is_finite(space_.formula(sum))) {
      winner_ = sum;
      score_winner();
    }
  }

  void evaluate(Program formula, Rows rows, double* out) const {
    rows.encoder = &space_.unscaled();
    Expression(graph_of(std::move(formula)))
        .evaluate(rows, Workers(context_.workers.threads()), out);
  }

  double train_error_of(const Program& formula) const {
    Buffer values = Buffer::zeros(problem_.train.count);
    evaluate(formula, problem_.train, values.data());
    return problem_.train_error(values.data());
  }

  double loss_of(const FittedSum& sum) const {
    return std::pow(train_error_of(space_.formula(sum)) / problem_.spread, 2);
  }

  Program formula_of(const FittedSum& sum) const {
    const Program formula = space_.formula(sum);
    if (sum.loss > kExactLoss) return formula;
    const Program tidy = without_rounding(formula, problem_.spread);
    return train_error_of(tidy) < 1e-8 * problem_.spread ? tidy : formula;
  }

  void score_winner() {
    const Program formula = formula_of(winner_);
    evaluate(formula, problem_.train, semantics_.data());
    const Stopwatch stopwatch(context_.tracing_seconds);
    evaluate(formula, problem_.eval, predictions_.data());
  }

  const Context context_;
  const Problem& problem_;
  const double rows_;
  const std::size_t max_nodes_, annealed_nodes_;
  const std::size_t moves_;
  const BlockSpace space_;
  std::vector<BlockSum> chains_;
  Polisher polisher_;
  Growth growth_;
  FittedSum winner_;
  Buffer semantics_, predictions_;  // the winner's, on the training and the eval rows
  Front front_;                     // by loss, until finish measures the formulas themselves
};

}  // namespace

Definition define(const SlimSettings& s, const Data&, const Control&) {
  return definition_of<AnnealedSlim>(s, {Scale::robust, s.missing});
}

}  // namespace semgp::detail
