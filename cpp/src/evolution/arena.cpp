#include "evolution/arena.hpp"

#include <algorithm>
#include <unordered_map>

#include "support/memory.hpp"

namespace semgp::detail {
namespace {
constexpr const char* kPurpose = "the population's semantics";
}

Arena::Arena(std::size_t individuals, std::size_t length)
    : individuals_(individuals),
      capacity_(individuals + divide_up(individuals, 4)),
      length_(length),
      matrix_(std::make_shared<Buffer>(allocate(capacity_, length, kPurpose))) {
  free_all_from(0);
}

void Arena::free_all_from(std::size_t first) {
  overflow_.clear();
  free_.clear();
  for (std::size_t row = capacity_; row > first; --row) {
    free_.push_back(matrix_->data() + (row - 1) * length_);
  }
}

double* Arena::take() {
  if (free_.empty()) return overflow_.emplace_back(allocate(1, length_, kPurpose)).data();
  double* vector = free_.back();
  free_.pop_back();
  return vector;
}

SharedMatrix Arena::share(double** vectors, std::size_t columns) {
  std::unordered_map<const double*, std::size_t> holder;
  for (std::size_t i = 0; i < individuals_; ++i) holder[vectors[i]] = i;
  for (std::size_t i = 0; i < individuals_; ++i) {
    double* home = matrix_->data() + i * length_;
    if (vectors[i] == home) continue;
    if (const auto guest = holder.find(home); guest != holder.end()) {
      std::swap_ranges(home, home + length_, vectors[i]);
      const std::size_t other = guest->second;
      vectors[other] = vectors[i];
      holder[vectors[i]] = other;
    } else {
      std::copy_n(vectors[i], length_, home);
      holder.erase(vectors[i]);
    }
    vectors[i] = home;
  }
  free_all_from(individuals_);
  return {{matrix_->data(), individuals_, columns, static_cast<std::ptrdiff_t>(length_), 1},
          matrix_};
}

void Arena::reclaim(double** vectors) {
  if (matrix_.use_count() == 1) return;
  auto fresh = std::make_shared<Buffer>(allocate(capacity_, length_, kPurpose));
  std::copy_n(matrix_->data(), individuals_ * length_, fresh->data());
  matrix_ = std::move(fresh);
  for (std::size_t i = 0; i < individuals_; ++i) vectors[i] = matrix_->data() + i * length_;
  free_all_from(individuals_);
}

void Arena::clear() {
  free_all_from(capacity_);
  matrix_.reset();
}

}  // namespace semgp::detail
