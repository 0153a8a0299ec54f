// A combined `target` gives the host the final values of its lastprivate and
// linear variables. Each expected value is that of a sequential run.
//
// RUN: %cxx %s -Wall -Wextra -Werror -Wno-pass-failed -o %t
// RUN: env OMP_NUM_THREADS=4 %t
// RUN: %cxx %s -O0 -g -o %t.O0
// RUN: env OMP_NUM_THREADS=4 %t.O0

#include "Offload.h"

#include <initializer_list>

#define PRAGMA(...) _Pragma(#__VA_ARGS__)

constexpr int Count = 1000, Start = 5;

#define CHECK_LAST(X, ...)                                                     \
  X = Start;                                                                   \
  PRAGMA(omp target __VA_ARGS__ lastprivate(X))                                \
  for (int I = 0; I < Count; ++I)                                              \
    X = 3 * I;                                                                 \
  PRAGMA(omp taskwait)                                                         \
  EXPECT(X == 3 * (Count - 1))

#define CHECK_LINEAR(X, ...)                                                   \
  X = Start;                                                                   \
  PRAGMA(omp target __VA_ARGS__ linear(X : 2))                                 \
  for (int I = 0; I < Count; ++I)                                              \
    X += 2;                                                                    \
  EXPECT(X == Start + 2 * Count)

static void constructs() {
  int X;
  CHECK_LAST(X, teams distribute parallel for);
  CHECK_LAST(X, teams distribute parallel for simd);
  CHECK_LAST(X, teams distribute);
  CHECK_LAST(X, parallel for);
  CHECK_LAST(X, simd);
  CHECK_LAST(X, parallel for if (target : false));
  CHECK_LAST(X, parallel for nowait);
  CHECK_LAST(X, parallel for nowait firstprivate(X));
  CHECK_LAST(X, parallel for map(from : X));
  CHECK_LINEAR(X, parallel for);
  CHECK_LINEAR(X, simd);

#pragma omp target teams loop lastprivate(X)
  for (X = 0; X < Count; ++X)
    ;
  EXPECT_EQ(X, Count);
}

static long Global;

template <typename T> static void kindsOfVariable(T &Reference) {
  CHECK_LAST(Reference, teams distribute parallel for);
  CHECK_LAST(Global, teams distribute parallel for);
  CHECK_LINEAR(Global, parallel for);
  [&] { CHECK_LAST(Reference, parallel for); }();

  T Pair[2] = {Start, Start};
#pragma omp target parallel for firstprivate(Pair) lastprivate(Pair)
  for (int I = 0; I < Count; ++I)
    Pair[1] = Pair[0] + I;
  EXPECT(Pair[0] == Start && Pair[1] == Start + Count - 1);
}

struct Members {
  int Before = 1, X = 0, After = 2;

  void check() {
    CHECK_LAST(X, teams distribute parallel for);
    CHECK_LAST(X, parallel for map(X));
    CHECK_LINEAR(X, parallel for);

    // The kernel maps the members on both sides of X too.
    X = Start;
#pragma omp target parallel for linear(X)
    for (int I = 0; I < Count; ++I)
      X += After - Before;
    EXPECT_EQ(X, Start + Count);

    for (int Last : {-1, 77}) {
      X = Start;
#pragma omp target parallel for lastprivate(conditional : X)
      for (int I = 0; I < Count; ++I)
        if (I <= Last)
          X = I;
      EXPECT_EQ(X, Last < 0 ? Start : Last);
    }
  }
};

/// As for any mapped variable, the value stays on the device while the
/// variable is present.
static void presentVariable() {
  int X = Start;
#pragma omp target data map(X)
  {
#pragma omp target parallel for lastprivate(X)
    for (int I = 0; I < Count; ++I)
      X = I;
    EXPECT_EQ(X, Start);
  }
  EXPECT_EQ(X, Count - 1);
}

static void linearPointer() {
  static int Values[Count];
  int *Next = Values;
#pragma omp target data map(Values)
#pragma omp target parallel for linear(Next)
  for (int I = 0; I < Count; ++I)
    *Next++ = I;
  for (int I = 0; I < Count; ++I)
    EXPECT_EQ(Values[I], I);
}

int main() {
  constructs();
  double Real;
  kindsOfVariable(Real);
  Members().check();
  presentVariable();
  linearPointer();
}
