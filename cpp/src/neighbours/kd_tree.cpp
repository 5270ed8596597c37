#include "neighbours/kd_tree.hpp"

#ifdef SEMGP_NANOFLANN

#include <nanoflann.hpp>

#include "kernels/kernels.hpp"

namespace semgp::detail {
namespace {

struct Points {
  std::size_t kdtree_get_point_count() const { return values.size() / columns; }
  double kdtree_get_pt(std::size_t row, std::size_t column) const {
    return values[row * columns + column];
  }
  template <class Box>
  bool kdtree_get_bbox(Box&) const {
    return false;
  }

  std::vector<double> values;
  std::size_t columns;
};

// nanoflann gives a metric no state of the search in which to count.
thread_local std::size_t rows_measured = 0;

// The brute-force search's own arithmetic, so that the two see the same ties.
struct SquaredDistance {
  using ElementType = double;
  using DistanceType = double;

  explicit SquaredDistance(const Points& source) : points(source), measure(kernels().distance) {}
  double evalMetric(const double* query, std::size_t row, std::size_t columns) const {
    ++rows_measured;
    return measure(&points.values[row * columns], query, columns);
  }
  double accum_dist(double a, double b, std::size_t) const { return (a - b) * (a - b); }

  const Points& points;
  decltype(Kernels::distance) measure;
};

struct Results {
  using DistanceType = double;
  using IndexType = std::uint32_t;

  bool addPoint(double distance, std::uint32_t row) {
    if (distance <= nearest.reach()) nearest.offer(distance, row);
    return true;
  }
  // nanoflann drops rows at exactly this distance, and rounds its bounds in its own way.
  double worstDist() const {
    return nearest.reach() * (1 + 1e-9) + std::numeric_limits<double>::min();
  }
  bool full() const { return true; }
  void sort() {}

  Nearest& nearest;
};

class Nanoflann : public KdTree {
 public:
  Nanoflann(const std::vector<double>& points, std::size_t columns)
      : points_{points, columns}, index_(static_cast<int>(columns), points_, {kLeafRows}) {}

  std::size_t search(const double* query, Nearest& nearest) const override {
    Results results{nearest};
    rows_measured = 0;
    index_.findNeighbors(results, query, {});
    return rows_measured;
  }

 private:
  static constexpr std::size_t kLeafRows = 12;
  Points points_;
  nanoflann::KDTreeSingleIndexAdaptor<SquaredDistance, Points, -1, std::uint32_t> index_;
};

}  // namespace

bool KdTree::available() { return true; }

std::unique_ptr<KdTree> KdTree::build(const std::vector<double>& points, std::size_t columns) {
  return std::make_unique<Nanoflann>(points, columns);
}

}  // namespace semgp::detail

#else

namespace semgp::detail {

bool KdTree::available() { return false; }
std::unique_ptr<KdTree> KdTree::build(const std::vector<double>&, std::size_t) { return nullptr; }

}  // namespace semgp::detail

#endif
