#include "trees/interpreter.hpp"

#include <algorithm>
#include <cstring>

#include "support/random.hpp"

namespace semgp::detail {
namespace {

constexpr std::size_t kLine = padded(1);

std::uint64_t noise_seed(const Token& token, std::size_t offset) {
  return scramble((std::uint64_t{token.index} << 32) + offset) ^ bits_of(token.value);
}

Word word_of(const VectorKernels& precision, double value) {
  const float pair[] = {static_cast<float>(value), static_cast<float>(value)};
  if (precision.rows_per_word == 2) std::memcpy(&value, pair, sizeof value);
  return value;
}

constexpr bool ends_offspring(Op op) { return op >= Op::blend && op <= Op::noise; }

}  // namespace

// One program on one block. Each member handles the token at `token_`, and may take the next too.
class Interpreter::Run {
 public:
  Run(Interpreter& owner, const Token* first, const Token* last, InputBlock& inputs,
      std::size_t offset, Word* out, const Word* target)
      : owner_(owner),
        k_(*owner.kernels_),
        token_(first),
        last_(last),
        inputs_(inputs),
        offset_(offset),
        out_(out),
        target_(target) {}

  double operator()(const Word* const* references) {
    for (; token_ != last_; ++token_) {
      if (height_ == owner_.stack_.size()) owner_.deepen();
      if (token_->op == Op::input) {
        push_input();
      } else if (token_->op == Op::reference) {
        push({references[token_->index] + offset_, 1});
      } else if (token_->op == Op::constant) {
        std::fill_n(constant_at(height_), kLine, word_of(k_, token_->value));
        push({constant_at(height_), 0});
      } else if (ends_offspring(token_->op) || squashes_for_next()) {
        if (apply_operator()) return loss_;
      } else {
        apply_function(token_->op);
      }
    }
    return write_out();
  }

 private:
  Word* constant_at(std::size_t level) const { return owner_.scratch_[level]; }
  Word* vector_at(std::size_t level) const { return owner_.scratch_[level] + kLine; }
  Op next_op() const { return token_ + 1 == last_ ? Op::input : token_[1].op; }
  void push(Operand operand) { owner_.stack_[height_++] = operand; }

  // logistic(x) and aq(a, x) = a damping(x) use what the block remembers of an input x.
  void push_input() {
    const Op next = next_op();
    const auto form = static_cast<InputBlock::Form>(InputBlock::squashed * (next == Op::logistic) +
                                                    InputBlock::damped * (next == Op::aq));
    push({inputs_.get(token_->index, form, vector_at(height_)), 1});
    token_ += form != InputBlock::plain;
    if (form == InputBlock::damped) apply_function(Op::multiply);
  }

  // Pops the arguments, and returns them.
  const Operand* pop(std::size_t count) { return &owner_.stack_[height_ -= count]; }

  // 1 if any of up to four operands is a vector. A loop over them would be mispredicted.
  static std::size_t stride_of(const Operand* in, std::size_t count) {
    return in[0].stride | in[(count - 1) / 2].stride | in[count / 2].stride | in[count - 1].stride;
  }

  // The last function writes straight to the output.
  Word* result_for(std::size_t stride) const {
    return stride && token_ + 1 == last_ ? out_ : vector_at(height_);
  }

  // A function of constants is worked out on one cache line, and stays a constant.
  void push_result(Word* result, std::size_t stride) {
    if (!stride) result = std::copy_n(result, kLine, constant_at(height_)) - kLine;
    push({result, stride});
  }

  void apply_function(Op op) {
    const std::size_t count = arity(op);
    const Operand* in = pop(count);
    if (op == Op::aq && in[1].stride == 0) {
      k_.damping(&in[1], constant_at(height_ + 1), kLine);
      op = Op::multiply;
    }
    const std::size_t stride = stride_of(in, count);
    Word* result = result_for(stride);
    k_.primitives[code_of(op)](in, result, stride ? inputs_.words() : kLine);
    push_result(result, stride);
  }

  bool squashes_for_next() const {
    return token_->op == Op::logistic && (next_op() == Op::blend || next_op() == Op::nudge) &&
           owner_.stack_[height_ - 1].stride != 0;
  }

  // A crossover or a mutation, which scores what it writes if it is last. Returns whether it was.
  bool apply_operator() {
    const bool squash = token_->op == Op::logistic;
    token_ += squash;
    const Op op = token_->op;
    const Operand* in = pop(arity(op));
    const std::size_t stride = op == Op::noise ? 1 : stride_of(in, 3);
    const bool is_last = stride && token_ + 1 == last_;
    Word* result = result_for(stride);
    const Word* target = is_last ? target_ : nullptr;
    const std::size_t rows = stride ? inputs_.size() : 1;
    const double step = token_->value;
    loss_ = op == Op::blend ? k_.blend(in, squash, result, target, rows)
            : op == Op::nudge
                ? k_.nudge(in, squash, step, result, target, rows)
                : k_.noise(in[0], noise_seed(*token_, offset_), step, result, target, rows);
    push_result(result, stride);
    return is_last;
  }

  double write_out() const {
    const Operand value = owner_.stack_[0];
    if (value.stride == 0) {
      std::fill_n(out_, inputs_.words(), value.values[0]);
    } else if (value.values != out_) {
      std::copy_n(value.values, inputs_.words(), out_);
    }
    return target_ ? k_.squared_error(out_, target_, nullptr, inputs_.size()) : 0;
  }

  Interpreter& owner_;
  const VectorKernels& k_;
  const Token *token_, *last_;
  InputBlock& inputs_;
  std::size_t offset_, height_ = 0;
  Word* out_;
  const Word* target_;
  double loss_ = 0;
};

[[gnu::noinline]] void Interpreter::deepen() {
  constexpr std::size_t kLevels = 8;
  const std::size_t level_size = kLine + words_;
  Word* levels = storage_.emplace_back(kLevels * level_size).data();
  for (std::size_t level = 0; level < kLevels; ++level) {
    scratch_.push_back(levels + level * level_size);
  }
  stack_.resize(scratch_.size());
}

// Flattened, so that the run's members stay in registers.
[[gnu::flatten]] double Interpreter::run(const Token* first, const Token* last, InputBlock& inputs,
                                         const Word* const* references, std::size_t offset,
                                         Word* out, const Word* target) {
  return Run(*this, first, last, inputs, offset, out, target)(references);
}

}  // namespace semgp::detail
