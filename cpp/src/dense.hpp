#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "products.hpp"

namespace mirlink::detail {

/// Orders indices by falling magnitude of `values`, ties by position, so that runs repeat.
template <class T>
void order_by_magnitude(const std::vector<T>& values, std::vector<Index>& order) {
  order.resize(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](Index a, Index b) {
    return std::abs(values[a]) != std::abs(values[b]) ? std::abs(values[a]) > std::abs(values[b])
                                                      : a > b;
  });
}

/// A full decomposition: eigenvalues of a symmetric operand, singular values of any other.
template <class T>
class Dense {
 public:
  /// Finds the values, by falling magnitude; eigenvalues keep their sign. Overwrites the operand.
  const std::vector<double>& decompose(Team& team, Operand<T>& operand, bool with_vectors) {
    const Stopwatch stopwatch(team.profile.dense);
    const Index count = std::min(operand.cells.rows(), operand.cells.cols());
    refuse_overflow(operand);
    const Team::Lend lend(count >= threaded_from);
    found_.resize(count);
    if (!(operand.symmetric ? eigen(operand.cells, with_vectors)
                            : singular(operand.cells, with_vectors))) {
      throw std::runtime_error("no LAPACK driver converged on this matrix");
    }
    order_by_magnitude(found_, order_);
    values_.resize(count);
    std::transform(order_.begin(), order_.end(), values_.begin(),
                   [&](Index index) { return found_[index]; });
    return values_;
  }

  /// Writes as many leading right vectors as `right` has columns.
  void right_vectors(Team& team, const Operand<T>& operand, Block<T> right) {
    const Stopwatch stopwatch(team.profile.dense);
    if (!operand.symmetric) {
      for_columns(team, right.cols(),
                  [&](Index col) { right.col(col) = transposed_.all().row(order_[col]); });
      return;
    }
    // Only the vectors that are wanted go back through the reflectors.
    const Panels panels(right.cols());
    const Index room = Linalg<T>::reflector_work(right.cols());
    T* work = work_.reserve(room * team.size());
    for_panels(team, panels, [&](Range cols, Index member) {
      for (Index col = cols.start; col < cols.end(); ++col) {
        right.col(col) = vectors_.all().col(order_[col]);
      }
      Linalg<T>::apply_reflectors(operand.cells.all(), tau_.data(),
                                  right.middleCols(cols.start, cols.size), work + (room * member));
    });
  }

  /// A left singular vector of an operand that is not symmetric.
  [[nodiscard]] auto left_vector(Index rank) const { return vectors_.all().col(order_[rank]); }

 private:
  // LAPACK's own threads change the rounding, so they are used only where they save real time.
  static constexpr Index threaded_from = sizeof(T) == sizeof(double) ? 400 : 1500;

  /// LAPACK may report success on such a matrix, with values that would all be dropped.
  static void refuse_overflow(const Operand<T>& operand) {
    const auto cells = operand.cells.all();
    const T limit = std::numeric_limits<T>::max() / static_cast<T>(4 * cells.size());
    for (Index col = 0; col < cells.cols(); ++col) {
      const Index stored = cells.rows() - (operand.symmetric ? col : 0);
      if (!(cells.col(col).tail(stored).array().abs() < limit).all()) {
        throw std::invalid_argument("the iteration overflowed; lower gamma or raise beta");
      }
    }
  }

  bool eigen(Storage<T>& cells, bool with_vectors) {
    const Index n = cells.rows();
    diagonal_.resize(n);
    below_.resize(n);
    tau_.resize(n);
    Linalg<T>::tridiagonalise(cells.all(), diagonal_.data(), below_.data(), tau_.data(), work_);
    const auto attempt = [&](auto driver) {
      found_ = diagonal_;
      spent_ = below_;
      return driver(found_.data(), spent_.data());
    };
    if (!with_vectors && attempt([&](T* values, T* rest) {
          return Linalg<T>::tridiagonal_values(n, values, rest);
        })) {
      return true;
    }
    auto vectors = vectors_.resize(n, n);
    return attempt([&](T* values, T* rest) {
             return Linalg<T>::tridiagonal_divide_and_conquer(values, rest, vectors, work_,
                                                              integers_);
           }) ||
           attempt([&](T* values, T* rest) {
             return Linalg<T>::tridiagonal_qr(values, rest, vectors, work_);
           });
  }

  bool singular(Storage<T>& cells, bool with_vectors) {
    const Index count = with_vectors ? static_cast<Index>(found_.size()) : 0;
    auto u = vectors_.resize(cells.rows(), count);
    auto vt = transposed_.resize(count, cells.cols());
    auto copy = copy_.resize(cells.rows(), cells.cols());
    copy = cells.all();
    return Linalg<T>::svd_divide_and_conquer(copy, found_.data(), u, vt, work_, integers_) ||
           Linalg<T>::svd_qr(cells.all(), found_.data(), u, vt, work_);
  }

  std::vector<T> diagonal_, below_, spent_, tau_, found_;
  std::vector<double> values_;
  std::vector<Index> order_;
  Storage<T> vectors_, transposed_, copy_;
  Buffer<T> work_;
  Buffer<int> integers_;
};

}  // namespace mirlink::detail
