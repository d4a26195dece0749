#pragma once

#include <cmath>
#include <cstddef>

#if defined(__x86_64__) && defined(__GNUC__)
#include <xmmintrin.h>
#endif

namespace mirlink::detail {

#if defined(__x86_64__) && defined(__GNUC__)

template <class Loop>
__attribute__((target("avx512f,avx512vl,avx512bw,avx512dq"), flatten)) auto on_avx512(Loop loop) {
  return loop();
}

template <class Loop>
__attribute__((target("avx2"), flatten)) auto on_avx2(Loop loop) {
  return loop();
}

/// Runs `loop`, compiled for the widest vectors that this CPU has.
template <class Loop>
auto vectorised(Loop loop) {
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) {
    return on_avx512(loop);
  }
  return __builtin_cpu_supports("avx2") ? on_avx2(loop) : loop();
}

/// Treats subnormal numbers as 0 while it lives: decaying vectors reach them, and many CPUs then
/// run a hundred times slower.
class FlushSubnormals {
 public:
  FlushSubnormals() { _mm_setcsr(saved_ | flush_to_zero | denormals_are_zero); }
  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;
  ~FlushSubnormals() { _mm_setcsr(saved_); }

 private:
  static constexpr unsigned flush_to_zero = 0x8000;
  static constexpr unsigned denormals_are_zero = 0x40;
  unsigned saved_ = _mm_getcsr();
};

#else

template <class Loop>
auto vectorised(Loop loop) {
  return loop();
}

class FlushSubnormals {};

#endif

template <class T>
double norm_of(const T* values, std::ptrdiff_t count) {
  return std::sqrt(static_cast<double>(vectorised([values, count] {
    T sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::ptrdiff_t i = 0; i < count; ++i) {
      sum += values[i] * values[i];
    }
    return sum;
  })));
}

/// out = a·x + b·y
template <class T>
void combine(T* out, T a, const T* x, T b, const T* y, std::ptrdiff_t count) {
  vectorised([=] {
#pragma omp simd
    for (std::ptrdiff_t i = 0; i < count; ++i) {
      out[i] = (a * x[i]) + (b * y[i]);
    }
  });
}

}  // namespace mirlink::detail
