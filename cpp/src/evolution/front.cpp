#include "evolution/front.hpp"

#include <cmath>
#include <iterator>

#include "models/graph_file.hpp"

namespace semgp::detail {

bool Front::wants(std::size_t nodes, double error) const {
  const auto larger = entries_.upper_bound(nodes);
  return std::isfinite(error) &&
         (larger == entries_.begin() || error < std::prev(larger)->second.error);
}

void Front::offer(std::size_t nodes, double error, Program formula) {
  if (!wants(nodes, error)) return;
  auto larger = std::next(entries_.insert_or_assign(nodes, Entry{error, std::move(formula)}).first);
  while (larger != entries_.end() && larger->second.error >= error) larger = entries_.erase(larger);
}

std::vector<Outcome::Point> Front::points(const ModelData& frame) const {
  std::vector<Outcome::Point> points;
  for (const auto& [nodes, entry] : entries_) {
    ModelData model = frame;
    const auto expression = std::make_shared<Expression>(graph_of(entry.formula));
    expression->formula_nodes = nodes;
    model.expression = expression;
    points.push_back({std::move(model), entry.error});
  }
  return points;
}

void Front::save(Writer& writer) const {
  writer.integer(entries_.size());
  for (const auto& [nodes, entry] : entries_) {
    writer.integer(nodes);
    writer.number(entry.error);
    write_program(writer, entry.formula);
  }
}

void Front::load(Reader& reader, std::size_t features) {
  for (std::size_t count = reader.count(); count > 0; --count) {
    const std::size_t nodes = reader.integer();
    const double error = reader.finite();
    offer(nodes, error, read_program(reader, features));
  }
}

}  // namespace semgp::detail
