#include <algorithm>
#include <map>

#include "check.hpp"
#include "models/expression.hpp"
#include "trees/builder.hpp"

using namespace semgp;
using namespace semgp::detail;

namespace {

// One row at a time, with none of the interpreter's caching, folding or fusing.
double plain_value(const Program& program, const double* row) {
  std::vector<double> stack;
  for (const Token& t : program) {
    const std::size_t level = stack.size() - arity(t.op);
    stack.resize(level + 3);
    const double a = stack[level], b = stack[level + 1], c = stack[level + 2];
    const double values[] = {t.value,
                             row[t.index],
                             0,
                             a + b,
                             a - b,
                             a * b,
                             b == 0 ? 1 : a / b,
                             a / std::sqrt(1 + b * b),
                             1 / (1 + std::exp(-a)),
                             std::tanh(a),
                             1 / (1 + std::abs(a)),
                             0.5 + 0.5 * a / std::sqrt(1 + a * a),
                             c * a + (1 - c) * b,
                             a + t.value * (b - c)};
    stack[level] = values[static_cast<std::size_t>(t.op)];
    stack.resize(level + 1);
  }
  return stack.at(0);
}

void any_program(Random& random, std::size_t columns, int depth, Program& out) {
  Op op = static_cast<Op>(3 + random.below(11));
  if (depth == 0 || random.chance(0.3)) op = random.chance(0.3) ? Op::constant : Op::input;
  for (std::size_t k = 0; k < arity(op); ++k) any_program(random, columns, depth - 1, out);
  out.push_back({op, op == Op::input ? random.below(columns) : 0, random.uniform(0.5, 1.5)});
}

void check_against_plain_code(const Sample& sample, const Program& program) {
  const Scaling none;
  std::vector<double> out(sample.rows);
  Expression(single_step(program))
      .evaluate({sample.inputs(), &none, sample.rows}, Workers(1), out.data());
  for (std::size_t i = 0; i < sample.rows; ++i) {
    CHECK(close(out[i], plain_value(program, &sample.x[i * sample.columns]), 1e-7));
  }
}

}  // namespace

TEST(the_interpreter_agrees_with_plain_evaluation) {
  const Sample sample(37, 3);
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    Random random(seed, 0, 0);
    Program program;
    any_program(random, sample.columns, 3, program);
    check_against_plain_code(sample, program);
  }
}

TEST(inputs_past_the_cache_budget_are_still_right) {
  const Sample wide(512, 1200);
  Program program{constant(0)};
  for (std::size_t j = 0; j < wide.columns; ++j) {
    append(program, {input(j), {Op::logistic}, input(j), {Op::aq}, {Op::add}});
  }
  check_against_plain_code(wide, program);
}

TEST(grow_follows_the_2016_rules) {
  const auto settings = std::get<GsgpSettings>(preset("oliveira2016-gsgp"));
  const TreeBuilder builder(settings, 3);
  double lone = 0, leaves = 0, constants = 0;
  std::map<Op, double> functions;
  std::size_t deepest = 0;
  constexpr int kTrees = 20'000;
  for (int k = 0; k < kTrees; ++k) {
    Random random(1, 0, static_cast<std::uint64_t>(k));
    Program tree;
    builder.grow(random, tree);
    CHECK(!defect(tree.data(), tree.data() + tree.size(), 3, 0));
    lone += tree.size() == 1;
    deepest = std::max(deepest, depth(tree));
    for (const Token& token : tree) {
      ++(arity(token.op) == 0 ? leaves : functions[token.op]);
      constants += token.op == Op::constant;
      CHECK(std::abs(token.value) <= 1);
    }
  }
  CHECK(deepest == 5 && std::abs(lone / kTrees - 0.5) < 0.02);
  CHECK(std::abs(constants / leaves - 0.25) < 0.01);
  CHECK(functions.size() == 4 && std::abs(functions[Op::aq] / (leaves - kTrees) - 0.25) < 0.01);
}

TEST(full_trees_are_full_and_a_root_can_be_forced_to_branch) {
  PopulationSettings settings;
  settings.init = Init::full;
  settings.lone_leaves = false;
  const TreeBuilder builder(settings, 2);
  for (std::uint64_t k = 0; k < 100; ++k) {
    Random random(k, 0, 0);
    Program full, grown;
    builder.initial(random, full);
    builder.grow(random, grown);
    CHECK(full.size() == 31 && depth(full) == 4 && grown.size() > 1);
  }
}
