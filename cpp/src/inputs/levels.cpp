#include "semgp/detail/encoder.hpp"

namespace semgp::detail {
std::string with_spaces_folded(std::string_view name) {
  constexpr std::string_view kSpaces = " \t\n\v\f\r";
  std::string folded;
  for (std::size_t first = name.find_first_not_of(kSpaces); first != name.npos;) {
    const std::size_t last = name.find_first_of(kSpaces, first);
    folded.append(folded.empty() ? "" : " ").append(name.substr(first, last - first));
    first = name.find_first_not_of(kSpaces, last);
  }
  return folded;
}

// Two levels may differ in their spaces alone, so an exact spelling comes first.
void ColumnEncoding::set_levels(std::vector<std::string> names) {
  levels = std::move(names);
  codes.clear();
  for (std::size_t code = 0; code < levels.size(); ++code) codes.emplace(levels[code], code);
  for (std::size_t code = 0; code < levels.size(); ++code)
    codes.emplace(with_spaces_folded(levels[code]), code);
}

std::size_t ColumnEncoding::level_code(std::string_view name) const {
  auto found = codes.find(name);
  if (found == codes.end()) found = codes.find(with_spaces_folded(name));
  return found == codes.end() ? levels.size() : found->second;
}

}  // namespace semgp::detail
