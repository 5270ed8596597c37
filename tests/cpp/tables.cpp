// Text, gaps, classes, losses and settings by name, as a native caller meets them.
#include <algorithm>
#include <numeric>

#include "check.hpp"
#include "evolution/loop.hpp"
#include "methods/methods.hpp"

using namespace semgp;
using namespace semgp::detail;

namespace {

const double kGap = std::nan("");

// A number with gaps, a colour, and a number without gaps.
struct Paints : Sample {
  Paints() : Sample(240, 3) {
    for (std::size_t i = 0; i < rows; ++i) {
      x[3 * i + 1] = i == 0 ? 3 : static_cast<double>(i % 3);
      if (i % 7 == 0) x[3 * i] = kGap;
      y[i] = 10.0 * (i % 3 == 2) + 5.0 * (i % 7 == 0) + x[3 * i + 2];
    }
    described = data();
    described.feature_names = {"depth", "colour", "width"};
    described.columns_with_gaps = {0};
    described.columns = {{}, {ColumnKind::text, {"red", "green", "blue", "mauve"}}, {}};
  }
  Data described;
};

}  // namespace

TEST(levels_go_by_name_and_only_expected_gaps_are_taken) {
  const Paints paints;
  const Model model =
      Model::from_bytes(fit(BoostedSettings(), paints.described, seeded()).model.to_bytes());
  const auto at = [&](double depth, const char* colour, double width) {
    const double row[] = {depth, model.level_code(1, colour), width};
    return model.predict_row(row);
  };
  CHECK(close(at(1, "blue", 1), 11, 0.02));
  CHECK(close(at(kGap, "green", 1), 6, 0.05));
  CHECK(at(1, "mauve", 1) < 2);  // its one row has 1, and the mean row 4.3
  CHECK(close(at(1, "never seen", 1), 1 + 10.0 / 3, 0.05));
  CHECK(refuses("NaN at row 0 (counting from 0), column 'width'", [&] { at(1, "red", kGap); }));
  const double wrong[] = {1, 0.5, 1}, gapped[] = {1, 0, kGap};
  CHECK(refuses("no code of a level", [&] { model.predict_row(wrong); }));
  Predictor predictor(model);
  CHECK(std::isnan(predictor.predict_row(wrong)));
  CHECK(std::isnan(predictor.predict_row(gapped)));
  CHECK(model.training_range(2).first >= -2);
  CHECK(model.importances()[1] > 0.6);
}

TEST(a_model_keeps_the_callers_codes_or_the_fit_warns) {
  Paints paints;
  for (const Settings& settings : small_methods(10, 5)) {
    const Result result = fit(settings, paints.described, seeded());
    const std::vector<double> predicted = result.model.predict(paints.described.inputs);
    const std::vector<std::string> kept = result.model.column(1).levels;
    CHECK(kept.empty() || kept == paints.described.columns[1].levels);
    CHECK(result.warnings.empty());
    if (result.model.neighbor_count() == 0) CHECK(close(predicted[2], result.semantics[2], 1e-5));
  }
  // Now the level of one row comes first.
  std::swap(paints.described.columns[1].levels[0], paints.described.columns[1].levels[3]);
  for (std::size_t i = 0; i < paints.rows; i += 3) paints.x[3 * i + 1] = 3 - paints.x[3 * i + 1];
  const Result result = fit(BoostedSettings(), paints.described, seeded());
  CHECK(result.model.level_code(1, "mauve") == 3);
  CHECK(result.warnings.size() == 1 && result.warnings[0].find("level_code") != std::string::npos);
}

TEST(the_callers_codes_do_not_change_a_model_that_sorts_its_levels) {
  Paints first, second;
  first.described.sorts_levels = second.described.sorts_levels = true;
  std::swap(second.described.columns[1].levels[0], second.described.columns[1].levels[2]);
  for (std::size_t i = 1; i < second.rows; ++i) second.x[3 * i + 1] = 2 - second.x[3 * i + 1];
  for (const Settings& settings : small_methods(10, 5)) {
    CHECK(fit(settings, first.described, seeded()).model.to_bytes() ==
          fit(settings, second.described, seeded()).model.to_bytes());
  }
}

TEST(a_classifier_gives_classes_and_probabilities) {
  for (const std::size_t classes : {2, 3}) {
    Sample sample(150, 2);
    for (std::size_t i = 0; i < sample.rows; ++i)
      sample.y[i] = std::floor((sample.x[2 * i] + 2) / 5 * static_cast<double>(classes));
    Settings settings = sized<BoostedSettings>(3, 60);
    set(settings, "loss", "log_loss");
    const Model model = fit(settings, sample.data(), seeded()).model;
    const std::vector<double> predicted = model.predict(sample.inputs()),
                              chances = model.predict_proba(sample.inputs());
    CHECK(std::inner_product(predicted.begin(), predicted.end(), sample.y.begin(), 0, std::plus<>(),
                             std::equal_to<>()) > 145);
    std::vector<double> one(classes);
    Predictor(model).predict_proba_row(sample.x.data(), one.data());
    CHECK(one == std::vector(chances.data(), chances.data() + classes));
    CHECK(close(std::accumulate(one.begin(), one.end(), 0.0), 1));
    sample.y[3] = 0.5;
    CHECK(refuses("y is 0.5 at row 3", [&] { fit(settings, sample.data()); }));
  }
}

TEST(every_setting_can_be_set_from_the_text_that_describes_it) {
  for (const std::string& name : preset_names()) {
    const Description wanted(preset(name));
    Settings settings = default_settings(wanted.method);
    for (const auto& [setting, value] : wanted.values) set(settings, setting, value);
    CHECK(Description(settings).json() == wanted.json());
  }
  Settings settings = default_settings("gp");
  set(settings, "functions", "add, sin");
  CHECK(std::get<GpSettings>(settings).functions ==
        GpSettings::Functions{Function::add, Function::sin});
  for (const char* list : {"add, F(a, b) = aq(a, (b))", R"x(["add", "F(a, b) = aq(a, (b))"])x",
                           "('ADD', 'F(a, b) = aq(a, (b))',)"}) {
    set(settings, "functions", list);
    CHECK(std::get<GpSettings>(settings).functions ==
          GpSettings::Functions{Function::add, "F(a, b) = aq(a, (b))"});
  }
  CHECK(refuses("no setting 'colour'", [&] { set(settings, "colour", "1"); }));
  for (const char* value : {"-1", "2.5", "", "1 2"}) {
    CHECK(refuses("elites cannot be", [&] { set(settings, "elites", value); }));
  }
}
