#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "mirlink/result.hpp"

namespace mirlink::detail {

/// The threads of one solve, as many as OpenBLAS is set to use.
///
/// A step interleaves small products with element-wise passes, and two thread pools used in turn
/// fight for the cores. So the team holds OpenBLAS to one thread and splits all work itself. Tasks
/// are cut by size alone, which makes the result the same for any number of threads.
class Team {
 public:
  /// `useful` is the most threads that the problem can keep busy.
  explicit Team(Index useful);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  [[nodiscard]] Index size() const { return static_cast<Index>(workers_.size()) + 1; }

  /// Calls task(index, member) for each index below `count`; `member` is below size().
  template <class Task>
  void run(Index count, const Task& task) {
    task_ = &task;
    call_ = [](const void* erased, Index index, Index member) {
      (*static_cast<const Task*>(erased))(index, member);
    };
    dispatch(count);
  }

  /// Gives OpenBLAS its threads back while it lives, for a LAPACK call too large to run on one.
  class Lend {
   public:
    explicit Lend(bool wanted);
    Lend(const Lend&) = delete;
    Lend& operator=(const Lend&) = delete;
    ~Lend();

   private:
    bool wanted_;
  };

  Profile profile;

 private:
  void dispatch(Index count);
  bool work(Index member);
  void serve(Index member);
  void dismiss();

  const void* task_ = nullptr;
  void (*call_)(const void*, Index, Index) = nullptr;
  std::atomic<Index> front_{0};
  std::atomic<Index> back_{0};
  std::atomic<Index> unclaimed_{0};
  std::atomic<Index> unfinished_{0};
  std::atomic<int> sleepers_{0};
  std::atomic<bool> dismissed_{false};
  std::mutex mutex_;
  std::condition_variable wake_;
  std::exception_ptr failure_;
  std::vector<std::thread> workers_;
};

/// Adds its lifetime to a Profile entry.
class Stopwatch {
 public:
  explicit Stopwatch(double& seconds) : seconds_(seconds) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() { seconds_ += std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  double& seconds_;
  Clock::time_point start_ = Clock::now();
};

}  // namespace mirlink::detail
