#include "trees/interpreter.hpp"

#include <algorithm>
#include <cstring>

#include "support/random.hpp"

namespace semgp::detail {
namespace {

constexpr std::size_t kLine = padded(1);

std::uint64_t noise_seed(const Token& token, std::size_t offset) {
  std::uint64_t step_bits;
  std::memcpy(&step_bits, &token.value, sizeof step_bits);
  return scramble((std::uint64_t{token.index} << 32) + offset) ^ step_bits;
}

// In the order of Op.
constexpr Kernels::Binary Kernels::* kBinary[] = {
    &Kernels::add, &Kernels::subtract, &Kernels::multiply, &Kernels::divide, &Kernels::aq};
constexpr Kernels::Unary Kernels::* kUnary[] = {&Kernels::logistic, &Kernels::tanh, &Kernels::bump,
                                                &Kernels::gate};

std::size_t past(Op op, Op first) {
  return static_cast<std::size_t>(op) - static_cast<std::size_t>(first);
}

}  // namespace

void Interpreter::deepen() {
  constexpr std::size_t kLevels = 8;
  const std::size_t level_size = kLine + length_;
  double* levels = storage_.emplace_back(kLevels * level_size).data();
  scratch_.reserve(scratch_.size() + kLevels);
  for (std::size_t level = 0; level < kLevels; ++level) {
    scratch_.push_back(levels + level * level_size);
  }
  stack_.resize(scratch_.size());
}

double Interpreter::run(const Token* first, const Token* last, InputBlock& inputs,
                        const double* const* references, std::size_t offset, double* out,
                        const double* target) {
  const Kernels& k = *kernels_;
  const std::size_t length = padded(inputs.size());
  std::size_t height = 0;
  for (const Token* token = first; token != last; ++token) {
    if (height == stack_.size()) deepen();
    Op op = token->op;
    if (op == Op::input) {
      const Op next = token + 1 == last ? Op::input : token[1].op;
      const auto form = static_cast<InputBlock::Form>(
          InputBlock::squashed * (next == Op::logistic) + InputBlock::damped * (next == Op::aq));
      stack_[height] = {inputs.get(token->index, form, k, scratch_[height] + kLine), 1};
      ++height;
      token += form != InputBlock::plain;
      if (form != InputBlock::damped) continue;
      op = Op::multiply;
    } else if (op == Op::reference) {
      stack_[height++] = {references[token->index] + offset, 1};
      continue;
    } else if (op == Op::constant) {
      std::fill_n(scratch_[height], kLine, token->value);
      stack_[height] = {scratch_[height], 0};
      ++height;
      continue;
    }

    const bool squash = op == Op::logistic && token + 1 != last && arity(token[1].op) == 3 &&
                        stack_[height - 1].stride != 0;
    if (squash) op = (++token)->op;
    const std::size_t level = height - arity(op);
    const Operand* in = &stack_[level];
    if (op == Op::aq && in[1].stride == 0) {
      k.damping({in[1].values, 1}, scratch_[level + 1], kLine);
      op = Op::multiply;
    }
    // A function of constants is worked out on one cache line, and stays a constant.
    const std::size_t stride = in[0].stride | stack_[(level + height) / 2].stride |
                               stack_[height - 1].stride | (op == Op::noise);
    const bool final = stride && token + 1 == last;
    double* result = final ? out : scratch_[level] + kLine;
    const std::size_t n = stride ? length : kLine;
    if (op <= Op::aq) {
      (k.*kBinary[past(op, Op::add)])(in[0], in[1], result, n);
    } else if (op <= Op::gate) {
      (k.*kUnary[past(op, Op::logistic)])(in[0], result, n);
    } else {
      const double* scored = final ? target : nullptr;
      const std::size_t rows = stride ? inputs.size() : kLine;
      const double loss =
          op == Op::blend ? k.blend(in, squash, result, scored, rows)
          : op == Op::nudge
              ? k.nudge(in, squash, token->value, result, scored, rows)
              : k.noise(in[0], noise_seed(*token, offset), token->value, result, scored, rows);
      if (final) return loss;
    }
    if (!stride) result = std::copy_n(result, kLine, scratch_[level]) - kLine;
    stack_[level] = {result, stride};
    height = level + 1;
  }

  const Operand value = stack_[0];
  if (value.stride == 0) {
    std::fill_n(out, length, value.values[0]);
  } else if (value.values != out) {
    std::copy_n(value.values, length, out);
  }
  return target ? k.squared_error(out, target, nullptr, inputs.size()) : 0;
}

}  // namespace semgp::detail
