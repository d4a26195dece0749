#include <doctest/doctest.h>

#include <array>
#include <stdexcept>
#include <string>
#include <vector>

#include "mirlink/mirlink.h"
#include "problems.hpp"

namespace {

struct Call {
  Problem problem{12, 9};
  mirlink_settings settings{};
  std::vector<double> out = std::vector<double>(problem.cells.size(), -1);
  std::array<int, 3> iterations{-1, -1, -1};

  Call() { REQUIRE(mirlink_default_settings(MIRLINK_TSPN, &settings) == MIRLINK_OK); }

  int run(const unsigned char* mask = nullptr, mirlink_progress progress = nullptr) {
    return mirlink_complete(MIRLINK_ROW_MAJOR, 12, 9, problem.cells.data(), mask, &settings,
                            out.data(), iterations.data(), progress, nullptr);
  }
};

}  // namespace

TEST_CASE_FIXTURE(Call, "it gives the C++ result, and any byte but 0 observes") {
  const std::vector<double> expected = problem.solved(mirlink::Settings(mirlink::Method::tspn));
  CHECK(run() == MIRLINK_OK);
  CHECK(std::string(mirlink_error_message()).empty());
  CHECK(out == expected);
  std::vector<unsigned char> mask;
  for (double& cell : problem.cells) {
    mask.push_back(cell != 0 ? 254 : 0);
    cell = cell != 0 ? cell : 7;
  }
  CHECK(run(mask.data()) == MIRLINK_OK);
  CHECK(out == expected);
}

TEST_CASE_FIXTURE(Call, "the cap and a cancellation have their own statuses") {
  CHECK(run(nullptr, [](int, int iteration, double, void*) {
          return static_cast<int>(iteration == 2);
        }) == MIRLINK_CANCELLED);
  CHECK(iterations == std::array<int, 3>{2, 0, 0});
  CHECK(out[0] == -1);
  settings.max_iter = 3;
  CHECK(run() == MIRLINK_NOT_CONVERGED);
  CHECK(out[0] >= 0);
}

TEST_CASE_FIXTURE(Call, "no exception escapes") {
  CHECK(run(nullptr, [](int, int, double, void*) -> int { throw std::runtime_error("mine"); }) ==
        MIRLINK_FAILED);
  settings.p = 2;
  CHECK(run() == MIRLINK_INVALID_ARGUMENT);
  CHECK(std::string(mirlink_error_message()) == "p must be above 0 and at most 1; got 2");
  settings.method = 256;
  CHECK(run() == MIRLINK_INVALID_ARGUMENT);
  CHECK(mirlink_default_settings(MIRLINK_BNNR, nullptr) == MIRLINK_INVALID_ARGUMENT);
  CHECK(mirlink_complete(MIRLINK_ROW_MAJOR, -1, 9, nullptr, nullptr, nullptr, nullptr, nullptr,
                         nullptr, nullptr) == MIRLINK_INVALID_ARGUMENT);
}

TEST_CASE("svt reads either layout") {
  const std::array<double, 6> matrix{3, 0, 0, 0, 2, 0};
  const double threshold = 1;
  for (const int layout : {MIRLINK_ROW_MAJOR, MIRLINK_COL_MAJOR}) {
    std::vector<double> out(6);
    const int rows = layout == MIRLINK_ROW_MAJOR ? 2 : 3;
    CHECK(mirlink_svt(layout, rows, 6 / rows, matrix.data(), &threshold, 1, out.data()) ==
          MIRLINK_OK);
    CHECK(largest_difference(out, {2, 0, 0, 0, 1, 0}) < 1e-14);
  }
}
