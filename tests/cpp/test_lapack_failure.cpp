// These definitions take the place of LAPACKE's divide-and-conquer drivers, and never converge.
#include <doctest/doctest.h>

#include <vector>

#include "mirlink/svt.hpp"
#include "problems.hpp"

namespace {
int failures = 0;

int fail(double* work, int size) {
  if (size < 0) {  // a workspace query
    *work = 1;
    return 0;
  }
  ++failures;
  return 1;
}
}  // namespace

// NOLINTBEGIN(readability-named-parameter)
extern "C" int LAPACKE_dstedc_work(int, char, int, double* diagonal, double*, double*, int,
                                   double* work, int size, int*, int) {
  *diagonal = size < 0 ? *diagonal : -99;  // a failed driver leaves its input in ruins
  return fail(work, size);
}

extern "C" int LAPACKE_dgesdd_work(int, char, int, int, double* matrix, int, double*, double*, int,
                                   double*, int, double* work, int size, int*) {
  *matrix = size < 0 ? *matrix : -99;
  return fail(work, size);
}
// NOLINTEND(readability-named-parameter)

TEST_CASE("another driver takes over where one fails to converge") {
  for (const Problem& problem : {Problem(30, 30), Problem(30, 20)}) {
    const int before = failures;
    std::vector<double> out(problem.cells.size());
    mirlink::svt(problem.input(), {0}, mirlink::row_major(out.data(), problem.rows, problem.cols));
    CHECK(failures == before + 1);
    CHECK(largest_difference(out, problem.cells) < 1e-12);
  }
}
