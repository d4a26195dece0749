#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "iterate.hpp"
#include "mirlink/result.hpp"
#include "mirlink/settings.hpp"
#include "stability.hpp"
#include "threshold.hpp"

namespace mirlink::detail {

/// What a method decides about a round, besides its target and mask.
template <class T>
struct Round {
  int index = 0;
  Factors<T> linear;               ///< G
  std::vector<double> thresholds;  ///< w/β
  Index trusted = 0;               ///< thresholds beyond this many are only lower bounds
};

/// The least error worth asking for, of a matrix whose norm is `size`.
template <class T>
double rounding_error(double size) {
  return (30 * std::numeric_limits<T>::epsilon() * size) + 1e-30;
}

/// How exact the next thresholding must be, given how far the last step moved the iterate.
template <class T>
Accuracy accuracy_for(int iteration, double moved, double size, Index nodes, bool may_stop,
                      double slack) {
  // Errors spread over the rows, so this much keeps a cell's error near a thousandth.
  const double affordable = 2e-3 * std::sqrt(static_cast<double>(nodes));
  const double rounding = rounding_error<T>(size);
  // The stopping rule reads `moved`, so errors must stay small beside it too.
  const double lag = std::min(affordable, 0.2 * moved);
  const double noise = std::min(affordable / 2, (may_stop ? 0.003 : 0.02) * moved);
  return {std::max(rounding, slack * lag), std::max(rounding, slack * noise), iteration == 1};
}

/// The one ADMM loop. Appends the round to `result`, unless it needed a threshold that it cannot
/// trust: then it returns false.
template <class T>
bool run_round(Team& team, Iterate<T>& iterate, Threshold<T>& threshold, const Round<T>& round,
               const Settings& settings, const Observer& observer, Result& result) {
  std::vector<double>& history = result.history.emplace_back();
  history.reserve(std::min(settings.max_iter, 4096));
  const Index nodes = std::min(iterate.operand.cells.rows(), iterate.operand.cells.cols());
  double size = iterate.begin_round(team, round.linear, settings.alpha, settings.beta);
  double moved = size;
  double last_change = 1;
  bool converged = false;
  bool may_stop = false;
  for (int iteration = 1; iteration <= settings.max_iter && !converged && !result.cancelled;
       ++iteration) {
    const Factors<T> thresholded =
        threshold.apply(team, iterate.operand, round.thresholds,
                        accuracy_for<T>(iteration, moved, size, nodes, may_stop, slack(settings)));
    if (thresholded.rank > round.trusted) {
      result.history.pop_back();
      return false;
    }
    const auto norms = iterate.advance(team, thresholded, dual_step(settings));
    const double change = size > 0 ? norms.change / size : norms.change;
    const double drift = std::abs(change - last_change) / std::max(1.0, last_change);
    converged = change <= settings.tol1 && drift <= settings.tol2;
    may_stop = change <= 1.05 * settings.tol1 && drift <= 1.5 * settings.tol2;
    history.push_back(change);
    last_change = change;
    moved = norms.change;
    size = norms.size;
    result.cancelled =
        observer && !observer({round.index, settings.rounds, iteration, change, thresholded.rank});
  }
  result.iterations.push_back(static_cast<int>(history.size()));
  result.converged = result.converged && converged && !result.cancelled;
  return true;
}

}  // namespace mirlink::detail
