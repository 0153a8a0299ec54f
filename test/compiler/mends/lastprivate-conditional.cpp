// lastprivate(conditional:) leaves the value from the last iteration that
// assigned the variable, and the old value if none did.
//
// RUN: %cxx %s -Wall -Wextra -Werror -Wno-pass-failed -o %t
// RUN: env OMP_NUM_THREADS=4 %t
// RUN: %cxx %s -O0 -o %t.O0
// RUN: env OMP_NUM_THREADS=4 %t.O0

#include "Offload.h"

#define PRAGMA(...) _Pragma(#__VA_ARGS__)

constexpr int Count = 200, Unassigned = -7;

/// Iteration `Last` is the last that assigns. It is negative if none does.
static bool assigns(int I, int Last) { return I <= Last && I % 3 == Last % 3; }
static int resultFor(int Last) { return Last < 0 ? Unassigned : 1000 - Last; }

#define SEARCH(...)                                                            \
  PRAGMA(omp __VA_ARGS__ lastprivate(conditional : X))                         \
  for (int I = 0; I < Count; ++I)                                              \
    if (assigns(I, Last))                                                      \
      X = 1000 - I;

#define CHECK_SEARCH(...)                                                      \
  do {                                                                         \
    int X = Unassigned;                                                        \
    SEARCH(__VA_ARGS__)                                                        \
    EXPECT_EQ(X, resultFor(Last));                                             \
  } while (0)

static void combined(int Last) {
  CHECK_SEARCH(target parallel for map(X));
  CHECK_SEARCH(target parallel for num_threads(5) schedule(static, 1));
  CHECK_SEARCH(target parallel for simd map(X) num_threads(3));
  CHECK_SEARCH(target simd map(X));
  CHECK_SEARCH(target parallel for num_threads(4) if (target : Last < -1));
  CHECK_SEARCH(parallel for num_threads(4) schedule(nonmonotonic : dynamic));
}

template <typename T> struct Searcher {
  T X = Unassigned;

  void inOwnTeam(int Last) { SEARCH(parallel for)
  }
  void inOwnKernel(int Last) {
#pragma omp target
    SEARCH(parallel for)
  }
  void inCurrentTeam(int Last) { SEARCH(for schedule(static, 7))
  }
};

/// Teams run the same construct at the same time, and twice in a row.
static void inTeams(int Last) {
  constexpr int NumTeams = 6;
  Searcher<int> Results[NumTeams][3];
#pragma omp target teams distribute num_teams(NumTeams) thread_limit(64)
  for (int Team = 0; Team < NumTeams; ++Team) {
#pragma omp parallel
    {
      Results[Team][0].inCurrentTeam(Last - Team);
      Results[Team][1].inCurrentTeam(Last / 2 - Team);
    }
    Results[Team][2].inCurrentTeam(Last - Team);
  }
  for (int Team = 0; Team < NumTeams; ++Team) {
    EXPECT_EQ(Results[Team][0].X, resultFor(Last - Team));
    EXPECT_EQ(Results[Team][1].X, resultFor(Last / 2 - Team));
    EXPECT_EQ(Results[Team][2].X, resultFor(Last - Team));
  }
}

static void sections(int Which) {
  int X = Unassigned;
#pragma omp target map(X)
#pragma omp parallel sections num_threads(3) lastprivate(conditional : X)
  {
    if (Which >= 0)
      X = 0;
#pragma omp section
    if (Which >= 1)
      X = 1;
#pragma omp section
    if (Which >= 2)
      X = 2;
  }
  EXPECT_EQ(X, Which < 0 ? Unassigned : Which);
}

static void formsOfAssignment() {
  unsigned char Postfix = 10, Chained = 0;
  double Compound = 0.5;
  int Source = 4, Read = 0, Inner = 0, Sum = 0, Shadowed = -1, I, J;
  int Values[2] = {0, 0}, *Pointer = nullptr;
#pragma omp target map(Postfix, Chained, Compound, Read, Inner, Sum, Shadowed, \
                           Values, I)
  {
#pragma omp parallel for collapse(2) firstprivate(Postfix, Compound)           \
    lastprivate(conditional : Postfix, Chained, Compound, Pointer, Read)       \
    lastprivate(conditional : Inner, Sum, Shadowed, I)
    for (I = 9; I >= 0; --I)
      for (J = 0; J < 10; ++J) {
        if (I == 5 && J == 5) {
          Values[0] = Postfix++;
          ++(Chained = 1) *= 3;
          Compound += 2;
          Pointer = &Values[1];
#pragma omp atomic read
          Read = Source;
          Sum = 0;
#pragma omp simd reduction(+ : Sum)
          for (int K = 0; K < 4; ++K)
            Sum += K;
          continue;
        }
#pragma omp simd lastprivate(conditional : Inner) private(Shadowed)
        for (int K = 0; K < 4; ++K) {
          Shadowed = K;
          if (I > 2 && Shadowed < 2)
            Inner = 100 * I + 10 * J + K;
        }
      }
    *Pointer = 1;
  }
  EXPECT(Values[0] == 10 && Postfix == 11 && Chained == 6 && Compound == 2.5);
  EXPECT(Values[1] == 1 && Read == 4 && Sum == 6 && Shadowed == -1);
  EXPECT(Inner == 391 && I == -1);
}

static int X;

static void memberAndGlobal(int Last) {
  Searcher<long> Object;
#pragma omp target
  Object.inOwnTeam(Last);
  EXPECT_EQ(Object.X, resultFor(Last));
  Searcher<short> Launcher;
  Launcher.inOwnKernel(Last);
  EXPECT_EQ(Launcher.X, resultFor(Last));
  X = Unassigned;
  SEARCH(target parallel for map(X) num_threads(4))
  EXPECT_EQ(X, resultFor(Last));
}

int main() {
  // Clang's own scheme remembers the highest iteration of any earlier run.
  const int Lasts[] = {123, Count - 1, 40, -1, 0};
  for (int Last : Lasts) {
    combined(Last);
    inTeams(Last);
    memberAndGlobal(Last);
  }
  for (int Which = 2; Which >= -1; --Which)
    sections(Which);
  formsOfAssignment();
}
