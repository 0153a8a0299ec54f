// What the language tests share.

#ifndef BACKHAUL_TEST_REVERSE_OFFLOAD_LANGUAGE_LANGUAGE_H
#define BACKHAUL_TEST_REVERSE_OFFLOAD_LANGUAGE_LANGUAGE_H

#pragma omp requires reverse_offload

#include "Expect.h"

#include <assert.h>
#include <omp.h>

/// assert, less the function's name: with -O0 -g, clang gives that a symbol
/// which ptxas rejects.
#define ENSURE(Condition)                                                      \
  ((Condition) ? (void)0 : __assert_fail(#Condition, __FILE__, __LINE__, ""))

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define ON_HOST(...) PRAGMA(omp target device(ancestor : 1) __VA_ARGS__)

/// A region that runs in place shares the mapped variables of the code round
/// it.
#define COPIED_OR_SHARED(Copied, Shared)                                       \
  (omp_is_initial_device() ? (Shared) : (Copied))

/// Calls a function from a kernel, from a kernel's host fallback, and directly.
#define RUN_EVERYWHERE(...)                                                    \
  do {                                                                         \
    for (int Offload = 0; Offload < 2; ++Offload) {                            \
      int OnDevice = -1;                                                       \
      PRAGMA(omp target if (Offload) map(from : OnDevice)) {                   \
        __VA_ARGS__();                                                         \
        OnDevice = !omp_is_initial_device();                                   \
      }                                                                        \
      EXPECT_EQ(OnDevice, Offload);                                            \
    }                                                                          \
    __VA_ARGS__();                                                             \
  } while (0)

#endif // BACKHAUL_TEST_REVERSE_OFFLOAD_LANGUAGE_LANGUAGE_H
