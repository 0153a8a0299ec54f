// Through the wrappers, `target update` moves the elements of any array section
// and no others.
//
// RUN: %cc %s -Wall -Wextra -Werror -o %t
// RUN: %t
// RUN: not %t absent 2>&1 | FileCheck %s --check-prefix=ABSENT
// RUN: not %t negative 2>&1 | FileCheck %s --check-prefix=NEGATIVE
// RUN: %cc %s -O0 -g -o %t.O0
// RUN: env LIBOMPTARGET_INFO=33 %t.O0 whole 2>&1 \
// RUN:   | FileCheck %s --check-prefix=WHOLE --implicit-check-not=Copying
// RUN: %t.O0

#include "Inputs/Tasks.h"
#include "Sections.h"

/// A section without a length. Two colons in a row would be one token.
// clang-format off
#define REST(Lower, Stride) [Lower: :Stride] // NOLINT(bugprone-macro-parentheses)
// clang-format on

static void oneDimension(int Two) {
  double Array[30], *Pointer = Array;
  char Bytes[30];
#pragma omp target data map(alloc : Array, Bytes)
  {
    MOVES(Array, Array [0:15:2], EACH(I, 0, 15, 2) MARK(Array[I]));
    MOVES(Array, Array [1:Two:7], EACH(I, 1, 2, 7) MARK(Array[I]));
    MOVES(Array, Pointer [Two:9:Two + 1], EACH(I, 2, 9, 3) MARK(Array[I]));
    MOVES(Array, (Pointer + 3)[0:4:5], EACH(I, 3, 4, 5) MARK(Array[I]));
    MOVES(Array, Array [4:Two - 2:3], {});
    MOVES(Bytes, Bytes [3:Two:5], EACH(I, 3, 2, 5) MARK(Bytes[I]));
  }
}

static void severalDimensions(int Two) {
  short Grid[5][6][10], (*Planes)[6][10] = Grid;
#pragma omp target data map(alloc : Grid)
  {
    MOVES(Grid, Grid [1:2:3] [1:3:2] [2:3:3],
          EACH(I, 1, 2, 3) EACH(J, 1, 3, 2) EACH(K, 2, 3, 3)
              MARK(Grid[I][J][K]));
    MOVES(Grid, Planes [1:Two:Two] [0:1] [3:Two],
          EACH(I, 1, 2, 2) EACH(K, 3, 2, 1) MARK(Grid[I][0][K]));
    MOVES(Grid, Grid [1:2:2], EACH(I, 1, 2, 2) MARK(Grid[I]));
    MOVES(Grid, Grid[Two] [1:2] [4:2],
          EACH(J, 1, 2, 1) EACH(K, 4, 2, 1) MARK(Grid[2][J][K]));
    MOVES(Grid, Grid [0:5][Two][7], EACH(I, 0, 5, 1) MARK(Grid[I][2][7]));
    // Clang takes a length that it does not know for the whole dimension.
    MOVES(Grid, Grid [1:2] [0:Two],
          EACH(I, 1, 2, 1) EACH(J, 0, 2, 1) MARK(Grid[I][J]));
    // A length that is left out is rounded up.
    MOVES(Grid, Grid [4:1] REST(1, 2) REST(Two, 3),
          EACH(J, 1, 3, 2) EACH(K, 2, 3, 3) MARK(Grid[4][J][K]));
  }
}

static void variableLengths(int Rows, int Columns) {
  float Matrix[Rows][Columns], (*Pointer)[Columns] = Matrix;
#pragma omp target data map(alloc : Matrix)
  {
    MOVES(Matrix, Matrix [1:2:2] REST(1, 2),
          EACH(I, 1, 2, 2) EACH(J, 1, 3, 2) MARK(Matrix[I][J]));
    MOVES(Matrix, Pointer [0:Rows] [Columns - 1:1],
          EACH(I, 0, Rows, 1) MARK(Matrix[I][Columns - 1]));
  }
}

struct Triple {
  char Bytes[3];
};

struct Record {
  int Before;
  struct Triple Triples[8];
  long Matrix[4][4];
};

static struct Record Global;

static void members(void) {
  struct Record *Pointer = &Global;
  struct {
    int Count;
    long *Values;
    long *Rows[2];
  } View = {3, Global.Matrix[0], {Global.Matrix[0], Global.Matrix[2]}};
#pragma omp target data map(alloc : Global)
  {
    MOVES(Global, Global.Triples [1:3:3],
          EACH(I, 1, 3, 3) MARK(Global.Triples[I]));
    MOVES(Global, Pointer->Matrix [1:2:2] [1:2],
          EACH(I, 1, 2, 2) EACH(J, 1, 2, 1) MARK(Global.Matrix[I][J]));
    MOVES(Global, View.Values [5:View.Count:5],
          EACH(I, 1, 3, 1) MARK(Global.Matrix[I][I]));
    MOVES(Global, View.Rows [1:1] [0:2:3],
          EACH(J, 0, 2, 3) MARK(Global.Matrix[2][J]));
  }
}

static void severalItems(void) {
  int A[6], B[6], C[6], Calls = 0, *Null = NULL;
#pragma omp target data map(alloc : A, B, C, Global)
  {
    fill(A, sizeof A);
    fill(B, sizeof B);
    fill(C, sizeof C);
    fill(&Global, sizeof Global);
#pragma omp target update from(Global.Before, A[++Calls : 2 : 3])              \
    to(C[0 : 2], B[0 : 3 : 2])                                                 \
    from(present : Global.Matrix[0 : 4][1]) if (Calls++ == 0)
#pragma omp target update from(A[*Null : 2 : 2]) if (Null)
    EXPECT_EQ(Calls, 2);
    MOVED(A, Host, EACH(I, 2, 2, 3) MARK(A[I]));
    MOVED(B, Device, EACH(I, 0, 3, 2) MARK(B[I]));
    MOVED(C, Device, EACH(I, 0, 2, 1) MARK(C[I]));
    MOVED(Global, Host, MARK(Global.Before);
          EACH(I, 0, 4, 1) MARK(Global.Matrix[I][1]));
  }
}

struct Vector {
  int Size;
  int *Data;
};
#pragma omp declare mapper(struct Vector V) map(V.Data[0 : V.Size])

static void mappers(void) {
  int Data[4][3];
  struct Vector Vectors[4];
  for (int I = 0; I < 4; ++I)
    Vectors[I] = (struct Vector){2, Data[I]};
#pragma omp target data map(alloc : Data)
  MOVES(Data, Vectors [1:2:2],
        EACH(I, 1, 2, 2) EACH(J, 0, 2, 1) MARK(Data[I][J]));
}

static int Deferred[6][8];

__attribute__((noinline)) static void fetchLater(int Count) {
  int Device = omp_get_default_device();
  for (int Row = 0; Row < 3; ++Row) {
#pragma omp target update from(Deferred[Row : 2 : 3][Row:Count : 2])           \
    nowait depend(in : Barred) device(Device) if (Row != 1)
  }
}

static void tasks(void) {
#pragma omp target data map(alloc : Deferred)
  {
    fill(Deferred, sizeof Deferred);
    struct Gate *G = holdTasks();
    fetchLater(3);
    MOVED(Deferred, Host, {});
    releaseTasks(G);
    MOVED(Deferred, Host,
          EACH(Row, 0, 2, 2) EACH(I, Row, 2, 3) EACH(J, Row, 3, 2)
              MARK(Deferred[I][J]));

    fill(Deferred, sizeof Deferred);
#pragma omp target update to(Deferred[1 : 2 : 4]) depend(in : Barred)
    MOVED(Deferred, Device, EACH(I, 1, 2, 4) MARK(Deferred[I]));
  }
}

static void absent(void) {
  // ABSENT: omptarget {{.*}}present
#pragma omp target update to(present : Deferred[0 : 2 : 2])
}

static void negative(void) {
  int Count = -2;
  // NEGATIVE: omptarget {{.*}}negative size
#pragma omp target update to(Deferred[0 : Count : 2][0 : 1])
}

/// A section that turns out to be contiguous is one copy.
static void whole(void) {
  int Columns = 8;
#pragma omp target enter data map(alloc : Deferred)
  // WHOLE: from(Deferred[1:4][0:Columns])[128]
  // WHOLE: Copying data from device to host, {{.*}} Size=128,
#pragma omp target update from(Deferred[1 : 4][0 : Columns])
}

int main(int Argc, char **Argv) {
  if (Argc > 1) {
    RUN_SCENARIO(Argv[1], SCENARIO(absent), SCENARIO(negative),
                 SCENARIO(whole));
    return 0;
  }
  oneDimension(Argc + 1);
  severalDimensions(Argc + 1);
  variableLengths(Argc + 3, Argc + 5);
  members();
  severalItems();
  mappers();
  tasks();
}
