// What the author of a solver meets: refits, NaN, warnings and a rounding mode of their own.
#include <cfenv>

#include "check.hpp"
#include "semgp/semgp.h"

using namespace semgp;

static_assert(std::is_nothrow_move_constructible_v<Predictor>);
static_assert(std::is_nothrow_move_assignable_v<Predictor>);

TEST(a_solver_refits_in_a_loop) {
  Model model;
  std::vector<Predictor> each_thread(2);
  const double state[] = {0.5, 1};
  double slopes[] = {7, 7};
  CHECK(!model);
  CHECK(refuses("empty", [&] { model.predict_row(state); }));
  CHECK(refuses("empty", [&] { model.to_bytes(); }));
  CHECK(refuses("empty", [&] { Predictor{model}; }));
  Predictor predictor = each_thread[0];
  CHECK(std::isnan(predictor.predict_row_and_gradient(state, slopes)));
  CHECK(predictor.outside(state));
  for (std::uint64_t seed = 1; seed <= 2; ++seed) {
    model = fit(sized<GsgpSettings>(10, 5), Sample(30, 2, seed).data(), seeded()).model;
    predictor = Predictor(model, true);
    each_thread.assign(3, predictor);
    CHECK(each_thread[1].predict_row_and_gradient(state, slopes) == model.predict_row(state));
    CHECK(std::vector(slopes, slopes + 2) ==
          model.predict_gradient(MatrixView::row_major(state, 1, 2)));
  }
}

TEST(nan_is_a_gap_only_in_a_column_that_is_said_to_have_them) {
  const Sample clean(30, 2);
  Sample sample = clean;
  sample.x[7] = NAN;
  Data data = sample.data();
  for (const Settings& settings : small_methods(5, 2))
    CHECK(refuses("columns_with_gaps", [&] { fit(settings, data); }));
  auto settings = sized<GsgpSettings>(5, 2);
  CHECK(refuses("the eval X contains NaN",
                [&] { fit(settings, {clean.inputs(), clean.y, {}, sample.inputs(), sample.y}); }));
  data.columns_with_gaps = {0};
  CHECK(refuses("NaN at row 3, column 1", [&] { fit(settings, data); }));
  data.columns_with_gaps = {2};
  CHECK(refuses("columns_with_gaps names column 2", [&] { fit(settings, data); }));
  data.columns_with_gaps = {1};
  Predictor predictor(fit(settings, data, seeded()).model);
  const double gap[] = {1, NAN}, failure[] = {NAN, 1};
  CHECK(std::isfinite(predictor.predict_row(gap)));
  CHECK(std::isnan(predictor.predict_row(failure)));
  CHECK(predictor.outside(failure));
  settings.missing = Missing::error;
  CHECK(refuses("NaN at row 3, column 1", [&] { fit(settings, data); }));
}

TEST(c_takes_nan_only_in_a_column_with_gaps) {
  Sample sample(30, 2);
  sample.x[7] = NAN;
  for (const int kind : {0 + SEMGP_NUMBER, SEMGP_NUMBER + SEMGP_WITH_GAPS}) {
    semgp_settings* settings = nullptr;
    semgp_model* model = nullptr;
    CHECK(semgp_settings_create("knn", &settings, nullptr) == 0);
    CHECK(semgp_settings_add_column(settings, "a", SEMGP_NUMBER, nullptr, 0, nullptr) == 0);
    CHECK(semgp_settings_add_column(settings, "b", kind, nullptr, 0, nullptr) == 0);
    const int status = semgp_fit(settings, sample.x.data(), 30, 2, 2, 1, sample.y.data(), nullptr,
                                 &model, nullptr);
    CHECK(status == 0 + (kind == SEMGP_NUMBER ? SEMGP_INVALID : SEMGP_OK));
    semgp_model_free(model);
    semgp_settings_free(settings);
  }
}

TEST(a_result_has_the_warnings_whether_or_not_anyone_listens) {
  const Sample sample(30, 2);
  Control control = seeded();
  CHECK(fit(KnnSettings(), sample.data(), control).warnings.empty());
  control.checkpoint_every = 5;
  const std::vector<std::string> expected{"checkpoint_every has no effect without a checkpoint"};
  CHECK(fit(KnnSettings(), sample.data(), control).warnings == expected);
  std::vector<std::string> heard;
  control.warn = [&](const std::string& message) { heard.push_back(message); };
  CHECK(fit(KnnSettings(), sample.data(), control).warnings == expected);
  CHECK(heard == expected);
}

TEST(the_callers_rounding_mode_changes_nothing_and_comes_back) {
  Sample sample(30, 1);
  for (std::size_t i = 0; i < sample.rows; ++i) sample.y[i] = 0.37 * sample.x[i];
  for (const int mode : {FE_UPWARD, FE_DOWNWARD}) {
    LawSettings settings;
    std::fesetround(mode);
    set(settings, "size_penalty", "0.9");
    const std::string formula = fit(settings, sample.data(), seeded()).model.formula();
    const int after = std::fegetround();
    std::fesetround(FE_TONEAREST);
    CHECK(after == mode);
    CHECK(settings.size_penalty == 0.9);
    CHECK(formula == "0.37*x0");
  }
}
