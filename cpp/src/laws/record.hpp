// What checkpoints and models keep of a verdict.
#pragma once

#include "laws/polish.hpp"

namespace semgp::detail::laws {

void write_verdict(Writer& writer, const Verdict& verdict);
// One from before version 3 had another score, so it is judged anew, and may be refused.
std::optional<Verdict> read_verdict(Reader& reader, Judge& judge);

// Each is JSON.
Pairs notes_on(const Verdict& verdict, const std::vector<Constant>& constants);

}  // namespace semgp::detail::laws
