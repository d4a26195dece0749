#pragma once

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <limits>
#include <numeric>
#include <vector>

#include "basis.hpp"
#include "dense.hpp"
#include "knob.hpp"
#include "leading.hpp"
#include "ritz.hpp"

namespace mirlink::detail {

struct Accuracy {
  double subspace = 0;  ///< Frobenius error allowed from the basis lagging; smooth in time
  double rotation = 0;  ///< and from the small eigenproblem; noisy, so it must be smaller
  bool jumped = true;   ///< the matrix is not a small step from the last one
};

/// The partial decomposition: block power iteration, warm-started, one product a sweep.
///
/// A sweep multiplies the basis V by the matrix M, solves the small eigenproblem for X, and takes
/// the images M·V·X both as the factors of the result and as the next basis. Beyond the singular
/// values that survive, guard columns follow the largest that do not.
template <class T>
class Subspace {
 public:
  Storage<T> left;   ///< the result's factors; scratch during a sweep
  Storage<T> right;

  void forget() {
    basis_.forget();
    rank_ = 0;
    steps_ = 0;
  }

  [[nodiscard]] Index rank() const { return rank_; }

  /// The basis width that suits `rank` surviving values, of `limit` in all.
  static Index width_for(Index rank, Index limit) {
    const auto guards = static_cast<Index>(KNOB(gmin, 8) + (KNOB(gshare, 0.1) * static_cast<double>(rank)));
    return std::min(limit, rank + guards);
  }

  /// Continues from a full decomposition whose leading vectors are the columns of `right`.
  void adopt(Team& team, const std::vector<double>& values, Index rank) {
    rank_ = rank;
    sources_.clear();
    for (Index col = 0; col < right.cols(); ++col) {
      sources_.push_back({values[col], 1, col});
    }
    basis_.rebuild(team, right, sources_, false, left);
  }

  /// Thresholds the operand into `left` and `right`. The thresholds must not decrease. False where
  /// a full decomposition would be cheaper.
  bool shrink(Team& team, const Operand<T>& operand, const std::vector<double>& thresholds,
              const Accuracy& accuracy) {
    limit_ = std::min(operand.cells.rows(), operand.cells.cols());
    symmetric_ = operand.symmetric;
    const auto size = static_cast<double>(operand.cells.rows() * operand.cells.cols());
    // Costs are in multiply-adds of a matrix product, of which LAPACK's routines take this many.
    budget_ = (symmetric_ ? 8 : 24) * size * static_cast<double>(limit_);
    exposure_ = accuracy.jumped ? 0 : std::numeric_limits<double>::infinity();
    begin(team, operand.cells.cols(), thresholds, accuracy.jumped);

    double last_error = std::numeric_limits<double>::infinity();
    while (true) {
      const auto width = static_cast<double>(basis_.width());
      const double cost = (size * width * (symmetric_ ? 1 : 2)) + (width * width * (3 * static_cast<double>(right.rows()) + width));
      budget_ -= cost;
      if (budget_ < 0 || basis_.width() > widest(limit_) || !sweep(team, operand, accuracy)) {
        return false;
      }
      const Verdict verdict = judge(team, thresholds, accuracy);
      TRACE("  k %ld r %ld err %.2g tol %.2g hidden %.2g crowded %d\n", basis_.width(), rank_, verdict.error, accuracy.subspace, verdict.sweeps_to_expose, verdict.crowded);
      const bool done = !verdict.crowded && verdict.error <= accuracy.subspace && verdict.sweeps_to_expose <= 0;
      renew(team, verdict, done);
      if (done) {
        weigh(team, thresholds);
        return true;
      }
      if (verdict.crowded) {
        last_error = std::numeric_limits<double>::infinity();
        continue;
      }
      // Give up as soon as the rate shows that the budget will not do.
      const double rate = std::min(verdict.error / last_error, 0.9);
      if (std::isfinite(last_error) && cost * std::max(verdict.sweeps_to_expose, std::log(accuracy.subspace / verdict.error) / std::log(rate)) > 2 * budget_) {
        return false;
      }
      last_error = verdict.error;
    }
  }

  /// Past this a basis would take more memory than a full decomposition does.
  static Index widest(Index limit) { return std::max<Index>(4096, limit * 6 / 10); }

 private:
  struct Verdict {
    double error = 0;
    double sweeps_to_expose = 0;  ///< until a missing direction would have shown itself
    bool crowded = false;         ///< too few guards are left to trust the rank
    Index width = 0;              ///< for the next sweep
  };
  using Source = typename Basis<T>::Source;
  static constexpr double epsilon = std::numeric_limits<T>::epsilon();

  void begin(Team& team, Index rows, const std::vector<double>& thresholds, bool jumped) {
    const Stopwatch stopwatch(team.profile.rotate);
    if (basis_.width() == 0) {
      const auto finite = std::count_if(thresholds.begin(), thresholds.end(), [](double value) { return std::isfinite(value); });
      right.resize(rows, 0);
      sources_.assign(std::min({limit_, Index{32}, width_for(finite, limit_)}), Source());
      basis_.rebuild(team, right, sources_, false, left);
      stir(team, [](const Source&) { return true; }, 1);
    } else if (jumped) {
      basis_.velocity.all().setZero();
      stir(team, [&](const Source& source) { return source.image >= rank_ || source.image == Basis<T>::fresh; }, 1);
    } else if (++steps_ % 4 == 0) {
      // A direction that the basis lacks exactly would otherwise never appear.
      int left_to_stir = 2;
      stir(team, [&](const Source& source) { return source.image >= rank_ && source.value <= weakest_ && left_to_stir-- > 0; }, 0.1);
    }
  }

  template <class Chosen>
  void stir(Team& team, Chosen chosen, double size) {
    picked_.clear();
    picked_.reserve(limit_);
    for (Index col = 0; col < basis_.width(); ++col) {
      if (chosen(sources_[col]) && (basis_.width() < basis_.vectors.rows() || sources_[col].image == Basis<T>::fresh)) {
        picked_.push_back(col);
      }
    }
    basis_.stir(team, picked_, size);
  }

  Storage<T>& images() { return symmetric_ ? right : images_; }

  /// Leaves the Ritz values in `theta_` and their images in `right`, by falling magnitude.
  bool sweep(Team& team, const Operand<T>& operand, const Accuracy& accuracy) {
    const Index width = basis_.width();
    const Index rows = operand.cells.rows();
    {
      const Stopwatch stopwatch(team.profile.project);
      if (!basis_.measure(team, ritz_.gram)) {
        return false;
      }
    }
    {
      const Stopwatch stopwatch(team.profile.multiply);
      multiply<T>(team, operand, basis_.vectors.all(), left.resize(rows, width));
    }
    if (!project(team, accuracy.rotation)) {
      return false;
    }
    {
      const Stopwatch stopwatch(team.profile.rotate);
      order_by_magnitude(ritz_.values(), order_);
      theta_.resize(width);
      auto rotation = ritz_.projected.all();
      for_columns(team, width, [&](Index col) {
        theta_[col] = ritz_.values()[order_[col]];
        rotation.col(col) = ritz_.vectors().col(order_[col]);
      });
      multiply<T>(team, left.all(), Op::plain, rotation, images().resize(rows, width));
      const Index count = sizeof(T) < sizeof(double) ? std::min(width, leading_terms) : 0;
      multiply<T>(team, basis_.vectors.all(), Op::plain, rotation.leftCols(count), leading_.resize(operand.cells.cols(), count));
    }
    if (!symmetric_) {
      const Stopwatch stopwatch(team.profile.multiply);
      multiply<T>(team, operand.cells.all(), Op::transposed, images_.all(), right.resize(operand.cells.cols(), width));
    }
    return true;
  }

  /// Solves the small eigenproblem of the basis and its product, which is in `left`.
  bool project(Team& team, double tolerance) {
    const Stopwatch stopwatch(team.profile.project);
    const Index width = basis_.width();
    constexpr int last_pass = 3;
    for (int pass = 0;; ++pass) {
      symmetric_product<T>(team, symmetric_ ? basis_.vectors.all() : left.all(), left.all(), ritz_.projected.resize(width, width));
      const double cost = ritz_.find_clusters(team, !symmetric_, tolerance, pass == last_pass);
      budget_ -= 25 * cost;
      if (budget_ < 0 || !ritz_.solve_clusters(team)) {
        TRACE("    clusters %.0f failed\n", std::cbrt(cost));
        return false;
      }
      for (Storage<T>* columns : {&left, &basis_.vectors, &basis_.velocity}) {
        ritz_.rotate_clusters(team, columns->all());
      }
      const double error = ritz_.perturb(team);
      TRACE("    clusters %.0f ritz %.2g tol %.2g\n", std::cbrt(cost), error, tolerance);
      if (error <= tolerance || pass == last_pass) {
        return std::isfinite(error);
      }
      for (Storage<T>* columns : {&left, &basis_.vectors}) {
        multiply<T>(team, columns->all(), Op::plain, ritz_.vectors(), right.resize(columns->rows(), width));
        std::swap(*columns, right);
      }
      symmetric_product<T>(team, basis_.vectors.all(), basis_.vectors.all(), ritz_.gram.all());
    }
  }

  [[nodiscard]] double sigma(Index col) const {
    return symmetric_ ? std::abs(theta_[col]) : std::sqrt(std::max(theta_[col], 0.0));
  }

  /// Finds the rank, corrects the velocities and estimates the error of stopping here.
  Verdict judge(Team& team, const std::vector<double>& thresholds, const Accuracy& accuracy) {
    const Stopwatch stopwatch(team.profile.rotate);
    const Index width = basis_.width();
    const double noise = 30 * epsilon * sigma(0);
    const Index previous_rank = rank_;
    for (rank_ = 0; rank_ < width && sigma(rank_) > std::max(thresholds[rank_], noise);) {
      ++rank_;
    }
    norms_.resize(width);
    reach_.resize(width);
    residuals_.resize(width);
    for_columns(team, width, [&](Index col) {
      auto image = right.all().col(col);
      const double norm = vectorised([&] { return image.norm(); });
      const double theta = std::abs(theta_[col]);
      const double reach = symmetric_ ? norm : std::sqrt(norm);
      const bool kept = col < rank_;
      // A gain that falls to 0 at the threshold keeps the filter stable for every column.
      const double gain = kept && !accuracy.jumped ? KNOB(gain, 1.0) * (1 - (thresholds[col] / sigma(col))) : 0;
      const double moved = basis_.correct(order_[col], image.data(), static_cast<T>(kept ? 1 / theta_[col] : 0), static_cast<T>(gain));
      // Each bounds the part outside the basis: the first is blind below √ε, the second counts
      // the rotation inside it too.
      const double outside = std::max((norm - theta) * (norm + theta), 0.0);
      residuals_[col] = std::sqrt(kept ? std::min((outside / (theta * theta)) + epsilon, moved) : outside);
      norms_[col] = norm;
      reach_[col] = reach;
      if (!kept && reach <= noise) {  // the image is rounding error: keep the vector itself
        image = basis_.vectors.all().col(order_[col]);
        norms_[col] = image.norm();
      }
    });

    Verdict verdict;
    const Index guards = width - rank_;
    verdict.width = width_for(rank_, limit_);
    if (rank_ < previous_rank && !accuracy.jumped) {  // the columns that fall next are guards too
      verdict.width = std::max(std::min(limit_, rank_ + 8), verdict.width - (previous_rank - rank_));
    }
    if (width == basis_.vectors.rows()) {
      return verdict;  // the basis spans everything
    }
    verdict.crowded = guards < 3 && width < limit_;
    if (verdict.crowded) {
      const double excess = reach_[width - 1] / std::max(thresholds[width - 1], noise);
      verdict.width = std::min(limit_, static_cast<Index>(static_cast<double>(width) * std::clamp(excess, 1.5, 4.0)));
      exposure_ = 0;
      return verdict;
    }

    const double power = symmetric_ ? 1 : 2;
    const double tail = guards == 0 ? 0 : std::accumulate(reach_.begin() + rank_, reach_.end(), 0.0) / static_cast<double>(guards);
    double squares = 0;
    for (Index col = 0; col < rank_; ++col) {
      const double ratio = std::min(std::pow(tail / sigma(col), power), 0.999);
      squares += std::pow((sigma(col) - thresholds[col]) * residuals_[col] * ratio / (1 - ratio), 2);
    }
    if (guards > 0) {
      // A direction matters once it passes the next threshold, or displaces a value that survived.
      const double level = std::max(noise, rank_ == 0 ? thresholds[0] : std::min(thresholds[rank_], sigma(rank_ - 1)));
      for (Index col = rank_; col < width; ++col) {
        squares += std::pow(std::max(reach_[col] - level, 0.0), 2);
      }
      // A random guard holds √(guards/n) of any direction, and each sweep multiplies that.
      const double weakest = *std::min_element(reach_.begin() + rank_, reach_.end());
      const double gain = weakest <= noise ? 100 : power * std::log(level / weakest);
      const double needed = std::log(10 * std::sqrt(static_cast<double>(right.rows()) / static_cast<double>(guards)));
      exposure_ += std::max(gain, 0.0);
      verdict.sweeps_to_expose = (needed - exposure_) / std::max(gain, 1e-3);
    }
    verdict.error = std::sqrt(squares);
    return verdict;
  }

  /// Makes the next basis from the images: the survivors, the strongest guards, fresh columns.
  void renew(Team& team, const Verdict& verdict, bool done) {
    const Stopwatch stopwatch(team.profile.rotate);
    const Index width = basis_.width();
    // Growing by a column or two at a time would stir the basis at every step.
    const Index next = done ? (verdict.width > width + 3 ? verdict.width : std::min(width, verdict.width)) : std::max(width, verdict.width);
    picked_.resize(width);
    std::iota(picked_.begin(), picked_.end(), 0);
    std::sort(picked_.begin() + rank_, picked_.end(), [&](Index a, Index b) { return reach_[a] != reach_[b] ? reach_[a] > reach_[b] : a < b; });
    sources_.assign(next, Source());
    weakest_ = std::numeric_limits<double>::infinity();
    for (Index slot = 0; slot < std::min(next, width); ++slot) {
      const Index col = picked_[slot];
      sources_[slot] = {theta_[col], std::copysign(1 / norms_[col], theta_[col]), col, order_[col]};
    }
    basis_.rebuild(team, right, sources_, done, left);
    stir(team, [](const Source& source) { return source.image == Basis<T>::fresh; }, 1);
  }

  void weigh(Team& team, const std::vector<double>& thresholds) {
    const Stopwatch stopwatch(team.profile.rotate);
    const auto source = images().all();
    auto target = left.resize(source.rows(), rank_);
    for_columns(team, rank_, [&](Index col) {
      target.col(col) = source.col(col) * static_cast<T>(image_weight(theta_[col], sigma(col), thresholds[col]));
    });
    const Index count = std::min(rank_, leading_.cols());
    if (count > 0 && KNOB(polish, 1)) {
      weigh_leading<T>(leading_.all().leftCols(count), source.leftCols(count), symmetric_, thresholds, target.leftCols(count));
    }
  }

  Basis<T> basis_;
  Ritz<T> ritz_;
  Storage<T> images_, leading_;
  std::vector<Source> sources_;
  std::vector<Index> order_, picked_;
  std::vector<double> theta_, norms_, reach_, residuals_;
  bool symmetric_ = false;
  Index limit_ = 0;
  Index rank_ = 0;
  Index steps_ = 0;
  double budget_ = 0;
  double exposure_ = 0;
  double weakest_ = 1e300;
};

}  // namespace mirlink::detail
