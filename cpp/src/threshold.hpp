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
inline constexpr Index always_dense_up_to = 200;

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
  void reset(bool dense_only, bool start_dense = false) {
    dense_only_ = dense_only;
    failures_ = 0;
    pause_ = start_dense ? 1 : 0;
    subspace_.forget();
  }

  /// May overwrite the operand. The factors last until the next call.
  Factors<T> apply(Team& team, Operand<T>& operand, const std::vector<double>& thresholds,
                   const Accuracy& accuracy) {
    // Only where thresholds never fall does the first value under its own end the search.
    const bool partial = !dense_only_ && std::is_sorted(thresholds.begin(), thresholds.end());
    if (accuracy.jumped && failures_ > 0) {
      failures_ = pause_ = 0;
    }
    if (partial && pause_-- <= 0) {
      if (subspace_.shrink(team, operand, thresholds, accuracy)) {
        failures_ = 0;
        return {&subspace_.sweep.left, &subspace_.sweep.right, subspace_.rank()};
      }
      // Attempts that keep failing must not make `fast` slower than dense.
      pause_ = std::min(failures_ * failures_, 16);
      failures_ = std::min(failures_ + 1, 4);
    }
    // The two back ends' memory is never held at once where there is much of it.
    if (frees_memory(operand)) {
      subspace_ = {};
    }
    const Factors<T> factors = decompose(team, operand, thresholds);
    release_dense(operand);
    return factors;
  }

  /// Fills `values` with the singular values, descending, but none below `floor`; returns how many
  /// are more than that bound. May overwrite the operand.
  Index singular_values(Team& team, Operand<T>& operand, double floor,
                        std::vector<double>& values) {
    const auto limit = static_cast<Index>(values.size());
    std::fill(values.begin(), values.end(), floor);
    if (floor > 0 && subspace_.shrink(team, operand, values, {floor / 50, floor / 50, true})) {
      for (Index index = 0; index < subspace_.rank(); ++index) {
        values[index] = subspace_.sweep.sigma(index);
      }
      return subspace_.rank();
    }
    const std::vector<double>& all = dense_.decompose(team, operand, false);
    std::transform(all.begin(), all.end(), values.begin(),
                   [](double value) { return std::abs(value); });
    release_dense(operand);
    return limit;
  }

 private:
  [[nodiscard]] bool frees_memory(const Operand<T>& operand) const {
    return !dense_only_ &&
           std::min(operand.cells.rows(), operand.cells.cols()) > keep_workspace_up_to;
  }

  void release_dense(const Operand<T>& operand) {
    if (frees_memory(operand)) {
      dense_ = {};
    }
  }

  Factors<T> decompose(Team& team, Operand<T>& operand, const std::vector<double>& thresholds) {
    const std::vector<double>& values = dense_.decompose(team, operand, true);
    const auto limit = static_cast<Index>(values.size());
    Index rank = limit;
    while (rank > 0 && !(std::abs(values[rank - 1]) > thresholds[rank - 1])) {
      --rank;
    }
    // A rank that starts this high falls fast, so the values about to go serve as guards.
    const Index width =
        2 * rank > limit ? std::min(limit, rank + 8) : Subspace<T>::width_for(rank, limit);
    const bool warm = !dense_only_ && width <= Subspace<T>::widest(limit);
    auto right = subspace_.sweep.right.resize(operand.cells.cols(), warm ? width : rank);
    dense_.right_vectors(team, operand, right);
    if (warm) {
      subspace_.adopt(team, rank);
    } else {
      subspace_.forget();
      pause_ = 1;
    }
    auto left = subspace_.sweep.left.resize(operand.cells.rows(), rank);
    for_columns(team, rank, [&](Index col) {
      const double size = std::max(std::abs(values[col]) - thresholds[col], 0.0);
      if (operand.symmetric) {
        left.col(col) = right.col(col) * static_cast<T>(std::copysign(size, values[col]));
      } else {
        left.col(col) = dense_.left_vector(col) * static_cast<T>(size);
      }
    });
    return {&subspace_.sweep.left, &subspace_.sweep.right, rank};
  }

  Dense<T> dense_;
  Subspace<T> subspace_;
  bool dense_only_ = true;
  int failures_ = 0;
  int pause_ = 0;  ///< calls that go straight to dense
};

}  // namespace mirlink::detail
