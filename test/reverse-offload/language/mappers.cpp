// User-defined mappers, which device code expands.
//
// RUN: %cxx %s -fopenmp-version=52 -Wall -Wextra -Werror -o %t
// RUN: %t
// RUN: %cxx %s -fopenmp-version=52 -O0 -g -o %t.O0
// RUN: %t.O0

#include "Inputs/Language.h"

struct Vector {
  int Size;
  int *Data;
  int Unmapped;
};
#pragma omp declare mapper(Vector V) map(to : V.Size) map(V.Data[0 : V.Size])

namespace library {
#pragma omp declare mapper(head : Vector V) map(V, V.Data[ : 1])
} // namespace library

/// Has no mapper of its own, but its members do.
struct Pair {
  int Before;
  Vector Halves[2];
  int After;
};

struct Table {
  int NumRows;
  Vector *Rows;
};
#pragma omp declare mapper(Table T) map(T, T.Rows[0 : T.NumRows])

struct Ragged {
  int *Rows[2];
};
#pragma omp declare mapper(Ragged R)                                           \
    map(iterator(I = 0 : 2), tofrom : R.Rows[I][0 : I + 1])

static void defaultMapper() {
  int Data[3] = {1, 2, 3};
  Vector V = {3, Data, 9};
  ON_HOST() {
    V.Data[V.Size - 1] = 30;
    V.Size = 2;
  }
  ENSURE(Data[2] == 30 && V.Data == Data && V.Unmapped == 9);
  ENSURE(V.Size == COPIED_OR_SHARED(3, 2));

  // The mapper's tofrom decays to `to`.
  ON_HOST(map(mapper(default), to : V)) V.Data[0] += V.Data[1];
  ENSURE(Data[0] == COPIED_OR_SHARED(1, 3));
}

static void namedMappers() {
  int Data[2] = {1, 2};
  Vector V = {2, Data, 9};
  ON_HOST(map(mapper(library::head), tofrom : V)) V.Unmapped = V.Data[0]++;
  ENSURE(V.Unmapped == 1 && Data[0] == 2);

#pragma omp declare mapper(tail : Vector W) map(W.Data[W.Size - 1 : 1])
  ON_HOST(map(mapper(tail), tofrom : V)) V.Data[1] = 20;
  ENSURE(Data[1] == 20);
}

static void nestedMappers() {
  int A[2] = {1, 2}, B[1] = {3};
  Pair P = {4, {{2, A, 0}, {1, B, 0}}, 5};
  ON_HOST(map(P))
  P.After = P.Halves[1].Data[0] += P.Before + P.Halves[0].Data[1];
  ENSURE(B[0] == 9 && P.After == 9);

  // More items than the list first has room for.
  constexpr int NumRows = 20;
  int Cells[NumRows];
  Vector Rows[NumRows];
  for (int I = 0; I < NumRows; ++I) {
    Cells[I] = I;
    Rows[I] = {1, &Cells[NumRows - 1 - I], 0};
  }
  Table T = {NumRows, Rows};
  ON_HOST()
  for (int I = 0; I < T.NumRows; ++I)
    T.Rows[I].Data[0] += I;
  for (int Cell : Cells)
    ENSURE(Cell == NumRows - 1);

  ON_HOST(map(Rows [2:2])) Rows[3].Data[0] = -1;
  ENSURE(Cells[NumRows - 4] == -1);

  Ragged R = {{B, A}};
  ON_HOST() R.Rows[1][1] = R.Rows[0][0];
  ENSURE(A[1] == 9);
}

template <typename T> static void mapperOfTemplate() {
  struct Box {
    T *Content;
  };
#pragma omp declare mapper(Box B) map(B.Content[0 : 1])
  T Value = 2;
  Box B = {&Value};
  ON_HOST() *B.Content *= 3;
  ENSURE(Value == 6);
}

/// The same mapper has taken the data to the device.
static void roundTrip() {
  int Data[2] = {1, 2};
  Vector V = {2, Data, 9};
#pragma omp target map(to : V)
  {
    V.Data[1] = 20;
    ON_HOST() ENSURE(V.Data[1] == 2 && V.Unmapped == 9);
    ON_HOST(map(always, to : V)) V.Data[0] = V.Data[1] + 1;
  }
  EXPECT(V.Data == Data && Data[0] == 21 && Data[1] == 20);
}

int main() {
  RUN_EVERYWHERE(defaultMapper);
  RUN_EVERYWHERE(namedMappers);
  RUN_EVERYWHERE(nestedMappers);
  RUN_EVERYWHERE(mapperOfTemplate<int>);
  RUN_EVERYWHERE(mapperOfTemplate<double>);
  roundTrip();
}
