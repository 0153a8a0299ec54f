// Host threads map the same and different data at once.
//
// RUN: %cc %s -o %t
// RUN: %t 200

#include "Offload.h"

enum { Threads = 8 };
static int Rounds;

/// The mapping comes and goes; no copy in may overtake a copy out.
static void sameScalar(void) {
  int Total = 0;
#pragma omp parallel for num_threads(Threads)
  for (int I = 0; I < Threads * Rounds; ++I) {
#pragma omp target map(tofrom : Total)
#pragma omp atomic update
    ++Total;
  }
  EXPECT_EQ(Total, (long)Threads * Rounds);
  EXPECT(!isPresent(&Total));
}

/// A thread that finds the table present must also find it filled.
static void sameTable(void) {
  enum { Size = 1 << 16 };
  static int Table[Size];
  for (int Round = 0; Round < Rounds / 10; ++Round) {
    Table[0] = Table[Size - 1] = Round;
#pragma omp parallel num_threads(Threads)
    {
      int Sum = -1;
#pragma omp target map(to : Table) map(from : Sum)
      Sum = Table[0] + Table[Size - 1];
      EXPECT_EQ(Sum, 2L * Round);
    }
  }
  EXPECT(!isPresent(Table));
}

/// A thread that finds the structure present must also find it attached.
static void sameStructure(void) {
  int Data[2] = {1, 2};
  struct {
    int Index;
    int *Data;
  } S = {1, Data};
#pragma omp parallel for num_threads(Threads)
  for (int I = 0; I < Threads * Rounds; ++I) {
    int Seen = 0;
#pragma omp target map(to : S, S.Data[0 : 2]) map(from : Seen)
    Seen = S.Data[S.Index];
    EXPECT_EQ(Seen, 2);
  }
  EXPECT(!isPresent(&S) && !isPresent(Data));
}

static void neighbouringData(void) {
  int Cells[Threads] = {0};
#pragma omp parallel for num_threads(Threads)
  for (int T = 0; T < Threads; ++T) {
    for (int Round = 0; Round < Rounds; ++Round) {
#pragma omp target enter data map(to : Cells[T : 1])
#pragma omp target map(tofrom : Cells[T : 1])
      Cells[T] += T;
#pragma omp target exit data map(from : Cells[T : 1])
      EXPECT_EQ(Cells[T], (Round + 1L) * T);
    }
  }
}

static void countsAreExact(void) {
  int X = 1;
#pragma omp target enter data map(to : X)
#pragma omp parallel for num_threads(Threads)
  for (int I = 0; I < Threads * Rounds; ++I) {
#pragma omp target enter data map(to : X)
  }
#pragma omp parallel for num_threads(Threads)
  for (int I = 0; I < Threads * Rounds; ++I) {
#pragma omp target exit data map(release : X)
  }
  EXPECT(isPresent(&X));
#pragma omp target exit data map(release : X)
  EXPECT(!isPresent(&X));
}

int main(int Argc, char **Argv) {
  EXPECT_EQ(Argc, 2);
  Rounds = toInt(Argv[1]);
  // First, so that the threads also race to start the device.
  sameScalar();
  sameTable();
  sameStructure();
  neighbouringData();
  countsAreExact();
}
