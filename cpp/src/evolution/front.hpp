#pragma once

#include <cstddef>
#include <map>

#include "evolution/method.hpp"
#include "trees/program.hpp"

namespace semgp::detail {

// The formulas that no smaller one matches in error.
class Front {
 public:
  struct Entry {
    double error;
    Program formula;
  };

  bool wants(std::size_t nodes, double error) const;
  void offer(std::size_t nodes, double error, Program formula);

  const std::map<std::size_t, Entry>& entries() const { return entries_; }
  std::vector<Outcome::Point> points(const ModelData& frame) const;

  void save(Writer& writer) const;
  void load(Reader& reader, std::size_t features);

 private:
  std::map<std::size_t, Entry> entries_;
};

}  // namespace semgp::detail
