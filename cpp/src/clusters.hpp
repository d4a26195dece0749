#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <vector>

#include "products.hpp"

namespace mirlink::detail {

/// Runs of neighbouring columns of a symmetric matrix, each diagonalised by LAPACK.
template <class T>
class Clusters {
 public:
  /// Groups each column with all up to its `reach`. Returns the cost, in multiply-adds.
  double group(const std::vector<Index>& reach) {
    const auto n = static_cast<Index>(reach.size());
    ranges_.clear();
    ranges_.reserve(n);
    double cost = 0;
    for (Index start = 0, end = 0, col = 0; col < n; ++col) {
      end = std::max(end, reach[col] + 1);
      if (end == col + 1) {
        if (end - start > 1) {
          ranges_.push_back({start, end - start});
          cost += 15 * std::pow(end - start, 3);
        }
        start = end;
      }
    }
    // The largest go first, so that the threads end together.
    std::sort(ranges_.begin(), ranges_.end(), [](Range a, Range b) { return a.size > b.size; });
    return cost;
  }

  [[nodiscard]] Index largest() const { return ranges_.empty() ? 0 : ranges_.front().size; }

  /// Turns `matrix` on both sides, and the columns of `vectors`, until each cluster is diagonal.
  /// `graded` values span more than a float resolves. False where LAPACK fails.
  bool diagonalise(Team& team, Storage<T>& matrix, Storage<T>& vectors, bool graded) {
    const Index n = matrix.cols();
    const auto count = static_cast<Index>(ranges_.size());
    // Sized for the whole matrix, so that clusters can come and go without allocating.
    rotations_.resize(n, n);
    work_.reserve((3 * n * n) + (40 * n));
    integers_.reserve(8 * n);
    scratch_.reserve(n * n);
    std::atomic<bool> solved = true;
    team.run(count, [&](Index index, Index) {
      const Range range = ranges_[index];
      if (!(graded ? solve<double>(matrix, range) : solve<T>(matrix, range))) {
        solved = false;
        return;
      }
      for (const Storage<T>* columns : {&matrix, &vectors}) {
        auto part = columns->all().middleCols(range.start, range.size);
        Eigen::Map<Matrix<T>> turned(scratch_.data() + (range.start * n), n, range.size);
        Linalg<T>::multiply(part, Op::plain, rotation(range), Op::plain, turned);
        part = turned;
      }
    });
    if (!solved) {
      return false;
    }
    // By columns, so that no two threads write to one cache line.
    for_panels(team, Panels(count == 0 ? 0 : n), [&](Range cols, Index) {
      for (const Range& range : ranges_) {
        auto part = matrix.all().block(range.start, cols.start, range.size, cols.size);
        Eigen::Map<Matrix<T>> turned(scratch_.data() + (cols.start * n), range.size, cols.size);
        Linalg<T>::multiply(rotation(range), Op::transposed, part, Op::plain, turned);
        part = turned;
      }
    });
    return true;
  }

 private:
  [[nodiscard]] auto rotation(Range range) const {
    return rotations_.all().block(0, range.start, range.size, range.size);
  }

  template <class Precise>
  bool solve(const Storage<T>& matrix, Range range) {
    const auto [start, size] = range;
    // Each cluster's share of the workspace follows from where it starts.
    auto* work = reinterpret_cast<Precise*>(work_.data() + (start * ((3 * matrix.cols()) + 40)));
    Eigen::Map<Matrix<Precise>> block(work, size, size);
    Precise* values = work + block.size();
    block = matrix.all().block(start, start, size, size).template cast<Precise>();
    if (!Linalg<Precise>::eigen(block, values, values + size, integers_.data() + (8 * start))) {
      return false;
    }
    rotation(range) = block.rowwise().reverse().template cast<T>();
    return true;
  }

  std::vector<Range> ranges_;
  Storage<T> rotations_;
  Buffer<T> scratch_;
  Buffer<double> work_;
  Buffer<int> integers_;
};

}  // namespace mirlink::detail
