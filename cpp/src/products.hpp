#pragma once

#include <algorithm>

#include "linalg.hpp"
#include "team.hpp"

namespace mirlink::detail {

struct Range {
  Index start = 0;
  Index size = 0;
  [[nodiscard]] Index end() const { return start + size; }
};

/// Cuts `total` into an even number of pieces near `target` long, on multiples of 16.
class Panels {
 public:
  // Each panel's product packs the whole other operand again, so panels are large.
  explicit Panels(Index total, Index target = 384)
      : total_(total),
        count_(total < 64 ? 1 : 2 * std::max<Index>(1, (total + target) / (2 * target))) {}

  [[nodiscard]] Index count() const { return count_; }
  Range operator[](Index panel) const { return {edge(panel), edge(panel + 1) - edge(panel)}; }

 private:
  [[nodiscard]] Index edge(Index panel) const {
    return panel == count_ ? total_ : ((total_ * panel / count_) + 8) / 16 * 16;
  }

  Index total_;
  Index count_;
};

inline Index useful_threads(Index rows, Index cols) {
  return rows * cols < Index{150} * 150 ? 1 : Panels(std::max(rows, cols)).count();
}

/// Calls task(range, member) on each panel, in parallel.
template <class Task>
void for_panels(Team& team, const Panels& panels, const Task& task) {
  team.run(panels.count(), [&](Index panel, Index member) { task(panels[panel], member); });
}

/// Calls task(index) for each index below `count`, in parallel.
template <class Task>
void for_columns(Team& team, Index count, const Task& task) {
  constexpr Index batch = 16;
  team.run((count + batch - 1) / batch, [&](Index index, Index) {
    for (Index col = index * batch; col < std::min(count, (index + 1) * batch); ++col) {
      task(col);
    }
  });
}

inline void count_product(Team& team, Index rows, Index cols, Index inner) {
  team.profile.flops += 2 * static_cast<double>(rows * cols * inner);
}

/// out = scale·op(a)·b + keep·out
template <class T>
void multiply(Team& team, ConstBlock<T> a, Op op, ConstBlock<T> b, Block<T> out, T scale = 1,
              T keep = 0) {
  count_product(team, out.rows(), out.cols(), b.rows());
  for_panels(team, Panels(out.rows()), [&](Range rows, Index) {
    const auto part = op == Op::plain ? a.block(rows.start, 0, rows.size, a.cols())
                                      : a.block(0, rows.start, a.rows(), rows.size);
    Linalg<T>::multiply(part, op, b, Op::plain, out.middleRows(rows.start, rows.size), scale, keep);
  });
}

/// out = operand·b
template <class T>
void multiply(Team& team, const Operand<T>& operand, ConstBlock<T> b, Block<T> out) {
  const auto a = operand.cells.all();
  if (!operand.symmetric) {
    multiply<T>(team, a, Op::plain, b, out);
    return;
  }
  count_product(team, out.rows(), out.cols(), b.rows());
  for_panels(team, Panels(a.rows()), [&](Range rows, Index) {
    const auto [start, size] = rows;
    const Index below = a.rows() - rows.end();
    auto part = out.middleRows(start, size);
    Linalg<T>::multiply_symmetric(a.block(start, start, size, size), b.middleRows(start, size),
                                  part);
    Linalg<T>::multiply(a.block(start, 0, size, start), Op::plain, b.topRows(start), Op::plain,
                        part, 1, 1);
    Linalg<T>::multiply(a.block(rows.end(), start, below, size), Op::transposed,
                        b.bottomRows(below), Op::plain, part, 1, 1);
  });
}

/// out = aᵀ·b, where that is known to be symmetric: half of it is computed, and mirrored. One
/// thread first does `aside`, serial work that the others would have to wait for.
template <class T, class Aside>
void symmetric_product(Team& team, ConstBlock<T> a, ConstBlock<T> b, Block<T> out, Aside aside) {
  const Index n = out.rows();
  const Index width = std::clamp<Index>(n / 64 * 16, 32, 384);
  count_product(team, n, n / 2, a.rows());
  team.run(((n + width - 1) / width) + 1, [&](Index task, Index) {
    if (task == 0) {
      aside();
      return;
    }
    const Index strip = task - 1;
    const Index start = strip * width;
    const Index size = std::min(width, n - start);
    Linalg<T>::multiply(a.rightCols(n - start), Op::transposed, b.middleCols(start, size),
                        Op::plain, out.block(start, start, n - start, size));
    for (Index col = start + 1; col < n; ++col) {
      for (Index row = start; row < std::min(col, start + size); ++row) {
        out(row, col) = out.transpose()(row, col);
      }
    }
  });
}

template <class T>
void symmetric_product(Team& team, ConstBlock<T> a, ConstBlock<T> b, Block<T> out) {
  symmetric_product<T>(team, a, b, out, [] {});
}

}  // namespace mirlink::detail
