/* Reads "rows cols" and a matrix from standard input, and prints its AMCSMMA completion. */
#include <mirlink/mirlink.h>
#include <stdio.h>
#include <stdlib.h>

static int count_step(int round, int iteration, double change, void* steps) {
  (void)round, (void)iteration, (void)change;
  ++*(int*)steps;
  return 0; /* anything else would cancel */
}

static int read_number(double* number) {
  char word[64];
  char* end = word;
  if (scanf("%63s", word) == 1) {
    *number = strtod(word, &end);
  }
  return end != word && *end == '\0';
}

static int read_size(void) {
  double size = 0;
  return read_number(&size) && size >= 1 && size <= 20000 ? (int)size : 0;
}

static int fail(const char* message, double* matrix) {
  fprintf(stderr, "%s\n", message);
  free(matrix);
  return 1;
}

int main(void) {
  const int rows = read_size();
  const int cols = read_size();
  const size_t cells = (size_t)rows * (size_t)cols;
  double* matrix = cells > 0 ? calloc(cells, sizeof(double)) : NULL;
  if (matrix == NULL) {
    return fail("expected rows and cols, of a size that fits in memory", matrix);
  }
  for (size_t cell = 0; cell < cells; ++cell) {
    if (!read_number(&matrix[cell])) {
      return fail("expected rows x cols numbers", matrix);
    }
  }

  mirlink_settings settings;
  mirlink_default_settings(MIRLINK_AMCSMMA, &settings);
  int steps = 0;
  if (mirlink_complete(MIRLINK_ROW_MAJOR, rows, cols, matrix, NULL, &settings, matrix, NULL,
                       count_step, &steps) > MIRLINK_NOT_CONVERGED) {
    return fail(mirlink_error_message(), matrix);
  }

  fprintf(stderr, "%d steps\n", steps);
  for (size_t cell = 0; cell < cells; ++cell) {
    printf("%.17g%c", matrix[cell], (cell + 1) % (size_t)cols == 0 ? '\n' : ' ');
  }
  free(matrix);
  return 0;
}
