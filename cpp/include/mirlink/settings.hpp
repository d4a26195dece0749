#pragma once

#include <cstdint>

#include "mirlink/view.hpp"

namespace mirlink {

/// The most rows or columns that a matrix may have; LAPACK's 32-bit workspace sizes end near here.
inline constexpr Index max_nodes = 20000;

enum class Method : std::uint8_t { amcsmma, tspn, bnnr };

enum class Backend : std::uint8_t {
  fast,   ///< follows the leading singular vectors from step to step
  exact,  ///< one full float64 decomposition a step
};

/// Constructing it gives a method's published defaults; this is their one home.
struct Settings {
  explicit Settings(Method chosen = Method::amcsmma)
      : method(chosen),
        rounds(chosen == Method::bnnr ? 1 : 3),
        beta(chosen == Method::tspn ? 2 : 10) {}

  Method method;
  Backend backend = Backend::fast;
  int rounds;
  int rank = 1;          ///< leading singular values that go unpenalised (AMCSMMA, TSPN)
  double alpha = 1;      ///< weight of the observed cells
  double beta;           ///< ADMM penalty
  double gamma = 1;      ///< dual step (AMCSMMA, TSPN)
  double p = 0.8;        ///< Schatten exponent (TSPN)
  bool retarget = true;  ///< AMCSMMA: a round fits the last result; false refits the input
  int max_iter = 300;    ///< steps a round
  double tol1 = 2e-3;    ///< a round stops once the relative change is at most this...
  double tol2 = 1e-5;    ///< ...and differs from the previous step's by at most this
};

}  // namespace mirlink
