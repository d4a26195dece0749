/* The C interface, for R, MATLAB, Julia and Fortran. No exception leaves it. */
#pragma once

#include "mirlink/export.h"

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using, modernize-redundant-void-arg, performance-enum-size) */

/* Every function that can fail returns one of these. */
enum {
  MIRLINK_OK = 0,
  MIRLINK_NOT_CONVERGED = 1, /* a round reached max_iter; `out` holds its last iterate */
  MIRLINK_CANCELLED = 2,     /* from here on, `out` is untouched */
  MIRLINK_INVALID_ARGUMENT = 3,
  MIRLINK_OUT_OF_MEMORY = 4,
  MIRLINK_FAILED = 5
};
enum { MIRLINK_AMCSMMA = 0, MIRLINK_TSPN = 1, MIRLINK_BNNR = 2 };
enum { MIRLINK_FAST = 0, MIRLINK_EXACT = 1 };
enum { MIRLINK_COL_MAJOR = 0, MIRLINK_ROW_MAJOR = 1 };

/* The fields of mirlink::Settings (settings.hpp). */
typedef struct mirlink_settings {
  int method;
  int backend;
  int rounds;
  int rank;
  int retarget;
  int max_iter;
  double alpha;
  double beta;
  double gamma;
  double p;
  double tol1;
  double tol2;
} mirlink_settings;

/* Called after each step; `round` counts from 0 and `iteration` from 1. Return 0 to go on. */
typedef int (*mirlink_progress)(int round, int iteration, double change, void* context);

/* Fills `settings` with a method's published defaults. */
MIRLINK_API int mirlink_default_settings(int method, mirlink_settings* settings);

/* Completes `matrix` into `out`; all three arrays are rows x cols in `layout`. `mask` is not 0
 * where a cell is observed; without one, the cells that are not 0 are. `iterations` has room for
 * one count a round. `mask`, `iterations` and `progress` may be null. */
MIRLINK_API int mirlink_complete(int layout, int rows, int cols, const double* matrix,
                                 const unsigned char* mask, const mirlink_settings* settings,
                                 double* out, int* iterations, mirlink_progress progress,
                                 void* context);

/* Thresholds the singular values by `count` thresholds: one, or min(rows, cols). */
MIRLINK_API int mirlink_svt(int layout, int rows, int cols, const double* matrix,
                            const double* thresholds, int count, double* out);

/* Why this thread's last call did not return MIRLINK_OK; empty if it did. Valid until its next. */
MIRLINK_API const char* mirlink_error_message(void);

/* NOLINTEND(modernize-use-using, modernize-redundant-void-arg, performance-enum-size) */

#ifdef __cplusplus
}
#endif
