//===- conjugate-gradient.c - A sparse linear solver ----------------------===//
//
// Solves one implicit step of heat flow on a square grid. The matrix is in
// compressed rows, and each iteration brings two dot products to the host.
//
//===----------------------------------------------------------------------===//

#include "../device.h"
#include "applications.h"

#include <stdlib.h>

enum { MaxIterations = 100 };

typedef struct {
  int Size;
  int *RowStarts, *Columns;
  double *Values, *RightSide, *Solution;
  /// Work vectors, which only the device touches.
  double *Residual, *Direction, *Product;
} SystemTy;

static double exactSolutionAt(int Index) { return 1 + Index % 7; }

static void appendEntry(SystemTy *System, int Row, int Column, double Value) {
  int Entry = System->RowStarts[Row + 1]++;
  System->Columns[Entry] = Column;
  System->Values[Entry] = Value;
  System->RightSide[Row] += Value * exactSolutionAt(Column);
}

static SystemTy makeSystem(int Side) {
  int Size = Side * Side;
  size_t Vector = Size * sizeof(double);
  SystemTy System = {Size,
                     allocate((Size + 1) * sizeof(int)),
                     allocate(5 * sizeof(int) * Size),
                     allocate(5 * Vector),
                     allocate(Vector),
                     allocate(Vector),
                     allocate(Vector),
                     allocate(Vector),
                     allocate(Vector)};
  for (int Row = 0; Row < Size; ++Row) {
    System.RowStarts[Row + 1] = System.RowStarts[Row];
    if (Row >= Side)
      appendEntry(&System, Row, Row - Side, -1);
    if (Row % Side > 0)
      appendEntry(&System, Row, Row - 1, -1);
    appendEntry(&System, Row, Row, 4.5);
    if (Row % Side < Side - 1)
      appendEntry(&System, Row, Row + 1, -1);
    if (Row < Size - Side)
      appendEntry(&System, Row, Row + Side, -1);
    // Touches the page before the timing starts.
    System.Solution[Row] = -1;
  }
  return System;
}

static double dot(const double *Left, const double *Right, int Size) {
  double Sum = 0;
#pragma omp target teams distribute parallel for ALL_LANES reduction(+ : Sum)
  for (int I = 0; I < Size; ++I)
    Sum += Left[I] * Right[I];
  return Sum;
}

/// Y = A * X + B * Y.
static void combine(double A, const double *X, double B, double *Y, int Size) {
#pragma omp target teams distribute parallel for ALL_LANES
  for (int I = 0; I < Size; ++I)
    Y[I] = A * X[I] + B * Y[I];
}

static void multiply(const SystemTy *System, const double *X, double *Y) {
  const int *RowStarts = System->RowStarts, *Columns = System->Columns;
  const double *Values = System->Values;
  int Size = System->Size;
#pragma omp target teams distribute parallel for ALL_LANES
  for (int Row = 0; Row < Size; ++Row) {
    double Sum = 0;
    for (int Entry = RowStarts[Row]; Entry < RowStarts[Row + 1]; ++Entry)
      Sum += Values[Entry] * X[Columns[Entry]];
    Y[Row] = Sum;
  }
}

static void solve(const SystemTy *System) {
  int N = System->Size, *RowStarts = System->RowStarts;
  int *Columns = System->Columns, Entries = RowStarts[N];
  double *Values = System->Values, *B = System->RightSide;
  double *X = System->Solution, *R = System->Residual;
  double *P = System->Direction, *Q = System->Product;
#pragma omp target data map(to : RowStarts[0 : N + 1], Columns[0 : Entries],   \
                                Values[0 : Entries], B[0 : N])                 \
    map(from : X[0 : N]) map(alloc : R[0 : N], P[0 : N], Q[0 : N])
  {
#pragma omp target teams distribute parallel for ALL_LANES
    for (int I = 0; I < N; ++I) {
      X[I] = 0;
      R[I] = P[I] = B[I];
    }
    double Norm = dot(R, R, N), Goal = Norm * 1e-20;
    for (int Step = 0; Step < MaxIterations && Norm > Goal; ++Step) {
      multiply(System, P, Q);
      double Alpha = Norm / dot(P, Q, N), OldNorm = Norm;
      combine(Alpha, P, 1, X, N);
      combine(-Alpha, Q, 1, R, N);
      Norm = dot(R, R, N);
      combine(1, R, Norm / OldNorm, P, N);
    }
  }
}

static void solveRepeatedly(void *State, long Count) {
  for (long I = 0; I < Count; ++I)
    solve(State);
}

double measureConjugateGradient(size_t Side) {
  SystemTy System = makeSystem((int)Side);
  double Time = microsecondsPer(solveRepeatedly, &System);
  for (int I = 0; I < System.Size; ++I) {
    double Error = System.Solution[I] - exactSolutionAt(I);
    require(Error * Error < 1e-10, "the solver did not converge");
  }
  void *Arrays[] = {System.RowStarts, System.Columns,  System.Values,
                    System.RightSide, System.Solution, System.Residual,
                    System.Direction, System.Product};
  for (size_t I = 0; I < sizeof Arrays / sizeof *Arrays; ++I)
    free(Arrays[I]);
  return Time;
}
