// Counts every form of `new`, which is how the core gets all its memory.
#include <doctest/doctest.h>

#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <new>

#include "problems.hpp"

namespace {
std::atomic<long> allocations{0};
}

void* operator new(std::size_t size, std::align_val_t alignment) {
  ++allocations;
  const auto unit = static_cast<std::size_t>(alignment);
  if (void* memory = std::aligned_alloc(unit, ((size / unit) + 1) * unit)) {
    return memory;
  }
  throw std::bad_alloc();
}
void* operator new(std::size_t size) {
  return operator new(size, std::align_val_t{alignof(std::max_align_t)});
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }

TEST_CASE("the steady loop allocates nothing") {
  for (const mirlink::Backend backend : {mirlink::Backend::fast, mirlink::Backend::exact}) {
    for (const Problem& problem : {Problem(260, 260), Problem(270, 140)}) {
      long settled = 0;
      long last = 0;
      (void)problem.solved(steps(50, mirlink::Method::bnnr, backend),
                           [&](const mirlink::Step& step) {
                             (step.iteration <= 10 ? settled : last) = allocations;
                             return true;
                           });
      CHECK(settled > 0);
      CHECK(last == settled);
    }
  }
}
