#include "boosting/row_filter.hpp"

#include <algorithm>
#include <unordered_map>

#include "boosting/copies.hpp"
#include "support/bytes.hpp"
#include "support/random.hpp"

namespace semgp::detail {
namespace {

// About 6% of new rows then pass for old ones.
constexpr std::size_t kBitsPerRow = 6, kProbes = 4;
constexpr double kMostFollowed = 65536;
constexpr double kNearlyAll = 0.9;

// Calls visit(row, its hash) for the rows that a filter of so many follows. Text counts by its
// spelling, since codes may change, and the second of two equal rows differs from the first.
template <class Visit>
void for_each_followed(const Problem& problem, double filter_rows, Visit visit) {
  std::vector<std::uint64_t> hashes(problem.rows);
  const auto add = [&](const std::vector<std::string>& names, auto cell) {
    std::vector<std::uint64_t> spellings;
    for (const std::string& name : names) spellings.push_back(crc32(name));
    for (std::size_t i = 0; i < problem.rows; ++i) {
      const double value = cell(i);
      const bool is_named = value < static_cast<double>(names.size()) && !names.empty();
      hashes[i] = scramble(
          hashes[i] + 1 +
          (is_named ? spellings[static_cast<std::size_t>(value)] : bits_of_cell(value + 0.0)));
    }
  };
  add(problem.data.classes, [&](std::size_t i) { return problem.target[i]; });
  for (std::size_t j = 0; j < problem.encoder.width; ++j) {
    if (problem.encoder.column(j).is_left_out()) continue;
    add(problem.encoder.column(j).levels, [&](std::size_t i) { return problem.train.cell(i, j); });
  }
  std::unordered_map<std::uint64_t, std::uint64_t> copies;
  for (std::size_t i = 0; i < problem.rows; ++i) {
    if (static_cast<double>(hashes[i]) * 0x1p-64 * filter_rows > kMostFollowed) continue;
    visit(i, scramble(hashes[i] + copies[hashes[i]]++));
  }
}

std::size_t probe(std::uint64_t hash, std::size_t k, std::size_t bytes) {
  return scramble(hash + k) % (8 * bytes);
}

}  // namespace

std::string row_filter_of(const Problem& problem) {
  const auto followed = static_cast<std::size_t>(std::min(problem.all_rows, kMostFollowed));
  std::string filter(divide_up(kBitsPerRow * followed, 8), '\0');
  std::vector<double> bits(8 * filter.size());
  for_each_followed(problem, problem.all_rows, [&](std::size_t, std::uint64_t hash) {
    for (std::size_t k = 0; k < kProbes; ++k) bits[probe(hash, k, filter.size())] = 1;
  });
  problem.reducer.sum_each(bits);
  for (std::size_t bit = 0; bit < bits.size(); ++bit)
    filter[bit / 8] = static_cast<char>(filter[bit / 8] | (bits[bit] > 0) << bit % 8);
  return filter;
}

RowHistory::RowHistory(const Problem& problem, const std::vector<double>& originals,
                       const Summary& of_model) {
  const std::string& filter = of_model.row_filter;
  if (filter.empty()) return;
  is_new.resize(problem.rows);
  std::vector<std::size_t> followed;
  for_each_followed(problem, of_model.rows, [&](std::size_t row, std::uint64_t hash) {
    for (std::size_t k = 0; k < kProbes; ++k) {
      const std::size_t bit = probe(hash, k, filter.size());
      if (!(filter[bit / 8] >> bit % 8 & 1)) is_new[row] = true;
    }
    followed.push_back(row);
  });
  // The model has seen a row if it has seen its original.
  double counts[2] = {};  // of old rows and new ones
  for (const std::size_t row : followed) {
    if (!originals.empty() && !is_new[static_cast<std::size_t>(originals[row])])
      is_new[row] = false;
    ++counts[is_new[row]];
  }
  problem.reducer.sum(counts, 2);
  new_share = counts[1] / std::max(counts[0] + counts[1], 1.0);
  has_old_rows = counts[0] >= kNearlyAll * std::min(of_model.rows, kMostFollowed);
}

}  // namespace semgp::detail
