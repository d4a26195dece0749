// Reads "rows cols" and a matrix from standard input, and prints its AMCSMMA completion.
#include <Eigen/Core>
#include <exception>
#include <iostream>
#include <mirlink/complete.hpp>

int main() try {
  Eigen::Index rows = 0;
  Eigen::Index cols = 0;
  std::cin >> rows >> cols;
  Eigen::MatrixXd matrix(rows, cols);
  for (double& cell : matrix.reshaped<Eigen::RowMajor>()) {
    std::cin >> cell;
  }
  if (!std::cin) {
    std::cerr << "expected rows, cols and that many numbers\n";
    return 1;
  }

  Eigen::MatrixXd completed(rows, cols);
  const mirlink::Settings settings(mirlink::Method::amcsmma);
  const mirlink::Result result = mirlink::complete(matrix, {}, completed, settings);

  std::cerr << (result.converged ? "converged" : "reached max_iter") << " in "
            << result.profile.total << " s\n";
  std::cout << completed.format(Eigen::IOFormat(17, Eigen::DontAlignCols)) << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
