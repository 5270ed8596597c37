#include "evolution/tree_pool.hpp"

#include <string_view>
#include <unordered_map>

#include "support/memory.hpp"

namespace semgp::detail {

void TreePool::grow(std::size_t count) {
  const std::size_t length = evaluator_.length();
  Word* first = storage_.emplace_back(allocate(count, length, "the tree pool")).data();
  while (count-- > 0) free_.push_back(first + count * length);
}

std::vector<Word*> TreePool::add(const std::vector<Program>& trees) {
  if (trees.size() > free_.size()) grow(trees.size() - free_.size());
  std::vector<Word*> vectors;
  std::vector<Evaluator::Job> jobs;
  for (const Program& tree : trees) {
    jobs.push_back({&tree, vectors.emplace_back(free_.back())});
    free_.pop_back();
  }
  evaluator_.run(jobs, nullptr);
  return vectors;
}

// Many random trees are the same leaf, or saturate. As one vector, they stay in cache.
std::vector<Word*> TreePool::add_for_good(const std::vector<Program>& trees) {
  std::vector<Word*> vectors = add(trees);
  std::unordered_map<std::string_view, Word*> distinct;
  for (Word*& vector : vectors) {
    workers_.poll(0);
    const std::string_view bytes(reinterpret_cast<char*>(vector),
                                 evaluator_.length() * sizeof(Word));
    vector = distinct.try_emplace(bytes, vector).first->second;
  }
  return vectors;
}

}  // namespace semgp::detail
