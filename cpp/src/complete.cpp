#include "mirlink/complete.hpp"

#include <algorithm>
#include <limits>

#include "methods.hpp"
#include "stability.hpp"
#include "validate.hpp"

namespace mirlink {
namespace {

bool dense_only(const Settings& settings, Index rows, Index cols) {
  return detail::runs_dense(settings.backend, rows, cols) || !detail::moves_smoothly(settings);
}

/// Floats resolve the relative change to about 1e-7; a finer stopping rule needs doubles.
bool needs_double(const Settings& settings, Index rows, Index cols) {
  const bool can_stop = settings.tol1 > 0 && settings.tol2 > 0;
  return dense_only(settings, rows, cols) ||
         (can_stop && (settings.tol1 < 1e-5 || settings.tol2 < 1e-6));
}

template <class T>
Result solve(detail::Team& team, detail::Methods<T>& methods, Input matrix, Mask mask, Output out,
             const Settings& settings, const Observer& observer) {
  const detail::Survey survey = detail::check_cells(team, matrix, mask, true);
  // A difference that the working precision would round away is no asymmetry.
  const bool symmetric = survey.asymmetry <= std::numeric_limits<T>::epsilon();
  const bool dense = dense_only(settings, matrix.rows, matrix.cols);
  Result result = methods.run(team, {matrix, mask, symmetric, dense}, settings, observer);
  if (std::min(matrix.rows, matrix.cols) > detail::keep_workspace_up_to) {
    methods.release_decompositions();
  }
  if (!result.cancelled) {
    methods.store(team, out);
  }
  return result;
}

}  // namespace

struct Solver::Workspace {
  detail::Methods<float> single;
  detail::Methods<double> twice;
};

Solver::Solver() : workspace_(std::make_unique<Workspace>()) {}
Solver::Solver(Solver&&) noexcept = default;
Solver& Solver::operator=(Solver&&) noexcept = default;
Solver::~Solver() = default;

Result Solver::complete(Input matrix, Mask mask, Output out, const Settings& settings,
                        const Observer& observer) {
  detail::check_shapes(matrix, mask, out);
  detail::check_settings(settings, std::min(matrix.rows, matrix.cols));
  detail::Team team(detail::useful_threads(matrix.rows, matrix.cols));
  Result result;
  {
    const detail::Stopwatch stopwatch(team.profile.total);
    result = needs_double(settings, matrix.rows, matrix.cols)
                 ? solve(team, workspace_->twice, matrix, mask, out, settings, observer)
                 : solve(team, workspace_->single, matrix, mask, out, settings, observer);
  }
  result.profile = team.profile;
  return result;
}

Result complete(Input matrix, Mask mask, Output out, const Settings& settings,
                const Observer& observer) {
  return Solver().complete(matrix, mask, out, settings, observer);
}

std::size_t workspace_bytes(Index rows, Index cols, bool symmetric, const Settings& settings) {
  const auto cells = static_cast<std::size_t>(rows) * static_cast<std::size_t>(cols);
  // The iterate, the operand, a full decomposition with its workspace, and the widest basis.
  const std::size_t copies = symmetric ? 9 : 16;
  return cells * copies * (needs_double(settings, rows, cols) ? sizeof(double) : sizeof(float));
}

}  // namespace mirlink
