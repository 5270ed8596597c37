// SLIM-GSGP as published (Vanneschi 2024), under a limit on the formula's size.
//
// An individual is an initial tree and a list of blocks. Each of those parts lies in the pool, so a
// genome is [tree, block, join, block, join, ...], and an offspring costs one addition or
// multiplication for each block, however large the blocks' trees are.
#include <algorithm>
#include <map>
#include <tuple>

#include "evolution/breeder.hpp"
#include "evolution/front.hpp"
#include "models/symbolic.hpp"
#include "operators/operators.hpp"
#include "slim/slim.hpp"
#include "support/text.hpp"

namespace semgp::detail {
namespace {

void append_change(Nursery& nursery, SlimVariant variant, Program& out) {
  if (variant == SlimVariant::add_abs || variant == SlimVariant::mul_abs) {
    nursery.random_tree(out);  // 1 - 2 / (1 + |R|)
    append(out, {{Op::bump}, constant(-2), {Op::multiply}, constant(1), {Op::add}});
  } else if (variant == SlimVariant::add_sig1 || variant == SlimVariant::mul_sig1) {
    nursery.squashed_tree(out);  // 2 s(R) - 1
    append(out, {constant(2), {Op::multiply}, constant(-1), {Op::add}});
  } else {
    nursery.squashed_tree(out);  // s(R1) - s(R2)
    nursery.squashed_tree(out);
    out.push_back({Op::subtract});
  }
}

bool squashes(const Token& token) { return token.op == Op::logistic || token.op == Op::bump; }

// The parts of a flat formula. Every block squashes a tree, and no initial tree's last operand
// does.
std::vector<Program> parts_of(const Program& formula) {
  const Token* tokens = formula.data();
  std::vector<Program> parts;
  std::size_t end = formula.size();
  while (arity(formula[end - 1].op) == 2) {
    const std::size_t start = subtree_start(formula, end - 2);
    if (std::none_of(tokens + start, tokens + end - 1, squashes)) break;
    parts.emplace_back(tokens + start, tokens + end - 1);
    end = start;
  }
  parts.emplace_back(tokens, tokens + end);
  std::reverse(parts.begin(), parts.end());
  return parts;
}

template <class PartOf>
Program flat(const Program& genome, PartOf part_of) {
  Program formula;
  for (const Token& token : genome) {
    token.op == Op::reference ? append(formula, part_of(token.index)) : formula.push_back(token);
  }
  return formula;
}

Program flat(const Lineage& node) {
  return flat(node.program,
              [&](std::size_t k) -> const Program& { return node.parents[k]->program; });
}

class PublishedSlim : public Breeder {
 public:
  PublishedSlim(const Context& context, const SlimSettings& s)
      : Breeder(context, s,
                with_hooks(
                    {{{s.inflate_rate, {[this](auto& n, auto& child) { inflate(n, child); }}},
                      {1 - s.inflate_rate, {[this](auto& n, auto& child) { deflate(n, child); }}}}},
                    s)),
        variant_(s.variant),
        join_{s.variant >= SlimVariant::mul_sig2 ? Op::multiply : Op::add},
        step_{s.mutation_step, s.step_mode, join_.op == Op::add},
        max_nodes_(s.max_nodes.value_or(kHugeFormula)),
        genomes_(s.population_size),
        next_genomes_(s.population_size),
        sizes_(s.population_size) {}

  Outcome finish() override {
    winner_.lineage = Lineage::make(flat(*winner_.lineage), nullptr);
    Outcome outcome = Breeder::finish();
    const Program& formula = winner_.lineage->program;
    front_.offer(measure_formula(formula, problem_.encoder).nodes, winner_.error, formula);
    outcome.front = front_.points(problem_.model_frame());
    return outcome;
  }

  void save(Writer& writer) override {
    Breeder::save(writer);
    front_.save(writer);
  }

  void load(Reader& reader) override {
    Breeder::load(reader);
    reader.expect(plausible(*winner_.lineage), "its winner is malformed");
    front_.load(reader, problem_.features());
    std::map<std::vector<std::tuple<Op, std::uint32_t, double>>, Token> known;
    for (std::size_t i = 0; i < genomes_.size(); ++i) {
      for (Program& part : parts_of(flat(*population_.genealogy().lineage(i)))) {
        decltype(known)::key_type key;
        for (const Token& token : part) key.emplace_back(token.op, token.index, token.value);
        const auto [entry, is_new] = known.try_emplace(std::move(key));
        if (is_new) entry->second = new_part(std::move(part));
        genomes_[i].push_back(entry->second);
        if (genomes_[i].size() > 1) genomes_[i].push_back(join_);
      }
    }
    pool_new_parts();
  }

 private:
  const Program& part(std::size_t reference) {
    return population_.genealogy().pooled(reference)->program;
  }

  void initial_individual(Random& random, std::size_t slot, Program& out) const override {
    constexpr int kAttempts = 100;
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
      Breeder::initial_individual(random, slot, out);
      if (measure_formula(out, problem_.encoder).nodes <= max_nodes_) return;
      out.clear();
    }
    out.push_back(constant(problem_.mean));
  }

  void adopt(Program& recipe) override {
    recipe = as_tree(recipe);
    if (parts_of(recipe).size() > 1) append(recipe, {constant(1), {Op::multiply}});
    const std::uint64_t nodes = measure_formula(recipe, problem_.encoder).nodes;
    require(nodes <= max_nodes_, "init gave a formula of ", nodes, " nodes, but max_nodes is ",
            max_nodes_);
  }

  bool plausible(const Lineage& node) const override {
    std::size_t tokens = node.program.size() - node.parents.size();
    for (const LineagePtr& parent : node.parents) tokens += parent->program.size();
    return node.height <= 1 && tokens <= kMaxProgramTokens;
  }

  // The new block is written out, until `before_birth` puts it in the pool.
  void inflate(Nursery& nursery, Program& child) {
    const std::size_t parent = nursery.select();
    child = genomes_[parent];
    append_change(nursery, variant_, child);
    append(child, {constant(step_.draw(nursery, parent)), {Op::multiply}});
    if (join_.op == Op::multiply) append(child, {constant(1), {Op::add}});
    child.push_back(join_);
    std::size_t tokens = 0;
    for (const Token& token : child)
      tokens += token.op == Op::reference ? part(token.index).size() : 1;
    if (tokens > kMaxProgramTokens || (max_nodes_ < kHugeFormula && nodes_of(child) > max_nodes_)) {
      child.assign(1, reference(parent));
    }
  }

  void deflate(Nursery& nursery, Program& child) const {
    const std::size_t parent = nursery.select(), blocks = genomes_[parent].size() / 2;
    if (blocks == 0) return child.push_back(reference(parent));
    std::size_t from_end = 0;
    for (std::size_t seen = 1; seen <= blocks; ++seen) {
      if (nursery.random.below(seen) == 0) from_end = seen;  // reservoir sampling
    }
    child = genomes_[parent];
    const auto dropped = child.end() - 2 * static_cast<std::ptrdiff_t>(from_end);
    child.erase(dropped, dropped + 2);
  }

  std::uint64_t nodes_of(const Program& genome) const {
    return measure_formula(genome, problem_.encoder, sizes_.data()).nodes;
  }

  Token new_part(Program tree) {
    if (unused_.empty()) {
      unused_.push_back(static_cast<std::uint32_t>(sizes_.size()));
      sizes_.emplace_back();
    }
    const std::uint32_t id = new_references_.emplace_back(unused_.back());
    unused_.pop_back();
    sizes_[id] = measure_formula(tree, problem_.encoder);
    new_parts_.push_back(std::move(tree));
    return reference(id);
  }

  void pool_new_parts() {
    population_.lend_to_pool(new_references_, new_parts_);
    pooled_.insert(pooled_.end(), new_references_.begin(), new_references_.end());
    new_references_.clear();
    new_parts_.clear();
  }

  // An offspring has only its parent's parts and new ones, so the rest can go.
  void free_dead_parts() {
    std::vector<bool> alive(sizes_.size());
    for (const Program& genome : genomes_) {
      for (std::size_t at = 0; at < genome.size(); at += 1 + (at > 0))
        alive[genome[at].index] = true;
    }
    const auto dead =
        std::partition(pooled_.begin(), pooled_.end(), [&](auto id) { return alive[id]; });
    for (auto id = dead; id != pooled_.end(); ++id)
      population_.take_from_pool(unused_.emplace_back(*id));
    pooled_.erase(dead, pooled_.end());
  }

  void before_birth() override {
    free_dead_parts();
    for (std::size_t i = 0; i < genomes_.size(); ++i) {
      Program& child = population_.offspring(i);
      if (child[0].op != Op::reference) {
        child = {new_part(child)};
      } else if (child.size() > 1 && child.end()[-2].op != Op::reference) {
        const auto block =
            child.begin() + static_cast<std::ptrdiff_t>(subtree_start(child, child.size() - 2));
        *block = new_part({block, child.end() - 1});
        child.erase(block + 1, child.end() - 1);
      }
      next_genomes_[i] = child[0].index < genomes_.size() ? genomes_[child[0].index] : child;
    }
    pool_new_parts();
  }

  void after_birth() override {
    genomes_.swap(next_genomes_);
    for (std::size_t i = 0; i < genomes_.size(); ++i) {
      const Program& genome = genomes_[i];
      const double error = population_.errors()[i];
      std::uint64_t at_least = 1;  // nodes, if every part merges into the whole
      for (std::size_t at = 0; at < genome.size(); at += 1 + (at > 0))
        at_least += sizes_[genome[at].index].nodes - 1;
      if (!front_.wants(at_least, error)) continue;
      const std::uint64_t nodes = nodes_of(genome);
      if (!front_.wants(nodes, error)) continue;
      front_.offer(nodes, error,
                   flat(genome, [this](std::size_t id) -> const Program& { return part(id); }));
    }
  }

  const SlimVariant variant_;
  const Token join_;
  const Step step_;
  const std::uint64_t max_nodes_;
  std::vector<Program> genomes_, next_genomes_, new_parts_;
  std::vector<Subformula> sizes_;  // of each part, by its reference
  Slots pooled_, unused_, new_references_;
  Front front_;
};

}  // namespace

std::unique_ptr<Method> make_published_slim(const SlimSettings& settings, const Context& context) {
  return std::make_unique<PublishedSlim>(context, settings);
}

}  // namespace semgp::detail
