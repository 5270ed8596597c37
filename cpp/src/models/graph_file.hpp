#pragma once

#include <cstddef>

#include "support/bytes.hpp"
#include "trees/program.hpp"

namespace semgp::detail {

void write_graph(Writer& writer, const Graph& graph);

// Every statement that it returns is well formed, and refers only to those before it.
Graph read_graph(Reader& reader, std::size_t features);

// The same, for one program without references.
void write_program(Writer& writer, const Program& program);
Program read_program(Reader& reader, std::size_t features);

}  // namespace semgp::detail
