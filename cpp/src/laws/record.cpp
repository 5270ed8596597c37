#include "laws/record.hpp"

#include <iomanip>

#include "semgp/detail/fields.hpp"
#include "support/text.hpp"

namespace semgp::detail::laws {
namespace {

constexpr double Verdict::* kNumbers[] = {&Verdict::score, &Verdict::loss, &Verdict::variance,
                                          &Verdict::error};
constexpr bool Verdict::* kFlags[] = {&Verdict::guessed, &Verdict::rough, &Verdict::exact,
                                      &Verdict::to_the_bit, &Verdict::noise_is_left};

std::string json_number(double value) {
  return std::isfinite(value) ? text(std::setprecision(17), value) : "null";
}

}  // namespace

void write_verdict(Writer& writer, const Verdict& verdict) {
  write_law(writer, verdict.law);
  writer.integer(static_cast<std::uint64_t>(verdict.noise));
  writer.integer(verdict.outliers.size());
  for (const std::uint32_t row : verdict.outliers) writer.integer(row);
  for (const auto number : kNumbers) writer.number(verdict.*number);
  for (const auto flag : kFlags) writer.integer(verdict.*flag);
}

std::optional<Verdict> read_verdict(Reader& reader, Judge& judge) {
  const Evidence& evidence = judge.evidence;
  Verdict verdict{read_law(reader, evidence.grammar)};
  if (reader.version() < 3) {
    for (int number = 0; number < 2; ++number) reader.finite();
    for (int flag = 0; flag < 4; ++flag) reader.index(2);
    return judge.judge(verdict.law);
  }
  verdict.noise = static_cast<Noise>(reader.index(names_of(Noise()).size()));
  reader.expect(evidence.targets.count(verdict.noise), "a law has another noise than the run");
  verdict.outliers.resize(reader.count());
  for (std::uint32_t& row : verdict.outliers)
    row = static_cast<std::uint32_t>(reader.index(evidence.sheet.count));
  for (const auto number : kNumbers) verdict.*number = reader.finite();
  for (const auto flag : kFlags) verdict.*flag = reader.index(2);
  return verdict;
}

Pairs notes_on(const Verdict& verdict, const std::vector<Constant>& constants) {
  std::string listed;
  for (const auto& [name, value, error] : constants) {
    listed += text(listed.empty() ? "[" : ", [", json_string(name), ", ", json_number(value), ", ",
                   json_number(error), "]");
  }
  return {{"exact", verdict.exact ? "true" : "false"},
          {"noise", json_string(names_of(Noise())[static_cast<std::size_t>(verdict.noise)])},
          {"description_length", json_number(verdict.score)},
          {"constants", "[" + listed + "]"}};
}

}  // namespace semgp::detail::laws
