#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "admm.hpp"

namespace mirlink::detail {

struct Problem {
  Input matrix;
  Mask mask;
  bool symmetric = false;
  bool dense_only = false;
};

/// The three methods, each the few lines that set up a round, in one working precision.
template <class T>
class Methods {
 public:
  Result run(Team& team, const Problem& problem, const Settings& settings,
             const Observer& observer) {
    iterate_.reset(problem.matrix.rows, problem.matrix.cols, problem.symmetric);
    iterate_.load(team, problem.matrix, problem.mask);
    threshold_.reset(problem.dense_only, true);
    truncation_.reset(problem.dense_only);
    Result result;
    result.converged = true;
    for (round_.index = 0; round_.index < settings.rounds && !result.cancelled; ++round_.index) {
      // BNNR is the plain round.
      round_.linear = {};
      round_.thresholds.assign(std::min(problem.matrix.rows, problem.matrix.cols),
                               1 / settings.beta);
      round_.trusted = static_cast<Index>(round_.thresholds.size());
      if (settings.method == Method::amcsmma) {
        set_up_amcsmma(team, problem, settings);
      } else if (settings.method == Method::tspn) {
        set_up_tspn(team, settings, round_.index > 0 && !problem.dense_only);
      }
      while (!run_round(team, iterate_, threshold_, round_, settings, observer, result)) {
        iterate_.restore_result();
        set_up_tspn(team, settings, false);
      }
    }
    return result;
  }

  /// Frees all but the result, to make room for its copy.
  void release_decompositions() {
    threshold_ = {};
    truncation_ = {};
    iterate_.operand = {};
  }

  void store(Team& team, Output out) const { iterate_.store(team, out); }

 private:
  void set_up_amcsmma(Team& team, const Problem& problem, const Settings& settings) {
    round_.linear = leading_directions(team, settings.rank);
    if (round_.index > 0 && settings.retarget) {
      iterate_.observe_result(team);
    } else if (round_.index > 0) {
      iterate_.load(team, problem.matrix, problem.mask);
    }
  }

  void set_up_tspn(Team& team, const Settings& settings, bool leading_only) {
    if (settings.p < 1) {
      Operand<T>& operand = iterate_.result_as_operand(team);
      // A later round's target has low rank. Values this far under their own threshold hardly ever
      // survive, so a bound stands for them, and the round starts again if one does.
      const double floor =
          leading_only ? std::pow(settings.p / (8 * settings.beta), 1 / (2 - settings.p)) : 0;
      round_.trusted = threshold_.singular_values(team, operand, floor, round_.thresholds);
      if (leading_only) {
        iterate_.save_result();
      }
      for (double& value : round_.thresholds) {
        value = settings.p * std::pow(value, settings.p - 1) / settings.beta;
      }
    }
    std::fill_n(round_.thresholds.begin(), settings.rank, 0);
  }

  /// U·Vᵀ over the result's `rank` leading singular vectors: its truncation, with unit values.
  Factors<T> leading_directions(Team& team, Index rank) {
    if (rank == 0) {
      return {};
    }
    cutoffs_.assign(round_.thresholds.size(), std::numeric_limits<double>::infinity());
    std::fill_n(cutoffs_.begin(), rank, 0);
    Operand<T>& operand = iterate_.result_as_operand(team);
    const double tolerance = rounding_error<T>(iterate_.result_norm(team));
    const Factors<T> truncated =
        truncation_.apply(team, operand, cutoffs_, {tolerance, tolerance, true});
    auto left = left_.resize(operand.cells.rows(), truncated.rank);
    auto right = right_.resize(operand.cells.cols(), truncated.rank);
    for (Index col = 0; col < truncated.rank; ++col) {
      left.col(col) = truncated.left->all().col(col).normalized();
      right.col(col) = truncated.right->all().col(col).normalized();
    }
    return {&left_, &right_, truncated.rank};
  }

  Iterate<T> iterate_;
  Threshold<T> threshold_;
  Threshold<T> truncation_;  ///< apart, so that the loop's basis carries over between rounds
  Round<T> round_;
  Storage<T> left_, right_;
  std::vector<double> cutoffs_;
};

}  // namespace mirlink::detail
