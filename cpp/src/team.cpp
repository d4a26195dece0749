#include "team.hpp"

#include <algorithm>
#include <utility>

#include "linalg.hpp"
#include "simd.hpp"

namespace mirlink::detail {
namespace {

/// OpenBLAS's thread count is process-wide: the first team in saves it and the last restores it.
class BlasHold {
 public:
  static int take() {
    const std::scoped_lock lock(mutex);
    if (holders++ == 0) {
      saved = blas_threads();
      set_blas_threads(1);
    }
    return saved;
  }

  static void release() {
    const std::scoped_lock lock(mutex);
    // Another value was set by the application in the meantime, and stands.
    if (--holders == 0 && blas_threads() == 1) {
      set_blas_threads(saved);
    }
  }

 private:
  static inline std::mutex mutex;
  static inline int holders = 0;
  static inline int saved = 1;
};

// Longer than the serial stretches inside a step, since waking a thread costs as much as a task.
constexpr std::chrono::microseconds spin_time{500};

}  // namespace

Team::Team(Index useful) {
  workers_.reserve(useful);
  const Index threads = std::min<Index>(BlasHold::take(), useful);
  try {
    for (Index member = 1; member < threads; ++member) {
      workers_.emplace_back([this, member] { serve(member); });
    }
  } catch (...) {
    dismiss();
    throw;
  }
}

Team::~Team() { dismiss(); }

void Team::dismiss() {
  {
    const std::scoped_lock lock(mutex_);
    dismissed_ = true;
  }
  wake_.notify_all();
  for (std::thread& worker : workers_) {
    worker.join();
  }
  BlasHold::release();
}

void Team::dispatch(Index count) {
  front_ = 0;
  back_ = count;
  unfinished_ = count;
  unclaimed_ = count;
  if (count > 1 && sleepers_ > 0) {
    const std::scoped_lock lock(mutex_);
    wake_.notify_all();
  }
  work(0);
  while (unfinished_ > 0) {
    std::this_thread::yield();
  }
  if (failure_) {
    std::rethrow_exception(std::exchange(failure_, nullptr));
  }
}

// Tasks are claimed, not assigned, so nobody waits for a thread that the system has not run.
// Claiming from both ends still gives a core much the same cells each time, which its cache holds.
bool Team::work(Index member) {
  bool worked = false;
  for (Index left = unclaimed_; left > 0;) {
    if (!unclaimed_.compare_exchange_weak(left, left - 1)) {
      continue;
    }
    try {
      [[maybe_unused]] const FlushSubnormals flush;
      call_(task_, member % 2 == 0 ? front_++ : --back_, member);
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      failure_ = std::current_exception();
    }
    --unfinished_;
    worked = true;
    left = unclaimed_;
  }
  return worked;
}

void Team::serve(Index member) {
  auto last_busy = std::chrono::steady_clock::now();
  while (!dismissed_) {
    if (!work(member)) {
      if (std::chrono::steady_clock::now() - last_busy < spin_time) {
        std::this_thread::yield();
        continue;
      }
      std::unique_lock lock(mutex_);
      ++sleepers_;
      wake_.wait(lock, [this] { return dismissed_ || unclaimed_ > 0; });
      --sleepers_;
    }
    last_busy = std::chrono::steady_clock::now();
  }
}

Team::Lend::Lend(bool wanted) : wanted_(wanted) {
  if (wanted_) {
    BlasHold::release();
  }
}

Team::Lend::~Lend() {
  if (wanted_) {
    BlasHold::take();
  }
}

}  // namespace mirlink::detail
