#include "slim/blocks.hpp"

#include <algorithm>
#include <cmath>

#include "models/symbolic.hpp"
#include "support/memory.hpp"

namespace semgp::detail {
namespace {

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
    const std::size_t by_link[] = {1, sum - 2, sum + 1, sum + 5};
    total += by_link[factor.link];
    for (std::size_t k = 0; k < factor.size; ++k) total += feature_nodes_[factor.columns[k]] - 1;
  }
  return total;
}

std::size_t Block::inputs() const {
  std::size_t total = 0;
  for (std::size_t f = 0; f < size; ++f) total += factors[f].size;
  return total;
}

BlockSpace::BlockSpace(const Problem& problem)
    : problem_(problem),
      unscaled_(problem.encoder),
      length_(padded(problem.train.count)),
      columns_(allocate(problem.features(), length_, "the standardised inputs")) {
  unscaled_.scaling = {};
  for (std::uint32_t j = 0; j < problem.features(); ++j) {
    feature_nodes_.push_back(measure_formula({input(j)}, unscaled_).nodes);
    problem.train.read(j, 0, problem.train.count, columns_.data() + j * length_);
    if (problem.encoder.scaling.factor[j] != 0) varying_.push_back(j);
  }
}

std::uint32_t BlockSpace::draw_column(Random& random) const {
  return varying_[random.below(varying_.size())];
}

void BlockSpace::centre_on_a_row(Random& random, Factor& factor) const {
  const std::size_t row = random.below(problem_.train.count);
  factor.bias = random.uniform(-0.5, 0.5);
  for (std::size_t k = 0; k < factor.size; ++k) {
    factor.bias -= factor.weights[k] * column(factor.columns[k])[row];
  }
}

Factor BlockSpace::draw_factor(Random& random) const {
  constexpr Factor::Link kLinks[] = {Factor::raw,  Factor::raw, Factor::raw, Factor::bare,
                                     Factor::bare, Factor::sig, Factor::sig, Factor::sig,
                                     Factor::sig,  Factor::abs};
  Factor factor;
  factor.link = kLinks[random.below(std::size(kLinks))];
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
  if (move < 2 && factor.link != Factor::raw && factor.size < Factor::kMostInputs) {
    factor.columns[factor.size] = draw_column(random);
    factor.weights[factor.size++] = bounded(0.7 * draw_change(random) * factor.weights[k]);
  } else if (move == 2 && factor.size > 1) {
    factor.columns[k] = factor.columns[--factor.size];
    factor.weights[k] = factor.weights[factor.size];
  } else if (move == 3) {
    factor.link = static_cast<Factor::Link>(random.below(4));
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

void BlockSpace::evaluate(const Block& block, double* out, double* scratch) const {
  const VectorKernels& k = kernels().doubles;
  alignas(kLineBytes) double bias[padded(1)], zero[padded(1)] = {};
  for (std::size_t f = 0; f < block.size; ++f) {
    const Factor& factor = block.factors[f];
    const std::size_t first = factor.columns[0];
    const bool raw = factor.link == Factor::raw;
    double* value = f == 0 ? out : scratch;
    std::fill(std::begin(bias), std::end(bias),
              raw ? problem_.encoder.scaling.centre[first] * problem_.encoder.scaling.factor[first]
                  : factor.bias);
    const Operand operands[] = {{bias, 0}, {column(first), 1}, {zero, 0}};
    k.nudge(operands, false, raw ? 1 : factor.weights[0], value, nullptr, length_);
    for (std::size_t i = 1; i < factor.size; ++i) {
      kernels().add_scaled(column(factor.columns[i]), factor.weights[i], value, length_);
    }
    const Operand both[] = {{value, 1}, {out, 1}};
    if (factor.link == Factor::sig) k.primitives[code_of(Op::tanh)](both, value, length_);
    if (factor.link == Factor::abs) k.primitives[code_of(Op::bump)](both, value, length_);
    if (f > 0) k.primitives[code_of(Op::multiply)](both, out, length_);
  }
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
    if (!bare) out.push_back({factor.link == Factor::sig ? Op::tanh : Op::bump});
    out.push_back({Op::multiply});
  }
}

void BlockSpace::write(Writer& writer, const Block& block) const {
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

Block BlockSpace::read(Reader& reader) const {
  Block block;
  block.size = reader.index(Block::kMostFactors) + 1;
  for (std::size_t f = 0; f < block.size; ++f) {
    Factor& factor = block.factors[f];
    factor.link = static_cast<Factor::Link>(reader.index(4));
    factor.size = reader.index(factor.link == Factor::raw ? 1 : Factor::kMostInputs) + 1;
    factor.bias = reader.finite();
    for (std::size_t k = 0; k < factor.size; ++k) {
      factor.columns[k] = static_cast<std::uint32_t>(reader.index(problem_.features()));
      factor.weights[k] = reader.finite();
    }
  }
  return block;
}

}  // namespace semgp::detail
