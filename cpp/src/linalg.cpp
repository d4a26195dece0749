// The one file that names BLAS and LAPACKE. It calls the `_work` forms, which allocate nothing.
#include "linalg.hpp"

#include <algorithm>
#include <complex>
#include <stdexcept>
#include <string>
#include <type_traits>

#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
#include <cblas.h>
#include <lapacke.h>

#ifdef MIRLINK_SCIPY_OPENBLAS
#define MIRLINK_SYMBOL(name) scipy_##name
#else
#define MIRLINK_SYMBOL(name) name
#endif
#define MIRLINK_BLAS(name) choose<T>(MIRLINK_SYMBOL(cblas_s##name), MIRLINK_SYMBOL(cblas_d##name))
#define MIRLINK_LAPACK(name) \
  choose<T>(MIRLINK_SYMBOL(LAPACKE_s##name##_work), MIRLINK_SYMBOL(LAPACKE_d##name##_work))

namespace mirlink::detail {
namespace {

template <class T, class Single, class Double>
constexpr auto choose([[maybe_unused]] Single single, [[maybe_unused]] Double twice) {
  if constexpr (std::is_same_v<T, float>) {
    return single;
  } else {
    return twice;
  }
}

int narrow(Index count) { return static_cast<int>(count); }

template <class Dense>
int stride(const Dense& dense) {
  return narrow(std::max<Index>({1, dense.rows(), dense.outerStride()}));
}

CBLAS_TRANSPOSE flag(Op op) { return op == Op::plain ? CblasNoTrans : CblasTrans; }

bool succeeded(int info) {
  if (info < 0) {
    throw std::runtime_error("LAPACK rejected its argument " + std::to_string(-info));
  }
  return info == 0;
}

/// Asks `call(work, size)` how much workspace it wants, then runs it.
template <class T, class Call>
bool with_workspace(Buffer<T>& work, Call call) {
  T wanted = 0;
  succeeded(call(&wanted, -1));
  // The size comes back as a float, which may have rounded it down.
  const auto size = static_cast<Index>(static_cast<double>(wanted) * (1 + 1e-6)) + 1;
  return succeeded(call(work.reserve(size), narrow(size)));
}

constexpr int layout = LAPACK_COL_MAJOR;

}  // namespace

int blas_threads() { return MIRLINK_SYMBOL(openblas_get_num_threads)(); }

void set_blas_threads(int threads) { MIRLINK_SYMBOL(openblas_set_num_threads)(threads); }

template <class T>
void Linalg<T>::multiply(ConstBlock<T> a, Op op_a, ConstBlock<T> b, Op op_b, Block<T> c, T scale,
                         T keep) {
  const Index inner = op_a == Op::plain ? a.cols() : a.rows();
  MIRLINK_BLAS(gemm)(CblasColMajor, flag(op_a), flag(op_b), narrow(c.rows()), narrow(c.cols()),
                     narrow(inner), scale, a.data(), stride(a), b.data(), stride(b), keep, c.data(),
                     stride(c));
}

template <class T>
void Linalg<T>::multiply_symmetric(ConstBlock<T> a, ConstBlock<T> b, Block<T> c) {
  MIRLINK_BLAS(symm)(CblasColMajor, CblasLeft, CblasLower, narrow(c.rows()), narrow(c.cols()), 1,
                     a.data(), stride(a), b.data(), stride(b), 0, c.data(), stride(c));
}

template <class T>
void Linalg<T>::multiply_lower(Side side, ConstBlock<T> lower, Op op, Block<T> b, T scale) {
  MIRLINK_BLAS(trmm)(CblasColMajor, side == Side::left ? CblasLeft : CblasRight, CblasLower,
                     flag(op), CblasNonUnit, narrow(b.rows()), narrow(b.cols()), scale,
                     lower.data(), stride(lower), b.data(), stride(b));
}

// By halves, all in matrix products: LAPACK's triangular inverse is several times slower here.
template <class T>
bool Linalg<T>::inverse_cholesky(Block<T> a) {  // NOLINT(misc-no-recursion)
  const Index n = a.rows();
  if (n <= 32) {
    return succeeded(MIRLINK_LAPACK(potrf)(layout, 'L', narrow(n), a.data(), stride(a))) &&
           succeeded(MIRLINK_LAPACK(trtri)(layout, 'L', 'N', narrow(n), a.data(), stride(a)));
  }
  const Index half = (n + 16) / 32 * 16;
  auto first = a.topLeftCorner(half, half);
  auto between = a.bottomLeftCorner(n - half, half);
  auto second = a.bottomRightCorner(n - half, n - half);
  if (!inverse_cholesky(first)) {
    return false;
  }
  multiply_lower(Side::right, first, Op::transposed, between);
  multiply(between, Op::plain, between, Op::transposed, second, -1, 1);
  if (!inverse_cholesky(second)) {
    return false;
  }
  multiply_lower(Side::right, first, Op::plain, between);
  multiply_lower(Side::left, second, Op::plain, between, -1);
  return true;
}

template <class T>
bool Linalg<T>::eigen(Block<T> a, T* values, T* work, int* integers) {
  const Index n = a.rows();
  return succeeded(MIRLINK_LAPACK(syevd)(layout, 'V', 'L', narrow(n), a.data(), stride(a), values,
                                         work, narrow(eigen_work(n)), integers,
                                         narrow(eigen_integers(n))));
}

template <class T>
bool Linalg<T>::generalised_eigen(Block<T> a, Block<T> b, T* values, T* work, int* integers) {
  const Index n = a.rows();
  return succeeded(MIRLINK_LAPACK(sygvd)(layout, 1, 'V', 'L', narrow(n), a.data(), stride(a),
                                         b.data(), stride(b), values, work, narrow(eigen_work(n)),
                                         integers, narrow(eigen_integers(n))));
}

template <class T>
void Linalg<T>::tridiagonalise(Block<T> a, T* diagonal, T* below, T* tau, Buffer<T>& work) {
  with_workspace(work, [&](T* space, int size) {
    return MIRLINK_LAPACK(sytrd)(layout, 'L', narrow(a.rows()), a.data(), stride(a), diagonal,
                                 below, tau, space, size);
  });
}

template <class T>
bool Linalg<T>::tridiagonal_values(Index n, T* diagonal, T* below) {
  return succeeded(MIRLINK_LAPACK(sterf)(narrow(n), diagonal, below));
}

template <class T>
bool Linalg<T>::tridiagonal_divide_and_conquer(T* diagonal, T* below, Block<T> vectors,
                                               Buffer<T>& work, Buffer<int>& integers) {
  const Index n = vectors.rows();
  const Index count = 3 + (5 * n);
  return with_workspace(work, [&](T* space, int size) {
    return MIRLINK_LAPACK(stedc)(layout, 'I', narrow(n), diagonal, below, vectors.data(),
                                 stride(vectors), space, size, integers.reserve(count),
                                 narrow(count));
  });
}

template <class T>
bool Linalg<T>::tridiagonal_qr(T* diagonal, T* below, Block<T> vectors, Buffer<T>& work) {
  const Index n = vectors.rows();
  return succeeded(MIRLINK_LAPACK(steqr)(layout, 'I', narrow(n), diagonal, below, vectors.data(),
                                         stride(vectors), work.reserve(2 * n)));
}

template <class T>
void Linalg<T>::apply_reflectors(ConstBlock<T> reflectors, const T* tau, Block<T> vectors,
                                 T* work) {
  succeeded(MIRLINK_LAPACK(ormtr)(layout, 'L', 'L', 'N', narrow(vectors.rows()),
                                  narrow(vectors.cols()), reflectors.data(), stride(reflectors),
                                  tau, vectors.data(), stride(vectors), work,
                                  narrow(reflector_work(vectors.cols()))));
}

template <class T>
bool Linalg<T>::svd_divide_and_conquer(Block<T> a, T* values, Block<T> u, Block<T> vt,
                                       Buffer<T>& work, Buffer<int>& integers) {
  return with_workspace(work, [&](T* space, int size) {
    return MIRLINK_LAPACK(gesdd)(layout, u.size() == 0 ? 'N' : 'S', narrow(a.rows()),
                                 narrow(a.cols()), a.data(), stride(a), values, u.data(), stride(u),
                                 vt.data(), stride(vt), space, size,
                                 integers.reserve(8 * std::min(a.rows(), a.cols())));
  });
}

template <class T>
bool Linalg<T>::svd_qr(Block<T> a, T* values, Block<T> u, Block<T> vt, Buffer<T>& work) {
  const char job = u.size() == 0 ? 'N' : 'S';
  return with_workspace(work, [&](T* space, int size) {
    return MIRLINK_LAPACK(gesvd)(layout, job, job, narrow(a.rows()), narrow(a.cols()), a.data(),
                                 stride(a), values, u.data(), stride(u), vt.data(), stride(vt),
                                 space, size);
  });
}

template struct Linalg<float>;
template struct Linalg<double>;

}  // namespace mirlink::detail
