// Private, firstprivate, lastprivate and linear variables, above all on
// combined constructs whose results come back through an explicit map.
//
// REQUIRES: gpu
// RUN: %cxx %{flags} -O0 %s -o %t-O0.exe
// RUN: %cxx %{flags} -O2 %s -o %t-O2.exe
// RUN: %{run-each}

#include "Checks.h"

#include <initializer_list>

struct Pair {
  int First;
  double Second;
};

#define VERIFY_LASTPRIVATE(...)                                                \
  for (int Count : {1, 2, 127, 128, 129, 5000, 300007}) {                      \
    int Scalar = -1, Array[3] = {};                                            \
    Pair Both = {};                                                            \
    PRAGMA(omp target __VA_ARGS__ lastprivate(Scalar, Array, Both)             \
               map(tofrom : Scalar, Array, Both))                              \
    for (int I = 0; I < Count; ++I) {                                          \
      Scalar = 3 * I;                                                          \
      Array[0] = Array[1] = Array[2] = I + 1;                                  \
      Both = {I, I + 0.5};                                                     \
    }                                                                          \
    VERIFY_EQ(Scalar, 3 * (Count - 1));                                        \
    VERIFY_EQ(Array[2], Count);                                                \
    VERIFY_EQ(Both.Second, Count - 0.5);                                       \
  }

DEFINE_CHECK(lastprivateInOneTeam) {
  VERIFY_LASTPRIVATE(parallel for);
  VERIFY_LASTPRIVATE(parallel for schedule(static, 3) num_threads(45));
  VERIFY_LASTPRIVATE(parallel for schedule(dynamic, 50));
  VERIFY_LASTPRIVATE(parallel for simd schedule(guided));
}

DEFINE_CHECK(lastprivateOnDistribute) {
  VERIFY_LASTPRIVATE(teams distribute);
  VERIFY_LASTPRIVATE(teams distribute num_teams(7) dist_schedule(static, 3));
  VERIFY_LASTPRIVATE(teams distribute simd);
}

DEFINE_CHECK(lastprivateOnCombinedLoop) {
  VERIFY_LASTPRIVATE(teams distribute parallel for);
  VERIFY_LASTPRIVATE(teams distribute parallel for num_teams(3)
                         thread_limit(45));
  VERIFY_LASTPRIVATE(teams distribute parallel for simd);
}

DEFINE_CHECK(lastprivateWithSchedules) {
  VERIFY_LASTPRIVATE(teams distribute parallel for schedule(static));
  VERIFY_LASTPRIVATE(teams distribute parallel for schedule(static, 3));
  VERIFY_LASTPRIVATE(teams distribute parallel for schedule(dynamic, 2));
  VERIFY_LASTPRIVATE(teams distribute parallel for num_teams(4)
                         dist_schedule(static, 200));
}

DEFINE_CHECK(lastprivateCounters) {
  int Row = -1;
  long Column = -1;
#pragma omp target teams distribute parallel for collapse(2)                   \
    lastprivate(Row, Column) map(tofrom : Row, Column)
  for (Row = 3; Row < 100; Row += 7)
    for (Column = 50; Column > 0; Column -= 4)
      VERIFY(Row % 7 == 3 && Column % 4 == 2);
  VERIFY_EQ(Row, 101);
  VERIFY_EQ(Column, -2);
}

DEFINE_CHECK(lastprivateOfEmptyLoop) {
  volatile int Zero = 0;
  int Count = Zero, Value = 42;
#pragma omp target parallel for firstprivate(Value) lastprivate(Value)         \
    map(tofrom : Count)
  for (int I = 0; I < Count; ++I)
    Value = I;
  VERIFY_EQ(Value, 42);
}

DEFINE_CHECK(lastprivateInInnerLoop) {
#pragma omp target teams distribute
  for (int Row = 1; Row < 400; ++Row) {
    int Last = -1, Section = 0;
#pragma omp parallel for lastprivate(Last)
    for (int I = 0; I < Row; ++I)
      Last = Row + I;
    VERIFY_EQ(Last, 2 * Row - 1);
#pragma omp parallel sections lastprivate(Section)
    {
      Section = 1;
#pragma omp section
      Section = Row + 2;
    }
    VERIFY_EQ(Section, Row + 2);
  }
}

DEFINE_CHECK(firstprivateOnCombinedLoop) {
  int Scalar = 5, Array[40] = {}, Scratch = 77;
  Pair Both = {1, 2};
  Array[39] = 9;
#pragma omp target teams distribute parallel for num_teams(6) thread_limit(50) \
    firstprivate(Scalar, Array, Both) private(Scratch)
  for (int I = 0; I < 10000; ++I) {
    // A thread's copies change together, whichever iterations it runs.
    Scratch = Scalar - 5;
    VERIFY(Scratch >= 0 && Scratch <= I);
    VERIFY_EQ(Array[39], 9 + Scratch);
    VERIFY_EQ(Both.Second, 2 + Scratch);
    ++Scalar, ++Array[39], ++Both.Second;
  }
  VERIFY_EQ(Scalar + Array[39] + Both.Second + Scratch, 5 + 9 + 2 + 77);
}

DEFINE_CHECK(firstprivateOfEachTeam) {
  int Scalar = 5, Array[40] = {};
#pragma omp target teams num_teams(300) thread_limit(33)                       \
    firstprivate(Scalar, Array)
  {
    int Team = omp_get_team_num();
    Scalar += Team;
    Array[7] += Team;
#pragma omp parallel firstprivate(Scalar)
    {
      Scalar += omp_get_thread_num();
#pragma omp barrier
      VERIFY_EQ(Scalar, 5 + Team + omp_get_thread_num());
      VERIFY_EQ(Array[7], Team);
    }
    VERIFY_EQ(Scalar, 5 + Team);
  }
}

DEFINE_CHECK(firstAndLastprivate) {
#pragma omp target teams num_teams(3) thread_limit(100)
  {
    int Value = 1000;
#pragma omp parallel for firstprivate(Value) lastprivate(Value)
    for (int I = 0; I < 60; ++I) {
      VERIFY_EQ(Value, 1000);
      if (I == 59)
        Value = 7;
    }
    VERIFY_EQ(Value, 7);
  }
}

/// Counts its copies, which must all be destroyed again.
struct Counted {
  int *Alive;
  explicit Counted(int *Alive) : Alive(Alive) { bump(*Alive); }
  Counted(const Counted &Other) : Counted(Other.Alive) {}
  ~Counted() { __atomic_fetch_sub(Alive, 1, __ATOMIC_RELAXED); }
};

DEFINE_CHECK(firstprivateObject) {
  int Alive = 0;
#pragma omp target map(Alive)
  {
    Counted Original(&Alive);
#pragma omp parallel num_threads(50) firstprivate(Original)
    {
#pragma omp barrier
      VERIFY_EQ(*Original.Alive, 1 + omp_get_num_threads());
#pragma omp barrier
    }
    VERIFY_EQ(Alive, 1);
  }
  VERIFY_EQ(Alive, 0);
}

#define VERIFY_LINEAR(...)                                                     \
  for (int Count : {1, 130, 5000}) {                                           \
    long Position = 10;                                                        \
    PRAGMA(omp target __VA_ARGS__ linear(Position : 3) map(tofrom : Position)) \
    for (int I = 0; I < Count; ++I) {                                          \
      VERIFY_EQ(Position, 10 + 3 * I);                                         \
      Position += 3;                                                           \
    }                                                                          \
    VERIFY_EQ(Position, 10 + 3 * Count);                                       \
  }

DEFINE_CHECK(linear) {
  VERIFY_LINEAR(parallel for);
  VERIFY_LINEAR(parallel for schedule(dynamic, 7) num_threads(70));
  VERIFY_LINEAR(parallel for simd);
  VERIFY_LINEAR(simd);
}

DEFINE_CHECK(linearCounter) {
  int I = -1;
#pragma omp target teams distribute parallel for simd linear(I : 2)            \
    map(tofrom : I)
  for (I = 1; I < 9000; I += 2)
    VERIFY_EQ(I % 2, 1);
  VERIFY_EQ(I, 9001);
}
