#include "slim/blocks.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "models/symbolic.hpp"
#include "support/arrays.hpp"
#include "support/memory.hpp"

namespace semgp::detail {
namespace {

constexpr double kPrice = 1.5;  // of a node, in the log of the loss times the row count
constexpr std::size_t kMostAnnealedInputs = 6;  // of a factor

// Past so many values, a grid is fine enough to show what lies between them.
constexpr std::size_t kMostGridValues = 8;
constexpr double kUnevenness = 0.05;  // of a step, as rounding the values gives
// A dense block's factors are bells by this chance, and its sums span about so much.
constexpr double kBellChance = 0.3, kDenseReach = 1.5;

// Of an input with a few values, their step if it is even, and else 0. Between whole numbers that
// follow each other there is nothing to predict, so they are no grid.
std::optional<double> grid_step(const double* values, std::size_t count, double factor) {
  std::set<double> distinct;
  for (std::size_t i = 0; i < count && distinct.size() <= kMostGridValues; ++i)
    distinct.insert(values[i]);
  if (distinct.size() < 3 || distinct.size() > kMostGridValues) return std::nullopt;
  const std::vector<double> points(distinct.begin(), distinct.end());
  const double step = points[1] - points[0];
  for (std::size_t k = 2; k < points.size(); ++k) {
    if (std::abs((points[k] - points[k - 1]) / step - 1) > kUnevenness) return 0;
  }
  return std::abs(step / factor - 1) < 1e-9 ? std::nullopt : std::optional(step);
}

// Weights stay in this range, so that dividing by one is safe.
double bounded(double weight) {
  return std::copysign(std::clamp(std::abs(weight), 1e-3, 1e3), weight);
}

// A change of any size from tiny to large, so that no step size has to be tuned.
double draw_change(Random& random) { return random.sign() * random.log_uniform(0.02, 1.5); }

}  // namespace

std::size_t BlockSpace::nodes(const Block& block) const {
  std::size_t total = 2;
  for (std::size_t f = 0; f < block.size; ++f) {
    const Factor& factor = block.factors[f];
    const std::size_t sum = 2 + 3 * factor.size;
    const std::size_t by_link[] = {1, sum - 2, sum + 1, sum + 5, sum + 5};
    total += by_link[factor.link];
    for (std::size_t k = 0; k < factor.size; ++k) total += feature_nodes_[factor.columns[k]] - 1;
  }
  return total;
}

std::size_t BlockSpace::nodes(const std::vector<Block>& blocks) const {
  std::size_t total = 2;
  for (const Block& block : blocks) total += nodes(block);
  return total;
}

// A factor of nearly all inputs chose only those that it left out.
double BlockSpace::price(const Block& block) const {
  std::size_t choices = 0;
  for (std::size_t f = 0; f < block.size; ++f) {
    const std::size_t size = block.factors[f].size;
    choices += std::min(size, 1 + std::max(varying_.size(), size) - size);
  }
  return node_price_ * static_cast<double>(nodes(block)) +
         input_price_ * static_cast<double>(choices);
}

double BlockSpace::energy(const std::vector<Block>& blocks, double loss) const {
  double total = std::log(loss);
  for (const Block& block : blocks) total += price(block);
  return total;
}

BlockSpace::BlockSpace(const Problem& problem, double size_penalty)
    : problem_(problem),
      unscaled_(problem.encoder),
      rows_{problem.rows, padded(problem.rows),
            allocate(problem.features(), padded(problem.rows), "the standardised inputs")},
      node_price_(size_penalty * kPrice / problem.all_rows),
      input_price_(node_price_ * std::log(static_cast<double>(problem.features()))) {
  unscaled_.scaling = {};
  for (std::uint32_t j = 0; j < problem.features(); ++j) {
    feature_nodes_.push_back(measure_formula({input(j)}, unscaled_).nodes);
    problem.train.read(j, 0, problem.train.count, &rows_.columns[j * rows_.length]);
    if (const auto step = grid_step(rows_.column(j), problem.rows, problem.encoder.factor(j)))
      grid_steps_[j] = *step;
    if (problem.encoder.scaling.factor[j] != 0) varying_.push_back(j);
  }
}

bool BlockSpace::is_smooth_on_grids(const Block& block) const {
  return std::all_of(block.factors.begin(), block.factors.begin() + block.size, [&](auto& factor) {
    double rise = 0;  // of its sum, from one point to the next
    for (std::size_t k = 0; k < factor.size; ++k) {
      if (const auto grid = grid_steps_.find(factor.columns[k]); grid != grid_steps_.end())
        rise += std::abs(factor.weights[k]) * grid->second;
    }
    const bool is_straight = factor.link == Factor::raw || factor.link == Factor::bare;
    return is_straight || rise <= (factor.link == Factor::abs ? 0 : 1);
  });
}

std::optional<std::uint32_t> BlockSpace::coarse_input() const {
  return grid_steps_.empty() ? std::nullopt : std::optional(grid_steps_.rbegin()->first);
}

std::uint32_t BlockSpace::draw_column(Random& random) const {
  return varying_[random.below(varying_.size())];
}

void BlockSpace::centre_on_a_row(Random& random, Factor& factor) const {
  const std::size_t row = random.below(problem_.train.count);
  factor.bias = random.uniform(-0.5, 0.5);
  for (std::size_t k = 0; k < factor.size; ++k) {
    factor.bias -= factor.weights[k] * rows_.column(factor.columns[k])[row];
  }
}

Factor BlockSpace::draw_factor(Random& random) const {
  constexpr Factor::Link kDrawn[] = {Factor::raw,  Factor::raw, Factor::raw, Factor::bare,
                                     Factor::bare, Factor::sig, Factor::sig, Factor::sig,
                                     Factor::sig,  Factor::abs};
  Factor factor;
  factor.link = kDrawn[random.below(std::size(kDrawn))];
  factor.size = factor.link != Factor::raw && random.chance(0.25) ? 2 : 1;
  for (std::size_t k = 0; k < factor.size; ++k) {
    factor.columns[k] = draw_column(random);
    factor.weights[k] = random.sign() * random.log_uniform(0.3, 4);
  }
  centre_on_a_row(random, factor);
  return factor;
}

Block BlockSpace::draw(Random& random) const {
  Block block;
  block.size = random.coin() ? 1 : random.chance(0.8) ? 2 : 3;
  for (std::size_t f = 0; f < block.size; ++f) block.factors[f] = draw_factor(random);
  return block;
}

Block BlockSpace::draw_dense(Random& random, const std::vector<std::uint32_t>& columns,
                             std::size_t factors) const {
  Block block;
  block.size = factors;
  const double reach =
      kDenseReach * random.log_uniform(0.3, 2) / std::sqrt(static_cast<double>(columns.size()));
  const Factor::Link link = random.chance(kBellChance) ? Factor::bell : Factor::sig;
  for (std::size_t f = 0; f < block.size; ++f) {
    Factor& factor = block.factors[f];
    const bool is_bare = f == 0 && (factors == Block::kMostFactors || random.coin());
    factor.link = is_bare ? Factor::bare : link;
    factor.size = columns.size();
    for (std::size_t k = 0; k < factor.size; ++k) {
      factor.columns[k] = columns[k];
      factor.weights[k] = reach * random.uniform(-1, 1);
    }
    centre_on_a_row(random, factor);
  }
  return block;
}

void BlockSpace::tune(Random& random, Factor& factor) const {
  const std::size_t which = random.below(factor.size + 2);
  const double change = draw_change(random);
  if (which < factor.size) {
    double& weight = factor.weights[which];
    weight = bounded(weight + change * (0.1 + 0.5 * std::abs(weight)));
  } else if (which == factor.size) {
    factor.bias += change * (1 + 0.2 * std::abs(factor.weights[0]));
  } else {
    const double sharpen = std::exp(change);
    for (std::size_t k = 0; k < factor.size; ++k)
      factor.weights[k] = bounded(factor.weights[k] * sharpen);
    factor.bias = std::clamp(factor.bias * sharpen, -1e6, 1e6);
  }
}

void BlockSpace::reshape(Random& random, Factor& factor) const {
  const std::size_t k = random.below(factor.size);
  const std::uint32_t move = random.below(5);
  if (move < 2 && factor.link != Factor::raw && factor.size < kMostAnnealedInputs) {
    factor.columns[factor.size] = draw_column(random);
    factor.weights[factor.size++] = bounded(0.7 * draw_change(random) * factor.weights[k]);
  } else if (move == 2 && factor.size > 1) {
    factor.columns[k] = factor.columns[--factor.size];
    factor.weights[k] = factor.weights[factor.size];
  } else if (move == 3) {
    factor.link = static_cast<Factor::Link>(random.below(Factor::bell));  // bells only leap in
    if (factor.link == Factor::raw) factor.size = 1;
  } else {
    factor.columns[k] = draw_column(random);
    factor.weights[k] *= random.sign();
  }
}

Block BlockSpace::vary(Random& random, Block block, const Block& donor) const {
  Factor& factor = block.factors[random.below(block.size)];
  if (factor.link != Factor::raw && random.coin()) {
    tune(random, factor);
  } else if (random.coin()) {
    reshape(random, factor);
  } else if (block.size > 1 && random.chance(0.25)) {
    factor = block.factors[--block.size];
  } else {
    const bool grows = block.size < Block::kMostFactors && random.coin();
    (grows ? block.factors[block.size++] : factor) =
        random.chance(0.3) ? donor.factors[random.below(donor.size)] : draw_factor(random);
  }
  return block;
}

void BlockSpace::add_up(const Factor& factor, const SlimRows& rows, double* sum) const {
  const Scaling& scaling = problem_.encoder.scaling;
  const std::size_t first = factor.columns[0];
  const bool raw = factor.link == Factor::raw;
  alignas(kLineBytes) double bias[padded(1)], zero[padded(1)] = {};
  std::fill(std::begin(bias), std::end(bias),
            raw ? scaling.centre[first] * scaling.factor[first] : factor.bias);
  const Operand operands[] = {{bias, 0}, {rows.column(first), 1}, {zero, 0}};
  kernels().doubles.nudge(operands, false, raw ? 1 : factor.weights[0], sum, nullptr, rows.length);
  for (std::size_t i = 1; i < factor.size; ++i)
    kernels().add_scaled(rows.column(factor.columns[i]), factor.weights[i], sum, rows.length);
}

void BlockSpace::squash(Factor::Link link, double* sum, std::size_t length) {
  if (link == Factor::raw || link == Factor::bare) return;
  if (link == Factor::bell) array_of(sum, length) = -array_of(sum, length).square();
  const Operand operand{sum, 1};
  const Op op = link == Factor::sig ? Op::tanh : link == Factor::abs ? Op::bump : Op::exp;
  kernels().doubles.primitives[code_of(op)](&operand, sum, length);
}

void BlockSpace::evaluate(const Block& block, const SlimRows& rows, double* out,
                          double* scratch) const {
  for (std::size_t f = 0; f < block.size; ++f) {
    double* value = f == 0 ? out : scratch;
    add_up(block.factors[f], rows, value);
    squash(block.factors[f].link, value, rows.length);
    const Operand both[] = {{value, 1}, {out, 1}};
    if (f > 0) kernels().doubles.primitives[code_of(Op::multiply)](both, out, rows.length);
  }
}

Program BlockSpace::formula(const FittedSum& sum) const {
  Program program{constant(sum.constant)};
  for (std::size_t j = 0; j < sum.blocks.size(); ++j) {
    append_to(program, sum.blocks[j], sum.steps[j]);
    program.push_back({Op::add});
  }
  return program;
}

void BlockSpace::append_to(Program& out, const Block& block, double step) const {
  const Scaling& scaling = problem_.encoder.scaling;
  const std::size_t step_at = out.size();
  out.push_back(constant(step));
  for (std::size_t f = 0; f < block.size; ++f) {
    const Factor& factor = block.factors[f];
    const auto weight = [&](std::size_t k) {
      return factor.weights[k] * scaling.factor[factor.columns[k]];
    };
    if (factor.link == Factor::raw) {
      out[step_at].value *= scaling.factor[factor.columns[0]];
      append(out, {input(factor.columns[0]), {Op::multiply}});
      continue;
    }
    // A bare sum hands its first weight to the step, which saves two nodes.
    const bool bare = factor.link == Factor::bare;
    const double lead = bare ? weight(0) : 1;
    out[step_at].value *= lead;
    double bias = factor.bias;
    for (std::size_t k = 0; k < factor.size; ++k) {
      bias -= weight(k) * scaling.centre[factor.columns[k]];
      out.push_back(input(factor.columns[k]));
      if (k > 0 || !bare) append(out, {constant(weight(k) / lead), {Op::multiply}});
      if (k > 0) out.push_back({Op::add});
    }
    append(out, {constant(bias / lead), {Op::add}});
    if (factor.link == Factor::sig) out.push_back({Op::tanh});
    if (factor.link == Factor::abs) out.push_back({Op::bump});
    if (factor.link == Factor::bell)
      append(out, {{Op::square}, constant(-1), {Op::multiply}, {Op::exponential}});
    out.push_back({Op::multiply});
  }
}

void BlockSpace::write(Writer& writer, const std::vector<Block>& blocks) const {
  writer.integer(blocks.size());
  for (const Block& block : blocks) {
    writer.integer(block.size - 1);
    for (std::size_t f = 0; f < block.size; ++f) {
      const Factor& factor = block.factors[f];
      writer.integer(factor.link);
      writer.integer(factor.size - 1);
      writer.number(factor.bias);
      for (std::size_t k = 0; k < factor.size; ++k) {
        writer.integer(factor.columns[k]);
        writer.number(factor.weights[k]);
      }
    }
  }
}

std::vector<Block> BlockSpace::read(Reader& reader) const {
  std::vector<Block> blocks(reader.index(kMostBlocks + 1));
  for (Block& block : blocks) {
    block.size = reader.index(Block::kMostFactors) + 1;
    for (std::size_t f = 0; f < block.size; ++f) {
      Factor& factor = block.factors[f];
      factor.link = static_cast<Factor::Link>(reader.index(Factor::kLinks));
      factor.size = reader.index(factor.link == Factor::raw ? 1 : Factor::kMostInputs) + 1;
      factor.bias = reader.finite();
      for (std::size_t k = 0; k < factor.size; ++k) {
        factor.columns[k] = static_cast<std::uint32_t>(reader.index(problem_.features()));
        factor.weights[k] = reader.finite();
      }
    }
  }
  return blocks;
}

}  // namespace semgp::detail
