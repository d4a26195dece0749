#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "mirlink/complete.hpp"

/// A smooth matrix in [0, 1] with holes, row by row; symmetric where it is square.
struct Problem {
  mirlink::Index rows;
  mirlink::Index cols;
  std::vector<double> cells;

  Problem(mirlink::Index row_count, mirlink::Index col_count) : rows(row_count), cols(col_count) {
    for (mirlink::Index row = 0; row < rows; ++row) {
      for (mirlink::Index col = 0; col < cols; ++col) {
        const double distance =
            std::abs(std::sin(static_cast<double>(row)) - std::sin(static_cast<double>(col)));
        cells.push_back(((row * col) + row + col) % 7 == 3 ? 0 : std::exp(-4 * distance));
      }
    }
  }

  [[nodiscard]] mirlink::Input input() const {
    return mirlink::row_major(cells.data(), rows, cols);
  }

  [[nodiscard]] std::vector<double> solved(const mirlink::Settings& settings,
                                           const mirlink::Observer& observer = {}) const {
    std::vector<double> out(cells.size(), -1);
    mirlink::complete(input(), {}, mirlink::row_major(out.data(), rows, cols), settings, observer);
    return out;
  }
};

inline mirlink::Settings steps(int count, mirlink::Method method = mirlink::Method::amcsmma,
                               mirlink::Backend backend = mirlink::Backend::fast) {
  mirlink::Settings settings(method);
  settings.backend = backend;
  settings.max_iter = count;
  settings.tol1 = settings.tol2 = 0;
  return settings;
}

inline double largest_difference(const std::vector<double>& a, const std::vector<double>& b) {
  double largest = 0;
  for (std::size_t index = 0; index < a.size(); ++index) {
    const double difference = std::abs(a[index] - b[index]);
    largest = std::max(largest, std::isnan(difference) ? HUGE_VAL : difference);
  }
  return largest;
}
