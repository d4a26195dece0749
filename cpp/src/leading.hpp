#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "linalg.hpp"

namespace mirlink::detail {

/// How many leading terms of a float decomposition are weighted in double.
inline constexpr Index leading_terms = 4;

/// What singular value `sigma`, of Ritz value `theta`, puts on the product of its two images.
inline double image_weight(double theta, double sigma, double threshold) {
  return (sigma - threshold) / (sigma * theta);
}

/// Overwrites `left` with the leading columns of `images`, weighted as double precision would.
///
/// A float's rounding of the largest values is not noise that averages out: it moves the whole
/// iterate, by enough to trip the stopping rule a few steps early or late. `images` is the matrix
/// times `vectors`.
template <class T>
void weigh_leading(ConstBlock<T> vectors, ConstBlock<T> images, bool symmetric,
                   const std::vector<double>& thresholds, Block<T> left) {
  using Small = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::ColMajor,
                              leading_terms, leading_terms>;
  const Index n = vectors.cols();
  const auto inner = [n](ConstBlock<T> a, ConstBlock<T> b) {
    Small product(n, n);
    for (Index j = 0; j < n; ++j) {
      for (Index i = j; i < n; ++i) {
        product(i, j) = a.col(i).template cast<double>().dot(b.col(j).template cast<double>());
      }
    }
    return product;
  };
  Small rotation = inner(symmetric ? vectors : images, images);
  Small gram = inner(vectors, vectors);
  std::array<double, leading_terms> theta{};
  std::array<double, Linalg<double>::eigen_work(leading_terms)> work{};
  std::array<int, Linalg<double>::eigen_integers(leading_terms)> integers{};
  if (!Linalg<double>::generalised_eigen(rotation, gram, theta.data(), work.data(),
                                         integers.data())) {
    return;  // the float weights stand
  }
  Small core = Small::Zero(n, n);
  for (Index rank = 0, low = 0, high = n - 1; rank < n; ++rank) {
    const Index next = -theta[low] > theta[high] ? low++ : high--;
    const double sigma = symmetric ? std::abs(theta[next]) : std::sqrt(theta[next]);
    core += image_weight(theta[next], sigma, thresholds[rank]) *
            rotation.col(next).lazyProduct(rotation.col(next).transpose());
  }
  for (Index row = 0; row < images.rows(); ++row) {
    left.row(row) = images.row(row).template cast<double>().lazyProduct(core).template cast<T>();
  }
}

}  // namespace mirlink::detail
