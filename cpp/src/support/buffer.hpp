#pragma once

#include <cstddef>
#include <memory>
#include <new>

namespace semgp::detail {

// Kernels work on whole cache lines, so every vector is aligned and padded to one.
constexpr std::size_t kLineBytes = 64;

template <class Number = double>
constexpr std::size_t padded(std::size_t count) {
  constexpr std::size_t line = kLineBytes / sizeof(Number);
  return (count + line - 1) / line * line;
}

constexpr std::size_t divide_up(std::size_t a, std::size_t b) { return (a + b - 1) / b; }

// Aligned, padded and left uninitialised, so that untouched pages cost nothing.
template <class Number>
class AlignedArray {
 public:
  AlignedArray() = default;
  explicit AlignedArray(std::size_t count)
      : values_(new (std::align_val_t{kLineBytes}) Number[padded<Number>(count)]) {}

  static AlignedArray zeros(std::size_t count) {
    AlignedArray array(count);
    std::uninitialized_fill_n(array.data(), padded<Number>(count), Number{0});
    return array;
  }

  Number* data() { return values_.get(); }
  const Number* data() const { return values_.get(); }
  Number& operator[](std::size_t i) { return data()[i]; }
  Number operator[](std::size_t i) const { return data()[i]; }

 private:
  struct Release {
    void operator()(Number* values) const {
      ::operator delete[](values, std::align_val_t{kLineBytes});
    }
  };
  std::unique_ptr<Number, Release> values_;
};

using Buffer = AlignedArray<double>;
using FloatBuffer = AlignedArray<float>;

}  // namespace semgp::detail
