// Boosted GSGP. Each individual starts at the target's mean, is blind to its own share of the
// rows, and gains one fitted term a generation. The model is their mean, a Euclidean crossover,
// at the generation that did best on the rows that they never saw.
#include <algorithm>
#include <cmath>

#include "evolution/arena.hpp"
#include "evolution/evaluator.hpp"
#include "methods/methods.hpp"
#include "models/graph_file.hpp"
#include "operators/gated_term.hpp"

namespace semgp::detail {
namespace {

class Boosted : public Method {
 public:
  Boosted(const Context& context, const BoostedSettings& settings)
      : context_(context),
        problem_(context.problem),
        size_(settings.population_size),
        // With too few rows to spare, every individual sees them all.
        holds_out_(size_ > 1 && problem_.train.count >= 2 * size_),
        stops_early_(settings.early_stopping && holds_out_),
        search_cost_(static_cast<double>(settings.candidates)),
        rows_(problem_, context.seed),
        evaluator_(problem_, context.workers, true),
        arena_(size_, evaluator_.length()),
        mean_(evaluator_.length()) {
    for (std::size_t k = 0; k < size_; ++k) {
      members_.push_back({TermSearch(rows_, settings)});
      vectors_.push_back(arena_.take());
      std::fill_n(vectors_[k], evaluator_.length(), problem_.mean);
      for (std::size_t i = 0; i < rows_.count; ++i) {
        const bool blind = holds_out_ && i % size_ == k;
        members_[k].search.root_weights()[i] = blind ? 0 : static_cast<float>(std::sqrt(weight(i)));
      }
    }
    std::fill_n(mean_.data(), evaluator_.length(), problem_.mean);
    kept_ = {0, problem_.mean, held_out_error()};
    offset_ = problem_.mean;
  }

  void start() override {}

  void step(std::size_t generation) override {
    const double cost = search_cost_ * static_cast<double>(size_ * (rows_.count + 200));
    context_.workers.for_each(size_, cost, [&](std::size_t k, auto) { mutate(k, generation); });
    arena_.reclaim(vectors_.data());
    jobs_.clear();
    for (std::size_t k = 0; k < size_; ++k) jobs_.push_back({&members_[k].recipe, vectors_[k]});
    evaluator_.run(jobs_, vectors_.data());

    // One step of the model sums this generation's terms.
    Program& tokens = terms_.tokens;
    for (std::size_t k = 0; k < size_; ++k) {
      const Program& recipe = members_[k].recipe;
      tokens.insert(tokens.end(), recipe.begin(), recipe.end() - kAttachingTokens);
      if (k > 0) tokens.push_back({Op::add});
      offset_ += members_[k].constant / static_cast<double>(size_);
    }
    if (!terms_.ends.empty()) append(tokens, {reference(terms_.ends.size() - 1), {Op::add}});
    terms_.ends.push_back(tokens.size());

    const double error = held_out_error();
    if (stops_early_ && !(error < kept_.held_out_error)) return;
    kept_ = {terms_.ends.size(), offset_, error};
    std::fill_n(mean_.data(), evaluator_.length(), 0.0);
    for (const double* vector : vectors_) {
      kernels().add_scaled(vector, 1 / static_cast<double>(size_), mean_.data(),
                           evaluator_.length());
    }
  }

  bool converged() const override {
    const std::size_t patience = 50 + kept_.generation / 8;
    return problem_.spread == 0 ||
           (stops_early_ && terms_.ends.size() >= kept_.generation + patience);
  }

  // The history describes the model that stopping now would give.
  void report(History& history) override {
    history["train_error"].push_back(problem_.train_error(mean_.data()));
    if (holds_out_) history["validation_error"].push_back(kept_.held_out_error);
    if (problem_.eval.count == 0) return;
    history["eval_error"].push_back(problem_.eval_error(mean_.data() + evaluator_.eval_offset()));
  }

  SharedMatrix share_population() override { return arena_.share(vectors_.data(), rows_.count); }

  Outcome finish() override {
    Graph graph = std::move(terms_);
    graph.tokens.resize(step_start(graph, kept_.generation));
    graph.ends.resize(kept_.generation);
    graph.tokens.push_back(constant(kept_.offset));
    if (kept_.generation > 0) {
      append(graph.tokens, {reference(kept_.generation - 1),
                            constant(1 / static_cast<double>(size_)),
                            {Op::multiply},
                            {Op::add}});
    }
    graph.ends.push_back(graph.tokens.size());
    Outcome outcome{problem_.model_frame(), {mean_.data(), mean_.data() + rows_.count}};
    outcome.model.expression = std::make_shared<Expression>(std::move(graph));
    return outcome;
  }

  void save(Writer& writer) override {
    write_graph(writer, terms_);
    writer.number(offset_);
    writer.integer(kept_.generation);
    writer.number(kept_.offset);
    writer.number(kept_.held_out_error);
    writer.numbers(mean_.data(), evaluator_.length());
    for (std::size_t k = 0; k < size_; ++k) {
      writer.numbers(vectors_[k], evaluator_.length());
      writer.integer(members_[k].search.favourites.size());
      for (const SmallTree& tree : members_[k].search.favourites) {
        writer.integer(static_cast<std::uint64_t>(tree.op));
        writer.integer(tree.left);
        writer.integer(tree.right);
      }
    }
  }

  void load(Reader& reader) override {
    terms_ = read_graph(reader, rows_.features);
    offset_ = reader.finite();
    kept_ = {reader.index(terms_.ends.size() + 1), reader.finite(), reader.number()};
    reader.numbers(mean_.data(), evaluator_.length());
    for (std::size_t k = 0; k < size_; ++k) {
      reader.numbers(vectors_[k], evaluator_.length());
      for (std::size_t count = reader.count(3); count > 0; --count) {
        const auto op = static_cast<Op>(reader.index(static_cast<std::size_t>(Op::divide)));
        reader.expect(op == Op::input || arity(op) == 2, "a tree is malformed");
        members_[k].search.favourites.push_back(
            {op, static_cast<std::uint32_t>(reader.index(rows_.features)),
             static_cast<std::uint32_t>(reader.index(rows_.features))});
      }
    }
  }

 private:
  static constexpr std::ptrdiff_t kAttachingTokens = 4;

  struct alignas(kLineBytes) Member {
    TermSearch search;
    Program recipe = {};  // the latest term, and then the tokens that attach it
    double constant = 0;
  };
  struct Kept {
    std::size_t generation;
    double offset, held_out_error;
  };

  double weight(std::size_t place) const {
    return problem_.weighted ? problem_.weights()[rows_.order[place]] : 1;
  }

  void mutate(std::size_t k, std::size_t generation) {
    Member& member = members_[k];
    const float* root_weights = member.search.root_weights();
    float* residual = member.search.residual();
    const double per_unit = 1 / problem_.spread;
    for (std::size_t i = 0; i < rows_.count; ++i) {
      const std::size_t row = rows_.order[i];
      residual[i] = root_weights[i] *
                    static_cast<float>((problem_.target[row] - vectors_[k][row]) * per_unit);
    }
    Random random(context_.seed, generation, k);
    member.recipe.clear();
    member.constant = member.search.find(random, problem_.spread, member.recipe);
    append(member.recipe, {constant(member.constant), {Op::add}, reference(k), {Op::add}});
  }

  // Each row is judged by the individual that is blind to it.
  double held_out_error() const {
    double loss = 0;
    for (std::size_t k = 0; k < size_; ++k) {
      for (std::size_t i = k; i < rows_.count; i += size_) {
        const double miss = vectors_[k][rows_.order[i]] - problem_.target[rows_.order[i]];
        loss += weight(i) * miss * miss;
      }
    }
    return problem_.error_from(loss, static_cast<double>(rows_.count));
  }

  const Context context_;
  const Problem& problem_;
  const std::size_t size_;
  const bool holds_out_, stops_early_;
  const double search_cost_;
  const SearchRows rows_;
  Evaluator evaluator_;
  Arena arena_;
  std::vector<Member> members_;
  std::vector<double*> vectors_;
  std::vector<Evaluator::Job> jobs_;
  Graph terms_;    // step g is the sum of all terms up to generation g + 1
  double offset_;  // the mean of the individuals' constants
  Kept kept_;
  Buffer mean_;  // the semantics of the kept model
};

}  // namespace

std::unique_ptr<Method> make_method(const BoostedSettings& settings, const Context& context) {
  return std::make_unique<Boosted>(context, settings);
}

}  // namespace semgp::detail
