#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

namespace mirlink {

using Index = std::ptrdiff_t;

/// A borrowed matrix in any layout. Strides count elements.
template <class T>
struct View {
  T* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index row_stride = 0;
  Index col_stride = 0;

  View() = default;
  View(T* first, Index row_count, Index col_count, Index row_step, Index col_step)
      : data(first), rows(row_count), cols(col_count), row_stride(row_step), col_stride(col_step) {}

  template <class U, std::enable_if_t<std::is_convertible_v<U*, T*>, int> = 0>
  View(const View<U>& other)
      : View(other.data, other.rows, other.cols, other.row_stride, other.col_stride) {}

  /// Borrows an Eigen matrix, array, map or block. This header needs no Eigen for that, so the
  /// caller's Eigen version and alignment flags never meet the library's.
  template <class Dense, class Pointer = decltype(std::declval<Dense&>().data()),
            class = decltype(std::declval<Dense&>().rowStride()),
            std::enable_if_t<std::is_convertible_v<Pointer, T*>, int> = 0>
  View(Dense&& dense)  // NOLINT(bugprone-forwarding-reference-overload): a View has no rowStride()
      : View(dense.data(), dense.rows(), dense.cols(), dense.rowStride(), dense.colStride()) {}

  T& operator()(Index row, Index col) const {
    return data[(row * row_stride) + (col * col_stride)];
  }

  [[nodiscard]] View transposed() const { return {data, cols, rows, col_stride, row_stride}; }
};

template <class T>
View<T> row_major(T* data, Index rows, Index cols) {
  return {data, rows, cols, cols, 1};
}

template <class T>
View<T> col_major(T* data, Index rows, Index cols) {
  return {data, rows, cols, 1, rows};
}

using Input = View<const double>;
using Output = View<double>;
/// True where a cell is observed. An empty mask stands for "every cell that is not 0".
using Mask = View<const bool>;

}  // namespace mirlink
