//===- Common.cu - Common loop shapes, in CUDA ----------------------------===//

#include "Arrays.h"
#include "Launch.cuh"

__global__ void triadKernel(const double *A, const double *B, double *C,
                            long N) {
  GRID_STRIDE(I, N) { C[I] = A[I] + 3 * B[I]; }
}

void triad(const double *A, const double *B, double *C, long N) {
  triadKernel<<<blocksFor(N), Threads>>>(A, B, C, N);
  finish();
}

__global__ void dotKernel(double *Results, const double *A, const double *B,
                          long N) {
  double Sum = 0;
  GRID_STRIDE(I, N) { Sum += A[I] * B[I]; }
  reduceBlock<Add>(Sum, Results);
}

double dot(const double *A, const double *B, long N) {
  return runReduction<Add>(reductionBlocksFor(N), dotKernel, A, B, N);
}

struct ThreeTy {
  double Sum, Most, Least;
};

struct CombineThree {
  __host__ __device__ ThreeTy operator()(ThreeTy A, ThreeTy B) const {
    return {A.Sum + B.Sum, A.Most > B.Most ? A.Most : B.Most,
            A.Least < B.Least ? A.Least : B.Least};
  }
};

__global__ void threeKernel(ThreeTy *Results, const double *A, long N) {
  ThreeTy Mine{0, 0, 9};
  GRID_STRIDE(I, N) { Mine = CombineThree()(Mine, {A[I], A[I], A[I]}); }
  reduceBlock<CombineThree>(Mine, Results);
}

double threeReductions(const double *A, long N) {
  ThreeTy All =
      runReduction<CombineThree>(reductionBlocksFor(N), threeKernel, A, N);
  return All.Sum + All.Most + All.Least;
}

struct Lesser {
  __host__ __device__ LeastTy operator()(LeastTy A, LeastTy B) const {
    return A.with(B);
  }
};

__global__ void leastKernel(LeastTy *Results, const double *A, long N) {
  LeastTy Least{1e300, 0};
  GRID_STRIDE(I, N) {
    if (A[I] < Least.Value)
      Least = {A[I], I};
  }
  reduceBlock<Lesser>(Least, Results);
}

double leastWithPlace(const double *A, long N) {
  LeastTy Least =
      runReduction<Lesser>(reductionBlocksFor(N), leastKernel, A, N);
  return Least.Value + Least.Place;
}

__global__ void stencilKernel(const double *A, double *C, int Edge) {
  int X = blockIdx.x * 64 + threadIdx.x + 1;
  int Y = blockIdx.y * 4 + threadIdx.y + 1, Z = blockIdx.z + 1;
  if (X >= Edge - 1 || Y >= Edge - 1)
    return;
  int I = (Z * Edge + Y) * Edge + X;
  C[I] = A[I - 1] + A[I + 1] + A[I - Edge] + A[I + Edge] + A[I - Edge * Edge] +
         A[I + Edge * Edge] - 5 * A[I];
}

void stencil(const double *A, double *C, int Edge) {
  dim3 Grid(blocksFor(Edge - 2, 64), blocksFor(Edge - 2, 4), Edge - 2);
  stencilKernel<<<Grid, dim3(64, 4)>>>(A, C, Edge);
  finish();
}

__global__ void matvecKernel(const double *A, const double *B, double *C,
                             int Rows) {
  double Sum = 0;
  for (int J = threadIdx.x; J < Rows; J += Threads)
    Sum += A[long{blockIdx.x} * Rows + J] * B[J];
  reduceBlock<Add>(Sum, C);
}

void matvecNested(const double *A, const double *B, double *C, int Rows) {
  matvecKernel<<<Rows, Threads>>>(A, B, C, Rows);
  finish();
}

void matvecSimd(const double *A, const double *B, double *C, int Rows) {
  matvecNested(A, B, C, Rows);
}

void matvecLoop(const double *A, const double *B, double *C, int Rows) {
  matvecNested(A, B, C, Rows);
}

__global__ void shortRowsKernel(const double *A, const double *B, double *C,
                                int Rows, int Length) {
  int Row = blockIdx.x * WarpsInBlock + threadIdx.x / 32;
  if (Row >= Rows)
    return;
  double Sum = 0;
  for (int J = threadIdx.x % 32; J < Length; J += 32)
    Sum += A[Row * Length + J] * B[Row + J];
  Sum = sumOverWarp(Sum);
  if (threadIdx.x % 32 == 0)
    C[Row] = Sum;
}

void shortRows(const double *A, const double *B, double *C, int Rows,
               int Length) {
  shortRowsKernel<<<blocksFor(Rows, WarpsInBlock), Threads>>>(A, B, C, Rows,
                                                              Length);
  finish();
}

__global__ void transposeKernel(const double *A, double *C, int Rows) {
  __shared__ double Tile[TileEdge][TileEdge + 1];
  int Left = blockIdx.x * TileEdge, Top = blockIdx.y * TileEdge;
  int X = threadIdx.x;
  for (int Y = threadIdx.y; Y < TileEdge; Y += 8)
    Tile[Y][X] = A[(Top + Y) * Rows + Left + X];
  __syncthreads();
  for (int Y = threadIdx.y; Y < TileEdge; Y += 8)
    C[(Left + Y) * Rows + Top + X] = Tile[X][Y];
}

void transpose(const double *A, double *C, int Rows) {
  dim3 Grid(Rows / TileEdge, Rows / TileEdge);
  transposeKernel<<<Grid, dim3(TileEdge, 8)>>>(A, C, Rows);
  finish();
}

__global__ void matmulKernel(const double *A, const double *B, double *C,
                             int Order) {
  int X = blockIdx.x * 32 + threadIdx.x, Y = blockIdx.y * 8 + threadIdx.y;
  double Sum = 0;
  for (int K = 0; K < Order; ++K)
    Sum += A[Y * Order + K] * B[K * Order + X];
  C[Y * Order + X] = Sum;
}

void matmul(const double *A, const double *B, double *C, int Order) {
  matmulKernel<<<dim3(Order / 32, Order / 8), dim3(32, 8)>>>(A, B, C, Order);
  finish();
}

/// It is not inlined, as if it were in another file.
__device__ __noinline__ void computeWeights(double X, double *Weights) {
  for (int K = 0; K < 4; ++K)
    Weights[K] = X * (K + 1);
}

__global__ void calleeKernel(const double *A, double *C, long N) {
  GRID_STRIDE(I, N) {
    double Weights[4];
    computeWeights(A[I], Weights);
    C[I] = Weights[0] + Weights[1] * Weights[2] - Weights[3];
  }
}

void localToCallee(const double *A, double *C, long N) {
  calleeKernel<<<blocksFor(N), Threads>>>(A, C, N);
  finish();
}

__global__ void scatterKernel(const double *A, double *C, long Cells) {
  GRID_STRIDE(I, 16 * Cells) { atomicAdd(&C[(I * 40503) & (Cells - 1)], A[I]); }
}

void scatter(const double *A, double *C, long Cells) {
  check(cudaMemsetAsync(C, 0, Cells * sizeof(double)));
  scatterKernel<<<blocksFor(16 * Cells), Threads>>>(A, C, Cells);
  finish();
}

__global__ void histogramKernel(const double *A, int *Bins, long N) {
  static_assert(NumBins == Threads);
  __shared__ int OfBlock[NumBins];
  OfBlock[threadIdx.x] = 0;
  __syncthreads();
  GRID_STRIDE(I, N) {
    atomicAdd(&OfBlock[static_cast<int>(A[I] * NumBins)], 1);
  }
  __syncthreads();
  atomicAdd(&Bins[threadIdx.x], OfBlock[threadIdx.x]);
}

double histogram(const double *A, long N) {
  int Bins[NumBins];
  static auto *OnDevice = static_cast<int *>(allocateResident(sizeof Bins));
  check(cudaMemsetAsync(OnDevice, 0, sizeof Bins));
  histogramKernel<<<reductionBlocksFor(N), Threads>>>(A, OnDevice, N);
  check(cudaMemcpy(Bins, OnDevice, sizeof Bins, cudaMemcpyDefault));
  return weighBins(Bins);
}

__global__ void irregularKernel(const double *A, double *C, long N) {
  GRID_STRIDE(I, N) {
    double Value = 0;
    for (int K = 0, Steps = static_cast<int>(A[I] * 256); K < Steps; ++K)
      Value = Value * 0.5 + K;
    C[I] = Value;
  }
}

void irregular(const double *A, double *C, long N) {
  irregularKernel<<<blocksFor(N), Threads>>>(A, C, N);
  finish();
}
