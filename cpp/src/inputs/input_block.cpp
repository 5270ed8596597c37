#include "inputs/input_block.hpp"

#include <algorithm>

namespace semgp::detail {

void InputBlock::reset(const Rows& rows, std::size_t first, std::size_t size) {
  known_.assign(rows.features() * kForms, nullptr);
  words_ = words_for(*kernels_, size);
  const std::size_t wanted = std::min(known_.size() * words_, kBudgetBytes / sizeof(Word));
  if (wanted > capacity_) {
    store_ = Buffer(wanted);
    capacity_ = wanted;
  }
  if (kernels_->rows_per_word > 1) wide_.resize(padded(size));
  rows_ = &rows;
  first_ = first;
  size_ = size;
  used_ = 0;
}

const Word* InputBlock::compute(std::size_t feature, Form form, Word* spare) {
  const Operand source{form == plain ? nullptr : get(feature, plain, spare), 1};
  Word* out = spare;
  if (used_ + words_ <= capacity_) {
    known_[feature * kForms + form] = out = store_.data() + used_;
    used_ += words_;
  }
  if (form != plain) {
    (form == squashed ? kernels_->primitives[code_of(Op::logistic)] : kernels_->damping)(
        &source, out, words_);
  } else if (wide_.empty()) {
    rows_->read(feature, first_, size_, out);
  } else {
    rows_->read(feature, first_, size_, wide_.data());
    kernels_->narrow(wide_.data(), out, size_);
  }
  return out;
}

}  // namespace semgp::detail
