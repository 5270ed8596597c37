#include "problem/encoding.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "inputs/rows.hpp"
#include "support/arrays.hpp"
#include "support/limits.hpp"
#include "support/text.hpp"

namespace semgp::detail {
namespace {

constexpr std::size_t kMostIndicators = 100;  // of one column
constexpr double kIdentifierShare = 0.9;      // of the rows, if that many texts differ
constexpr double kWildSpread = 3;             // times the spread without the wild cells
// A value this many times as far from the median as the one before it breaks with its column.
constexpr double kTailBreak = 2;
// New rows of a heavy tail go far past the old ones: so many times the width of its last twentieth.
constexpr double kTailMargin = 30;
// A gap this many times as wide as all values on one side of it, such as a code makes, parts them.
constexpr double kChasm = 100;

// Some of a column's values in order, and how many more were gaps.
struct Sample {
  Sample(const TrainingData& data, const std::function<double(std::size_t)>& cell) {
    for (const double value : data.sample(cell))
      std::isnan(value) ? void(++gaps) : values.push_back(value);
    std::sort(values.begin(), values.end());
  }

  // Half of the 1% to 99% span beyond that span, or, if it is zero, of the whole range beyond that.
  std::pair<double, double> usual_range(double low, double high) const {
    const std::size_t tail = values.size() < 20 ? 0 : std::max<std::size_t>(1, values.size() / 100);
    if (tail > 0 && values[tail] < values[values.size() - 1 - tail]) {
      low = values[tail];
      high = values[values.size() - 1 - tail];
    }
    return {low - (high - low) / 2, high + (high - low) / 2};
  }

  std::vector<double> values;
  std::size_t gaps = 0;
};

// Whether the values differ by no more than a few roundings, in the precision that they came in.
bool is_constant(double low, double high) {
  const bool single = std::abs(low) < 1e38 && std::abs(high) < 1e38 &&
                      static_cast<float>(low) == low && static_cast<float>(high) == high &&
                      (low != std::floor(low) || high != std::floor(high));
  return high - low <= (single ? 0x1p-21 : 0x1p-47) * std::max(std::abs(low), std::abs(high));
}

// A year, a week and a day: those that the dates span, and sample twice a period somewhere.
void add_cycles(const Sample& days, double span, std::uint32_t j, std::vector<Feature>& features) {
  for (const double period : {365.2425, 7.0, 1.0}) {
    const auto resolves = [=](double a, double b) { return a < b && b - a < period / 2; };
    if (span < period ||
        std::adjacent_find(days.values.begin(), days.values.end(), resolves) == days.values.end())
      continue;
    for (const auto form : {Feature::sine, Feature::cosine})
      features.push_back({j, form, 6.283185307179586 / period});
  }
}

// Where a column's values end on one side, and how far past that a model should follow them.
struct Tail {
  // `outwards` has some values from the median outwards, and last the column's extreme.
  Tail(const std::vector<double>& outwards, double usual_end, double span) : unbroken(usual_end) {
    const double median = outwards.front(), extreme = outwards.back();
    const auto reach = [=](double value) { return std::abs(value - median); };
    double last = median;
    for (const double value : outwards) {
      const bool is_usual = reach(value) <= reach(usual_end);
      if (!is_usual && reach(value) >= kTailBreak * reach(last)) break;
      last = value;
      if (!is_usual) unbroken = value;
    }
    const double last_twentieth = std::abs(extreme - outwards[(outwards.size() - 1) * 9 / 10]);
    broken = reach(extreme) > reach(unbroken);
    limit = extreme +
            std::copysign(std::max(span / 2, kTailMargin * last_twentieth), usual_end - median);
  }

  double unbroken, limit;
  bool broken;  // some cells lie past a wide gap
};

// A mistyped cell must not decide how the other rows are fitted, and a rare regime must be fitted.
// So what lies past a wide gap is a feature of its own, and the held-out rows decide on its use.
void add_value_and_tails(const Sample& sample, const ColumnEncoding& column, std::uint32_t j,
                         std::vector<Feature>& features) {
  const auto [from, to] = sample.usual_range(column.low, column.high);
  std::vector<double> down{column.fill}, up{column.fill};
  for (const double value : sample.values) (value < column.fill ? down : up).push_back(value);
  std::reverse(down.begin() + 1, down.end());
  down.push_back(column.low);
  up.push_back(column.high);
  const double span = std::min(column.high, to) - std::max(column.low, from);
  const Tail low(down, from, span), high(up, to, span);
  const auto add = [&](double least, double most) {
    features.push_back({j, Feature::value, 0, least, most});
  };
  add(low.broken ? low.unbroken : low.limit, high.broken ? high.unbroken : high.limit);
  if (low.broken) add(low.limit, low.unbroken);
  if (high.broken) add(high.unbroken, high.limit);
}

// Values that would look all alike beside a far code are a feature of their own, and so is the gap.
void add_values(const Sample& sample, const ColumnEncoding& column, std::uint32_t j,
                std::vector<Feature>& features) {
  const std::vector<double>& v = sample.values;
  std::size_t upper = 0;
  for (std::size_t i = 1; i < v.size(); ++i) {
    if (upper == 0 || v[i] - v[i - 1] > v[upper] - v[upper - 1]) upper = i;
  }
  const std::size_t tail = std::max<std::size_t>(1, v.size() / 100);
  const auto is_dwarfed = [&](double span) {
    return span > 0 && v[upper] - v[upper - 1] > kChasm * span;
  };
  if (upper <= tail || upper + tail >= v.size() ||
      !(is_dwarfed(v[upper - 1] - v.front()) || is_dwarfed(v.back() - v[upper])))
    return add_value_and_tails(sample, column, j, features);
  for (const bool is_upper : {false, true}) {
    Sample side = sample;
    side.values.assign(v.begin() + static_cast<std::ptrdiff_t>(is_upper ? upper : 0),
                       v.end() - static_cast<std::ptrdiff_t>(is_upper ? 0 : v.size() - upper));
    ColumnEncoding part{column.kind};
    part.low = is_upper ? v[upper] : column.low;
    part.high = is_upper ? column.high : v[upper - 1];
    part.fill = side.values[side.values.size() / 2];
    if (side.values.front() < side.values.back()) add_values(side, part, j, features);
  }
  features.push_back({j, Feature::value, 0, v[upper - 1], v[upper]});
}

void encode_numbers(const TrainingData& data, std::uint32_t j, bool clip, Encoder& encoder) {
  ColumnEncoding& column = encoder.columns[j];
  const auto cell = [&](std::size_t i) { return data.data.inputs(data.source_row(i), j); };
  double low = std::numeric_limits<double>::infinity(), high = -low;
  for (std::size_t i = 0; i < data.rows; ++i) {
    low = std::min(low, cell(i));
    high = std::max(high, cell(i));
    column.had_gaps |= std::isnan(cell(i));
  }
  std::tie(low, high) = data.reducer.range(low, high);
  column.had_gaps = data.reducer.sum(column.had_gaps) > 0;
  if (low > high) return;
  const Sample sample(data, cell);
  column.low = low;
  column.high = high;
  column.fill = sample.values.empty() ? low : sample.values[sample.values.size() / 2];
  if (clip) {
    add_values(sample, column, j, encoder.features);
  } else {
    encoder.features.push_back({j});
  }
  if (column.kind == ColumnKind::date) add_cycles(sample, high - low, j, encoder.features);
  if (column.had_gaps) encoder.features.push_back({j, Feature::gap});
}

// For each of the caller's codes, and one more for unknown text: the encoder's.
std::vector<double> codes_of(const Column& given, const ColumnEncoding& column) {
  std::vector<double> codes;
  for (const std::string& name : given.levels)
    codes.push_back(static_cast<double>(column.level_code(name)));
  codes.push_back(static_cast<double>(column.levels.size()));
  return codes;
}

// Returns false for a column that names the rows.
bool encode_text(const TrainingData& data, std::uint32_t j, Encoder& encoder) {
  ColumnEncoding& column = encoder.columns[j];
  const std::vector<std::string>& names = data.column(j).levels;
  const auto cell = [&](std::size_t i) { return data.data.inputs(data.source_row(i), j); };
  std::vector<double> counts(names.size() + 1);
  double filled = 0;
  for (std::size_t i = 0; i < data.rows; ++i) {
    if (!std::isnan(cell(i))) ++counts[static_cast<std::size_t>(cell(i))];
  }
  data.reducer.sum(counts.data(), counts.size());
  for (const double count : counts) filled += count;
  column.had_gaps = filled < data.all_rows;

  // By count and then by name, so that neither the rows' order nor the caller's codes matter.
  std::vector<std::size_t> seen;
  for (std::size_t code = 0; code < names.size(); ++code) {
    if (counts[code] > 0) seen.push_back(code);
  }
  if (static_cast<double>(seen.size()) > std::max(kIdentifierShare * filled, 10.0)) {
    column.had_gaps = true;  // nothing reads it, so anything will do
    return false;
  }
  std::sort(seen.begin(), seen.end(), [&](std::size_t a, std::size_t b) {
    return counts[a] != counts[b] ? counts[a] > counts[b] : names[a] < names[b];
  });
  // A level is rare below 10 rows or, where all are small, below a quarter of the usual count.
  const double fewest =
      std::clamp(filled / (4 * static_cast<double>(seen.size()) + 1e-9), 2.0, 10.0);
  std::size_t common = 0;
  while (common < std::min(seen.size(), kMostIndicators) && counts[seen[common]] >= fewest)
    ++common;
  // The caller's codes stay, but that rare levels must come last, and unseen ones go.
  std::vector<std::size_t> coded = seen;
  if (!data.data.sorts_levels) {
    const auto first_rare = coded.begin() + static_cast<std::ptrdiff_t>(common);
    std::sort(coded.begin(), first_rare);
    std::sort(first_rare, coded.end());
  }
  std::vector<std::string> levels;
  for (const std::size_t code : coded) levels.push_back(names[code]);
  column.set_levels(std::move(levels));
  for (std::size_t k = 0; k < common; ++k)
    encoder.features.push_back(
        {j, Feature::level, static_cast<double>(column.level_code(names[seen[k]]))});
  if (common < seen.size() || counts.back() > 0)
    encoder.features.push_back({j, Feature::rare, static_cast<double>(common)});
  if (column.had_gaps) encoder.features.push_back({j, Feature::gap});
  return true;
}

}  // namespace

Encoder choose_features(const TrainingData& data, bool clip, std::vector<std::string>& notices) {
  Encoder encoder{data.data.inputs.columns, data.data.feature_names};
  encoder.gap_codes = data.data.gap_codes;
  encoder.columns.resize(encoder.width);
  for (std::uint32_t j = 0; j < encoder.width; ++j) {
    encoder.columns[j].kind = data.column(j).kind;
    encoder.columns[j].reading = data.column(j).reading;
    if (data.column(j).kind != ColumnKind::text) {
      encode_numbers(data, j, clip, encoder);
    } else if (!encode_text(data, j, encoder)) {
      notices.push_back(text("column ", data.column_name(j),
                             " has a new text in nearly every row, and is left out"));
    }
  }
  require(!encoder.features.empty(),
          "no input is left: each is empty, or has a new text in nearly every row");
  require(encoder.features.size() <= kMaxFeatures, "the columns and their levels make more than ",
          kMaxFeatures, " inputs");
  return encoder;
}

std::vector<std::string> pooled_levels(const TrainingData& data, const Encoder& encoder) {
  std::vector<std::string> notices;
  for (const Feature& f : encoder.features) {
    const auto levels = static_cast<double>(encoder.column(f.column).levels.size());
    if (f.form != Feature::rare || levels - f.parameter < 2) continue;
    notices.push_back(text("column ", data.column_name(f.column), " has ",
                           static_cast<std::size_t>(levels), " levels, and the ",
                           static_cast<std::size_t>(levels - f.parameter),
                           " rarest are pooled as one: boosted GSGP can tell them apart"));
  }
  return notices;
}

Scaling fit_scaling(const TrainingData& data, const MatrixView& cells, const Encoder& encoder,
                    Scale scale) {
  Scaling scaling;
  if (scale == Scale::none) return scaling;
  const Rows rows{cells, &encoder, data.rows, data.kept.empty() ? nullptr : data.kept.data()};
  Buffer buffer(data.rows);
  auto values = array_of(buffer.data(), data.rows);
  for (std::size_t j = 0; j < rows.features(); ++j) {
    rows.read(j, 0, data.rows, buffer.data());
    auto [centre, deviation] = data.moments(buffer.data());
    const auto [low, high] = data.reducer.range(values.minCoeff(), values.maxCoeff());
    // Wild cells are at most a tenth of the rows, so to decide the spread they must lie far out.
    if (scale == Scale::robust && std::max(high - centre, centre - low) > 2.5 * deviation) {
      const auto [from, to] =
          Sample(data, [&](std::size_t i) { return buffer[i]; }).usual_range(low, high);
      values = values.max(from).min(to);
      const auto tame = data.moments(buffer.data());
      if (deviation > kWildSpread * tame.second) std::tie(centre, deviation) = tame;
    }
    if (is_constant(low, high)) deviation = 0;
    scaling.centre.push_back(std::clamp(centre, -kMaxMagnitude, kMaxMagnitude));
    scaling.factor.push_back(deviation > 0 ? 1 / deviation : 0);
  }
  return scaling;
}

MatrixView recoded(const TrainingData& data, const MatrixView& cells, const Encoder& encoder,
                   std::vector<double>& storage) {
  // Every training row helped to fit the encoder, so only other rows can have a gap that is new.
  const bool may_surprise = cells.data != data.data.inputs.data || !data.kept.empty();
  bool changes = false;
  for (std::size_t j = 0; j < cells.columns; ++j) {
    changes |= encoder.column(j).kind == ColumnKind::text;
    for (std::size_t i = 0; may_surprise && i < cells.rows; ++i) changes |= std::isnan(cells(i, j));
  }
  storage.clear();
  if (!changes) return cells;
  storage.reserve(cells.rows * cells.columns);
  for (std::size_t j = 0; j < cells.columns; ++j) {
    const ColumnEncoding& column = encoder.column(j);
    const std::vector<double> codes = codes_of(data.column(j), column);
    for (std::size_t i = 0; i < cells.rows; ++i) {
      const double cell = cells(i, j);
      storage.push_back(std::isnan(cell)                  ? (column.had_gaps ? NAN : column.fill)
                        : column.kind == ColumnKind::text ? codes[static_cast<std::size_t>(cell)]
                                                          : cell);
    }
  }
  return MatrixView::column_major(storage.data(), cells.rows, cells.columns);
}

}  // namespace semgp::detail
