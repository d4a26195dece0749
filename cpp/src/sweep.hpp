#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "basis.hpp"
#include "dense.hpp"
#include "leading.hpp"
#include "ritz.hpp"

namespace mirlink::detail {

/// One step of block power iteration with Rayleigh–Ritz, and the factors that it gives.
///
/// It multiplies the basis V by the matrix M once, solves the small eigenproblem for X, and keeps
/// the images M·V·X. They are a power step better than V·X, so they serve both as the factors of
/// the result and as the next basis. A matrix that is not symmetric takes a second product, by Mᵀ.
template <class T>
class Sweep {
 public:
  Storage<T> left;   ///< scratch, until weigh() makes it the left factor
  Storage<T> right;  ///< about θ times each Ritz vector, by falling magnitude of θ

  /// `level` is near the threshold; `tolerance` and `budget` are Ritz::solve's. False on failure.
  bool run(Team& team, const Operand<T>& operand, Basis<T>& basis, double level, double tolerance,
           double& budget) {
    symmetric_ = operand.symmetric;
    const Index width = basis.width();
    Profile& spent = team.profile;
    if (const Stopwatch stopwatch(spent.project); !basis.measure(team, ritz_.gram)) {
      return false;
    }
    auto product = left.resize(operand.cells.rows(), width);
    {
      const Stopwatch stopwatch(spent.multiply);
      multiply<T>(team, operand, basis.vectors.all(), product);
    }
    {
      const Stopwatch stopwatch(spent.project);
      bool independent = false;
      symmetric_product<T>(team, symmetric_ ? basis.vectors.all() : product, product,
                           ritz_.projected.resize(width, width),
                           [&] { independent = ritz_.factorise(); });
      if (!independent || !ritz_.solve(team, !symmetric_, level, tolerance, budget)) {
        return false;
      }
    }
    {
      const Stopwatch stopwatch(spent.rotate);
      const auto rotation = sorted_rotation(team);
      multiply<T>(team, product, Op::plain, rotation, images().resize(product.rows(), width));
      const Index count = sizeof(T) < sizeof(double) ? std::min(width, leading_terms) : 0;
      multiply<T>(team, basis.vectors.all(), Op::plain, rotation.leftCols(count),
                  leading_.resize(operand.cells.cols(), count));
    }
    if (!symmetric_) {
      const Stopwatch stopwatch(spent.multiply);
      multiply<T>(team, operand.cells.all(), Op::transposed, images_.all(),
                  right.resize(operand.cells.cols(), width));
    }
    return true;
  }

  /// An eigenvalue of a symmetric matrix, or else a squared singular value.
  [[nodiscard]] double theta(Index col) const { return theta_[col]; }
  [[nodiscard]] double sigma(Index col) const { return to_sigma(theta_[col]); }
  [[nodiscard]] double to_sigma(double theta) const {
    return symmetric_ ? std::abs(theta) : std::sqrt(std::max(theta, 0.0));
  }
  /// Singular values up to this are rounding error.
  [[nodiscard]] double noise() const { return 30 * std::numeric_limits<T>::epsilon() * sigma(0); }
  /// The column of the basis that a Ritz vector mostly came from, or Basis::fresh.
  [[nodiscard]] Index origin(Index col) const { return origins_[col]; }

  /// Makes `left` the factor that goes with the first `rank` columns of `right`.
  void weigh(Team& team, Index rank, const std::vector<double>& thresholds) {
    const Stopwatch stopwatch(team.profile.rotate);
    const auto source = images().all();
    auto target = left.resize(source.rows(), rank);
    for_columns(team, rank, [&](Index col) {
      const double weight = image_weight(theta(col), sigma(col), thresholds[col]);
      const T* image = images().column(col);
      combine(left.column(col), static_cast<T>(weight), image, T(0), image, source.rows());
    });
    if (const Index count = std::min(rank, leading_.cols()); count > 0) {
      weigh_leading<T>(leading_.all().leftCols(count), source.leftCols(count), symmetric_,
                       thresholds, target.leftCols(count));
    }
  }

 private:
  Storage<T>& images() { return symmetric_ ? right : images_; }

  /// X by falling magnitude of θ, each column with the sign of its origin.
  typename Storage<T>::Map sorted_rotation(Team& team) {
    constexpr T mostly = T(0.8);
    auto rotation = ritz_.projected.all();
    order_by_magnitude(ritz_.values(), order_);
    theta_.resize(order_.size());
    origins_.resize(order_.size());
    for_columns(team, rotation.cols(), [&](Index col) {
      const auto vector = ritz_.vectors().col(order_[col]);
      Index origin = col;
      if (std::abs(vector(col)) < mostly) {
        vector.cwiseAbs().maxCoeff(&origin);
      }
      rotation.col(col) = vector * std::copysign(T(1), vector(origin));
      theta_[col] = ritz_.values()[order_[col]];
      origins_[col] = std::abs(vector(origin)) < mostly ? Basis<T>::fresh : origin;
    });
    // Two vectors can claim one column of a basis that is far from orthonormal; the first keeps it.
    claimed_.assign(order_.size(), 0);
    for (Index& origin : origins_) {
      if (origin != Basis<T>::fresh && std::exchange(claimed_[origin], 1) != 0) {
        origin = Basis<T>::fresh;
      }
    }
    return rotation;
  }

  Ritz<T> ritz_;
  Storage<T> images_;   ///< M·V·X, where that is not `right` already
  Storage<T> leading_;  ///< the first columns of V·X
  std::vector<double> theta_;
  std::vector<Index> order_, origins_, claimed_;
  bool symmetric_ = false;
};

}  // namespace mirlink::detail
