//===- Common.cpp - Common loop shapes, in OpenMP -------------------------===//

#include "Kernels.h"

#pragma omp begin declare target
void computeWeights(double X, double *Weights);
#pragma omp end declare target

void triad(const double *A, const double *B, double *C, long N) {
#pragma omp target teams distribute parallel for
  for (long I = 0; I < N; ++I)
    C[I] = A[I] + 3 * B[I];
}

double dot(const double *A, const double *B, long N) {
  double Sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum) map(Sum)
  for (long I = 0; I < N; ++I)
    Sum += A[I] * B[I];
  return Sum;
}

double threeReductions(const double *A, long N) {
  double Sum = 0, Most = 0, Least = 9;
#pragma omp target teams distribute parallel for reduction(+ : Sum)            \
    reduction(max : Most) reduction(min : Least) map(Sum, Most, Least)
  for (long I = 0; I < N; ++I) {
    Sum += A[I];
    Most = A[I] > Most ? A[I] : Most;
    Least = A[I] < Least ? A[I] : Least;
  }
  return Sum + Most + Least;
}

#pragma omp declare reduction(least:LeastTy : omp_out = omp_out.with(omp_in))  \
    initializer(omp_priv = LeastTy{1e300, 0})

double leastWithPlace(const double *A, long N) {
  LeastTy Least{1e300, 0};
#pragma omp target teams distribute parallel for reduction(least : Least)      \
    map(Least)
  for (long I = 0; I < N; ++I)
    if (A[I] < Least.Value)
      Least = {A[I], I};
  return Least.Value + Least.Place;
}

void stencil(const double *A, double *C, int Edge) {
#pragma omp target teams distribute parallel for collapse(3)
  for (int Z = 1; Z < Edge - 1; ++Z)
    for (int Y = 1; Y < Edge - 1; ++Y)
      for (int X = 1; X < Edge - 1; ++X) {
        int I = (Z * Edge + Y) * Edge + X;
        C[I] = A[I - 1] + A[I + 1] + A[I - Edge] + A[I + Edge] +
               A[I - Edge * Edge] + A[I + Edge * Edge] - 5 * A[I];
      }
}

void matvecNested(const double *A, const double *B, double *C, int Rows) {
#pragma omp target teams distribute
  for (int Row = 0; Row < Rows; ++Row) {
    double Sum = 0;
#pragma omp parallel for reduction(+ : Sum)
    for (int J = 0; J < Rows; ++J)
      Sum += A[long{Row} * Rows + J] * B[J];
    C[Row] = Sum;
  }
}

void shortRows(const double *A, const double *B, double *C, int Rows,
               int Length) {
#pragma omp target teams distribute
  for (int Row = 0; Row < Rows; ++Row) {
    double Sum = 0;
#pragma omp parallel for reduction(+ : Sum)
    for (int J = 0; J < Length; ++J)
      Sum += A[Row * Length + J] * B[Row + J];
    C[Row] = Sum;
  }
}

void matvecSimd(const double *A, const double *B, double *C, int Rows) {
#pragma omp target teams distribute parallel for
  for (int Row = 0; Row < Rows; ++Row) {
    double Sum = 0;
#pragma omp simd reduction(+ : Sum)
    for (int J = 0; J < Rows; ++J)
      Sum += A[long{Row} * Rows + J] * B[J];
    C[Row] = Sum;
  }
}

void matvecLoop(const double *A, const double *B, double *C, int Rows) {
#pragma omp target teams loop
  for (int Row = 0; Row < Rows; ++Row) {
    double Sum = 0;
#pragma omp loop reduction(+ : Sum)
    for (int J = 0; J < Rows; ++J)
      Sum += A[long{Row} * Rows + J] * B[J];
    C[Row] = Sum;
  }
}

void transpose(const double *A, double *C, int Rows) {
#pragma omp target teams distribute collapse(2)
  for (int Top = 0; Top < Rows; Top += TileEdge)
    for (int Left = 0; Left < Rows; Left += TileEdge) {
      double Tile[TileEdge][TileEdge + 1];
#pragma omp parallel for collapse(2)
      for (int Y = 0; Y < TileEdge; ++Y)
        for (int X = 0; X < TileEdge; ++X)
          Tile[Y][X] = A[(Top + Y) * Rows + Left + X];
#pragma omp parallel for collapse(2)
      for (int Y = 0; Y < TileEdge; ++Y)
        for (int X = 0; X < TileEdge; ++X)
          C[(Left + Y) * Rows + Top + X] = Tile[X][Y];
    }
}

void matmul(const double *A, const double *B, double *C, int Order) {
#pragma omp target teams distribute parallel for collapse(2)
  for (int Y = 0; Y < Order; ++Y)
    for (int X = 0; X < Order; ++X) {
      double Sum = 0;
      for (int K = 0; K < Order; ++K)
        Sum += A[Y * Order + K] * B[K * Order + X];
      C[Y * Order + X] = Sum;
    }
}

void localToCallee(const double *A, double *C, long N) {
#pragma omp target teams distribute parallel for
  for (long I = 0; I < N; ++I) {
    double Weights[4];
    computeWeights(A[I], Weights);
    C[I] = Weights[0] + Weights[1] * Weights[2] - Weights[3];
  }
}

void scatter(const double *A, double *C, long Cells) {
#pragma omp target teams distribute parallel for
  for (long I = 0; I < Cells; ++I)
    C[I] = 0;
#pragma omp target teams distribute parallel for
  for (long I = 0; I < 16 * Cells; ++I) {
#pragma omp atomic
    C[(I * 40503) & (Cells - 1)] += A[I];
  }
}

double histogram(const double *A, long N) {
  int Bins[NumBins] = {};
#pragma omp target teams distribute parallel for reduction(                    \
        + : Bins[ : NumBins]) map(Bins)
  for (long I = 0; I < N; ++I)
    ++Bins[static_cast<int>(A[I] * NumBins)];
  return weighBins(Bins);
}

void irregular(const double *A, double *C, long N) {
#pragma omp target teams distribute parallel for schedule(dynamic)
  for (long I = 0; I < N; ++I) {
    double Value = 0;
    for (int K = 0, Steps = static_cast<int>(A[I] * 256); K < Steps; ++K)
      Value = Value * 0.5 + K;
    C[I] = Value;
  }
}
