#pragma once

#include <vector>

#include "mirlink/settings.hpp"
#include "mirlink/svt.hpp"
#include "team.hpp"

namespace mirlink::detail {

// Each check throws std::invalid_argument, naming the argument and what is allowed.

void check_shapes(Input matrix, Mask mask, Output out);
void check_settings(const Settings& settings, Index singular_values);
void check_settings(const SvtSettings& settings);
void check_thresholds(const std::vector<double>& thresholds, Index singular_values);

struct Survey {
  double largest = 0;    ///< magnitude
  double asymmetry = 0;  ///< the largest |cell − mirror image|; infinite where shape or mask differ
};

/// Checks that every observed cell is finite and, if `bounded`, lies in [0, 1].
Survey check_cells(Team& team, Input matrix, Mask mask, bool bounded);

}  // namespace mirlink::detail
