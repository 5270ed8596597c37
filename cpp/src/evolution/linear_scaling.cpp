#include "evolution/linear_scaling.hpp"

#include "support/arrays.hpp"
#include "support/memory.hpp"

namespace semgp::detail {

std::vector<Rescaling> scale_linearly(const Problem& problem, const Workers& workers,
                                      SharedMatrix& semantics, std::vector<double>& errors) {
  const std::size_t size = errors.size(), n = problem.rows, length = padded(n);
  const double cost = static_cast<double>(size * n);
  std::vector<Moments> moments(size);
  workers.for_each(size, 2 * cost, [&](std::size_t i, auto) {
    moments[i] = Moments::of(problem, &semantics.view(i, 0));
  });
  problem.reducer.sum_each(moments);

  const bool keep = problem.fitness != nullptr;
  const auto scaled = std::make_shared<Buffer>(
      allocate(keep ? size : workers.threads(), length, "the scaled semantics"));
  std::vector<Rescaling> lines(size);
  workers.for_each(size, cost, [&](std::size_t i, std::size_t thread) {
    const Plane fit = moments[i].plane(problem);
    double* values = scaled->data() + (keep ? i : thread) * length;
    lines[i] = {fit.intercept, fit.slope_of_p};
    array_of(values, n) = array_of(&semantics.view(i, 0), n) * fit.slope_of_p + fit.intercept;
    array_of(values + n, length - n) = 0;
    errors[i] = problem.objective->loss(values, problem.target.data(), problem.weights(), n);
  });
  problem.reducer.sum_each(errors);
  for (double& error : errors) error = problem.error_from(error, problem.all_rows);
  if (keep) semantics = {{scaled->data(), size, n, static_cast<std::ptrdiff_t>(length), 1}, scaled};
  return lines;
}

}  // namespace semgp::detail
