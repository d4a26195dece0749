#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "simd.hpp"
#include "tiles.hpp"

namespace mirlink::detail {

/// The cells of the ADMM iteration and the element-wise passes over them.
///
/// With y = Y/β and pull = (α·Ω∘T + G)/β, a step is W = clip((Z + y + pull)·damping), where
/// damping is β/(α+β) on Ω and 1 elsewhere; then Z = SVT(W − y) and y += (s/β)·(Z − W).
template <class T>
class Iterate {
 public:
  struct Norms {
    double change = 0;  ///< ‖Z' − Z‖
    double size = 0;    ///< ‖Z'‖
  };

  /// The next matrix to threshold.
  Operand<T> operand;

  void reset(Index rows, Index cols, bool symmetric) {
    tiling_.reset(rows, cols, symmetric);
    operand.symmetric = symmetric;
    operand.cells.resize(rows, cols);
    for (Buffer<T>* cells : {&result_, &z_, &y_, &pull_}) {
      cells->reserve(tiling_.cells());
    }
    flags_.reserve(tiling_.cells());
    norms_.resize(tiling_.count());
  }

  /// Makes the observed cells of `matrix` the result, and so the next round's target.
  void load(Team& team, Input matrix, Mask mask) {
    tiling_.each(team, [&](const Tile& tile, Index) {
      Tiling<T>::for_cells(tile, matrix.row_stride <= matrix.col_stride, [&](Index row, Index col) {
        const double value = matrix(tile.rows.start + row, tile.cols.start + col);
        const bool seen =
            mask.data == nullptr ? value != 0 : mask(tile.rows.start + row, tile.cols.start + col);
        const Index cell = tile.column_offset(col) + row;
        result_.data()[cell] = seen ? static_cast<T>(value) : 0;
        flags_.data()[cell] = flags_for(seen, seen && value == 0);
      });
    });
  }

  /// Observes the cells that the last round filled, and the zeros that the caller gave.
  void observe_result(Team& team) {
    tiling_.each(team, [&](const Tile& tile, Index) {
      const T* result = result_.data();
      std::uint8_t* flags = flags_.data();
      for (Index cell = tile.offset, end = tile.column_offset(tile.cols.size); cell < end; ++cell) {
        const bool zero = (flags[cell] & given_zero) != 0;
        flags[cell] = flags_for(zero || result[cell] != 0, zero);
      }
    });
  }

  /// Copies the result into the operand, for a method to decompose.
  Operand<T>& result_as_operand(Team& team) {
    tiling_.each(team,
                 [&](const Tile& tile, Index) { to_operand(tile, result_.data() + tile.offset); });
    return operand;
  }

  void save_result() {
    std::copy_n(result_.data(), tiling_.cells(), saved_.reserve(tiling_.cells()));
  }
  void restore_result() { std::swap(result_, saved_); }

  double result_norm(Team& team) {
    tiling_.each(team, [&](const Tile& tile, Index index) {
      const double norm = norm_of(result_.data() + tile.offset, tile.rows.size * tile.cols.size);
      norms_[index] = {0, norm * norm};
    });
    return total().size;
  }

  /// Starts a round from Z = Y = T, where T is the last result and G the product of `linear`.
  /// Returns ‖Z‖.
  double begin_round(Team& team, const Factors<T>& linear, double alpha, double beta) {
    damping_ = static_cast<T>(beta / (alpha + beta));
    return pass<true>(team, linear, static_cast<T>(alpha / beta), static_cast<T>(1 / beta)).size;
  }

  /// Finishes a step with the thresholded matrix, and prepares the next.
  Norms advance(Team& team, const Factors<T>& thresholded, double dual_step) {
    return pass<false>(team, thresholded, 0, static_cast<T>(dual_step));
  }

  void store(Team& team, Output out) const {
    tiling_.each(team, [&](const Tile& tile, Index) {
      tiling_.unpack(tile, result_.data() + tile.offset, out);
    });
  }

 private:
  static constexpr std::uint8_t observed = 1;
  static constexpr std::uint8_t given_zero = 2;

  static std::uint8_t flags_for(bool seen, bool zero) {
    return static_cast<std::uint8_t>((seen ? observed : 0) + (zero ? given_zero : 0));
  }

  static T clip(T value) {
    const T positive = value > 0 ? value : 0;
    return positive < 1 ? positive : 1;
  }

  /// One fused pass over each tile of the product of `factors`, which becomes the next operand.
  template <bool First>
  Norms pass(Team& team, const Factors<T>& factors, T weight, T step) {
    const Stopwatch stopwatch(team.profile.update);
    tiling_.each_product(team, factors, [&](const Tile& tile, Index index, T* cells) {
      const Index first = tile.offset;
      norms_[index] =
          vectorised([=, damping = damping_, count = tile.rows.size * tile.cols.size,
                      z = z_.data() + first, y = y_.data() + first, pull = pull_.data() + first,
                      result = result_.data() + first, flags = flags_.data() + first] {
            const T* next = First ? result : cells;
            const T* last = First ? result : z;
            T change = 0;
            T size = 0;
        // Apart, because GCC narrows a loop that both sums and reads bytes to two lanes.
#pragma omp simd reduction(+ : change, size)
            for (Index i = 0; i < count; ++i) {
              change += (next[i] - last[i]) * (next[i] - last[i]);
              size += next[i] * next[i];
            }
#pragma omp simd
            for (Index i = 0; i < count; ++i) {
              const T scale = flags[i] != 0 ? damping : 1;
              if constexpr (First) {
                pull[i] = ((flags[i] != 0 ? weight : 0) * result[i]) + (step * cells[i]);
                y[i] = step * result[i];
                z[i] = result[i];
              } else {
                result[i] = clip((z[i] + y[i] + pull[i]) * scale);
                y[i] += step * (cells[i] - result[i]);
                z[i] = cells[i];
              }
              cells[i] = clip((z[i] + y[i] + pull[i]) * scale) - y[i];
            }
            return Norms{change, size};
          });
      to_operand(tile, cells);
    });
    return total();
  }

  void to_operand(const Tile& tile, const T* cells) {
    for (Index col = 0; col < tile.cols.size; ++col) {
      std::copy_n(cells + (col * tile.rows.size), tile.rows.size,
                  operand.cells.column(tile.cols.start + col) + tile.rows.start);
    }
  }

  /// The norms of the whole matrix, from its tiles' sums of squares.
  [[nodiscard]] Norms total() const {
    Norms squares;
    for (Index index = 0; index < tiling_.count(); ++index) {
      const double copies = tiling_[index].mirrored ? 2 : 1;
      squares.change += copies * norms_[index].change;
      squares.size += copies * norms_[index].size;
    }
    return {std::sqrt(squares.change), std::sqrt(squares.size)};
  }

  Tiling<T> tiling_;
  Buffer<T> result_, saved_, z_, y_, pull_;
  Buffer<std::uint8_t> flags_;
  std::vector<Norms> norms_;
  T damping_ = 1;
};

}  // namespace mirlink::detail
