#include <algorithm>
#include <array>
#include <cstdio>
#include <exception>
#include <new>
#include <stdexcept>

#include "matrix.hpp"
#include "mirlink/complete.hpp"
#include "mirlink/mirlink.h"
#include "mirlink/svt.hpp"
#include "validate.hpp"

namespace {

using mirlink::Index;

// A fixed array, since reporting that memory ran out must not need any.
thread_local std::array<char, 512> message{};

int report(int status, const char* text) {
  std::snprintf(message.data(), message.size(), "%s", text);
  return status;
}

template <class Call>
int guarded(Call call) noexcept {
  try {
    return call();
  } catch (const std::invalid_argument& error) {
    return report(MIRLINK_INVALID_ARGUMENT, error.what());
  } catch (const std::bad_alloc&) {
    return report(MIRLINK_OUT_OF_MEMORY, "not enough memory");
  } catch (const std::exception& error) {
    return report(MIRLINK_FAILED, error.what());
  } catch (...) {
    return report(MIRLINK_FAILED, "the progress callback threw an exception");
  }
}

void require(bool holds, const char* text) {
  if (!holds) {
    throw std::invalid_argument(text);
  }
}

template <class T>
mirlink::View<T> view(int layout, T* data, Index rows, Index cols) {
  require(layout == MIRLINK_COL_MAJOR || layout == MIRLINK_ROW_MAJOR,
          "layout must be MIRLINK_COL_MAJOR or MIRLINK_ROW_MAJOR");
  return layout == MIRLINK_ROW_MAJOR ? mirlink::row_major(data, rows, cols)
                                     : mirlink::col_major(data, rows, cols);
}

mirlink::Settings defaults(int method) {
  require(method >= MIRLINK_AMCSMMA && method <= MIRLINK_BNNR,
          "method must be MIRLINK_AMCSMMA, MIRLINK_TSPN or MIRLINK_BNNR");
  return mirlink::Settings(static_cast<mirlink::Method>(method));
}

template <class From, class To>
void copy_numbers(const From& from, To& to) {
  to.rounds = from.rounds;
  to.rank = from.rank;
  to.retarget = static_cast<decltype(to.retarget)>(from.retarget);
  to.max_iter = from.max_iter;
  to.alpha = from.alpha;
  to.beta = from.beta;
  to.gamma = from.gamma;
  to.p = from.p;
  to.tol1 = from.tol1;
  to.tol2 = from.tol2;
}

mirlink::Settings converted(const mirlink_settings* given) {
  require(given != nullptr, "settings must not be null");
  require(given->backend == MIRLINK_FAST || given->backend == MIRLINK_EXACT,
          "backend must be MIRLINK_FAST or MIRLINK_EXACT");
  mirlink::Settings settings = defaults(given->method);
  settings.backend = static_cast<mirlink::Backend>(given->backend);
  copy_numbers(*given, settings);
  return settings;
}

}  // namespace

int mirlink_default_settings(int method, mirlink_settings* settings) {
  return guarded([&] {
    require(settings != nullptr, "settings must not be null");
    const mirlink::Settings published = defaults(method);
    settings->method = method;
    settings->backend = static_cast<int>(published.backend);
    copy_numbers(published, *settings);
    return report(MIRLINK_OK, "");
  });
}

int mirlink_complete(int layout, int rows, int cols, const double* matrix,
                     const unsigned char* mask, const mirlink_settings* settings, double* out,
                     int* iterations, mirlink_progress progress, void* context) {
  return guarded([&] {
    const mirlink::Input input = view(layout, matrix, rows, cols);
    const mirlink::Output output = view(layout, out, rows, cols);
    mirlink::detail::check_shapes(input, {}, output);
    // A bool may only hold 0 or 1, and callers' bytes hold anything.
    mirlink::detail::Buffer<bool> observed;
    if (mask != nullptr) {
      const Index cells = input.rows * input.cols;
      std::copy_n(mask, cells, observed.reserve(cells));
    }
    const mirlink::Result result =
        mirlink::complete(input, view(layout, observed.data(), rows, cols), output,
                          converted(settings), [&](const mirlink::Step& step) {
                            return progress == nullptr ||
                                   progress(step.round, step.iteration, step.change, context) == 0;
                          });
    if (iterations != nullptr) {
      std::fill_n(iterations, settings->rounds, 0);
      std::copy(result.iterations.begin(), result.iterations.end(), iterations);
    }
    if (result.cancelled) {
      return report(MIRLINK_CANCELLED, "the progress callback cancelled the solve");
    }
    return result.converged
               ? report(MIRLINK_OK, "")
               : report(MIRLINK_NOT_CONVERGED, "a round reached max_iter before it converged");
  });
}

int mirlink_svt(int layout, int rows, int cols, const double* matrix, const double* thresholds,
                int count, double* out) {
  return guarded([&] {
    require(thresholds != nullptr && count > 0, "thresholds must hold at least one number");
    mirlink::svt(view(layout, matrix, rows, cols), {thresholds, thresholds + count},
                 view(layout, out, rows, cols));
    return report(MIRLINK_OK, "");
  });
}

const char* mirlink_error_message() { return message.data(); }
