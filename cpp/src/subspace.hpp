#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "sweep.hpp"

namespace mirlink::detail {

struct Accuracy {
  double subspace = 0;  ///< Frobenius error allowed from the basis lagging; smooth in time
  double rotation = 0;  ///< and from the small eigenproblem; noisy, so it must be smaller
  bool jumped = true;   ///< the matrix is not a small step from the last one
};

/// The warm-started partial decomposition: how wide the basis is, and how many sweeps it gets.
///
/// Beyond the singular values that survive, guard columns follow the largest that do not. They
/// show when the rank is about to grow, and whether a direction could be missing.
template <class T>
class Subspace {
 public:
  Sweep<T> sweep;  ///< holds the factors

  void forget() {
    basis_.forget();
    rank_ = 0;
    steps_ = 0;
  }

  [[nodiscard]] Index rank() const { return rank_; }

  /// The basis width that suits `rank` surviving values, of `limit` in all.
  static Index width_for(Index rank, Index limit) {
    return std::min(limit, rank + fewest_guards + (rank / 10));
  }

  /// Past this a large basis would take more memory than a full decomposition does.
  static Index widest(Index limit) { return std::max<Index>(4096, limit * 6 / 10); }

  /// Continues from a full decomposition whose leading vectors are the columns of `sweep.right`.
  void adopt(Team& team, Index rank) {
    rank_ = rank;
    sources_.clear();
    for (Index col = 0; col < sweep.right.cols(); ++col) {
      sources_.push_back({1, col});
    }
    basis_.rebuild(team, sweep.right, sources_, false, sweep.left);
  }

  /// Thresholds the operand into the sweep's factors. The thresholds must not decrease. False where
  /// a full decomposition would be cheaper.
  bool shrink(Team& team, const Operand<T>& operand, const std::vector<double>& thresholds,
              const Accuracy& accuracy) {
    limit_ = static_cast<Index>(thresholds.size());
    power_ = operand.symmetric ? 1 : 2;
    exposure_ = accuracy.jumped ? unseen : infinity;
    begin(team, operand.cells.cols(), thresholds, accuracy.jumped);

    // Costs are in multiply-adds of a matrix product; the budget is a full decomposition's.
    const auto rows = static_cast<double>(operand.cells.rows());
    const double cells = rows * static_cast<double>(operand.cells.cols());
    double budget = 12 * power_ * cells * static_cast<double>(limit_);
    for (double last_error = infinity;;) {
      const auto width = static_cast<double>(basis_.width());
      const double cost = width * ((power_ * cells) + (2 * rows * width));
      const double level = thresholds[std::min(rank_, limit_ - 1)];
      budget -= cost;
      if (budget < 0 || basis_.width() > widest(limit_) ||
          !sweep.run(team, operand, basis_, std::isfinite(level) ? level : 0, accuracy.rotation,
                     budget)) {
        return false;
      }
      const Verdict verdict = judge(team, thresholds, accuracy);
      const bool done = verdict.error <= accuracy.subspace && verdict.sweeps_to_expose <= 0;
      renew(team, verdict.width, done);
      if (done) {
        sweep.weigh(team, rank_, thresholds);
        return true;
      }
      if (std::isfinite(last_error) && std::isfinite(verdict.error)) {
        // Give up as soon as the rate shows that the budget will not do.
        const double rate = std::min(verdict.error / last_error, 0.9);
        const double sweeps = std::log(accuracy.subspace / verdict.error) / std::log(rate);
        if (cost * std::max(verdict.sweeps_to_expose, sweeps) > 2 * budget) {
          return false;
        }
      }
      last_error = verdict.error;
    }
  }

 private:
  struct Verdict {
    Index width = 0;              ///< for the next sweep
    double error = 0;             ///< infinite where too few guards are left to trust the rank
    double sweeps_to_expose = 0;  ///< until a missing direction would have shown itself
  };
  struct Column {
    double norm = 0;      ///< of its image
    double reach = 0;     ///< the singular value that this norm proves to exist
    double residual = 0;  ///< how far a survivor moved out of the basis
  };
  using Source = typename Basis<T>::Source;

  static constexpr Index fewest_guards = 8;
  static constexpr double infinity = std::numeric_limits<double>::infinity();
  static constexpr double unseen = -1;

  void begin(Team& team, Index rows, const std::vector<double>& thresholds, bool jumped) {
    const Stopwatch stopwatch(team.profile.rotate);
    if (basis_.width() == 0) {
      const auto possible = std::lower_bound(thresholds.begin(), thresholds.end(), infinity);
      sources_.assign(std::min<Index>(32, width_for(possible - thresholds.begin(), limit_)), {});
      sweep.right.resize(rows, 0);
      basis_.rebuild(team, sweep.right, sources_, false, sweep.left);
      basis_.stir(team, basis_.width(), 1);
      return;
    }
    const Index guards = basis_.width() < rows ? basis_.width() - rank_ : 0;
    if (jumped) {
      basis_.velocity.all().setZero();
      basis_.stir(team, guards, 1);
    } else if (++steps_ % 4 == 0) {
      // A direction that the basis lacks exactly would otherwise never appear.
      basis_.stir(team, std::min<Index>(guards, 2), 0.1);
    }
  }

  /// Finds the rank, corrects the velocities and estimates the error of stopping here.
  Verdict judge(Team& team, const std::vector<double>& thresholds, const Accuracy& accuracy) {
    const Stopwatch stopwatch(team.profile.rotate);
    const Index width = basis_.width();
    const Index previous_rank = std::exchange(rank_, 0);
    while (rank_ < width && sweep.sigma(rank_) > std::max(thresholds[rank_], sweep.noise())) {
      ++rank_;
    }
    columns_.resize(width);
    for_columns(team, width, [&](Index col) { examine(col, thresholds[col], accuracy.jumped); });

    Verdict verdict{width_for(rank_, limit_)};
    if (width - rank_ < 3 && width < limit_) {
      const double excess = columns_.back().reach / std::max(thresholds[width - 1], sweep.noise());
      const double wider = static_cast<double>(width) * std::clamp(excess, 1.5, 4.0);
      exposure_ = unseen;
      return {std::min(limit_, static_cast<Index>(wider)), infinity};
    }
    if (width < basis_.vectors.rows()) {  // else the basis spans everything
      estimate(thresholds, verdict);
    }
    if (verdict.error > accuracy.subspace * 0.5) {
      verdict.width = std::max(verdict.width, width);
    } else if (rank_ < previous_rank && !accuracy.jumped) {
      // The columns that will fall next are guards too.
      verdict.width = std::max(std::min(limit_, rank_ + fewest_guards),
                               verdict.width - (previous_rank - rank_));
    }
    return verdict;
  }

  void examine(Index col, double threshold, bool jumped) {
    const auto image = sweep.right.all().col(col);
    const double norm = norm_of(image.data(), image.size());
    columns_[col] = {norm, sweep.to_sigma(norm)};
    if (col >= rank_) {
      return;
    }
    // A gain that falls to 0 at the threshold keeps the filter stable for every column.
    const double gain = jumped ? 0 : 1 - (threshold / sweep.sigma(col));
    const double theta = sweep.theta(col);
    const double moved = sweep.origin(col) == Basis<T>::fresh
                             ? 1
                             : basis_.correct(sweep.origin(col), image.data(),
                                              static_cast<T>(1 / theta), static_cast<T>(gain));
    // Each bounds the squared part outside the basis: `outside` is blind below ε, and `moved`
    // counts the rotation inside it too.
    const double outside = std::max(std::pow(norm / theta, 2) - 1, 0.0);
    columns_[col].residual =
        std::sqrt(std::min(outside + std::numeric_limits<T>::epsilon(), moved));
  }

  void estimate(const std::vector<double>& thresholds, Verdict& verdict) {
    const Index width = basis_.width();
    const auto guards = static_cast<double>(width - rank_);
    if (rank_ == width) {  // it is all of a wide matrix's rank, and one more sweep is exact
      verdict.sweeps_to_expose = std::exchange(exposure_, 0) == unseen ? 1 : 0;
      return;
    }
    // A direction matters once it passes the next threshold, or displaces a value that survived.
    const double displaced = rank_ == 0 ? infinity : sweep.sigma(rank_ - 1);
    const double level = std::max(sweep.noise(), std::min(thresholds[rank_], displaced));
    double squares = 0;
    double tail = 0;
    double weakest = infinity;
    for (Index col = rank_; col < width; ++col) {
      squares += std::pow(std::max(columns_[col].reach - level, 0.0), 2);
      tail += columns_[col].reach / guards;
      weakest = std::min(weakest, columns_[col].reach);
    }
    // What a survivor has yet to move is a geometric series in the tail over its value.
    for (Index col = 0; col < rank_; ++col) {
      const double ratio = std::min(tail / sweep.sigma(col), 0.999);
      const double lag = columns_[col].residual * ratio / (1 - std::pow(ratio, power_));
      squares += std::pow((sweep.sigma(col) - thresholds[col]) * lag, 2);
    }
    verdict.error = std::sqrt(squares);

    // Random guards hold √(guards/n) of any direction. Each sweep but the first, which sees them as
    // they were drawn, multiplies that; ten times over is enough.
    const double gain = weakest <= sweep.noise() ? 100 : power_ * std::log(level / weakest);
    const double needed =
        std::log(10 * std::sqrt(static_cast<double>(sweep.right.rows()) / guards));
    exposure_ = exposure_ == unseen ? 0 : exposure_ + std::max(gain, 0.0);
    verdict.sweeps_to_expose = (needed - exposure_) / std::max(gain, 1e-3);
  }

  /// Makes the next basis from the images: the survivors, the strongest guards, fresh columns.
  void renew(Team& team, Index wanted, bool done) {
    const Stopwatch stopwatch(team.profile.rotate);
    const Index width = basis_.width();
    // Growing by a column or two at a time would stir the basis at every step.
    const Index settled = wanted > width + 3 ? wanted : std::min(width, wanted);
    const Index next = done ? settled : std::max(width, wanted);
    order_.resize(width);
    std::iota(order_.begin(), order_.end(), 0);
    std::sort(order_.begin() + rank_, order_.end(), [&](Index a, Index b) {
      return columns_[a].reach != columns_[b].reach ? columns_[a].reach > columns_[b].reach : a < b;
    });
    sources_.assign(next, {});
    Index used = 0;
    for (; used < std::min(next, width); ++used) {
      const Index col = order_[used];
      if (col >= rank_ && columns_[col].reach <= sweep.noise()) {
        break;  // an image that is only rounding error gives way to a fresh column
      }
      sources_[used] = {std::copysign(1 / columns_[col].norm, sweep.theta(col)), col,
                        col < rank_ ? sweep.origin(col) : Basis<T>::fresh};
    }
    basis_.rebuild(team, sweep.right, sources_, done, sweep.left);
    basis_.stir(team, next - used, 1);
  }

  Basis<T> basis_;
  std::vector<Source> sources_;
  std::vector<Column> columns_;
  std::vector<Index> order_;
  Index limit_ = 0;  ///< how many singular values there are
  Index rank_ = 0;
  Index steps_ = 0;
  double power_ = 1;     ///< products a sweep
  double exposure_ = 0;  ///< the log of how much a missing direction has been magnified
};

}  // namespace mirlink::detail
