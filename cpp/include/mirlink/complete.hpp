#pragma once

#include <cstddef>
#include <memory>

#include "mirlink/export.h"
#include "mirlink/result.hpp"
#include "mirlink/settings.hpp"
#include "mirlink/view.hpp"

namespace mirlink {

/// Completes `matrix`, whose observed cells lie in [0, 1], into `out`, which has the same shape and
/// may be the same memory. Throws std::invalid_argument for a bad argument, or settings under which
/// the iteration overflows, and std::runtime_error where no LAPACK driver converges.
MIRLINK_API Result complete(Input matrix, Mask mask, Output out,
                            const Settings& settings = Settings(), const Observer& observer = {});

/// `complete` that keeps its memory between calls, and nothing else: a result never depends on an
/// earlier call. Use one Solver a thread.
class MIRLINK_API Solver {
 public:
  Solver();
  Solver(Solver&&) noexcept;
  Solver& operator=(Solver&&) noexcept;
  ~Solver();

  Result complete(Input matrix, Mask mask, Output out, const Settings& settings = Settings(),
                  const Observer& observer = {});

 private:
  struct Workspace;
  std::unique_ptr<Workspace> workspace_;
};

/// The most that `complete` allocates, in bytes, beyond its arguments.
MIRLINK_API std::size_t workspace_bytes(Index rows, Index cols, bool symmetric,
                                        const Settings& settings);

}  // namespace mirlink
