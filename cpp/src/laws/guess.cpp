#include "laws/guess.hpp"

#include <cctype>

#include "semgp/detail/fields.hpp"
#include "support/text.hpp"
#include "trees/formula.hpp"

namespace semgp::detail::laws {
namespace {

constexpr std::size_t kLongestGuess = 2000, kMostConstants = 24;  // so that a fit ends soon

bool is_number(const Sum& sum) { return sum.size() == 1 && sum[0].is_constant(); }
Term as_term(Sum sum) { return sum.size() == 1 ? std::move(sum[0]) : power_of(std::move(sum), 1); }

Sum applied(Shape shape, Sum argument, double power = 1) {
  if (is_number(argument))
    return {Term{std::pow(row_of(shape).value(argument[0].coefficient), power)}};
  return {function_of(shape, std::move(argument), power)};
}

Sum times(Sum a, Sum b) {
  Term product = as_term(std::move(a));
  product.multiply(as_term(std::move(b)));
  return {product};
}

// v ^ u is exp(u log v).
Sum to_the(Sum base, Sum exponent) {
  if (is_number(exponent))
    return applied(Shape::identity, std::move(base), exponent[0].coefficient);
  return applied(Shape::exp, times(std::move(exponent), applied(Shape::log, std::move(base))));
}

Sum called(const std::string& name, Sum argument) {
  const Names names = names_of(LawFunction());
  for (std::size_t shape = 1; shape < kShapes; ++shape) {
    if (name == names[static_cast<std::size_t>(kShapeRows[shape].function)])
      return applied(static_cast<Shape>(shape), std::move(argument));
  }
  fail("a law has no function '", name, "'");
}

// What a node makes of its last argument, b, and of the one before, a.
Sum combined(const FormulaNode& node, Sum a, Sum b) {
  if (node.kind == FormulaNode::negation || node.kind == FormulaNode::difference) scale(b, -1);
  switch (node.kind) {
    case FormulaNode::product:
      return times(std::move(a), std::move(b));
    case FormulaNode::quotient:
      return times(std::move(a), applied(Shape::identity, std::move(b), -1));
    case FormulaNode::power:
      return to_the(std::move(a), std::move(b));
    case FormulaNode::call:
      require(node.count == 1, "a law has no function '", node.name, "' of ", node.count,
              " arguments");
      return called(node.name, std::move(b));
    default:
      if (is_number(a) && is_number(b)) return {Term{a[0].coefficient + b[0].coefficient}};
      a.insert(a.end(), b.begin(), b.end());
      return a;
  }
}

// A variable's count is that of a constant or, after those, of an input.
Sum law_at(const Formula& formula, const Eigen::VectorXd& constants) {
  const auto count = static_cast<std::size_t>(constants.size());
  std::vector<Sum> stack;
  const auto pop = [&] {
    Sum top = std::move(stack.back());
    stack.pop_back();
    return top;
  };
  for (const FormulaNode& node : formula) {
    if (node.kind == FormulaNode::number) {
      stack.push_back({Term{node.value}});
    } else if (node.kind != FormulaNode::variable) {
      Sum last = pop(), before = node.count > 1 ? pop() : Sum();
      stack.push_back(combined(node, std::move(before), std::move(last)));
    } else if (node.count < count) {
      stack.push_back({Term{constants[static_cast<Eigen::Index>(node.count)]}});
    } else {
      stack.push_back({input_term(static_cast<std::uint32_t>(node.count - count))});
    }
  }
  return pop();
}

// By the formula's degree in the chosen constants, where 2 stands for anything else.
bool is_linear_in(const Formula& formula, const std::vector<bool>& chosen) {
  std::vector<int> degrees;
  for (const FormulaNode& node : formula) {
    if (node.kind == FormulaNode::number || node.kind == FormulaNode::variable) {
      degrees.push_back(node.kind == FormulaNode::variable && node.count < chosen.size() &&
                        chosen[node.count]);
      continue;
    }
    const int b = degrees.back();
    degrees.resize(degrees.size() + 1 - node.count);
    int& a = degrees.back();
    if (node.kind == FormulaNode::product) {
      a += b;
    } else if (node.kind == FormulaNode::quotient) {
      a += 2 * b;
    } else {
      a = std::max(a, b) *
          (node.kind == FormulaNode::power || node.kind == FormulaNode::call ? 2 : 1);
    }
    a = std::min(a, 2);
  }
  return degrees.back() < 2;
}

std::size_t place_of(const std::string& name, const std::vector<std::string>& names) {
  return static_cast<std::size_t>(std::find(names.begin(), names.end(), name) - names.begin());
}

std::vector<std::string> column_names(const Encoder& encoder) {
  std::vector<std::string> columns = encoder.names;
  while (columns.size() < encoder.width) columns.push_back(text("x", columns.size()));
  return columns;
}

// Returns use(its formula), and quotes the guess in any error.
template <class Use>
auto with_formula(const std::string& source, Use use) try {
  require(source.size() <= kLongestGuess, "it is longer than ", kLongestGuess, " letters");
  const char* equation = "it is an equation: give only its right side";
  require(source.find('=') == source.npos || source.find('`') != source.npos, equation);
  const Formula formula = parse_formula(source);
  for (const FormulaNode& node : formula) require(node.kind != FormulaNode::equality, equation);
  return use(formula);
} catch (const Error& error) {
  fail("the guess '", source.substr(0, 200), "' cannot be a law: ", error.what());
}

// A name is a column's, or pi, or else a constant's. Returns those of the constants.
std::vector<std::string> bind_names(Formula& formula, const Task& task) {
  const Encoder& encoder = task.problem.encoder;
  const std::vector<Source>& sources = task.table.sources;
  const std::vector<std::string> columns = column_names(encoder);
  std::vector<std::string> names;
  std::vector<FormulaNode*> inputs;
  for (FormulaNode& node : formula) {
    if (node.kind != FormulaNode::variable) continue;
    if (const std::size_t column = place_of(node.name, columns); column < columns.size()) {
      const auto own = std::find_if(sources.begin(), sources.end(), [&](Source s) {
        return encoder.feature(s.feature).column == column &&
               encoder.feature(s.feature).form == Feature::value;
      });
      require(own != sources.end(), "the column '", node.name,
              "' holds no numbers that vary, or is not among the ", kMostInputs,
              " that are searched, or has too many gaps");
      node.count = static_cast<std::size_t>(own - sources.begin());
      inputs.push_back(&node);
    } else if (node.name == "pi") {
      node = {FormulaNode::number, 0, kPi};
    } else if ((node.count = place_of(node.name, names)) == names.size()) {
      names.push_back(node.name);
    }
  }
  // A lone constant is the null model. In a longer guess, a column's name must have slipped.
  require(!inputs.empty() || formula.size() == 1, "it names no column; the first is '", columns[0],
          "'");
  require(names.size() <= kMostConstants, "it has ", names.size(), " constants, and the limit is ",
          kMostConstants);
  require(names.size() < task.batch.count, "its ", names.size(), " constants need at least ",
          names.size() + 1, " rows, and there are ", task.batch.count);
  for (FormulaNode* node : inputs) node->count += names.size();
  return names;
}

void query_names(const Family& family, const Formula& formula, const Encoder& encoder,
                 std::vector<std::string>& notices) {
  const auto lower = [](std::string name) {
    for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    return name;
  };
  const std::vector<std::string> columns = column_names(encoder);
  const std::vector<bool> named = columns_named_in({family.guess}, encoder);
  for (const std::string& name : family.names) {
    const std::string query = text("in the guess '", family.guess, "', ", name,
                                   " is fitted as a constant: did you mean ");
    if (lower(name) == "e" && is_raised(name, formula)) notices.push_back(query + "exp(...)?");
    for (std::size_t j = 0; j < columns.size(); ++j) {
      if (!named[j] && lower(columns[j]) == lower(name))
        notices.push_back(text(query, "the column '", columns[j], "'?"));
    }
  }
}

}  // namespace

std::vector<bool> columns_named_in(const std::vector<std::string>& guesses,
                                   const Encoder& encoder) {
  const std::vector<std::string> columns = column_names(encoder);
  std::vector<bool> named(columns.size() + 1);
  for (const std::string& source : guesses) {
    for (const FormulaNode& node : with_formula(source, [](Formula formula) { return formula; })) {
      if (node.kind == FormulaNode::variable) named[place_of(node.name, columns)] = true;
    }
  }
  return named;
}

Family read_guess(const std::string& source, const Task& task, std::vector<std::string>& notices) {
  return with_formula(source, [&](const Formula& typed) {
    Formula formula = with_primitives_written_out(typed);
    Family family{{}, bind_names(formula, task), {}, source};
    family.law_at = [formula](const Eigen::VectorXd& constants) {
      return law_at(formula, constants);
    };
    while (family.linear.size() < family.names.size()) {
      family.linear.push_back(true);
      family.linear.back() = is_linear_in(formula, family.linear);
    }
    const Sum law =
        family.law_at(Eigen::VectorXd::Ones(static_cast<Eigen::Index>(family.names.size())));
    require(!(shapes_in(law) & ~task.grammar.shapes),
            "it needs a function that `functions` leaves out");
    query_names(family, typed, task.problem.encoder, notices);
    return family;
  });
}

}  // namespace semgp::detail::laws
