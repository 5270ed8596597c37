#include <algorithm>
#include <numeric>

#include "check.hpp"
#include "models/model_data.hpp"
#include "neighbours/kd_tree.hpp"

using namespace semgp;
using namespace semgp::detail;

TEST(both_searches_equal_a_stable_sort_ties_included) {
  for (const std::size_t columns : {1, 3, 40}) {
    const Encoder none{columns};
    for (const double grain : {1e-3, 1.0, 100.0}) {  // few ties, many, and all rows equal
      Sample train(203, columns), queries(37, columns, 2);
      for (Sample* sample : {&train, &queries}) {
        for (double& value : sample->x) value = std::round(value / grain);
      }
      for (const auto search :
           {NeighbourIndex::Search::kd_tree, NeighbourIndex::Search::brute_force}) {
        const NeighbourIndex index({train.inputs(), &none, train.rows}, search);
        for (const std::size_t k : {1, 7, 203}) {
          index.find({queries.inputs(), &none, queries.rows}, k, Workers(2),
                     [&](std::size_t q, const std::uint32_t* found) {
                       std::vector<double> distances(train.rows);
                       for (std::size_t i = 0; i < train.x.size(); ++i) {
                         distances[i / columns] +=
                             std::pow(train.x[i] - queries.x[q * columns + i % columns], 2);
                       }
                       std::vector<std::uint32_t> rows(train.rows);
                       std::iota(rows.begin(), rows.end(), 0);
                       std::stable_sort(rows.begin(), rows.end(), [&](auto a, auto b) {
                         return distances[a] < distances[b];
                       });
                       CHECK(std::equal(found, found + k, rows.begin()));
                     });
        }
      }
    }
  }
}

TEST(the_tree_is_chosen_for_narrow_data_alone) {
  const Encoder two{2}, hundred{100};
  const Sample narrow(3000, 2), wide(300, 100);
  CHECK(NeighbourIndex({narrow.inputs(), &two, narrow.rows}).uses_kd_tree() == KdTree::available());
  CHECK(!NeighbourIndex({wide.inputs(), &hundred, wide.rows}).uses_kd_tree());
}

// Section 3 of Vanneschi et al. 2020: the tree x0 + x1, mutated by [0.75, -0.25, 0.4], with k = 2.
TEST(the_worked_example_of_the_2020_paper) {
  const std::vector<double> rows{1, 2, 3, 4, 40, 20}, target{4, 10, 100};
  const auto rvm = [&](std::vector<double> values, bool with_tree) {
    ModelData model;
    model.encoder.width = model.k = 2;
    model.neighbours =
        std::make_shared<NeighbourTable>(rows, values, std::vector<double>{}, model.encoder);
    if (with_tree)
      model.expression = std::make_shared<Expression>(graph_of({input(0), input(1), {Op::add}}));
    return make_model(model);
  };
  const Model semantics = rvm({3.75, 6.75, 60.4}, false), offsets = rvm({0.75, -0.25, 0.4}, true);
  const Model knn = fit(KnnSettings{2}, {MatrixView::row_major(rows.data(), 3, 2), target}).model;
  const double u[] = {2, 3}, other[] = {1, 3};
  CHECK(semantics.predict_row(u) == 5.25 && offsets.predict_row(u) == 5.25 &&
        knn.predict_row(u) == 7);
  CHECK(semantics.predict_row(other) == 5.25 && offsets.predict_row(other) == 4.25);
}
