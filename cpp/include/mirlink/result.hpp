#pragma once

#include <functional>
#include <vector>

#include "mirlink/view.hpp"

namespace mirlink {

/// One finished ADMM step.
struct Step {
  int round = 0;  ///< from 0
  int rounds = 0;
  int iteration = 0;  ///< from 1
  double change = 0;  ///< relative change of the iterate
  Index rank = 0;     ///< singular values that survived the threshold
};

/// Called on the solving thread after each step. Return false to cancel.
using Observer = std::function<bool(const Step&)>;

/// Where the time went, in seconds, and the operations handed to matrix products.
struct Profile {
  double dense = 0;     ///< full decompositions
  double multiply = 0;  ///< matrix times basis
  double project = 0;   ///< Gram matrices and the small eigenproblem
  double rotate = 0;    ///< new basis and factors
  double update = 0;    ///< low-rank product, fused with the element-wise ADMM update
  double total = 0;
  double flops = 0;
};

struct Result {
  std::vector<int> iterations;               ///< steps taken, one count a round
  std::vector<std::vector<double>> history;  ///< each step's relative change, one list a round
  bool converged = false;                    ///< every round met the stopping rule
  bool cancelled = false;                    ///< the observer stopped it; the output is untouched
  Profile profile;
};

}  // namespace mirlink
