#include "support/reducer.hpp"

#include <algorithm>
#include <cmath>

#include "support/text.hpp"

namespace semgp::detail {
namespace {

constexpr std::size_t kCarried = 250, kLongestCause = 500, kPrime = 65521;

}  // namespace

// Summed over the ranks. A rank's order is 3 times its count plus its action.
struct Reducer::Exchange {
  double failures, interrupts, voices, orders, residues, squared_residues;
  double carried[kCarried];
};

const Reducer& Reducer::alone() {
  static const Reducer one;
  return one;
}

void Reducer::all_reduce(double* values, std::size_t count, Action action) const {
  const bool ended = std::exchange(ended_, true);  // if the caller's function throws
  ranks_.reduce(values, count, action == Action::max ? Reduction::max : Reduction::sum);
  ended_ = ended;
}

Reducer::Exchange Reducer::exchange(Action action, const double* values, std::size_t count,
                                    const std::string& cause) const {
  Exchange all{};
  if (action <= Action::finish) {
    const std::size_t order = 3 * count + static_cast<std::size_t>(action);
    const auto residue = static_cast<double>(order % kPrime);
    all = {0, 0, 1, static_cast<double>(order), residue, residue * residue, {}};
    if (action == Action::sum && count <= kCarried) std::copy_n(values, count, all.carried);
  }
  all.failures = action == Action::abandon;
  all.interrupts = follower_interrupted_;
  all_reduce(reinterpret_cast<double*>(&all), sizeof all / sizeof(double), Action::sum);
  follower_interrupted_ = all.interrupts > 0;

  if (all.failures > 0) {
    ended_ = true;
    double first = action == Action::abandon ? -static_cast<double>(ranks_.rank) : -HUGE_VAL;
    all_reduce(&first, 1, Action::max);
    std::vector<double> letters(kLongestCause);
    if (-first == static_cast<double>(ranks_.rank))
      std::copy_n(cause.begin(), std::min(cause.size(), kLongestCause), letters.begin());
    all_reduce(letters.data(), letters.size(), Action::sum);
    const auto end = std::find(letters.begin(), letters.end(), 0.0);
    fail("rank ", std::abs(first), " failed: ", std::string(letters.begin(), end));
  }
  // Every rank sees whether the orders vary.
  ended_ = all.voices == 0 || all.voices * all.squared_residues != all.residues * all.residues;
  require(!ended_, all.voices == 0 ? "X has no rows of positive weight on any rank"
                                   : "the ranks are out of step: they must run one fit together");
  return all;
}

void Reducer::reduce(double* values, std::size_t count, Action action) const {
  if (!shared() || count == 0) return;
  const Exchange all = exchange(action, values, count);
  if (action == Action::sum && count <= kCarried) {
    std::copy_n(all.carried, count, values);
  } else {
    all_reduce(values, count, action);
  }
}

void Reducer::follow(const std::function<bool()>& interrupted) const {
  for (std::vector<double> nothing;;) {
    follower_interrupted_ = follower_interrupted_ || (interrupted && interrupted());
    const Exchange all = exchange(Action::follow, nullptr, 0);
    const auto order = static_cast<std::size_t>(all.orders / all.voices);
    const auto action = static_cast<Action>(order % 3);
    if (action == Action::finish) return;
    if (action == Action::sum && order / 3 <= kCarried) continue;
    nothing.assign(order / 3, action == Action::max ? -HUGE_VAL : 0);
    all_reduce(nothing.data(), nothing.size(), action);
  }
}

bool Reducer::finish() const {
  return exchange(Action::finish, nullptr, 0).voices < static_cast<double>(ranks_.count);
}

void Reducer::abandon(const std::string& cause) const noexcept {
  try {
    if (shared() && !ended_) exchange(Action::abandon, nullptr, 0, cause);
  } catch (...) {  // the caller has its own exception
  }
}

std::pair<double, double> Reducer::range(double low, double high) const {
  double ends[] = {-low, high};
  reduce(ends, 2, Action::max);
  return {-ends[0], ends[1]};
}

double Reducer::sum_below(double share) const {
  std::vector<double> shares(ranks_.count);
  shares[ranks_.rank] = share;
  sum_each(shares);
  double below = 0;
  for (std::size_t rank = 0; rank < ranks_.rank; ++rank) below += shares[rank];
  return below;
}

void Reducer::agree(std::uint64_t value, const char* what) const {
  const auto folded = static_cast<double>((value ^ (value >> 32)) & 0xffffffffffff);
  const auto [low, high] = range(folded, folded);
  require(low == high, "the ranks differ in ", what);
}

std::pair<std::string, std::size_t> Reducer::first_text(const std::string& own) const {
  const double first = -max(own.empty() ? -HUGE_VAL : -static_cast<double>(ranks_.rank));
  if (std::isinf(first)) return {};
  const bool speaks = first == static_cast<double>(ranks_.rank);
  const auto size = static_cast<std::size_t>(sum(speaks ? static_cast<double>(own.size()) : 0));
  std::vector<std::uint32_t> words((size + 3) / 4);
  if (speaks) own.copy(reinterpret_cast<char*>(words.data()), size);
  std::vector<double> numbers(words.begin(), words.end());
  sum_each(numbers);
  std::copy(numbers.begin(), numbers.end(), words.begin());
  return {std::string(reinterpret_cast<char*>(words.data()), size),
          static_cast<std::size_t>(first)};
}

}  // namespace semgp::detail
