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
    tiling_.each(team, [&](const Tile& tile, Index) {
      operand.cells.all().block(tile.rows.start, tile.cols.start, tile.rows.size, tile.cols.size) =
          packed(result_, tile);
    });
    return operand;
  }

  void save_result() {
    std::copy_n(result_.data(), tiling_.cells(), saved_.reserve(tiling_.cells()));
  }
  void restore_result() { std::swap(result_, saved_); }

  double result_norm(Team& team) {
    tiling_.each(team, [&](const Tile& tile, Index index) {
      norms_[index] = {0, packed(result_, tile).squaredNorm()};
    });
    return total().size;
  }

  /// Starts a round from Z = Y = T, where T is the last result and G the product of `linear`.
  /// Returns ‖Z‖.
  double begin_round(Team& team, const Factors<T>& linear, double alpha, double beta) {
    damping_ = static_cast<T>(beta / (alpha + beta));
    const auto weight = static_cast<T>(alpha / beta);
    const auto inverse = static_cast<T>(1 / beta);
    return pass(team, linear,
                [=](Cell cell, T linear_term) {
                  cell.pull = ((cell.seen ? weight : 0) * cell.result) + (inverse * linear_term);
                  cell.y = inverse * cell.result;
                  return cell.result;
                })
        .size;
  }

  /// Finishes a step with the thresholded matrix, and prepares the next.
  Norms advance(Team& team, const Factors<T>& thresholded, double dual_step) {
    const auto step = static_cast<T>(dual_step);
    return pass(team, thresholded, [=, damping = damping_](Cell cell, T next) {
      cell.result = estimate(cell.z + cell.y + cell.pull, cell.seen, damping);
      cell.y += step * (next - cell.result);
      return next;
    });
  }

  void store(Team& team, Output out) const {
    tiling_.each(team, [&](const Tile& tile, Index) {
      tiling_.unpack(tile, result_.data() + tile.offset, out);
    });
  }

 private:
  static constexpr std::uint8_t observed = 1;
  static constexpr std::uint8_t given_zero = 2;

  struct Cell {
    T& result;
    T& y;
    T& pull;
    T z;
    bool seen;
  };

  static std::uint8_t flags_for(bool seen, bool zero) {
    return static_cast<std::uint8_t>((seen ? observed : 0) + (zero ? given_zero : 0));
  }

  static T estimate(T sum, bool seen, T damping) {
    const T damped = sum * (seen ? damping : 1);
    const T positive = damped > 0 ? damped : 0;
    return positive < 1 ? positive : 1;
  }

  /// One fused pass: `update(cell, product)` returns the new Z, whose norms and operand follow.
  template <class Update>
  Norms pass(Team& team, const Factors<T>& factors, Update update) {
    const Stopwatch stopwatch(team.profile.update);
    tiling_.each_product(team, factors, [&](const Tile& tile, Index index, const T* products) {
      Norms squares;
      for (Index col = 0; col < tile.cols.size; ++col) {
        const Index first = tile.column_offset(col);
        const Norms column = vectorised(
            [update, damping = damping_, count = tile.rows.size, z = z_.data() + first,
             y = y_.data() + first, pull = pull_.data() + first, result = result_.data() + first,
             flags = flags_.data() + first, product = products + (col * tile.rows.size),
             next_operand = operand.cells.column(tile.cols.start + col) + tile.rows.start] {
              T change = 0;
              T size = 0;
#pragma omp simd reduction(+ : change, size)
              for (Index i = 0; i < count; ++i) {
                const bool seen = flags[i] != 0;
                const T next = update(Cell{result[i], y[i], pull[i], z[i], seen}, product[i]);
                change += (next - z[i]) * (next - z[i]);
                size += next * next;
                z[i] = next;
                next_operand[i] = estimate(next + y[i] + pull[i], seen, damping) - y[i];
              }
              return Norms{change, size};
            });
        squares.change += column.change;
        squares.size += column.size;
      }
      norms_[index] = squares;
    });
    return total();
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

  static Eigen::Map<const Matrix<T>> packed(const Buffer<T>& cells, const Tile& tile) {
    return {cells.data() + tile.offset, tile.rows.size, tile.cols.size};
  }

  Tiling<T> tiling_;
  Buffer<T> result_, saved_, z_, y_, pull_;
  Buffer<std::uint8_t> flags_;
  std::vector<Norms> norms_;
  T damping_ = 1;
};

}  // namespace mirlink::detail
