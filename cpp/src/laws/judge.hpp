#pragma once

#include <optional>

#include "laws/fitter.hpp"
#include "trees/program.hpp"

namespace semgp::detail::laws {

// A law that was fitted on the whole table.
struct Verdict {
  Sum law;
  double score;                // lower is better
  double error;                // the RMSE
  bool relative;               // whether it was fitted to relative errors
  bool exact;                  // to the precision of the data
  bool to_the_bit;             // and that is double precision
  bool noise_is_left = false;  // and nothing else, as far as a winner's misses show
};

// What judges share, on any threads.
struct Evidence {
  Evidence(const Problem& source, const Table& rows);

  const Problem& problem;
  const Table& table;
  Sheet absolute, probes, wide_probes;
  std::optional<Sheet> relative;  // if the target has one sign, and spans decades
  Sheet jittered;                 // the inputs, moved as far as rounding may have moved them
  Column target_rounding;
  double squares = 0,
         unexplained = 0;     // of the weighted target; and the share that its mean leaves
  double relative_scale = 1;  // turns a relative loss into one as likely
};

// Compares laws, and gives them their last polish. One thread at a time may use it.
class Judge {
 public:
  Judge(const Evidence& evidence, const Grammar& grammar, std::size_t max_nodes);

  std::size_t nodes_of(const Sum& law) const;
  // Whether a law is short enough and, if it is only `rough`, stays tame around the inputs' ranges.
  bool admits(const Sum& law, bool rough);
  bool is_rough(double error) const;
  // Nothing for a law that may not be the model.
  std::optional<Verdict> judge(Sum law);
  bool leaves_only_noise(const Verdict& verdict);
  // Drops what the law can do without.
  Verdict pruned(Verdict verdict);
  // Pins the coefficients that the data cannot tell from simple numbers.
  Verdict with_simple_numbers(Verdict verdict);

 private:
  Fitter& fitter_for(bool relative) { return relative ? *relative_ : absolute_; }
  std::optional<Verdict> verdict_on(Sum law, bool relative, double loss);
  double rounding_loss(const Sum& law, Fitter& fitter);
  bool has_pole(const Sum& law);

  const Evidence& evidence_;
  const Grammar& grammar_;
  std::size_t max_nodes_;
  Fitter absolute_, probes_, wide_probes_, jittered_;
  std::optional<Fitter> relative_;
};

}  // namespace semgp::detail::laws
