// The project's own parsers, as functions of arbitrary bytes.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace fuzz {

// Each returns whether the input was accepted. Anything but semgp::Error escapes.
using Target = bool (*)(const std::string& input);
const std::map<std::string, Target>& targets();

// Valid inputs for each.
std::map<std::string, std::vector<std::string>> seeds();

}  // namespace fuzz
