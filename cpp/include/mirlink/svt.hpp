#pragma once

#include <memory>
#include <vector>

#include "mirlink/export.h"
#include "mirlink/settings.hpp"
#include "mirlink/view.hpp"

namespace mirlink {

struct SvtSettings {
  Backend backend = Backend::fast;
  /// The error that `fast` aims to stay under, in Frobenius norm, as a share of the matrix's.
  double tolerance = 1e-12;
};

/// Singular value thresholding of a series of similar matrices: each call starts from the last
/// one's singular vectors. Use one Thresholder a thread.
class MIRLINK_API Thresholder {
 public:
  explicit Thresholder(const SvtSettings& settings = {});
  Thresholder(Thresholder&&) noexcept;
  Thresholder& operator=(Thresholder&&) noexcept;
  ~Thresholder();

  /// Writes the sum of max(σᵢ − thresholds[i], 0)·uᵢvᵢᵀ, σ descending, to `out` and returns how
  /// many terms are not 0. A single threshold serves every singular value.
  Index apply(Input matrix, const std::vector<double>& thresholds, Output out);

 private:
  struct Workspace;
  std::unique_ptr<Workspace> workspace_;
};

/// One thresholding from a cold start; see Thresholder::apply.
inline Index svt(Input matrix, const std::vector<double>& thresholds, Output out,
                 const SvtSettings& settings = {}) {
  return Thresholder(settings).apply(matrix, thresholds, out);
}

}  // namespace mirlink
