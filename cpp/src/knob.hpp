#pragma once
#include <cstdio>
#include <cstdlib>
#define KNOB(name, value)                                                                 \
  ([] {                                                                                   \
    static const double v = std::getenv(#name) ? std::atof(std::getenv(#name)) : (value); \
    return v;                                                                             \
  }())
#define TRACE(...)                                \
  do {                                            \
    if (KNOB(trace, 0)) std::printf(__VA_ARGS__); \
  } while (0)
