#include <doctest/doctest.h>

#include <Eigen/Core>
#include <Eigen/SVD>
#include <future>
#include <stdexcept>
#include <vector>

#include "mirlink/complete.hpp"
#include "mirlink/svt.hpp"
#include "problems.hpp"

using mirlink::Backend;
using mirlink::Method;

TEST_CASE("svt equals Eigen's Jacobi SVD, for any layout") {
  const Problem problem(210, 110);
  using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const Eigen::MatrixXd matrix = Eigen::Map<const RowMajor>(problem.cells.data(), 210, 110);
  const Eigen::JacobiSVD<Eigen::MatrixXd, Eigen::HouseholderQRPreconditioner> svd(
      matrix, Eigen::ComputeThinU | Eigen::ComputeThinV);
  const Eigen::VectorXd kept = (svd.singularValues().array() - 5).max(0);
  const Eigen::MatrixXd expected = svd.matrixU() * kept.asDiagonal() * svd.matrixV().transpose();

  for (const Backend backend : {Backend::fast, Backend::exact}) {
    RowMajor by_rows(210, 110);
    CHECK(mirlink::svt(matrix, {5}, by_rows, {backend}) == (kept.array() > 0).count());
    CHECK((by_rows - expected).norm() < 1e-9);
    Eigen::MatrixXd padded = Eigen::MatrixXd::Zero(220, 130);
    mirlink::svt(problem.input(), {5}, padded.block(3, 4, 210, 110), {backend});
    padded.block(3, 4, 210, 110) -= expected;
    CHECK(padded.norm() < 1e-9);
  }
}

TEST_CASE("fast follows exact") {
  for (const Method method : {Method::amcsmma, Method::tspn, Method::bnnr}) {
    for (const Problem& problem : {Problem(260, 260), Problem(280, 130), Problem(3, 240)}) {
      CHECK(largest_difference(problem.solved(steps(15, method)),
                               problem.solved(steps(15, method, Backend::exact))) < 0.01);
    }
  }
}

TEST_CASE("a reused solver remembers nothing, and may write over its input") {
  mirlink::Solver solver;
  for (Problem problem : {Problem(250, 250), Problem(210, 260), Problem(5, 5), Problem(250, 250)}) {
    const std::vector<double> expected = problem.solved(steps(8));
    const auto cells = mirlink::row_major(problem.cells.data(), problem.rows, problem.cols);
    solver.complete(cells, {}, cells, steps(8));
    CHECK(largest_difference(problem.cells, expected) == 0);
  }
}

TEST_CASE("separate solvers run in separate threads") {
  const Problem problem(250, 250);
  const auto solve = [&] { return problem.solved(steps(10, Method::tspn)); };
  const std::vector<double> expected = solve();
  auto first = std::async(std::launch::async, solve);
  auto second = std::async(std::launch::async, solve);
  CHECK(largest_difference(first.get(), expected) == 0);
  CHECK(largest_difference(second.get(), expected) == 0);
}

TEST_CASE("an observer cancels, and the output stays untouched") {
  const Problem problem(20, 20);
  std::vector<double> out(400, -1);
  const mirlink::Result result = mirlink::complete(
      problem.input(), {}, mirlink::row_major(out.data(), 20, 20), steps(5),
      [](const mirlink::Step& step) { return step.round < 1 || step.iteration < 2; });
  CHECK(result.cancelled);
  CHECK_FALSE(result.converged);
  CHECK(result.iterations == std::vector<int>{5, 2});
  CHECK(out == std::vector<double>(400, -1));
}

TEST_CASE("bad arguments throw, naming the cause") {
  Eigen::MatrixXd matrix = Eigen::MatrixXd::Ones(3, 2);
  Eigen::MatrixXd out(3, 2);
  const Eigen::ArrayXX<bool> mask = Eigen::ArrayXX<bool>::Ones(2, 2);
  CHECK_THROWS_WITH_AS(mirlink::complete(matrix, mask, out),
                       "mask has shape 2 x 2 but matrix has shape 3 x 2", std::invalid_argument);
  CHECK_THROWS_AS(mirlink::complete(matrix, {}, out.transpose()), std::invalid_argument);
  CHECK_THROWS_AS(
      mirlink::complete({matrix.data(), 20001, 1, 0, 0}, {}, {out.data(), 20001, 1, 0, 0}),
      std::invalid_argument);
  matrix(2, 1) = 1.5;
  CHECK_THROWS_WITH_AS(mirlink::complete(matrix, {}, out),
                       "matrix[2, 1] is 1.5; observed values must be finite and lie in [0, 1]",
                       std::invalid_argument);
}
