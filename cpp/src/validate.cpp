#include "validate.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <limits>
#include <sstream>
#include <stdexcept>

#include "mirlink/complete.hpp"

namespace mirlink::detail {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

template <class... Parts>
void require(bool holds, const Parts&... parts) {
  if (!holds) {
    std::ostringstream message;
    message << std::setprecision(std::numeric_limits<double>::digits10 + 1);
    (message << ... << parts);
    throw std::invalid_argument(message.str());
  }
}

void require_positive(const char* name, double value) {
  // Beyond these, ratios of two settings leave the range of a float.
  require(value >= 1e-9 && value <= 1e9, name, " must be positive, from 1e-9 to 1e9; got ", value);
}

template <class T>
void require_shape(const char* name, View<T> view, Input matrix) {
  require(view.rows == matrix.rows && view.cols == matrix.cols, name, " has shape ", view.rows,
          " x ", view.cols, " but matrix has shape ", matrix.rows, " x ", matrix.cols);
}

struct Cells {
  Input matrix;
  Mask mask;
  bool bounded = false;

  [[nodiscard]] bool observed(Index row, Index col) const {
    return mask.data != nullptr ? mask(row, col) : !bounded || matrix(row, col) != 0;
  }
  [[nodiscard]] double value(Index row, Index col) const {
    return mask.data == nullptr || mask(row, col) ? matrix(row, col) : 0;
  }
  [[nodiscard]] bool legal(double value) const {
    return bounded ? value >= 0 && value <= 1 : std::isfinite(value);
  }
  /// Infinite for a value that is not allowed.
  [[nodiscard]] double size(double value) const {
    return legal(value) ? std::abs(value) : infinity;
  }
};

// Cells are visited in squares, so that each and its mirror image are both in cache.
constexpr Index side = 32;

/// Surveys `side` rows from `top`; of a square matrix, their upper part and its mirror image.
Survey survey_strip(const Cells cells, Index top) {
  const Input matrix = cells.matrix;
  const bool square = matrix.rows == matrix.cols;
  const Cells mirror =
      square ? Cells{matrix.transposed(), cells.mask.transposed(), cells.bounded} : cells;
  Survey survey{0, square ? 0 : infinity};
  for (Index start = square ? top : 0; start < matrix.cols; start += side) {
    for (Index row = top; row < std::min(top + side, matrix.rows); ++row) {
      for (Index col = start; col < std::min(start + side, matrix.cols); ++col) {
        const double value = cells.value(row, col);
        const double image = mirror.value(row, col);
        const bool alike = cells.observed(row, col) == mirror.observed(row, col);
        survey.asymmetry = std::max(survey.asymmetry, alike ? std::abs(value - image) : infinity);
        survey.largest = std::max({survey.largest, cells.size(value), cells.size(image)});
      }
    }
  }
  return survey;
}

}  // namespace

void check_shapes(Input matrix, Mask mask, Output out) {
  require(matrix.rows > 0 && matrix.cols > 0, "matrix is empty: its shape is ", matrix.rows, " x ",
          matrix.cols);
  require(std::max(matrix.rows, matrix.cols) <= max_nodes, "matrix has shape ", matrix.rows, " x ",
          matrix.cols, ", past the limit of ", max_nodes, " nodes; it would need ",
          workspace_bytes(matrix.rows, matrix.cols, false, Settings()) / 1000000, " MB");
  require(matrix.data != nullptr && out.data != nullptr, "matrix and out must not be null");
  if (mask.data != nullptr) {
    require_shape("mask", mask, matrix);
  }
  require_shape("out", out, matrix);
}

void check_settings(const Settings& settings, Index singular_values) {
  require(settings.method <= Method::bnnr, "method must be amcsmma, tspn or bnnr");
  require(settings.backend <= Backend::exact, "solver must be fast or exact");
  require(settings.rounds >= 1, "rounds must be at least 1; got ", settings.rounds);
  require(settings.max_iter >= 1, "max_iter must be at least 1; got ", settings.max_iter);
  require(settings.rank >= 0 && settings.rank <= singular_values, "rank must be from 0 to ",
          singular_values, ", the matrix's shorter side; got ", settings.rank);
  require_positive("alpha", settings.alpha);
  require_positive("beta", settings.beta);
  require_positive("gamma", settings.gamma);
  require(settings.p > 0 && settings.p <= 1, "p must be above 0 and at most 1; got ", settings.p);
  require(settings.tol1 >= 0, "tol1 must be at least 0; got ", settings.tol1);
  require(settings.tol2 >= 0, "tol2 must be at least 0; got ", settings.tol2);
}

void check_settings(const SvtSettings& settings) {
  require(settings.backend <= Backend::exact, "solver must be fast or exact");
  require(settings.tolerance >= 1e-14 && settings.tolerance <= 0.1,
          "tolerance must be from 1e-14 to 0.1; got ", settings.tolerance);
}

void check_thresholds(const std::vector<double>& thresholds, Index singular_values) {
  const auto count = static_cast<Index>(thresholds.size());
  require(count == 1 || count == singular_values, "threshold must be one number or ",
          singular_values, ", one a singular value; got ", count);
  for (Index index = 0; index < count; ++index) {
    require(thresholds[index] >= 0, "threshold[", index, "] must be at least 0; got ",
            thresholds[index]);
  }
}

Survey check_cells(Team& team, Input matrix, Mask mask, bool bounded) {
  const Cells cells{matrix, mask, bounded};
  std::vector<Survey> strips((matrix.rows + side - 1) / side);
  team.run(static_cast<Index>(strips.size()),
           [&](Index strip, Index) { strips[strip] = survey_strip(cells, strip * side); });
  Survey whole;
  for (const Survey& strip : strips) {
    whole = {std::max(whole.largest, strip.largest), std::max(whole.asymmetry, strip.asymmetry)};
  }
  for (Index row = 0; std::isinf(whole.largest) && row < matrix.rows; ++row) {
    for (Index col = 0; col < matrix.cols; ++col) {
      require(cells.legal(cells.value(row, col)), "matrix[", row, ", ", col, "] is ",
              matrix(row, col),
              bounded ? "; observed values must be finite and lie in [0, 1]"
                      : "; values must be finite, not NaN or infinity");
    }
  }
  return whole;
}

}  // namespace mirlink::detail
