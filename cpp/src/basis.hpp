#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>
#include <utility>
#include <vector>

#include "products.hpp"
#include "simd.hpp"

namespace mirlink::detail {

/// Nearly orthonormal columns that follow a moving subspace, each with a velocity.
///
/// One product a step leaves a basis lagging behind the matrix. Each step's correction therefore
/// also adjusts a velocity that moves the basis ahead (an alpha-beta filter), which takes the lag
/// of a steady drift to zero.
template <class T>
class Basis {
 public:
  /// What a column becomes: `scale` times column `image` of the images, moving as column `origin`.
  struct Source {
    double scale = 0;
    Index image = fresh;
    Index origin = fresh;
  };
  static constexpr Index fresh = -1;

  Storage<T> vectors;
  Storage<T> velocity;

  [[nodiscard]] Index width() const { return vectors.cols(); }

  void forget() {
    vectors.resize(0, 0);
    random_ = Random();
  }

  /// Returns the squared distance from column `col` to scale·image, and moves its velocity that
  /// way by `gain`. A gain of 0 stops the column.
  T correct(Index col, const T* image, T scale, T gain) {
    const T distance = vectorised([image, scale, gain, inertia = T(gain > 0), n = vectors.rows(),
                                   vector = vectors.column(col), speed = velocity.column(col)] {
      T sum = 0;
#pragma omp simd reduction(+ : sum)
      for (Index i = 0; i < n; ++i) {
        const T correction = (scale * image[i]) - vector[i];
        speed[i] = (inertia * speed[i]) + (gain * correction);
        sum += correction * correction;
      }
      return sum;
    });
    if (!(distance < T(0.05))) {  // a jump says nothing about the next step
      velocity.all().col(col).setZero();
    }
    return distance;
  }

  /// Replaces the columns by `sources`; `advance` also moves them a step ahead. `spare` is traded
  /// for a buffer that is no longer used.
  void rebuild(Team& team, const Storage<T>& images, const std::vector<Source>& sources,
               bool advance, Storage<T>& spare) {
    const Index n = images.rows();
    const auto width = static_cast<Index>(sources.size());
    spare.resize(n, width);
    vectors.resize(n, width);
    for_columns(team, width, [&](Index col) {
      const Source& source = sources[col];
      T* speed = vectors.column(col);
      if (source.origin == fresh) {
        std::fill_n(speed, n, T(0));
      } else {
        std::copy_n(velocity.column(source.origin), n, speed);
      }
      const T* image = source.image == fresh ? speed : images.column(source.image);
      combine(spare.column(col), static_cast<T>(source.scale), image, T(advance), speed, n);
    });
    std::swap(vectors, velocity);
    std::swap(vectors, spare);
  }

  /// Adds to each of the last `count` columns a random vector of length `size`, outside the span.
  void stir(Team& team, Index count, double size) {
    if (count <= 0) {
      return;
    }
    auto noise = noise_.resize(vectors.rows(), count);
    for (Index col = 0; col < count; ++col) {
      // Not a standard distribution: those differ between libraries.
      std::generate_n(noise_.column(col), noise.rows(),
                      [&] { return static_cast<T>(static_cast<std::int32_t>(random_() >> 32U)); });
      noise.col(col).normalize();
    }
    auto overlap = overlap_.resize(width(), count);
    multiply<T>(team, vectors.all(), Op::transposed, noise, overlap);
    multiply<T>(team, vectors.all(), Op::plain, overlap, noise, -1, 1);
    for (Index col = 0; col < count; ++col) {
      auto vector = vectors.all().col(width() - count + col);
      vector += noise.col(col).normalized() * static_cast<T>(size);
      vector.normalize();
    }
  }

  /// Writes the Gram matrix, after Cholesky QR if the columns are far from orthonormal. False where
  /// that does not repair them.
  bool measure(Team& team, Storage<T>& gram) {
    auto overlaps = gram.resize(width(), width());
    for (int repairs = 0; repairs <= 3; ++repairs) {
      symmetric_product<T>(team, vectors.all(), vectors.all(), overlaps);
      if (well_conditioned(overlaps)) {
        return true;
      }
      // The shift lets dependent columns through; their rounding errors become new directions.
      overlaps.diagonal().array() += 10 * Eigen::NumTraits<T>::epsilon() * static_cast<T>(width());
      if (!Linalg<T>::inverse_cholesky(overlaps)) {
        return false;
      }
      for_panels(team, Panels(vectors.rows()), [&](Range rows, Index) {
        Linalg<T>::multiply_lower(Side::right, overlaps, Op::transposed,
                                  vectors.all().middleRows(rows.start, rows.size));
      });
      for_columns(team, width(), [&](Index col) { vectors.all().col(col).normalize(); });
    }
    return false;
  }

 private:
  // Knuth's 64-bit generator: its high bits are good enough, and it has no state to seed.
  using Random =
      std::linear_congruential_engine<std::uint64_t, 6364136223846793005U, 1442695040888963407U, 0>;

  static bool well_conditioned(ConstBlock<T> gram) {
    for (Index col = 0; col < gram.cols(); ++col) {
      const T own = gram(col, col);
      if (!(own > T(0.5) && gram.col(col).squaredNorm() < T(1.5) * own * own)) {
        return false;
      }
    }
    return true;
  }

  Storage<T> noise_, overlap_;
  Random random_;
};

}  // namespace mirlink::detail
