#pragma once

#include <cstdint>

#include "matrix.hpp"

namespace mirlink::detail {

enum class Op : std::uint8_t { plain, transposed };

enum class Side : std::uint8_t { left, right };

int blas_threads();
void set_blas_threads(int threads);

/// The BLAS and LAPACK routines in use. Symmetric matrices are read from their lower triangle, and
/// a routine that can fail to converge returns whether it did.
template <class T>
struct Linalg {
  /// c = scale·op(a)·op(b) + keep·c
  static void multiply(ConstBlock<T> a, Op op_a, ConstBlock<T> b, Op op_b, Block<T> c, T scale = 1,
                       T keep = 0);
  /// c = a·b
  static void multiply_symmetric(ConstBlock<T> a, ConstBlock<T> b, Block<T> c);
  /// b = scale·op(lower)·b, or scale·b·op(lower)
  static void multiply_lower(Side side, ConstBlock<T> lower, Op op, Block<T> b, T scale = 1);
  /// Replaces `a` by the inverse of its Cholesky factor; false unless it is positive definite.
  static bool inverse_cholesky(Block<T> a);

  /// Leaves the eigenvectors in `a`. `work` holds eigen_work(n) and `integers` eigen_integers(n).
  static bool eigen(Block<T> a, T* values, T* work, int* integers);
  /// The same for a·x = λ·b·x; overwrites `b`.
  static bool generalised_eigen(Block<T> a, Block<T> b, T* values, T* work, int* integers);
  static constexpr Index eigen_work(Index n) { return 1 + (36 * n) + (2 * n * n); }
  static constexpr Index eigen_integers(Index n) { return 3 + (5 * n); }

  /// Reduces `a` to tridiagonal form, leaving the reflectors in it and in `tau`.
  static void tridiagonalise(Block<T> a, T* diagonal, T* below, T* tau, Buffer<T>& work);
  static bool tridiagonal_values(Index n, T* diagonal, T* below);
  static bool tridiagonal_divide_and_conquer(T* diagonal, T* below, Block<T> vectors,
                                             Buffer<T>& work, Buffer<int>& integers);
  static bool tridiagonal_qr(T* diagonal, T* below, Block<T> vectors, Buffer<T>& work);
  /// Turns vectors of the tridiagonal form into vectors of the matrix.
  static void apply_reflectors(ConstBlock<T> reflectors, const T* tau, Block<T> vectors, T* work);
  static constexpr Index reflector_work(Index vectors) { return (vectors + 65) * 64; }

  /// Thin SVDs, which overwrite `a`. With an empty `u` only the values are computed.
  static bool svd_divide_and_conquer(Block<T> a, T* values, Block<T> u, Block<T> vt,
                                     Buffer<T>& work, Buffer<int>& integers);
  static bool svd_qr(Block<T> a, T* values, Block<T> u, Block<T> vt, Buffer<T>& work);
};

extern template struct Linalg<float>;
extern template struct Linalg<double>;

}  // namespace mirlink::detail
