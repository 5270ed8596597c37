// The blocks of annealed SLIM. Their shape is chosen to spend few nodes in the user's units:
// a product of factors, each a weighted sum of inputs that is left bare or squashed.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "problem/problem.hpp"
#include "support/bytes.hpp"
#include "support/random.hpp"
#include "trees/program.hpp"

namespace semgp::detail {

// Weights and bias apply to the standardised inputs.
struct Factor {
  enum Link : std::uint8_t {
    raw,   // one input as the user has it
    bare,  // the sum itself
    sig,   // tanh(sum), which is SIG1's 2 s(R) - 1
    abs,   // 1 / (1 + |sum|), as in ABS
  };
  static constexpr std::size_t kMostInputs = 6;

  Link link = raw;
  std::size_t size = 1;
  std::array<std::uint32_t, kMostInputs> columns{};
  std::array<double, kMostInputs> weights{};
  double bias = 0;
};

struct Block {
  static constexpr std::size_t kMostFactors = 3;

  std::size_t inputs() const;  // counting repeats

  std::size_t size = 1;
  std::array<Factor, kMostFactors> factors{};
};

// Draws, changes, evaluates and writes out blocks over one problem's inputs.
class BlockSpace {
 public:
  explicit BlockSpace(const Problem& problem);

  bool empty() const { return varying_.empty(); }

  // Formulas are in the user's units: they read the features through this.
  const Encoder& unscaled() const { return unscaled_; }
  // What a block adds to the flat formula, with its step. A test holds it to the true count.
  std::size_t nodes(const Block& block) const;

  Block draw(Random& random) const;
  // A small change of constants or of shape. `donor` may lend a factor.
  Block vary(Random& random, Block block, const Block& donor) const;

  void evaluate(const Block& block, double* out, double* scratch) const;
  // Appends step * block, over the inputs in the user's units.
  void append_to(Program& out, const Block& block, double step) const;

  void write(Writer& writer, const Block& block) const;
  Block read(Reader& reader) const;

 private:
  const double* column(std::size_t j) const { return columns_.data() + j * length_; }
  std::uint32_t draw_column(Random& random) const;
  Factor draw_factor(Random& random) const;
  void centre_on_a_row(Random& random, Factor& factor) const;
  void tune(Random& random, Factor& factor) const;
  void reshape(Random& random, Factor& factor) const;

  const Problem& problem_;
  Encoder unscaled_;
  std::vector<std::size_t> feature_nodes_;
  std::size_t length_;
  Buffer columns_;
  std::vector<std::uint32_t> varying_;  // the columns that aren't constant
};

}  // namespace semgp::detail
