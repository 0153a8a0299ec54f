// The threads of a parallel region can use the locals of the thread that starts
// it, however their addresses reach the region.
//
// REQUIRES: gpu
// RUN: %cxx %{flags} -O0 %s -o %t-O0.exe
// RUN: %cxx %{flags} -O2 %s -o %t-O2.exe
// RUN: %{run-each}

#include "Checks.h"

#include <cstdint>

DEFINE_CHECK(scalarsAndArrays) {
#pragma omp target teams distribute num_teams(3000) thread_limit(64)
  for (int Row = 0; Row < 9000; ++Row) {
    char Tag = static_cast<char>(Row % 100);
    int Tile[96];
    long Last = -1;
#pragma omp parallel for
    for (int I = 0; I < 96; ++I)
      Tile[I] = Row + I + Tag;
#pragma omp parallel for
    for (int I = 0; I < 96; ++I) {
      VERIFY_EQ(Tile[95 - I], Row + 95 - I + Row % 100);
      if (I == 50)
        Last = Tile[95];
    }
    VERIFY_EQ(Last, Row + 95 + Tag);
  }
}

/// 2,000 teams need 500 MB, which neither shared memory nor the driver's heap
/// can hold.
DEFINE_CHECK(largeArray) {
#pragma omp target teams num_teams(2000) thread_limit(128)
  {
    constexpr int Count = 64 * 1024;
    int Large[Count];
    int Team = omp_get_team_num();
#pragma omp parallel for
    for (int I = 0; I < Count; ++I)
      Large[I] = I ^ Team;
#pragma omp parallel for
    for (int I = 0; I < Count; ++I)
      VERIFY_EQ(Large[Count - 1 - I], (Count - 1 - I) ^ Team);
  }
}

DEFINE_CHECK(overAligned) {
#pragma omp target teams num_teams(5) thread_limit(32)
  {
    char Odd[3] = {1, 2, 3};
    alignas(16) double Pair[2] = {4, 5};
    alignas(128) int Line[32] = {6};
#pragma omp parallel
    {
      // The compiler would fold a test of the declared alignment.
      volatile auto PairAddress = reinterpret_cast<uintptr_t>(Pair);
      volatile auto LineAddress = reinterpret_cast<uintptr_t>(Line);
      VERIFY_EQ(PairAddress % 16, 0u);
      VERIFY_EQ(LineAddress % 128, 0u);
      VERIFY_EQ(Odd[2] + Pair[1] + Line[0], 14);
    }
  }
}

struct Affine {
  long Scale, Offset;
  long operator()(int I) const { return Scale * I + Offset; }
};

template <typename Function> long sumOver(int Count, const Function &Term) {
  long Sum = 0;
#pragma omp parallel for reduction(+ : Sum)
  for (int I = 0; I < Count; ++I)
    Sum += Term(I);
  return Sum;
}

[[gnu::noinline]] static long sumOverCopy(int Count, Affine Term) {
  return sumOver(Count, Term);
}

[[gnu::noinline]] static Affine makeAffine(long Scale) { return {Scale, 2}; }

DEFINE_CHECK(temporaryByReference) {
#pragma omp target teams distribute num_teams(20)
  for (int Row = 0; Row < 60; ++Row) {
    VERIFY_EQ(sumOver(200, Affine{Row, 1}), Row * sumBelow(200) + 200);
    VERIFY_EQ(sumOver(200, makeAffine(Row)), Row * sumBelow(200) + 400);
  }
}

DEFINE_CHECK(parameterByValue) {
#pragma omp target teams distribute num_teams(20)
  for (int Row = 0; Row < 60; ++Row)
    VERIFY_EQ(sumOverCopy(200, {Row, 1}), Row * sumBelow(200) + 200);
}

DEFINE_CHECK(lambdaByReference) {
#pragma omp target teams distribute num_teams(20)
  for (int Row = 0; Row < 60; ++Row) {
    int Scale = Row + 1, Calls = 0;
    VERIFY_EQ(sumOver(200, [=](int I) { return Scale * I; }),
              Scale * sumBelow(200));
    auto Counting = [&](int I) {
      bump(Calls);
      return Scale * I + Row;
    };
    VERIFY_EQ(sumOver(200, Counting), Scale * sumBelow(200) + 200 * Row);
    VERIFY_EQ(Calls, 200);
  }
}

struct Accumulator {
  int Cells[50] = {};
  void add(int Amount) {
#pragma omp parallel for
    for (int I = 0; I < 50; ++I)
      Cells[I] += Amount * I;
  }
};

DEFINE_CHECK(thisOfLocalObject) {
#pragma omp target teams num_teams(7)
  {
    Accumulator Local;
    Local.add(2);
    Local.add(omp_get_team_num());
    VERIFY_EQ(Local.Cells[49], 49 * (2 + omp_get_team_num()));
  }
}

DEFINE_CHECK(addressThroughMemory) {
  int *Slots[9];
#pragma omp target teams num_teams(9) thread_limit(48) map(alloc : Slots)
  {
    int Count = 0;
    Slots[omp_get_team_num()] = &Count;
#pragma omp parallel
    bump(*Slots[omp_get_team_num()]);
    VERIFY_GRANTED(Count, 48);
  }
}

static void useVariableLengthArray(int Count, int Seed) {
  int Cells[Count];
#pragma omp parallel for
  for (int I = 0; I < Count; ++I)
    Cells[I] = Seed + I;
  long Sum = 0;
  for (int I = 0; I < Count; ++I)
    Sum += Cells[I];
  VERIFY_EQ(Sum, long{Seed} * Count + sumBelow(Count));
}

DEFINE_CHECK(variableLengthArray) {
#pragma omp target teams distribute num_teams(300)
  for (int Row = 0; Row < 900; ++Row)
    useVariableLengthArray(1 + Row * 7 % 3000, Row);
}

DEFINE_CHECK(variableLengthArrayInEachThread) {
#pragma omp target teams distribute parallel for
  for (int Row = 0; Row < 200000; ++Row)
    useVariableLengthArray(1 + Row % 50, Row);
}

/// Each level's array must outlive the deeper ones.
static long recurse(int Depth) {
  if (Depth == 0)
    return 0;
  int Cells[40];
#pragma omp parallel for
  for (int I = 0; I < 40; ++I)
    Cells[I] = Depth * I;
  long Deeper = recurse(Depth - 1);
  return Deeper + sumOver(40, [&](int I) { return Cells[I]; });
}

DEFINE_CHECK(recursion) {
#pragma omp target teams num_teams(200)
  {
    int Depth = 1 + omp_get_team_num() % 4;
    VERIFY_EQ(recurse(Depth), sumBelow(Depth + 1) * sumBelow(40));
  }
}

[[gnu::noinline]] static void fillWith(int *Cells, int Count, int Seed) {
  for (int I = 0; I < Count; ++I)
    Cells[I] = Seed + I;
}

/// Clang asks the runtime for each local whose address a function passes on.
static int lastOfLocalArray(int Seed) {
  int Cells[64];
  fillWith(Cells, 64, Seed);
  return Cells[63];
}

DEFINE_CHECK(escapingLocalInEachThread) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < 1000000; ++I)
    VERIFY_EQ(lastOfLocalArray(I), I + 63);
}

DEFINE_CHECK(localOfOneThreadReadByOthers) {
#pragma omp target teams num_teams(4) thread_limit(70)
  {
    int *Published = nullptr;
#pragma omp parallel
    {
      int Mine = 100 + omp_get_thread_num();
      if (omp_get_thread_num() == omp_get_num_threads() - 1)
        Published = &Mine;
#pragma omp barrier
      VERIFY_EQ(*Published, 99 + omp_get_num_threads());
#pragma omp barrier
    }
  }
}

/// A view of mapped storage, which a device function builds in its locals.
struct Window {
  double *Cells;
  const int *Shape;
  int Top;
  double &at(int Row, int Column) const {
    return Cells[(Top + Row) * Shape[1] + Column];
  }
};

static void eliminate(const Window &Whole) {
  for (int Top = 1; Top < Whole.Shape[0]; ++Top) {
    Window Below{Whole.Cells, Whole.Shape, Top};
    Window Pivot{Whole.Cells, Whole.Shape, Top - 1};
    int Rows = Whole.Shape[0] - Top, Columns = Whole.Shape[1];
#pragma omp parallel for
    for (int Row = 0; Row < Rows; ++Row) {
      double Sign = Row % 2 ? -1 : 1;
#pragma omp parallel for
      for (int Column = 0; Column < Columns; ++Column)
        Below.at(Row, Column) += Sign * Pivot.at(0, Column);
    }
  }
}

DEFINE_CHECK(viewsInNestedLoops) {
  constexpr int Size = 18 * 35;
  int Shape[2] = {18, 35};
  double Actual[Size], Expected[Size];
  for (int I = 0; I < Size; ++I)
    Actual[I] = Expected[I] = I % 11;
  eliminate({Expected, Shape, 0});
#pragma omp target map(Actual) map(to : Shape)
  eliminate({Actual, Shape, 0});
  for (int I = 0; I < Size; ++I)
    VERIFY_EQ(Actual[I], Expected[I]);
}
