// The flat formula as text, for callers that have no SymPy.
#include <cmath>
#include <iomanip>

#include "models/symbolic.hpp"
#include "support/float_environment.hpp"
#include "support/text.hpp"

namespace semgp {

using namespace detail;

namespace {

constexpr std::uint64_t kMostWrittenNodes = 10'000;

struct Written {
  enum Binding { sum, product, power, atom };
  std::string within(Binding least) const { return binding >= least ? text : "(" + text + ")"; }

  std::string text;
  Binding binding = atom;
};

// With as few digits as give the number back.
Written number_text(double value) {
  std::string digits;
  double read = NAN;
  for (int count = 15; count <= 17 && read != value; ++count)
    read_number(digits = text(std::setprecision(count), value), read);
  return {digits, std::signbit(value) ? Written::sum : Written::atom};
}

Written symbol_text(const SymbolicNode& node, const Encoder& encoder) {
  const auto j = static_cast<std::size_t>(node.value);
  const std::string name = encoder.names.empty() ? text("x", j) : encoder.names[j];
  if (node.head == "column") return {name};
  if (node.head == "equals")
    return {text("[", name, "=",
                 encoder.column(j).levels.at(static_cast<std::size_t>(node.parameter)), "]")};
  if (node.head == "is_gap") return {text("[", name, " is missing]")};
  return {text("[", name, node.head == "table" ? " effect]" : "=(other)]")};
}

Written written(const SymbolicNode& node, const std::vector<Written>& earlier,
                const Encoder& encoder) {
  const auto part = [&](std::size_t k) -> const Written& { return earlier[node.arguments[k]]; };
  if (node.head == "number" || node.head == "exact") return number_text(node.value);
  if (node.head == "true") return {"true"};
  if (node.arguments.empty()) return symbol_text(node, encoder);
  if (node.head == "sum") {
    const bool subtracts = part(1).text[0] == '-';
    return {part(0).text + (subtracts ? " - " : " + ") + part(1).text.substr(subtracts),
            Written::sum};
  }
  if (node.head == "product")
    return {part(0).within(Written::product) + "*" + part(1).within(Written::product),
            Written::product};
  if (node.head == "power")
    return {part(0).within(Written::atom) + "**" + part(1).within(Written::atom), Written::power};
  std::string call = node.head;
  for (std::size_t k = 0; k < node.arguments.size(); ++k) call += (k ? ", " : "(") + part(k).text;
  return {call + ")"};
}

}  // namespace

std::string Model::formula() const {
  const DefaultFloatEnvironment environment;
  require(!data_->neighbours && classes().empty(),
          "only a regression without neighbours is one formula");
  require(formula_size() <= kMostWrittenNodes, "the formula has more than ", kMostWrittenNodes,
          " nodes");
  const SymbolicForm form = symbolic_form(*data_);
  std::vector<Written> texts;
  for (const SymbolicNode& node : form.nodes) texts.push_back(written(node, texts, data_->encoder));
  return texts[form.roots[0]].text;
}

}  // namespace semgp
