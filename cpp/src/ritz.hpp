#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "knob.hpp"
#include "products.hpp"
#include "simd.hpp"

namespace mirlink::detail {

/// The small eigenproblem  projected·x = θ·gram·x  of a basis that is nearly right already.
///
/// Both matrices are then nearly diagonal, and LAPACK would spend most of a step on them. Here it
/// solves only the clusters of neighbours that mix strongly. All other pairs turn by their small
/// first-order angles E, as I + E + E²/2, which costs one product.
template <class T>
class Ritz {
 public:
  Storage<T> projected;  ///< filled by the caller; overwritten
  Storage<T> gram;       ///< likewise

  /// Finds the clusters and returns the sum of their cubed sizes. `squared` says that the values
  /// are squared singular values. Couplings that together stay under `tolerance` are ignored.
  double find_clusters(Team& team, bool squared, double tolerance, bool all_in_one) {
    const Index n = gram.cols();
    squared_ = squared;
    negligible_ = static_cast<T>(tolerance / static_cast<double>(4 * n));
    read_diagonal();
    reach_.resize(n);
    for_columns(team, n, [&](Index col) { reach_[col] = all_in_one ? n - 1 : reach(col); });
    clusters_.clear();
    clusters_.reserve(n);
    double cost = 0;
    for (Index start = 0, end = 0, col = 0; col < n; ++col) {
      end = std::max(end, reach_[col] + 1);
      if (end == col + 1) {
        if (end - start > 1) {
          clusters_.push_back({{start, end - start}});
          cost += std::pow(static_cast<double>(end - start), 3);
        }
        start = end;
      }
    }
    return cost;
  }

  /// Diagonalises the clusters. False where the basis has lost its rank or LAPACK fails.
  bool solve_clusters(Team& team) {
    // The largest go first, so that the threads end together.
    std::sort(clusters_.begin(), clusters_.end(),
              [](const Cluster& a, const Cluster& b) { return a.range.size > b.range.size; });
    Index cells = 0;
    for (Cluster& cluster : clusters_) {
      cluster.offset = cells;
      cells += cluster.range.size * cluster.range.size;
    }
    largest_ = clusters_.empty() ? 0 : clusters_.front().range.size;
    rotations_.reserve(cells);
    work_.reserve(cluster_work() * team.size());
    integers_.reserve(Linalg<double>::generalised_integers(largest_) * team.size());
    std::atomic<bool> solved = true;
    team.run(static_cast<Index>(clusters_.size()), [&](Index index, Index member) {
      if (!solve(clusters_[index], member)) {
        solved = false;
      }
    });
    if (solved) {
      scratch_.reserve(largest_ * gram.cols() * 2);
      team.run(2, [&](Index index, Index) {
        rotate_both_sides(index == 0 ? projected.all() : gram.all(),
                          scratch_.data() + (index * largest_ * gram.cols()));
      });
    }
    return solved;
  }

  /// Turns the columns of `vectors` as solve_clusters() turned the problem.
  void rotate_clusters(Team& team, Block<T> vectors) {
    const Index room = largest_ * (vectors.rows() < 1024 ? vectors.rows() : 1024);
    T* scratch = scratch_.reserve(room * team.size());
    for_panels(team, Panels(vectors.rows()), [&](Range rows, Index member) {
      rotate_columns(vectors.middleRows(rows.start, rows.size), scratch + (room * member));
    });
  }

  /// Finds the rotation that remains, and returns the error that it leaves, in Frobenius norm.
  double perturb(Team& team) {
    const Index n = gram.cols();
    read_diagonal();
    values_.resize(n);
    errors_.resize(n);
    overlaps_.resize(n);
    for_columns(team, n, [&](Index col) { first_order(col); });
    // `projected` now holds E and `gram` I + E.
    multiply<T>(team, projected.all(), Op::plain, projected.all(), gram.all(), T(0.5), 1);
    for_columns(team, n, [&](Index col) { normalise(col); });
    return std::sqrt(std::accumulate(errors_.begin(), errors_.end(), 0.0));
  }

  /// After perturb(): the values θ, and the matrix whose columns are their vectors.
  [[nodiscard]] const std::vector<double>& values() const { return values_; }
  [[nodiscard]] auto vectors() const { return gram.all(); }

 private:
  struct Cluster {
    Range range;
    Index offset = 0;  ///< of its rotation
  };
  using Packed = Eigen::Map<Matrix<T>>;

  /// The angle beyond which perturbation is not trusted.
  static inline const T strong = T(KNOB(strong, 0.2));

  void read_diagonal() {
    const Index n = gram.cols();
    diagonal_.resize(n);
    inverse_norms_.resize(n);
    units_.resize(n);
    for (Index col = 0; col < n; ++col) {
      const T squared_norm = gram.column(col)[col];
      diagonal_[col] = projected.column(col)[col] / squared_norm;
      inverse_norms_[col] = 1 / std::sqrt(squared_norm);
      // A coupling of squared values, over the sum of two units, is one of singular values.
      units_[col] = squared_ ? std::sqrt(std::abs(diagonal_[col])) + negligible_ : T(0.5);
    }
  }

  /// The last column that mixes strongly with `col`.
  [[nodiscard]] Index reach(Index col) const {
    return vectorised([b = projected.column(col), o = gram.column(col), d = diagonal_.data(),
                       units = units_.data(), floor = negligible_, j = static_cast<int>(col),
                       n = static_cast<int>(gram.cols())] {
      int last = j;
#pragma omp simd reduction(max : last)
      for (int i = j + 1; i < n; ++i) {
        const T coupling = std::abs(b[i] - ((d[i] + d[j]) / 2 * o[i]));
        const T limit = (strong * std::abs(d[i] - d[j])) + (floor * (units[i] + units[j]));
        last = std::max(last, std::max(coupling - limit, std::abs(o[i]) - strong) > 0 ? i : 0);
      }
      return last;
    });
  }

  [[nodiscard]] Index cluster_work() const {
    return (2 * largest_ * largest_) + largest_ + Linalg<double>::generalised_work(largest_);
  }

  // In double, because squared singular values span more than a float resolves.
  bool solve(const Cluster& cluster, Index member) {
    const auto [start, size] = cluster.range;
    double* work = work_.data() + (cluster_work() * member);
    Eigen::Map<Matrix<double>> a(work, size, size);
    Eigen::Map<Matrix<double>> b(work + a.size(), size, size);
    double* values = work + (2 * a.size());
    a = projected.all().block(start, start, size, size).template cast<double>();
    b = gram.all().block(start, start, size, size).template cast<double>();
    int* integers = integers_.data() + (Linalg<double>::generalised_integers(largest_) * member);
    if (!Linalg<double>::generalised_eigen(a, b, values, values + size, integers) ||
        b.diagonal().minCoeff() < 0.05) {
      return false;
    }
    rotation(cluster) = a.cast<T>();
    return true;
  }

  [[nodiscard]] Packed rotation(const Cluster& cluster) const {
    return {rotations_.data() + cluster.offset, cluster.range.size, cluster.range.size};
  }

  void rotate_columns(Block<T> matrix, T* scratch) const {
    for (const Cluster& cluster : clusters_) {
      auto columns = matrix.middleCols(cluster.range.start, cluster.range.size);
      Packed turned(scratch, columns.rows(), columns.cols());
      Linalg<T>::multiply(columns, Op::plain, rotation(cluster), Op::plain, turned);
      columns = turned;
    }
  }

  void rotate_both_sides(Block<T> matrix, T* scratch) const {
    rotate_columns(matrix, scratch);
    for (const Cluster& cluster : clusters_) {
      auto rows = matrix.middleRows(cluster.range.start, cluster.range.size);
      Packed turned(scratch, rows.rows(), rows.cols());
      Linalg<T>::multiply(rotation(cluster), Op::transposed, rows, Op::plain, turned);
      rows = turned;
    }
  }

  /// One column of E, with its value to second order and its share of the error.
  void first_order(Index col) {
    struct Sums {
      T shift, angles, couplings, left, overlaps;
    };
    T* b = projected.column(col);
    T* o = gram.column(col);
    b[col] = o[col] = 0;
    const Sums sums =
        vectorised([b, o, col, d = diagonal_.data(), scales = inverse_norms_.data(),
                    units = units_.data(), n = gram.cols()] {
          T shift = 0;
          T angles = 0;
          T couplings = 0;
          T left = 0;
          T overlaps = 0;
#pragma omp simd reduction(+ : shift, angles, couplings, left, overlaps)
          for (Index i = 0; i < n; ++i) {
            const T scale = scales[i] * scales[col];
            const T overlap = o[i] * scale;
            const T gap = d[col] - d[i];
            const T coupling = (b[i] * scale) - ((d[i] + d[col]) / 2 * overlap);
            // Where the gap is too small for its coupling, the pair stays unturned.
            const bool weak = std::abs(coupling) < 2 * strong * std::abs(gap);
            const T angle = ((weak ? coupling : 0) / (weak ? gap : 1)) - (overlap / 2);
            const T size = coupling / (units[i] + units[col]);
            const T skew = std::abs(d[col] * overlap) / (units[i] + units[col]);
            shift += angle * (coupling - (gap / 2 * overlap));
            angles += angle * angle;
            couplings += (size * size) + (skew * skew);
            overlaps += overlap * angle;
            left += weak ? 0 : size * size;
            b[i] = o[i] = angle;
          }
          return Sums{shift, angles, couplings, left, overlaps};
        });
    o[col] = 1;
    values_[col] = static_cast<double>(diagonal_[col]) + sums.shift;
    overlaps_[col] = sums.overlaps;
    const double angles = sums.angles;
    // I + E + E²/2 misses being orthogonal by E⁴/4, of which normalising removes the most.
    const double stretch = diagonal_[col] / (2 * units_[col]) * angles * angles / 8;
    errors_[col] = (angles * sums.couplings) + sums.left + (stretch * stretch);
  }

  void normalise(Index col) {
    auto vector = gram.all().col(col).array();
    const Eigen::Map<const Eigen::Array<T, Eigen::Dynamic, 1>> scales(inverse_norms_.data(),
                                                                      gram.cols());
    vector *= scales / std::sqrt(vector.square().sum() + (2 * overlaps_[col]));
  }

  bool squared_ = false;
  T negligible_ = 0;
  Index largest_ = 0;
  std::vector<T> diagonal_, inverse_norms_, units_, overlaps_;
  std::vector<double> values_, errors_;
  std::vector<Index> reach_;
  std::vector<Cluster> clusters_;
  Buffer<T> rotations_, scratch_;
  Buffer<double> work_;
  Buffer<int> integers_;
};

}  // namespace mirlink::detail
