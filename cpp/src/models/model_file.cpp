// The model file, as docs/formats.md specifies it.
#include <algorithm>
#include <cmath>
#include <utility>

#include "models/graph_file.hpp"
#include "models/model_data.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace semgp {

using namespace detail;

namespace {

constexpr Format kModelFormat{"SEMGPMOD", "model", 2};

std::vector<double> read_bounded(Reader& reader, double limit) {
  std::vector<double> values = reader.vector();
  const auto within = [limit](double value) { return std::abs(value) <= limit; };
  reader.expect(std::all_of(values.begin(), values.end(), within), "a number is out of range");
  return values;
}

void read_neighbours(Reader& reader, ModelData& model) {
  std::vector<double> rows = read_bounded(reader, kMaxMagnitude);
  std::vector<double> values = read_bounded(reader, std::numeric_limits<double>::max());
  std::vector<double> weights = read_bounded(reader, kMaxMagnitude);
  reader.expect(model.k <= values.size() && rows.size() == values.size() * model.features &&
                    (weights.empty() || weights.size() == values.size()),
                "its training rows have the wrong size");
  reader.expect(std::all_of(weights.begin(), weights.end(), [](double w) { return w > 0; }),
                "a weight is not positive");
  model.neighbours = std::make_shared<NeighbourTable>(std::move(rows), std::move(values),
                                                      std::move(weights), model.scaling);
}

}  // namespace

std::string Model::to_bytes() const {
  Writer writer(kModelFormat);
  writer.string(data_->method);
  writer.string(data_->settings);
  writer.integer(data_->features);
  writer.integer(data_->feature_names.size());
  for (const std::string& name : data_->feature_names) writer.string(name);
  writer.vector(data_->scaling.centre);
  writer.vector(data_->scaling.factor);
  write_graph(writer, graph());
  writer.integer(data_->k);
  if (data_->neighbours) {
    writer.vector(data_->neighbours->rows);
    writer.vector(data_->neighbours->values);
    writer.vector(data_->neighbours->weights);
  }
  return std::move(writer).finish();
}

Model Model::from_bytes(std::string_view bytes) {
  Reader reader(kModelFormat, bytes);
  ModelData model;
  model.method = reader.string();
  model.settings = reader.string();
  model.features = reader.index(kMaxFeatures + 1);
  reader.expect(model.features > 0, "it has no inputs");
  const std::size_t names = reader.count();
  reader.expect(names == 0 || names == model.features, "its names do not match its inputs");
  for (std::size_t j = 0; j < names; ++j) model.feature_names.push_back(reader.string());
  model.scaling.centre = read_bounded(reader, kMaxMagnitude);
  model.scaling.factor = read_bounded(reader, std::numeric_limits<double>::max());
  const std::size_t scaled = model.scaling.centre.size();
  reader.expect((scaled == 0 || scaled == model.features) && model.scaling.factor.size() == scaled,
                "its scaling does not match its inputs");
  Graph graph = read_graph(reader, model.features);
  if (!graph.ends.empty()) model.expression = std::make_shared<Expression>(std::move(graph));
  model.k = reader.integer();
  if (model.k > 0) read_neighbours(reader, model);
  reader.expect(model.expression || model.neighbours, "it holds nothing to predict with");
  reader.finish();
  return make_model(std::move(model));
}

void Model::save(const std::string& path) const { write_file(path, to_bytes()); }

Model Model::load(const std::string& path) {
  const std::string bytes = read_file(path, kModelFormat.magic);
  try {
    return from_bytes(bytes);
  } catch (const Error& error) {
    fail(path, ": ", error.what());
  }
}

}  // namespace semgp
