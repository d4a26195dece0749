#pragma once

#include <algorithm>
#include <cmath>

#include "mirlink/settings.hpp"

namespace mirlink::detail {

/// s/β: the share of a step's residual that the dual variable takes up.
inline double dual_step(const Settings& settings) {
  if (settings.method == Method::bnnr) {
    return 1;
  }
  return settings.method == Method::tspn ? settings.gamma / settings.beta : settings.gamma;
}

/// Unequal weights magnify a step's error: the more as p falls, and the longer the dual variable
/// takes to balance α. The usual error suits TSPN's defaults; the square is from random settings.
inline double slack(const Settings& settings) {
  if (settings.method != Method::tspn || settings.p == 1) {
    return 1;
  }
  const double curvature = std::min(1.0, settings.p / Settings(Method::tspn).p);
  return std::pow(curvature * std::min(1.0, settings.gamma / settings.alpha), 2);
}

/// Whether the matrix to threshold moves smoothly enough for a basis to follow it.
inline bool moves_smoothly(const Settings& settings) {
  // Under this β the dual variable outweighs the result, and so do its errors. TSPN needs more,
  // since its weights magnify the error that the round before left.
  const double least_beta = settings.method == Method::tspn ? 2 : 1;
  // Past the golden ratio ADMM need not converge: it swings, or grows beyond what floats hold.
  constexpr double longest_dual_step = 1.618;
  constexpr double least_slack = 1e-5;  // less asks for more digits than floats have
  return settings.beta >= least_beta && dual_step(settings) <= longest_dual_step &&
         slack(settings) >= least_slack;
}

}  // namespace mirlink::detail
