#include "mirlink/svt.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "threshold.hpp"
#include "tiles.hpp"
#include "validate.hpp"

namespace mirlink {
namespace {

template <class T>
class Series {
 public:
  Index apply(detail::Team& team, Input matrix, const std::vector<double>& thresholds, Output out,
              const SvtSettings& settings) {
    const detail::Survey survey = detail::check_cells(team, matrix, {}, false);
    const bool symmetric = survey.asymmetry <= std::numeric_limits<T>::epsilon() * survey.largest;
    if (matrix.rows != operand_.cells.rows() || matrix.cols != operand_.cells.cols() ||
        symmetric != operand_.symmetric) {
      threshold_.reset(detail::runs_dense(settings.backend, matrix.rows, matrix.cols));
      tiling_.reset(matrix.rows, matrix.cols, symmetric);
      operand_.cells.resize(matrix.rows, matrix.cols);
      operand_.symmetric = symmetric;
    }
    // Cells near 1 keep squares in range; a power of two changes no digit.
    const double scale = survey.largest > 1e-300 ? std::exp2(std::ilogb(survey.largest)) : 1;
    const double error = settings.tolerance * std::max(load(team, matrix, 1 / scale), 1.0);
    scaled_.resize(std::min(matrix.rows, matrix.cols));
    for (std::size_t index = 0; index < scaled_.size(); ++index) {
      scaled_[index] = thresholds[std::min(index, thresholds.size() - 1)] / scale;
    }
    const auto factors = threshold_.apply(team, operand_, scaled_, {error / 2, error / 2, true});
    tiling_.each_product(team, factors, [&](const detail::Tile& tile, Index, const T* cells) {
      tiling_.unpack(tile, cells, out, scale);
    });
    return factors.rank;
  }

 private:
  /// Fills the operand and returns its Frobenius norm.
  double load(detail::Team& team, Input matrix, double factor) {
    squares_.assign(tiling_.count(), 0);
    tiling_.each(team, [&](const detail::Tile& tile, Index index) {
      auto cells = operand_.cells.all().block(tile.rows.start, tile.cols.start, tile.rows.size,
                                              tile.cols.size);
      detail::Tiling<T>::for_cells(
          tile, matrix.row_stride <= matrix.col_stride, [&](Index row, Index col) {
            cells(row, col) =
                static_cast<T>(factor * matrix(tile.rows.start + row, tile.cols.start + col));
          });
      squares_[index] = cells.squaredNorm() * (tile.mirrored ? 2 : 1);
    });
    return std::sqrt(std::accumulate(squares_.begin(), squares_.end(), 0.0));
  }

  detail::Operand<T> operand_;
  detail::Tiling<T> tiling_;
  detail::Threshold<T> threshold_;
  std::vector<double> scaled_, squares_;
};

}  // namespace

struct Thresholder::Workspace {
  SvtSettings settings;
  Series<float> single;
  Series<double> twice;
};

Thresholder::Thresholder(const SvtSettings& settings) : workspace_(std::make_unique<Workspace>()) {
  detail::check_settings(settings);
  workspace_->settings = settings;
}

Thresholder::Thresholder(Thresholder&&) noexcept = default;
Thresholder& Thresholder::operator=(Thresholder&&) noexcept = default;
Thresholder::~Thresholder() = default;

Index Thresholder::apply(Input matrix, const std::vector<double>& thresholds, Output out) {
  detail::check_shapes(matrix, {}, out);
  detail::check_thresholds(thresholds, std::min(matrix.rows, matrix.cols));
  detail::Team team(detail::useful_threads(matrix.rows, matrix.cols));
  const SvtSettings& settings = workspace_->settings;
  constexpr double within_reach_of_floats = 1e-5;
  if (settings.tolerance >= within_reach_of_floats &&
      !detail::runs_dense(settings.backend, matrix.rows, matrix.cols)) {
    return workspace_->single.apply(team, matrix, thresholds, out, settings);
  }
  return workspace_->twice.apply(team, matrix, thresholds, out, settings);
}

}  // namespace mirlink
