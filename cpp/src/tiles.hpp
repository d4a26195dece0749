#pragma once

#include <algorithm>
#include <vector>

#include "products.hpp"

namespace mirlink::detail {

/// A rectangle of the matrix, small enough to stay in cache between a product and its use.
struct Tile {
  Range rows;
  Range cols;
  Index offset = 0;       ///< of its first cell, where tiles are stored one after another
  bool mirrored = false;  ///< it stands for its transpose too

  [[nodiscard]] Index column_offset(Index col) const { return offset + (col * rows.size); }
};

/// Covers a matrix with tiles; of a symmetric one, only the diagonal and what lies below it.
template <class T>
class Tiling {
 public:
  void reset(Index rows, Index cols, bool symmetric) {
    tiles_.clear();
    symmetric_ = symmetric;
    cells_ = largest_ = 0;
    const Panels strips(cols, std::clamp<Index>(cols / 10, 48, 256));
    for (Index strip = 0; strip < strips.count(); ++strip) {
      const Range columns = strips[strip];
      const Index top = symmetric ? columns.end() : 0;
      const Index pieces = (rows - top + tallest - 1) / tallest;
      for (Index piece = 0; piece < pieces; ++piece) {
        const Index height = (((rows - top + pieces - 1) / pieces) + 15) / 16 * 16;
        const Index start = top + (piece * height);
        add({start, std::min(height, rows - start)}, columns, symmetric);
      }
    }
    // The small tiles come last, so that the threads end together.
    for (Index strip = 0; symmetric && strip < strips.count(); ++strip) {
      add(strips[strip], strips[strip], false);
    }
  }

  [[nodiscard]] Index count() const { return static_cast<Index>(tiles_.size()); }
  const Tile& operator[](Index index) const { return tiles_[index]; }
  [[nodiscard]] Index cells() const { return cells_; }

  /// Calls task(tile, index) on each tile, in parallel.
  template <class Task>
  void each(Team& team, const Task& task) const {
    team.run(count(), [&](Index index, Index) { task(tiles_[index], index); });
  }

  /// Calls task(tile, index, cells) with the tile's packed part of the product of `factors`.
  template <class Task>
  void each_product(Team& team, const Factors<T>& factors, const Task& task) {
    T* scratch = scratch_.reserve(largest_ * team.size());
    count_product(team, cells_, 1, factors.rank);
    team.run(count(), [&](Index index, Index member) {
      const Tile& tile = tiles_[index];
      Eigen::Map<Matrix<T>> cells(scratch + (largest_ * member), tile.rows.size, tile.cols.size);
      if (factors.rank == 0) {
        cells.setZero();
      } else {
        Linalg<T>::multiply(
            factors.left->all().block(tile.rows.start, 0, tile.rows.size, factors.rank), Op::plain,
            factors.right->all().block(tile.cols.start, 0, tile.cols.size, factors.rank),
            Op::transposed, cells);
      }
      task(tile, index, cells.data());
    });
  }

  /// Copies a tile's packed cells to `out`, and to their mirror images.
  void unpack(const Tile& tile, const T* cells, Output out, double scale = 1) const {
    const auto copy = [&](Output target, bool lower_only) {
      const auto put = [&](Index row, Index col) {
        if (!lower_only || row >= col) {
          target(tile.rows.start + row, tile.cols.start + col) =
              scale * cells[row + (col * tile.rows.size)];
        }
      };
      for_cells(tile, target.row_stride <= target.col_stride, put);
    };
    const bool diagonal = symmetric_ && !tile.mirrored;
    copy(out, diagonal);
    if (symmetric_) {
      copy(out.transposed(), diagonal);
    }
  }

  /// Calls visit(row, col), relative to the tile, down its columns or else along its rows.
  template <class Visit>
  static void for_cells(const Tile& tile, bool down_columns, const Visit& visit) {
    const Index outer_count = down_columns ? tile.cols.size : tile.rows.size;
    const Index inner_count = down_columns ? tile.rows.size : tile.cols.size;
    for (Index outer = 0; outer < outer_count; ++outer) {
      for (Index inner = 0; inner < inner_count; ++inner) {
        visit(down_columns ? inner : outer, down_columns ? outer : inner);
      }
    }
  }

 private:
  static constexpr Index tallest = 512;

  void add(Range rows, Range cols, bool mirrored) {
    if (rows.size > 0) {
      tiles_.push_back({rows, cols, cells_, mirrored});
      const Index room = ((rows.size * cols.size) + 15) / 16 * 16;
      cells_ += room;
      largest_ = std::max(largest_, room);
    }
  }

  std::vector<Tile> tiles_;
  Buffer<T> scratch_;
  Index cells_ = 0;
  Index largest_ = 0;
  bool symmetric_ = false;
};

}  // namespace mirlink::detail
