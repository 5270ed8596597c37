// The blocks of annealed SLIM. Their shape is chosen to spend few nodes in the user's units:
// a product of factors, each a weighted sum of inputs that is left bare or squashed.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>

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
    bell,  // exp(-sum^2): two make a round bump
    kLinks
  };
  static constexpr std::size_t kMostInputs = 16;

  Link link = raw;
  std::size_t size = 1;
  std::array<std::uint32_t, kMostInputs> columns{};
  std::array<double, kMostInputs> weights{};
  double bias = 0;
};

struct Block {
  static constexpr std::size_t kMostFactors = 3;

  std::size_t size = 1;
  std::array<Factor, kMostFactors> factors{};
};

// A constant plus a step times each block, in the target's units.
struct FittedSum {
  void remove(std::size_t slot) {
    blocks.erase(blocks.begin() + static_cast<std::ptrdiff_t>(slot));
    steps.erase(steps.begin() + static_cast<std::ptrdiff_t>(slot));
  }

  std::vector<Block> blocks = {};
  std::vector<double> steps = {};
  double constant = 0;
  double loss = 1;  // the share of the target's variance that it leaves
};

// Standardised inputs, column after column.
struct SlimRows {
  const double* column(std::size_t j) const { return columns.data() + j * length; }

  std::size_t count, length;
  Buffer columns;
};

constexpr std::size_t kMostBlocks = 200;

// Draws, changes, evaluates and writes out blocks over one problem's inputs.
class BlockSpace {
 public:
  BlockSpace(const Problem& problem, double size_penalty);

  bool empty() const { return varying_.empty(); }

  // Formulas are in the user's units: they read the features through this.
  const Encoder& unscaled() const { return unscaled_; }
  // What a block adds to the flat formula, with its step. A test holds it to the true count.
  std::size_t nodes(const Block& block) const;
  std::size_t nodes(const std::vector<Block>& blocks) const;  // with the constant and the sum
  // Like BIC, in the log of the loss: for each node, and for each choice of an input.
  double price(const Block& block) const;
  double energy(const std::vector<Block>& blocks, double loss) const;
  // No row shows what a formula does between the few values of a coarse input. So no block may have
  // a kink or a steep factor between even ones, and none is grown while there is such an input.
  bool is_smooth_on_grids(const Block& block) const;
  std::optional<std::uint32_t> coarse_input() const;
  std::uint32_t draw_column(Random& random) const;
  const std::vector<std::uint32_t>& varying() const { return varying_; }
  const SlimRows& rows() const { return rows_; }

  Block draw(Random& random) const;
  // Over all of these inputs, and gentle.
  Block draw_dense(Random& random, const std::vector<std::uint32_t>& columns,
                   std::size_t factors) const;
  // A small change of constants or of shape. `donor` may lend a factor.
  Block vary(Random& random, Block block, const Block& donor) const;

  // A factor's sum, and in its place the factor's value.
  void add_up(const Factor& factor, const SlimRows& rows, double* sum) const;
  static void squash(Factor::Link link, double* sum, std::size_t length);
  void evaluate(const Block& block, const SlimRows& rows, double* out, double* scratch) const;

  // Over the inputs in the user's units.
  Program formula(const FittedSum& sum) const;

  void write(Writer& writer, const std::vector<Block>& blocks) const;
  std::vector<Block> read(Reader& reader) const;

 private:
  void append_to(Program& out, const Block& block, double step) const;
  Factor draw_factor(Random& random) const;
  void centre_on_a_row(Random& random, Factor& factor) const;
  void tune(Random& random, Factor& factor) const;
  void reshape(Random& random, Factor& factor) const;

  const Problem& problem_;
  Encoder unscaled_;
  std::vector<std::size_t> feature_nodes_;
  std::map<std::uint32_t, double> grid_steps_;  // of each coarse input, standardised; 0 if uneven
  SlimRows rows_;
  double node_price_, input_price_;
  std::vector<std::uint32_t> varying_;  // the columns that aren't constant
};

}  // namespace semgp::detail
