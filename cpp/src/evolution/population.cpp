#include "evolution/population.hpp"

#include <algorithm>
#include <numeric>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "support/memory.hpp"

namespace semgp::detail {
namespace {

// A copy has its parent's lineage. So has a random-vector mutant, whose history is all in its
// semantics: that is why such a run's memory doesn't grow.
bool inherits(const Program& recipe) {
  return recipe.back().op == Op::reference || recipe.back().op == Op::noise;
}

// A stable counting sort of 0, 1, ... by their keys, which are at most keys.size().
void sort_by_key(const std::vector<std::uint32_t>& keys, std::vector<std::uint32_t>& starts,
                 std::vector<std::uint32_t>& order) {
  starts.assign(keys.size() + 2, 0);
  for (const std::uint32_t key : keys) ++starts[key + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (std::uint32_t i = 0; i < keys.size(); ++i) order[starts[keys[i]]++] = i;
}

}  // namespace

Population::Population(const Problem& problem, const Workers& workers, std::size_t size,
                       bool with_eval_rows)
    : problem_(problem),
      workers_(workers),
      size_(size),
      rows_(static_cast<Eigen::Index>(problem.train.count)),
      evaluator_(problem, workers, with_eval_rows),
      arena_(size, evaluator_.length()),
      vectors_(size),
      errors_(size),
      recipes_(size),
      lineages_(size),
      sources_(size),
      source_vectors_(size),
      sides_(problem.train.count),
      offspring_(size),
      parents_(size),
      uses_(size),
      keys_(size),
      ranks_(size),
      order_(size) {}

const Program& Population::genome(std::size_t i) const {
  if (lineages_[i]) return lineages_[i]->program;
  return inherits(recipes_[i]) ? sources_[recipes_[i][0].index]->program : recipes_[i];
}

const LineagePtr& Population::lineage(std::size_t i) {
  if (!lineages_[i]) {
    lineages_[i] = inherits(recipes_[i]) ? sources_[recipes_[i][0].index]
                                         : recycler_.make(recipes_[i], sources_.data());
  }
  return lineages_[i];
}

void Population::set_pool(const std::vector<Program>& programs) {
  pool_ = allocate(programs.size(), length(), "the tree pool");
  jobs_.clear();
  for (const Program& program : programs) {
    workers_.poll(0);
    vectors_.push_back(pool_.data() + jobs_.size() * length());
    sources_.push_back(Lineage::make(program, nullptr));
    jobs_.push_back({&program, vectors_.back()});
  }
  evaluator_.run(jobs_, nullptr);
  // Many random trees are the same leaf, or saturate. As one vector, they stay in cache.
  std::unordered_map<std::string_view, double*> distinct;
  for (std::size_t k = size_; k < vectors_.size(); ++k) {
    workers_.poll(0);
    const std::string_view bytes(reinterpret_cast<char*>(vectors_[k]), length() * sizeof(double));
    vectors_[k] = distinct.try_emplace(bytes, vectors_[k]).first->second;
    source_vectors_.push_back(vectors_[k]);
  }
}

void Population::seal(std::size_t i) {
  Parents& found = parents_[i];
  std::uint32_t count = 0;
  for (const Token& token : offspring_[i]) {
    found.listed[std::min(count, 2u)] = token.index;
    count += (token.op == Op::reference) & (token.index < size_);
  }
  found.count = count;
}

template <class Visit>
void Population::for_each_parent(std::size_t child, Visit visit) const {
  const Parents& parents = parents_[child];
  if (parents.count == 1 || parents.count == 2) {
    // A lone parent is visited twice, which spares a branch that cannot be predicted.
    visit(parents.listed[0]);
    visit(parents.listed[parents.count - 1]);
  } else if (parents.count > 2) {
    for (const Token& token : offspring_[child]) {
      if (token.op == Op::reference && token.index < size_) visit(token.index);
    }
  }
}

// The children of the least used parents go first, which frees those parents' vectors early.
// Siblings go together, while their parent is in cache.
void Population::order_offspring() {
  const auto last = static_cast<std::uint32_t>(size_);
  for (std::size_t i = 0; i < size_; ++i) keys_[i] = std::min(uses_[i], last);
  sort_by_key(keys_, starts_, order_);
  for (std::uint32_t rank = 0; rank < size_; ++rank) ranks_[order_[rank]] = rank;
  for (std::size_t i = 0; i < size_; ++i) {
    keys_[i] = last;
    for_each_parent(i, [&](auto p) { keys_[i] = std::min(keys_[i], ranks_[p]); });
  }
  sort_by_key(keys_, starts_, order_);
}

void Population::release(double*& vector) {
  if (vector) arena_.give_back(std::exchange(vector, nullptr));
}

void Population::realise(const std::vector<std::uint32_t>& individuals) {
  jobs_.clear();
  for (const std::size_t i : individuals) {
    if (!vectors_[i]) jobs_.push_back({&recipes_[i], vectors_[i] = arena_.take()});
  }
  evaluator_.run(jobs_, source_vectors_.data());
}

void Population::realise_all() {
  if (std::exchange(all_wanted_, true)) return;
  std::iota(keys_.begin(), keys_.end(), 0);
  realise(keys_);
  for (std::size_t i = 0; i < size_; ++i) release(source_vectors_[i]);
}

void Population::tally(Kernels::Tally kernel, double* counts) {
  realise_all();
  const std::size_t rows = problem_.train.count;
  const std::size_t strip =
      padded(std::clamp<std::size_t>(divide_up(rows, workers_.threads()), 64, 1024));
  const double cost = 0.2 * static_cast<double>(rows * size_);
  workers_.for_each(divide_up(rows, strip), cost, [&](std::size_t index, auto) {
    const std::size_t first = index * strip, count = std::min(strip, rows - first);
    std::fill_n(counts + first, padded(count), 0.0);
    for (std::size_t i = 0; i < size_; ++i) {
      kernel(vectors_[i] + first, problem_.target.data() + first, counts + first, count);
    }
  });
}

const double* Population::sides() {
  if (!sides_known_) tally(kernels().tally_sides, sides_.data());
  return sides_.data();
}

SharedMatrix Population::share() {
  realise_all();
  return arena_.share(vectors_.data(), static_cast<std::size_t>(rows_));
}

// The selected individuals become the sources of the next generation, and the rest go.
void Population::retire_unselected() {
  std::fill(uses_.begin(), uses_.end(), 0);
  for (std::size_t i = 0; i < size_; ++i) for_each_parent(i, [&](auto p) { ++uses_[p]; });
  // Whether an individual was selected cannot be predicted, so list both kinds without branching.
  std::size_t chosen = 0, passed = 0;
  selected_.resize(size_);
  for (std::uint32_t i = 0; i < size_; ++i) {
    selected_[chosen] = order_[passed] = i;
    chosen += uses_[i] > 0;
    passed += uses_[i] == 0;
  }
  selected_.resize(chosen);
  for (std::size_t k = 0; k < passed; ++k) release(vectors_[order_[k]]);
  for (std::size_t k = 0; k < chosen; ++k) {
    if (k + 4 < chosen) __builtin_prefetch(recipes_[selected_[k + 4]].data());
    lineage(selected_[k]);
  }
  realise(selected_);
  for (const std::size_t i : sources_in_use_) {
    release(source_vectors_[i]);
    recycler_.release(sources_[i]);
  }
  for (const std::size_t i : selected_) sources_[i] = std::move(lineages_[i]);
  for (std::size_t k = 0; k < passed; ++k) {
    if (lineages_[order_[k]]) recycler_.release(lineages_[order_[k]]);
  }
  sources_in_use_ = selected_;
  source_vectors_.swap(vectors_);
}

// The error that most of these parents were within, moved on by a generation's progress.
// It decides only what is stored, never a result.
double Population::storing_threshold() {
  parent_errors_.clear();
  for (const std::size_t i : selected_) parent_errors_.push_back(errors_[i]);
  const auto quantile = [&](std::size_t percent) {
    const auto place =
        parent_errors_.begin() + static_cast<std::ptrdiff_t>(selected_.size() * percent / 100);
    std::nth_element(parent_errors_.begin(), place, parent_errors_.end());
    return *place;
  };
  const double median = quantile(50);
  return quantile(80) + median - std::exchange(last_median_, median);
}

// Each wave goes into the vectors that no later offspring needs.
void Population::make_in_waves() {
  for (std::size_t done = 0; done < size_; done += jobs_.size()) {
    const std::size_t end = done + std::clamp<std::size_t>(arena_.available(), 1, size_ - done);
    jobs_.clear();
    for (std::size_t k = done; k < end; ++k) {
      const std::size_t i = order_[k];
      jobs_.push_back({&offspring_[i], vectors_[i] = arena_.take(), &errors_[i]});
    }
    evaluator_.run(jobs_, source_vectors_.data());
    for (std::size_t k = done; k < end; ++k) {
      for_each_parent(order_[k], [&](auto p) {
        if (--uses_[p] == 0) release(source_vectors_[p]);
      });
    }
  }
}

void Population::advance() {
  arena_.reclaim(vectors_.data());
  retire_unselected();
  order_offspring();
  // Sifting pays when few are selected and the population is too large to stay in cache.
  constexpr std::size_t kCacheDoubles = 1 << 17;
  const bool sifts = !std::exchange(all_wanted_, false) && evaluator_.can_sift() &&
                     !selected_.empty() && size_ * length() > kCacheDoubles &&
                     2 * selected_.size() < size_ && arena_.available() > 2 * workers_.threads();
  sides_known_ = std::exchange(sides_expected_, false) && sifts;
  if (sifts) {
    jobs_.clear();
    for (const std::size_t i : order_) jobs_.push_back({&offspring_[i], nullptr, &errors_[i]});
    evaluator_.sift(jobs_, source_vectors_.data(), storing_threshold(), arena_.free_vectors(),
                    sides_known_ ? sides_.data() : nullptr);
    for (std::size_t k = 0; k < size_; ++k) vectors_[order_[k]] = jobs_[k].out;
  } else {
    make_in_waves();
  }
  recipes_.swap(offspring_);
}

void Population::transform(const std::vector<std::uint32_t>& chosen,
                           const std::vector<Program>& recipes) {
  sides_known_ = false;
  arena_.reclaim(vectors_.data());
  jobs_.clear();
  for (std::size_t k = 0; k < chosen.size(); ++k) {
    const std::size_t i = chosen[k];
    lineage(i);
    lineages_[i] = recycler_.make(recipes[k], lineages_.data());
    jobs_.push_back({&recipes[k], vectors_[i], &errors_[i]});
  }
  evaluator_.run(jobs_, vectors_.data());
}

std::vector<double> Population::evaluate(const Program& recipe) {
  Buffer values(length());
  evaluator_.run({{&recipe, values.data()}}, vectors_.data());
  return {values.data(), values.data() + rows_};
}

std::vector<LineagePtr> Population::roots() {
  realise_all();
  std::vector<LineagePtr> all = sources_;
  for (std::size_t i = 0; i < size_; ++i) all[i] = lineage(i);
  return all;
}

void Population::restore(const std::vector<LineagePtr>& roots, std::vector<double> errors) {
  std::copy_n(roots.data() + size_, sources_.size() - size_, sources_.data() + size_);
  std::copy_n(roots.begin(), size_, lineages_.begin());
  errors_ = std::move(errors);
}

}  // namespace semgp::detail
