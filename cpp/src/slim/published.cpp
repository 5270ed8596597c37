// SLIM-GSGP as published (Vanneschi 2024), under a limit on the formula's size.
#include <algorithm>
#include <map>
#include <set>

#include "evolution/breeder.hpp"
#include "evolution/front.hpp"
#include "operators/breeding_rules.hpp"
#include "operators/operators.hpp"
#include "slim/genomes.hpp"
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

void write_out(const Lineage& node, Program& formula) {
  for (const Token& token : node.program)
    token.op == Op::reference ? write_out(*node.parents[token.index], formula)
                              : formula.push_back(token);
}

void rescale(Program& formula, Rescaling line) {
  append(formula, {constant(line.slope), {Op::multiply}, constant(line.intercept), {Op::add}});
}

class PublishedSlim : public Breeder {
 public:
  PublishedSlim(const Context& context, const SlimGsgpSettings& s)
      : Breeder(context, s, plan_of(s, this)),
        variant_(s.variant),
        join_{s.variant >= SlimVariant::mul_sig2 ? Op::multiply : Op::add},
        step_{s.mutation_step, s.step_mode, join_.op == Op::add},
        max_nodes_(s.max_nodes.value_or(kHugeFormula)),
        hooks_read_lineage_(s.hooks.selection || s.hooks.survival),
        genomes_(s.population_size),
        next_genomes_(s.population_size),
        parts_(population_, problem_) {}

  Outcome finish() override {
    Outcome outcome = Breeder::finish();
    outcome.formulas =
        front_.around(outcome.model, winner_.error, [](const auto& entry) { return entry.error; });
    outcome.approximate = true;  // by the rounding that dropped blocks left behind
    return outcome;
  }

  void save(Writer& writer) override {
    Breeder::save(writer);
    front_.save(writer);
  }

  void load(Reader& reader) override {
    Breeder::load(reader);
    const Lineage& winner = *winner_.lineage;
    const bool is_scaled = plan_.linear_scaling && winner.parents.size() == 1;
    reader.expect(plausible(is_scaled ? *winner.parents[0] : winner), "its winner is malformed");
    front_.load(reader, problem_.features());
    std::map<Program, std::uint32_t> known;
    for (std::size_t i = 0; i < genomes_.size(); ++i) {
      for (const Program& part : parts_of(*population_.genealogy().lineage(i))) {
        const auto [entry, is_new] = known.try_emplace(part);
        if (is_new) entry->second = parts_.add(part);
        parts_.append(genomes_[i], entry->second);
      }
    }
    parts_.evaluate_new_parts();
  }

 private:
  Graph winner_graph() const override {
    Program formula;
    write_out(*winner_.lineage, formula);
    return graph_of(std::move(formula));
  }

  static BreedingPlan plan_of(const SlimGsgpSettings& s, PublishedSlim* slim) {
    const double rest = s.custom_operator ? 1 - s.custom_rate : 1;
    BreedingPlan plan{
        {{rest * s.inflate_rate,
          {[slim](auto& n, auto& child) { slim->inflate(n, child); }, Origin::inflate}},
         {rest * (1 - s.inflate_rate),
          {[slim](auto& n, auto& child) { slim->deflate(n, child); }, Origin::deflate}}}};
    plan.linear_scaling = s.linear_scaling;
    if (s.custom_operator) {
      plan.parents_per_slot = 2;
      plan.variations.emplace_back(
          s.custom_rate,
          block_variation(
              s.custom_operator.call,
              {[slim](std::size_t i) { return slim->lend_blocks(i); },
               [slim](std::size_t i) { return slim->genomes_[i].tokens - 1; }},
              [slim](auto& n, auto& blocks, auto& child) { slim->take_blocks(n, blocks, child); }));
    }
    return with_hooks(std::move(plan), s);
  }

  // The recipe [tree, block, join, block, join, ...], which costs one operation for each block.
  void write_joined(const Genome& genome, Program& out) const {
    out.assign(1, reference(genome.parts[0]));
    for (std::size_t k = 1; k < genome.parts.size(); ++k)
      append(out, {reference(genome.parts[k]), join_});
  }

  std::uint64_t nodes_of(const Program& recipe) const {
    if (!plan_.linear_scaling) return parts_.nodes_of(recipe);
    constexpr Rescaling kAnyLine{0.3, 0.7};
    Program scaled = recipe;
    rescale(scaled, kAnyLine);
    return parts_.nodes_of(scaled);
  }

  bool is_too_large(const Program& recipe, std::size_t tokens) const {
    return tokens + kScalingTokens * plan_.linear_scaling > kMaxProgramTokens ||
           (max_nodes_ < kHugeFormula && nodes_of(recipe) > max_nodes_);
  }

  void initial_individual(Random& random, std::size_t slot, Program& out) const override {
    constexpr int kAttempts = 100;
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
      Breeder::initial_individual(random, slot, out);
      if (nodes_of(out) <= max_nodes_) return;
      out.clear();
    }
    out.push_back(constant(problem_.mean));
  }

  void adopt(Program& recipe) override {
    recipe = as_tree(recipe);
    const std::uint64_t nodes = nodes_of(recipe);
    require(nodes <= max_nodes_, "init gave a formula of ", nodes, " nodes, but max_nodes is ",
            max_nodes_);
  }

  bool plausible(const Lineage& node) const override {
    return node.height <= 1 && node.size <= 2 * kMaxProgramTokens;
  }

  LineagePtr lineage_of(std::size_t i) override {
    write_joined(genomes_[i], joined_);
    return Lineage::make(joined_, population_.genealogy().sources());
  }

  // Changing the parent's values costs the same for any number of blocks, but its lineage is then
  // a history and not a list of parts.
  bool builds_on(std::size_t parent) const {
    constexpr std::size_t kFewParts = 8;  // as quick to join anew
    return !hooks_read_lineage_ && genomes_[parent].parts.size() > kFewParts &&
           std::isfinite(population_.errors()[parent]);
  }

  // A sum loses its other terms to a huge one, and a product loses its factors to a 0.
  bool can_undo(std::uint32_t part) const {
    constexpr double kMostSpreads = 100, kWidestFactor = 1e6;
    const auto [least, most] = parts_.magnitudes(part);
    return join_.op == Op::add ? most < kMostSpreads * problem_.spread
                               : least > 1 / kWidestFactor && most < kWidestFactor;
  }

  // The new block is written out, until `before_birth` puts it in the pool.
  void inflate(Nursery& nursery, Program& child) {
    const std::size_t parent = nursery.select();
    const Genome& genome = next_genomes_[nursery.slot] = genomes_[parent];
    if (max_nodes_ == kHugeFormula && builds_on(parent)) {
      child.push_back(reference(parent));
    } else {
      write_joined(genome, child);  // a limit needs every part's size
    }
    const std::size_t start = child.size();
    append_change(nursery, variant_, child);
    append(child, {constant(step_.draw(nursery, parent)), {Op::multiply}});
    if (join_.op == Op::multiply) append(child, {constant(1), {Op::add}});
    child.push_back(join_);
    if (is_too_large(child, genome.tokens - 1 + child.size() - start))
      child.assign(1, reference(parent));
  }

  void deflate(Nursery& nursery, Program& child) {
    const std::size_t parent = nursery.select(), blocks = genomes_[parent].parts.size() - 1;
    if (blocks == 0) return child.push_back(reference(parent));
    std::size_t from_end = 0;
    for (std::size_t seen = 1; seen <= blocks; ++seen) {
      if (nursery.random.below(seen) == 0) from_end = seen;  // reservoir sampling
    }
    Genome& genome = next_genomes_[nursery.slot] = genomes_[parent];
    const std::uint32_t dropped = genome.parts[blocks + 1 - from_end];
    parts_.erase(genome, blocks + 1 - from_end);
    if (!builds_on(parent) || !can_undo(dropped)) return write_joined(genome, child);
    append(
        child,
        {reference(parent), reference(dropped), {join_.op == Op::add ? Op::subtract : Op::divide}});
  }

  std::vector<Recipe> lend_blocks(std::size_t individual) {
    lenders_.push_back(individual);
    std::vector<Recipe> blocks;
    blocks.reserve(genomes_[individual].parts.size());
    for (const std::uint32_t part : genomes_[individual].parts) {
      blocks.emplace_back(parts_.program(part));
      lent_.push_back(part);
    }
    return blocks;
  }

  // A block that comes back as it was lent keeps its values. Most come back in their order.
  void take_blocks(Nursery& nursery, const std::vector<Recipe>& blocks, Program& child) {
    require(!blocks.empty(), "custom_operator gave no blocks");
    Genome& genome = next_genomes_[nursery.slot] = {};
    auto next = lent_.begin();
    for (const Recipe& block : blocks) {
      const Program& tree = block.program();
      const auto is_same = [&](std::uint32_t part) { return parts_.program(part) == tree; };
      auto found = std::find_if(next, lent_.end(), is_same);
      if (found == lent_.end()) found = std::find_if(lent_.begin(), lent_.end(), is_same);
      if (found != lent_.end()) {
        parts_.append(genome, *found);
        next = found + 1;
        continue;
      }
      const char* fault = defect(tree.data(), tree.data() + tree.size(), problem_.features(), 0);
      require(!fault, "custom_operator gave an invalid block: ", fault);
      parts_.append(genome, parts_.add(tree));
    }
    write_joined(genome, child);
    if (is_too_large(child, genome.tokens - 1)) {
      child.assign(1,
                   reference(lenders_.empty() ? nursery.select() : nursery.as_parent(lenders_[0])));
    } else if (nursery.birth) {
      name_parents(nursery, genome.parts);
    }
    lent_.clear();
    lenders_.clear();
  }

  // Relatives share blocks. So each parent in turn is the lender that has most of those left.
  void name_parents(Nursery& nursery, const Slots& parts) const {
    std::set<std::size_t> left(parts.begin(), parts.end());
    const auto held = [&](std::size_t lender) {
      const auto& own = genomes_[lender].parts;
      return std::count_if(own.begin(), own.end(), [&](auto part) { return left.count(part); });
    };
    for (int parent = 0; parent < 2 && !lenders_.empty(); ++parent) {
      const std::size_t best = *std::max_element(lenders_.begin(), lenders_.end(),
                                                 [&](auto a, auto b) { return held(a) < held(b); });
      if (held(best) == 0) return;
      for (const auto part : genomes_[nursery.as_parent(best)].parts) left.erase(part);
    }
  }

  void before_birth() override {
    for (std::size_t i = 0; i < genomes_.size(); ++i) {
      Program& child = population_.offspring(i);
      Genome& genome = next_genomes_[i];
      if (child[0].op != Op::reference) {
        parts_.append(genome = {}, parts_.add(child));
        write_joined(genome, child);
      } else if (child.size() == 1 && child[0].index < genomes_.size()) {
        genome = genomes_[child[0].index];
      } else if (child.size() > 1 && child.end()[-2].op != Op::reference) {
        const auto block =
            child.begin() + static_cast<std::ptrdiff_t>(subtree_start(child, child.size() - 2));
        parts_.append(genome, parts_.add({block, child.end() - 1}));
        *block = reference(genome.parts.back());
        child.erase(block + 1, child.end() - 1);
      }
    }
    parts_.evaluate_new_parts();
  }

  void after_survival(const Slots& survivors) override {
    std::vector<Genome> kept;
    for (const std::size_t k : survivors)
      kept.push_back(k < genomes_.size() ? genomes_[k] : next_genomes_[k - genomes_.size()]);
    next_genomes_ = std::move(kept);
  }

  void after_birth() override {
    genomes_.swap(next_genomes_);
    parts_.keep_only(genomes_, next_genomes_);
    for (std::size_t i = 0; i < genomes_.size(); ++i) offer_to_front(i);
  }

  void offer_to_front(std::size_t i) {
    const double error = population_.errors()[i];
    if (!front_.wants(genomes_[i].least_nodes, error)) return;
    write_joined(genomes_[i], joined_);
    if (plan_.linear_scaling) rescale(joined_, lines_[i]);
    const std::uint64_t nodes = parts_.nodes_of(joined_);
    if (!front_.wants(nodes, error)) return;
    Program formula;
    formula.reserve(genomes_[i].tokens + kScalingTokens);
    for (const Token& token : joined_)
      token.op == Op::reference ? append(formula, parts_.program(token.index))
                                : formula.push_back(token);
    front_.offer(nodes, error, std::move(formula));
  }

  const SlimVariant variant_;
  const Token join_;
  const Step step_;
  const std::uint64_t max_nodes_;
  const bool hooks_read_lineage_;
  std::vector<Genome> genomes_, next_genomes_;
  PartPool parts_;
  // The parts that the user's operator has seen in this call, and whose they are.
  Slots lent_;
  std::vector<std::size_t> lenders_;
  Program joined_;  // scratch
  Front front_;
};

}  // namespace

Definition define(const SlimGsgpSettings& s, const Data&, const Control&) {
  Definition definition = definition_of<PublishedSlim>(s, problem_of(s));
  add_breeding_rules(s, definition);
  add_operator_rules(bool{s.custom_operator}, s.custom_rate, definition);
  return definition;
}

}  // namespace semgp::detail
