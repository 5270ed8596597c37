#include "targets.hpp"

#include <cstring>

#include "../check.hpp"
#include "gsgp_cpp/formats.hpp"
#include "models/expression.hpp"
#include "support/bytes.hpp"

using namespace semgp;
using namespace semgp::detail;

namespace fuzz {
namespace {

// The inputs are payloads. No mutation would get past the checksum, so the frame is added here.
// A first byte below 3 marks version 1, 3 or 4, but for the length of "gp". The rest are of 2.
std::string framed(const char* magic, const std::string& payload) {
  constexpr std::uint32_t kMarked[] = {1, 3, 4};
  const auto mark = static_cast<std::uint8_t>(payload.empty() ? 3 : payload[0]);
  const bool marked = mark < 2 || (mark == 2 && payload.substr(1, 2) != "gp");
  const std::uint32_t version = marked ? kMarked[mark] : 2;
  std::string bytes = Writer({magic, "", version}).finish().substr(0, 20) + payload.substr(marked);
  const std::uint64_t length = bytes.size() + 4;
  std::memcpy(&bytes[12], &length, sizeof length);
  const std::uint32_t checksum = crc32(bytes);
  return bytes.append(reinterpret_cast<const char*>(&checksum), sizeof checksum);
}

std::string payload_of(const std::string& bytes) {
  return '\2' + bytes.substr(20, bytes.size() - 24);
}

const Sample& sample() {
  static const Sample rows(8, 2);
  return rows;
}

std::vector<Settings> methods_for(std::size_t generations) {
  std::vector<Settings> all = small_methods(4, generations);
  auto scaled = sized<GsgpSettings>(4, generations);
  scaled.linear_scaling = true;
  all.push_back(scaled);
  all.push_back(LawSettings{1});  // its search is slow, so a saved one makes no more generations
  return all;
}

void model(const std::string& input) {
  const Model loaded = Model::from_bytes(framed("SEMGPMOD", input));
  loaded.formula_size();
  if (loaded.feature_count() < 1000) {
    const std::vector<double> zeros(9 * loaded.feature_count());
    for (const std::size_t rows : {1, 9})
      loaded.predict(MatrixView::row_major(zeros.data(), rows, loaded.feature_count()), 1);
    loaded.used_features();
    if (loaded.neighbor_count() == 0 && loaded.gradient_size() < 1000)
      loaded.predict_gradient(MatrixView::row_major(zeros.data(), 9, loaded.feature_count()), 1);
  }
  CHECK(Model::from_bytes(loaded.to_bytes()).to_bytes() == loaded.to_bytes());
}

// The first byte picks the method.
void checkpoint(const std::string& input) {
  require(!input.empty(), "no method");
  static const std::vector<Settings> methods = methods_for(3);
  const std::string state = framed("SEMGPRUN", input.substr(1));
  Control control;
  control.threads = 1;
  control.resume = state;
  control.keep_state = true;
  const Settings& settings = methods[static_cast<std::uint8_t>(input[0]) % methods.size()];
  fit(settings, sample().data(), control).model.predict(sample().inputs(), 1);
}

// The first byte picks the file. A trace follows its individuals, after a `|`.
void gsgp_cpp(const std::string& input) {
  require(!input.empty(), "no file");
  const std::string text = input.substr(1);
  if (input[0] == 'c') return void(validate(read_configuration({"", text}).settings));
  if (input[0] == 'l') return void(read_labelled({"", text}).inputs());
  if (input[0] == 'u') return void(read_unseen({"", text}).inputs());
  const std::size_t bar = std::min(text.find('|'), text.size());
  const std::vector<Program> trees = read_individuals({"", text.substr(0, bar)}, 2);
  write_individuals(trees);
  const Expression replayed(
      read_trace({"", text.substr(std::min(bar + 1, text.size()))}, trees).graph);
  const Encoder none{2};
  double out[8];
  replayed.evaluate({sample().inputs(), &none, 8}, Workers(1), out);
}

template <void (*parse)(const std::string&)>
bool accepted(const std::string& input) {
  try {
    parse(input);
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

const std::map<std::string, Target>& targets() {
  static const std::map<std::string, Target> all{{"model", accepted<model>},
                                                 {"checkpoint", accepted<checkpoint>},
                                                 {"gsgp_cpp", accepted<gsgp_cpp>}};
  return all;
}

std::map<std::string, std::vector<std::string>> seeds() {
  std::map<std::string, std::vector<std::string>> all;
  Control control = seeded();
  control.keep_state = true;
  char method = 0;
  for (const Settings& settings : methods_for(2)) {
    const Result result = fit(settings, sample().data(), control);
    all["model"].push_back(payload_of(result.model.to_bytes()));
    all["checkpoint"].push_back(method++ + payload_of(result.state));
  }
  // A classifier of three classes, with text and a gap.
  const double cells[] = {0, 1, 0, 2, 1, NAN, 1, 4, 0, 5, 1, 6}, classes[] = {0, 1, 2, 0, 1, 2};
  Data table{MatrixView::row_major(cells, 6, 2), {classes, 6}};
  table.columns = {{ColumnKind::text, {"a", "b"}}, {ColumnKind::date}};
  table.columns_with_gaps = {1};
  auto classifier = sized<BoostedSettings>(1, 1);
  classifier.loss = Loss::log_loss;
  all["model"].push_back(payload_of(fit(classifier, table, seeded()).model.to_bytes()));
  all["gsgp_cpp"] = {
      "cpopulation_size=2\nmax_number_generations=1\ninit_type=2\np_crossover=0.5\np_mutation=0.5\n"
      "max_depth_creation=2\ntournament_size=2\nzero_depth=0\nmutation_step=1\n"
      "num_random_constants=0\nmin_random_constant=-1\nmax_random_constant=1\n"
      "minimization_problem=1\nrandom_tree=2\nexpression_file=0\nUSE_TEST_SET=0\n",
      "l2\n2\n1 2 3\n4.5 -5 6e1\n",
      "u2\n1 2\n3 4\n",
      "t( x0 + -1.5 )\nx1\n( ( x1 / x0 ) * 2 )\n|0 1 2 0 0 0\n2 2 1 1 1 0.5\n***\n0 1 2 0 1 "
      "0\n***\n",
  };
  return all;
}

}  // namespace fuzz
