// User-defined mappers: default and named, nested, and over arrays.
//
// RUN: %cc %s -o %t
// RUN: %t

#include "Offload.h"

struct Vector {
  int Size;
  int *Data;
};
#pragma omp declare mapper(struct Vector V) map(V, V.Data[0 : V.Size])
#pragma omp declare mapper(ReadOnly : struct Vector V)                         \
    map(to : V, V.Data[0 : V.Size])

struct Matrix {
  int Count;
  struct Vector *Rows;
};
#pragma omp declare mapper(struct Matrix M) map(M, M.Rows[0 : M.Count])

struct Pair {
  struct Vector Left, Right;
};
#pragma omp declare mapper(struct Pair P) map(P.Left, P.Right)

static void defaultMapper(void) {
  int Data[3] = {1, 2, 3};
  struct Vector V = {3, Data};
#pragma omp target map(tofrom : V)
  V.Data[2] += V.Size;
#pragma omp target
  V.Data[2] *= 10;
  EXPECT_EQ(Data[2], 60);
  EXPECT(V.Data == Data);
  EXPECT(!isPresent(&V) && !isPresent(Data));
}

/// An item moves only in the directions that the clause and the mapper share.
static void mapTypesDecay(void) {
  int Data[1] = {1};
  struct Vector V = {1, Data};
  int Seen = 0;
#pragma omp target map(mapper(ReadOnly), tofrom : V) map(from : Seen)
  Seen = V.Data[0]++;
  EXPECT_EQ(Seen, 1);
#pragma omp target map(to : V) map(from : Seen)
  Seen = V.Data[0]++;
  EXPECT_EQ(Seen, 1);
  EXPECT_EQ(Data[0], 1);
}

static void dataConstructs(void) {
  int Data[2] = {1, 2};
  struct Vector V = {2, Data};
#pragma omp target enter data map(to : V)
#pragma omp target enter data map(to : V)
  Data[0] = 10;
#pragma omp target update to(V)
#pragma omp target
  V.Data[1] += V.Data[0];
#pragma omp target exit data map(from : V)
  EXPECT_EQ(Data[1], 2);
#pragma omp target update from(V)
  EXPECT_EQ(Data[1], 12);
  EXPECT(V.Data == Data);
#pragma omp target exit data map(release : V)
  EXPECT(!isPresent(&V) && !isPresent(Data));
}

static void emptyVector(void) {
  struct Vector V = {0, NULL};
  bool IsNull = false;
#pragma omp target map(tofrom : V) map(from : IsNull)
  IsNull = V.Data == NULL;
  EXPECT(IsNull);
}

static void nestedMembers(void) {
  int Left[1] = {1}, Right[2] = {2, 3};
  struct Pair P = {{1, Left}, {2, Right}};
#pragma omp target map(tofrom : P)
  P.Right.Data[1] += P.Left.Data[0];
  EXPECT_EQ(Right[1], 4);
  EXPECT(P.Left.Data == Left && P.Right.Data == Right);
  EXPECT(!isPresent(&P) && !isPresent(Left) && !isPresent(Right));
}

enum { RowCount = 200, RowSize = 5 };
static int Cells[RowCount][RowSize];
static struct Vector Rows[RowCount];

static void resetRows(void) {
  for (int I = 0; I < RowCount; ++I) {
    Rows[I] = (struct Vector){1 + I % RowSize, Cells[I]};
    for (int J = 0; J < RowSize; ++J)
      Cells[I][J] = I + J;
  }
}

static void negate(struct Vector *V) {
  for (int J = 0; J < V->Size; ++J)
    V->Data[J] = -V->Data[J];
}

static void expectNegated(int Begin, int End) {
  for (int I = 0; I < RowCount; ++I) {
    EXPECT(Rows[I].Data == Cells[I]);
    EXPECT(!isPresent(&Rows[I]) && !isPresent(Cells[I]));
    for (int J = 0; J < RowSize; ++J) {
      bool Negated = I >= Begin && I < End && J < Rows[I].Size;
      EXPECT_EQ(Cells[I][J], Negated ? -(I + J) : I + J);
    }
  }
}

static void arraySection(void) {
  resetRows();
#pragma omp target teams distribute parallel for map(tofrom : Rows[10 : 150])
  for (int I = 10; I < 160; ++I)
    negate(&Rows[I]);
  expectNegated(10, 160);
}

static void nestedArray(void) {
  resetRows();
  struct Matrix M = {RowCount, Rows};
#pragma omp target map(tofrom : M)
  for (int I = 0; I < M.Count; ++I)
    negate(&M.Rows[I]);
  EXPECT(M.Rows == Rows);
  expectNegated(0, RowCount);
}

int main(void) {
  defaultMapper();
  mapTypesDecay();
  dataConstructs();
  emptyVector();
  nestedMembers();
  arraySection();
  nestedArray();
}
