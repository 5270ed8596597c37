#pragma once
#include <cstdlib>
#define tune(name, fallback)                                                     \
  ([] {                                                                          \
    static const double tuned_ =                                                 \
        std::getenv("T_" name) ? std::atof(std::getenv("T_" name)) : (fallback); \
    return tuned_;                                                               \
  }())
