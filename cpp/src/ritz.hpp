#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "clusters.hpp"
#include "products.hpp"
#include "simd.hpp"

namespace mirlink::detail {

/// The small eigenproblem  projected·x = θ·gram·x  of a basis that is nearly right already.
///
/// It is then nearly diagonal, and LAPACK would spend most of a step on it. Here LAPACK solves only
/// the clusters of neighbours that mix strongly. All other pairs turn by their small first-order
/// angles E, as I + E + E²/2, which takes two products.
template <class T>
class Ritz {
 public:
  Storage<T> projected;  ///< filled by the caller; overwritten
  Storage<T> gram;       ///< likewise

  /// Replaces `gram` by the inverse of its Cholesky factor. The basis must run from large values
  /// to small: each column then sheds exactly what it holds of larger ones, which the next product
  /// would magnify.
  bool factorise() {
    auto factor = gram.all();
    return Linalg<T>::inverse_cholesky(factor) && factor.diagonal().maxCoeff() < 20;
  }

  /// Solves to about `tolerance` in the Frobenius norm of the thresholded matrix. `squared` says
  /// that θ are squared singular values; those under `level` will be dropped. False where LAPACK
  /// fails or `budget` runs out.
  bool solve(Team& team, bool squared, double level, double tolerance, double& budget) {
    const Index n = gram.cols();
    squared_ = squared;
    level_ = static_cast<T>(level);
    negligible_ = static_cast<T>(tolerance / static_cast<double>(4 * n));
    spare_.resize(n, n);
    vectors_.resize(n, n);
    standardise(team);
    for (int pass = 0;; ++pass) {
      const bool last = pass == 2 || n <= 16;
      budget -= (4 * std::pow(n, 3)) + find_clusters(team, last);
      if (budget < 0 || !clusters_.diagonalise(team, projected, vectors_, squared)) {
        return false;
      }
      const Errors errors = find_angles(team);
      if (last || clusters_.largest() == n) {
        return std::isfinite(errors.coupling);
      }
      if (!(errors.stretch <= tolerance)) {  // later passes could not undo it
        pass = 1;
        continue;
      }
      turn(team);
      if (errors.coupling <= tolerance) {
        return true;
      }
      multiply<T>(team, projected.all(), Op::plain, gram.all(), spare_.all());
      symmetric_product<T>(team, gram.all(), spare_.all(), projected.all());
    }
  }

  /// After solve(): the values θ, and the matrix whose columns are their vectors.
  [[nodiscard]] const std::vector<double>& values() const { return values_; }
  [[nodiscard]] auto vectors() const { return vectors_.all(); }

 private:
  struct Errors {
    double coupling = 0;  ///< left off the diagonal
    double stretch = 0;   ///< from the rotation not being quite orthogonal
  };

  /// The angle beyond which perturbation is not trusted.
  static constexpr T strong = T(0.15);

  /// Makes the problem an ordinary one, with its diagonal falling so that clusters are neighbours.
  void standardise(Team& team) {
    const Index n = gram.cols();
    const Panels panels(n);
    count_product(team, n, n, n);
    for_panels(team, panels, [&](Range cols, Index) {
      Linalg<T>::multiply_lower(Side::left, gram.all(), Op::plain,
                                projected.all().middleCols(cols.start, cols.size));
    });
    for_panels(team, panels, [&](Range rows, Index) {
      Linalg<T>::multiply_lower(Side::right, gram.all(), Op::transposed,
                                projected.all().middleRows(rows.start, rows.size));
    });
    read_diagonal();
    order_.resize(n);
    std::iota(order_.begin(), order_.end(), 0);
    std::sort(order_.begin(), order_.end(), [&](Index a, Index b) {
      return diagonal_[a] != diagonal_[b] ? diagonal_[a] > diagonal_[b] : a < b;
    });
    for_columns(team, n, [&](Index col) {
      const Index origin = order_[col];
      const T* from = projected.column(origin);
      std::transform(order_.begin(), order_.end(), spare_.column(col),
                     [&](Index row) { return from[row]; });
      auto vector = vectors_.all().col(col);
      vector.head(origin + 1) = gram.all().row(origin).head(origin + 1);
      vector.tail(n - origin - 1).setZero();
    });
    std::swap(projected, spare_);
  }

  void read_diagonal() {
    const Index n = gram.cols();
    diagonal_.resize(n);
    units_.resize(n);
    for (Index col = 0; col < n; ++col) {
      diagonal_[col] = projected.column(col)[col];
      // A coupling of squared values, over the smaller singular value, is an error of the result.
      units_[col] =
          squared_ ? std::max(std::sqrt(std::abs(diagonal_[col])), level_) + negligible_ : 1;
    }
  }

  double find_clusters(Team& team, bool all_in_one) {
    const Index n = gram.cols();
    read_diagonal();
    reach_.resize(n);
    for_columns(team, n, [&](Index col) { reach_[col] = all_in_one ? n - 1 : reach(col); });
    return clusters_.group(reach_);
  }

  /// The last column that mixes strongly with `col`.
  [[nodiscard]] Index reach(Index col) const {
    return vectorised([b = projected.column(col), d = diagonal_.data(), units = units_.data(),
                       floor = negligible_, j = static_cast<int>(col),
                       n = static_cast<int>(gram.cols())] {
      int last = j;
#pragma omp simd reduction(max : last)
      for (int i = j + 1; i < n; ++i) {
        const T limit = (strong * std::abs(d[i] - d[j])) + (floor * std::min(units[i], units[j]));
        const int candidate = std::abs(b[i]) > limit ? i : 0;
        last = candidate > last ? candidate : last;
      }
      return last;
    });
  }

  /// Writes E to `spare_`, and finds the values to second order.
  Errors find_angles(Team& team) {
    const Index n = gram.cols();
    read_diagonal();
    values_.resize(n);
    errors_.resize(n);
    for_columns(team, n, [&](Index col) { errors_[col] = find_angles(col); });
    Errors total;
    for (const Errors& squares : errors_) {
      total.coupling += squares.coupling;
      total.stretch += squares.stretch;
    }
    return {std::sqrt(total.coupling), std::sqrt(total.stretch)};
  }

  Errors find_angles(Index col) {
    struct Sums {
      T shift, angles, steepest, turned, left;
    };
    const Sums sums = vectorised([b = projected.column(col), e = spare_.column(col), col,
                                  d = diagonal_.data(), units = units_.data(), n = gram.cols()] {
      T shift = 0;
      T angles = 0;
      T steepest = 0;
      T turned = 0;
      T left = 0;
      const T own = std::exchange(b[col], T(0));
#pragma omp simd reduction(+ : shift, angles, steepest, turned, left)
      for (Index i = 0; i < n; ++i) {
        const T gap = d[col] - d[i];
        // Where the gap is too small for its coupling, the pair stays unturned.
        const bool weak = std::abs(b[i]) < T(1.5) * strong * std::abs(gap);
        const T angle = (weak ? b[i] : 0) / (weak ? gap : 1);
        const T size = b[i] / units[col];
        shift += angle * b[i];
        angles += angle * angle;
        steepest += angle * angle * angle * angle;
        turned += weak ? size * size : 0;
        left += weak ? 0 : size * size;
        e[i] = angle;
      }
      b[col] = own;
      return Sums{shift, angles, steepest, turned, left};
    });
    values_[col] = static_cast<double>(diagonal_[col]) + sums.shift;
    // The rotation misses being orthogonal by E⁴/4, whose diagonal normalising removes.
    const double angles = sums.angles;
    const double value = diagonal_[col] / units_[col];
    const double stretch =
        value * value * angles * angles * std::max((angles * angles) - sums.steepest, 0.0) / 16;
    return {(angles * sums.turned / 2) + sums.left, stretch};
  }

  /// Turns the vectors by I + E + E²/2, which stays in `gram`.
  void turn(Team& team) {
    const Index n = gram.cols();
    symmetric_product<T>(team, spare_.all(), spare_.all(), gram.all());  // −E²
    count_product(team, n, n, n);
    turned_.resize(n, n);
    for_panels(team, Panels(n), [&](Range cols, Index) {
      for (Index col = cols.start; col < cols.end(); ++col) {
        complete_rotation(col);
      }
      Linalg<T>::multiply(vectors_.all(), Op::plain, gram.all().middleCols(cols.start, cols.size),
                          Op::plain, turned_.all().middleCols(cols.start, cols.size));
    });
    std::swap(vectors_, turned_);
  }

  /// Makes a column of −E² one of the rotation. Any two mirror weights that sum to 1 keep it
  /// orthogonal; these keep large vectors out of small ones, where the next product would show
  /// them.
  void complete_rotation(Index col) {
    vectorised([q = gram.column(col), e = spare_.column(col), d = diagonal_.data(), col,
                own = std::abs(diagonal_[col]) + std::numeric_limits<T>::min(), n = gram.cols()] {
      T squares = 0;
#pragma omp simd reduction(+ : squares)
      for (Index i = 0; i < n; ++i) {
        q[i] = T(i == col) + e[i] - (q[i] * std::abs(d[i]) / (std::abs(d[i]) + own));
        squares += q[i] * q[i];
      }
      const T scale = 1 / std::sqrt(squares);
      std::transform(q, q + n, q, [scale](T value) { return value * scale; });
    });
  }

  bool squared_ = false;
  T level_ = 0;
  T negligible_ = 0;  ///< couplings that together stay well under the tolerance
  Storage<T> vectors_, turned_, spare_;
  Clusters<T> clusters_;
  std::vector<T> diagonal_, units_;
  std::vector<double> values_;
  std::vector<Errors> errors_;
  std::vector<Index> order_, reach_;
};

}  // namespace mirlink::detail
