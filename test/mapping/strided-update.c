// `target update` of a non-contiguous section moves its elements and no others.
//
// clang 19 describes such a section well enough only if it has several
// dimensions, one has a constant stride above 1, and none has both an offset
// and such a stride.
//
// RUN: %cc %s -o %t
// RUN: %t

#include "Offload.h"

enum { Planes = 4, Rows = 6, Columns = 10 };
static int Grid[Planes][Rows][Columns];

struct Range {
  int Begin, Count, Stride;
};

static bool contains(struct Range R, int Index) {
  int Distance = Index - R.Begin;
  return Distance >= 0 && Distance % R.Stride == 0 &&
         Distance / R.Stride < R.Count;
}

/// Numbers the device's elements upwards, and the host's downwards.
static void reset(void) {
  int *Flat = &Grid[0][0][0];
  for (int I = 0; I < Planes * Rows * Columns; ++I)
    Flat[I] = I + 1;
#pragma omp target update to(Grid)
  for (int I = 0; I < Planes * Rows * Columns; ++I)
    Flat[I] = -Flat[I];
}

/// Checks the host's elements: those in the section have `Sign`, others do not.
static void expectSection(struct Range P, struct Range R, struct Range C,
                          long Sign) {
  const int *Flat = &Grid[0][0][0];
  for (int I = 0; I < Planes * Rows * Columns; ++I) {
    bool Inside = contains(P, I / (Rows * Columns)) &&
                  contains(R, I / Columns % Rows) && contains(C, I % Columns);
    EXPECT_EQ(Flat[I], (Inside ? Sign : -Sign) * (I + 1));
  }
}

#define PRAGMA(Text) _Pragma(#Text)
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define SECTION(Begin, Count, Stride) [Begin:Count:Stride]
#define RANGE(Begin, Count, Stride)                                            \
  (struct Range) { Begin, Count, Stride }
#define UPDATE(Direction, Section) PRAGMA(omp target update Direction(Section))

#define MOVE_BOTH_WAYS(P, R, C)                                                \
  do {                                                                         \
    reset();                                                                   \
    UPDATE(from, Grid SECTION P SECTION R SECTION C)                           \
    expectSection(RANGE P, RANGE R, RANGE C, 1);                               \
    reset();                                                                   \
    UPDATE(to, Grid SECTION P SECTION R SECTION C)                             \
    UPDATE(from, Grid)                                                         \
    expectSection(RANGE P, RANGE R, RANGE C, -1);                              \
  } while (0)

/// Clang then passes a size in bytes where the number of dimensions belongs.
static void variableCounts(int Count) {
  MOVE_BOTH_WAYS((0, 2, 2), (1, Count, 1), (0, Count, 2));
  MOVE_BOTH_WAYS((0, 2, 3), (0, 1, 1), (3, Count, 1));
}

int main(void) {
#pragma omp target data map(alloc : Grid)
  {
    MOVE_BOTH_WAYS((0, 2, 2), (0, 3, 2), (0, 4, 3));  // Strides throughout.
    MOVE_BOTH_WAYS((0, 2, 3), (2, 3, 1), (4, 5, 1));  // Inner blocks.
    MOVE_BOTH_WAYS((0, 4, 1), (0, 3, 2), (9, 1, 1));  // In the last column.
    MOVE_BOTH_WAYS((0, 4, 1), (0, 2, 4), (0, 10, 1)); // Whole rows.
    MOVE_BOTH_WAYS((3, 1, 1), (1, 5, 1), (0, 5, 2));  // Part of one plane.
    for (int Count = 0; Count <= 5; ++Count)
      variableCounts(Count);
  }
}
