#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <memory>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include "mirlink/view.hpp"

namespace mirlink::detail {

template <class T>
using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
template <class T>
using Block = Eigen::Ref<Matrix<T>>;
template <class T>
using ConstBlock = Eigen::Ref<const Matrix<T>>;

/// Uninitialised memory that only ever grows, so that a steady loop allocates nothing.
template <class T>
class Buffer {
 public:
  /// Room for `count` elements. Growing discards the contents.
  T* reserve(Index count) {
    if (count > capacity_) {
      data_.reset();
      capacity_ = 0;
      // The slack absorbs a rank that creeps upward; untouched pages cost nothing.
      const Index room = count + (count / 4);
      data_ = allocate(sizeof(T) * room);
      capacity_ = room;
    }
    return data_.get();
  }

  [[nodiscard]] T* data() const { return data_.get(); }

 private:
  struct Release {
    std::align_val_t alignment;
    void operator()(T* data) const { ::operator delete(data, alignment); }
  };

  /// Large buffers ask for huge pages: a short solve otherwise spends a tenth of its time on
  /// faults.
  static std::unique_ptr<T, Release> allocate(std::size_t bytes) {
    constexpr std::size_t page = std::size_t{2} * 1024 * 1024;
    const bool large = bytes >= page / 2;
    const std::size_t size = large ? (bytes + page - 1) / page * page : bytes;
    const std::align_val_t alignment{large ? page : 64};
    void* memory = ::operator new(size, alignment);
#ifdef MADV_HUGEPAGE
    if (large) {
      madvise(memory, size, MADV_HUGEPAGE);
    }
#endif
    return {static_cast<T*>(memory), {alignment}};
  }

  std::unique_ptr<T, Release> data_;
  Index capacity_ = 0;
};

/// A column-major matrix in a Buffer, with every column starting on a cache line.
template <class T>
class Storage {
 public:
  using Map = Eigen::Map<Matrix<T>, Eigen::Unaligned, Eigen::OuterStride<>>;

  /// The contents survive where the rows are the same and the columns fit the room already held.
  Map resize(Index rows, Index cols) {
    constexpr Index line = 64 / sizeof(T);
    // An odd number of lines keeps the columns from falling into the same cache sets.
    stride_ = (((rows + line - 1) / line / 2 * 2) + 1) * line;
    buffer_.reserve(stride_ * cols);
    rows_ = rows;
    cols_ = cols;
    return all();
  }

  [[nodiscard]] Map all() const {
    return Map(buffer_.data(), rows_, cols_, Eigen::OuterStride<>(stride_));
  }
  [[nodiscard]] T* column(Index col) const { return buffer_.data() + (col * stride_); }
  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index cols() const { return cols_; }

 private:
  Buffer<T> buffer_;
  Index rows_ = 0;
  Index cols_ = 0;
  Index stride_ = 1;
};

/// The matrix to be thresholded. Of a symmetric one only the lower triangle is kept.
template <class T>
struct Operand {
  Storage<T> cells;
  bool symmetric = false;
};

/// A thresholded matrix, as the sum of left(:, i)·right(:, i)ᵀ over the first `rank` columns.
template <class T>
struct Factors {
  const Storage<T>* left = nullptr;
  const Storage<T>* right = nullptr;
  Index rank = 0;
};

}  // namespace mirlink::detail
