// One fit over several ranks, which are threads here.
#include <condition_variable>
#include <mutex>
#include <thread>

#include "check.hpp"
#include "operators/bound_histogram.hpp"

using namespace semgp;

namespace {

// An all-reduce that, like MPI's, needs every rank to come with one size and one operation.
class Meeting {
 public:
  explicit Meeting(std::size_t count) : parts_(count) {}

  void reduce(std::size_t rank, double* values, std::size_t size, Reduction how) {
    std::unique_lock lock(mutex_);
    parts_[rank] = {values, size, how};
    if (++present_ < parts_.size()) {
      const std::size_t round = rounds;
      if (!arrived_.wait_for(lock, std::chrono::seconds(100), [&] { return rounds != round; }))
        std::abort();
      return;
    }
    for (std::size_t i = 0; i < size; ++i) {
      double all = how == Reduction::sum ? 0 : -HUGE_VAL;
      for (const Part& part : parts_) {
        if (part.size != size || part.how != how) std::abort();
        all = how == Reduction::sum ? all + part.values[i] : std::max(all, part.values[i]);
      }
      for (const Part& part : parts_) part.values[i] = all;
    }
    present_ = 0, ++rounds, numbers += size;
    arrived_.notify_all();
  }

  std::size_t rounds = 0, numbers = 0;

 private:
  struct Part {
    double* values;
    std::size_t size;
    Reduction how;
  };
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::vector<Part> parts_;
  std::size_t present_ = 0;
};

struct Together {
  using Change = std::function<void(std::size_t rank, Settings&, Data&, Control&)>;

  // Rank r has the rows from cuts[r] to cuts[r + 1].
  Together(const Settings& settings, const Sample& sample, const std::vector<std::size_t>& cuts,
           const Change& change = nullptr)
      : meeting(cuts.size() - 1), results(cuts.size() - 1), errors(cuts.size() - 1) {
    std::vector<std::thread> threads;
    for (std::size_t r = 0; r < results.size(); ++r) {
      threads.emplace_back([&, r] {
        const std::size_t rows = cuts[r + 1] - cuts[r];
        Data data{
            MatrixView::row_major(sample.x.data() + cuts[r] * sample.columns, rows, sample.columns),
            {sample.y.data() + cuts[r], rows}};
        Control control = seeded();
        control.ranks = {r, results.size(),
                         [&](auto... arguments) { meeting.reduce(r, arguments...); }};
        Settings own = settings;
        if (change) change(r, own, data, control);
        try {
          results[r] = fit(own, data, control);
        } catch (const std::exception& error) {
          errors[r] = error.what();
        }
      });
    }
    for (std::thread& thread : threads) thread.join();
  }

  const Result& agreed() const {
    for (std::size_t r = 0; r < results.size(); ++r) {
      CHECK(errors[r] == "");
      CHECK(results[r]->model.to_bytes() == results[0]->model.to_bytes());
      CHECK(results[r]->history == results[0]->history);
    }
    return *results[0];
  }

  bool all_failed(const std::string& words) const {
    for (const std::string& error : errors) {
      if (!noting(error.find(words) != error.npos, error, " lacking ", words)) return false;
    }
    return true;
  }

  Meeting meeting;
  std::vector<std::optional<Result>> results;
  std::vector<std::string> errors;
};

std::vector<Settings> shared_methods() {
  std::vector<Settings> all(4, sized<GsgpSettings>(300, 8));
  set(all[1], "mutation", "local_search"), set(all[1], "init", "semantic");
  set(all[2], "linear_scaling", "true"), set(all[2], "dispersion_kind", "additive");
  set(all[3], "precision", "single");
  all.push_back(sized<BoostedSettings>(5, 30));
  return all;
}

const Sample kSample(1500, 3);

}  // namespace

TEST(without_dispersion_ranks_evolve_what_one_process_does) {
  auto settings = sized<GsgpSettings>(30, 20);
  settings.dispersion = 0;
  const Together ranks(settings, kSample, {0, 1, 1, 900, 1500});
  const Result alone = fit(settings, kSample.data(), seeded());
  for (std::size_t g = 0; g <= 20; ++g)
    CHECK(close(ranks.agreed().history.at("train_error")[g], alone.history.at("train_error")[g],
                1e-9));
}

TEST(every_rank_gets_one_model_whose_errors_are_those_of_all_rows) {
  for (const Settings& settings : shared_methods()) {
    const auto evaluate_on = [](std::size_t threads) {
      return [=](std::size_t rank, Settings&, Data& data, Control& control) {
        control.threads = threads;
        if (rank == 2) data.eval_inputs = kSample.inputs(), data.eval_target = kSample.y;
      };
    };
    const Together ranks(settings, kSample, {0, 0, 2, 1400, 1500}, evaluate_on(1));
    const Result& result = ranks.agreed();
    const std::vector<double> predicted = result.model.predict(kSample.inputs());
    double squares = 0;
    for (std::size_t i = 0; i < kSample.rows; ++i)
      squares += std::pow(predicted[i] - kSample.y[i], 2);
    CHECK(close(result.history.at("train_error").back(), std::sqrt(squares / 1500), 1e-9));
    CHECK(close(result.history.at("eval_error").back(), std::sqrt(squares / 1500), 1e-9));
    const Together threaded(settings, kSample, {0, 0, 2, 1400, 1500}, evaluate_on(2));
    CHECK(threaded.agreed().model.to_bytes() == result.model.to_bytes());
  }
}

TEST(traffic_does_not_grow_with_the_rows) {
  const Sample many(15000, 3);
  const auto settings = sized<GsgpSettings>(20, 10);
  CHECK(Together(settings, many, {0, 7000, 15000}).meeting.numbers ==
        Together(settings, kSample, {0, 700, 1500}).meeting.numbers);
}

TEST(what_ends_the_fit_on_one_rank_ends_it_on_all) {
  const double nan[700] = {std::nan("")};
  for (const Settings& settings : {shared_methods()[0], shared_methods()[4]}) {
    const auto on_last = [&](const std::function<void(Settings&, Data&, Control&)>& change) {
      return Together(settings, kSample, {0, 800, 800, 1500}, [&](std::size_t rank, auto&... all) {
        if (rank == 2) change(all...);
      });
    };
    CHECK(on_last([&](auto&, Data& data, auto&) {
            data.target.data = nan;
          }).all_failed("y contains NaN"));
    CHECK(on_last([](Settings& s, auto&, auto&) {
            set(s, "population_size", "7");
          }).all_failed("their settings"));
    CHECK(on_last([](auto&, Data& data, auto&) {
            data.feature_names = {"a", "b", "c"};
          }).all_failed("columns"));
    CHECK(on_last([](auto&, auto&, Control& control) {
            control.callback = [](const Progress& at) {
              return at.generation == 3 ? throw Error("full") : false;
            };
          }).all_failed("full"));
    CHECK(on_last([](auto&, auto&, Control& control) {
            control.callback = [](const Progress& at) { return at.generation == 3; };
          })
              .agreed()
              .history.at("train_error")
              .size() == 4);
    const Together interrupted(settings, kSample, {0, 800, 800, 1500},
                               [](std::size_t rank, auto&, auto&, Control& control) {
                                 control.interrupted = [=] { return rank == 1; };
                               });
    CHECK(interrupted.agreed().history.at("train_error").size() == 1);
    CHECK(Together(settings, kSample, {0, 0, 0}).all_failed("no rows"));
  }
  CHECK(Together(SlimSettings(), kSample, {0, 800, 1500}).all_failed("only GSGP and boosted"));
}

TEST(a_histogram_finds_nearly_the_interval_that_the_bounds_leave) {
  for (const double m : {-30.0, 0.4, 0.98, 1.3, 700.0}) {
    const double values[] = {2, 2, -1, 5}, sides[] = {-1, 1, 1, 0};
    const double target[] = {2 * (m - 1e-3), 2 * (m + 0.3 * std::abs(m - 1)), -m, 9};
    detail::BoundHistogram histogram;
    histogram.count(values, target, sides, 4, 0, {1, 1});
    const double found = histogram.multiplier({1, 1}, 0.5);
    CHECK(found > m);
    CHECK(found < target[1] / 2);
  }
}
