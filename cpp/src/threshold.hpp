#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "dense.hpp"
#include "mirlink/settings.hpp"
#include "subspace.hpp"

namespace mirlink::detail {

/// Up to this many rows and columns a full float64 decomposition is cheap, and a round's stopping
/// step is too sensitive for anything less.
inline constexpr Index always_dense_up_to = 100;

/// Beyond this size, memory that is rarely needed again is freed rather than kept.
inline constexpr Index keep_workspace_up_to = 2048;

inline bool runs_dense(Backend backend, Index rows, Index cols) {
  return backend == Backend::exact || std::max(rows, cols) <= always_dense_up_to;
}

/// The weighted singular value thresholding, by whichever back end is cheaper.
template <class T>
class Threshold {
 public:
  /// Starts a new series of matrices.
  void reset(bool dense_only) {
    dense_only_ = dense_only;
    failures_ = 0;
    pause_ = 0;
    subspace_.forget();
  }

  /// May overwrite the operand. The factors last until the next call.
  Factors<T> apply(Team& team, Operand<T>& operand, const std::vector<double>& thresholds,
                   const Accuracy& accuracy) {
    // Only where thresholds never fall does the first value under its own end the search.
    const bool partial = !dense_only_ && std::is_sorted(thresholds.begin(), thresholds.end());
    if (accuracy.jumped) {
      failures_ = pause_ = 0;
    }
    if (partial && pause_-- <= 0) {
      if (subspace_.shrink(team, operand, thresholds, accuracy)) {
        failures_ = 0;
        if (operand.cells.rows() > keep_workspace_up_to) {
          dense_ = {};
        }
        return {&subspace_.left, &subspace_.right, subspace_.rank()};
      }
      // Attempts that keep failing must not make `fast` slower than dense.
      pause_ = (1 << std::min(failures_++, 4)) - 1;
    }
    TRACE("  dense\n");
    return decompose(team, operand, thresholds);
  }

  /// All singular values, descending. Overwrites the operand.
  void singular_values(Team& team, Operand<T>& operand, std::vector<double>& values) {
    values = dense_.decompose(team, operand, false);
    for (double& value : values) {
      value = std::abs(value);
    }
  }

 private:
  Factors<T> decompose(Team& team, Operand<T>& operand, const std::vector<double>& thresholds) {
    const std::vector<double>& values = dense_.decompose(team, operand, true);
    const auto limit = static_cast<Index>(values.size());
    Index rank = limit;
    while (rank > 0 && !(std::abs(values[rank - 1]) > thresholds[rank - 1])) {
      --rank;
    }
    const Index width = Subspace<T>::width_for(rank, limit);
    const bool warm = !dense_only_ && width <= Subspace<T>::widest(limit);
    auto right = subspace_.right.resize(operand.cells.cols(), warm ? width : rank);
    dense_.right_vectors(team, operand, right);
    if (warm) {
      subspace_.adopt(team, values, rank);
    } else {
      subspace_.forget();
      pause_ = 1;
    }
    auto left = subspace_.left.resize(operand.cells.rows(), rank);
    for_columns(team, rank, [&](Index col) {
      const double size = std::max(std::abs(values[col]) - thresholds[col], 0.0);
      if (operand.symmetric) {
        left.col(col) = right.col(col) * static_cast<T>(std::copysign(size, values[col]));
      } else {
        left.col(col) = dense_.left_vector(col) * static_cast<T>(size);
      }
    });
    return {&subspace_.left, &subspace_.right, rank};
  }

  Dense<T> dense_;
  Subspace<T> subspace_;
  bool dense_only_ = true;
  int failures_ = 0;
  int pause_ = 0;  ///< calls that go straight to dense
};

}  // namespace mirlink::detail
