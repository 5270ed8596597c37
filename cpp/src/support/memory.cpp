#include "support/memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cmath>

#include "support/text.hpp"

namespace semgp::detail {
namespace {

[[noreturn]] void refuse(double doubles, const char* purpose) {
  const double megabytes = std::ceil(doubles * sizeof(double) / 1e6);
  throw OutOfMemory(
      text("not enough memory: the fit needs ", std::llround(megabytes), " MB for ", purpose));
}

// Vectors are visited in no order, so with small pages most visits would miss the TLB.
void prefer_huge_pages([[maybe_unused]] double* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  void* first = start;
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  if (std::align(page, page, first, bytes)) madvise(first, bytes / page * page, MADV_HUGEPAGE);
#endif
}

}  // namespace

void check_memory(double doubles, const char* purpose) {
  const double installed =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (doubles * sizeof(double) > installed) refuse(doubles, purpose);
}

Buffer allocate(std::size_t vectors, std::size_t length, const char* purpose) {
  const double doubles = static_cast<double>(vectors) * static_cast<double>(length);
  check_memory(doubles, purpose);
  try {
    Buffer buffer(vectors * length);
    prefer_huge_pages(buffer.data(), vectors * length * sizeof(double));
    return buffer;
  } catch (const std::bad_alloc&) {
    refuse(doubles, purpose);
  }
}

}  // namespace semgp::detail
