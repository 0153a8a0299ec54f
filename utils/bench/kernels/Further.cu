//===- Further.cu - Further shapes and types, in CUDA ---------------------===//

#include "Launch.cuh"

__global__ void saxpyKernel(float Scale, const float *X, float *Y, int N) {
  if (int I = blockIdx.x * Threads + threadIdx.x; I < N)
    Y[I] += Scale * X[I];
}

void saxpy(float Scale, const float *X, float *Y, int N) {
  saxpyKernel<<<blocksFor(N), Threads>>>(Scale, X, Y, N);
  finish();
}

struct CountsTy {
  unsigned long Multiples;
  int Bits;
};

struct CombineCounts {
  __host__ __device__ CountsTy operator()(CountsTy A, CountsTy B) const {
    return {A.Multiples + B.Multiples, A.Bits ^ B.Bits};
  }
};

__global__ void countKernel(CountsTy *Results, const int *Keys, unsigned N) {
  CountsTy Mine{};
  GRID_STRIDE(I, N) {
    Mine = CombineCounts()(Mine, {Keys[I] % 3 == 0, Keys[I]});
  }
  reduceBlock<CombineCounts>(Mine, Results);
}

double countKeys(const int *Keys, unsigned N) {
  CountsTy All =
      runReduction<CombineCounts>(reductionBlocksFor(N), countKernel, Keys, N);
  return All.Multiples + All.Bits;
}

__global__ void differencesKernel(const float *X, float *Y, int Edge) {
  int J = blockIdx.x * 64 + threadIdx.x, I = blockIdx.y * 4 + threadIdx.y;
  if (I >= Edge || J >= Edge)
    return;
  const float *In = X + I * (Edge + 1) + J;
  Y[I * Edge + J] = In[1] - In[0] + 2 * In[Edge + 1];
}

void viewsFor(const float *X, float *Y, int Edge) {
  dim3 Grid(blocksFor(Edge, 64), blocksFor(Edge, 4));
  differencesKernel<<<Grid, dim3(64, 4)>>>(X, Y, Edge);
  finish();
}

struct RangeTy {
  float Least, Most;
};

struct Widen {
  __host__ __device__ RangeTy operator()(RangeTy A, RangeTy B) const {
    return {B.Least < A.Least ? B.Least : A.Least,
            B.Most > A.Most ? B.Most : A.Most};
  }
};

__global__ void rangeKernel(RangeTy *Results, const float *X, long N) {
  RangeTy Mine{1e30f, -1e30f};
  GRID_STRIDE(I, N) {
    float Slope = X[I + 1] - 2 * X[I];
    Mine = Widen()(Mine, {Slope, Slope});
  }
  reduceBlock<Widen>(Mine, Results);
}

double viewsReduce(const float *X, long N) {
  RangeTy All = runReduction<Widen>(reductionBlocksFor(N), rangeKernel, X, N);
  return 1000 * All.Most + All.Least;
}

/// The OpenMP version asks for this geometry.
__global__ void batchKernel(const double *A, const double *B, double *C,
                            int Batches) {
  int I = threadIdx.x;
  if (I >= BatchOrder)
    return;
  for (int Batch = blockIdx.x; Batch < Batches; Batch += gridDim.x) {
    int First = Batch * BatchOrder;
    double Sum = 0;
    for (int K = 0; K < BatchOrder; ++K)
      Sum += A[(First + K) * BatchOrder + I] * B[First + K];
    C[First + I] = Sum;
  }
}

void teamPolicy(const double *A, const double *B, double *C, int Batches) {
  batchKernel<<<min(Batches, MostTeams), 32>>>(A, B, C, Batches);
  finish();
}

__global__ void rowForThreadKernel(const int *Starts, const int *Columns,
                                   const double *A, const double *B, double *C,
                                   int Rows) {
  int Row = blockIdx.x * Threads + threadIdx.x;
  if (Row >= Rows)
    return;
  double Sum = 0;
  for (int K = Starts[Row]; K < Starts[Row + 1]; ++K)
    Sum += A[K] * B[Columns[K]];
  C[Row] = Sum;
}

void sparseByThread(const int *Starts, const int *Columns, const double *A,
                    const double *B, double *C, int Rows) {
  rowForThreadKernel<<<blocksFor(Rows), Threads>>>(Starts, Columns, A, B, C,
                                                   Rows);
  finish();
}

__global__ void rowForWarpKernel(const int *Starts, const int *Columns,
                                 const double *A, const double *B, double *C,
                                 int Rows) {
  int Row = blockIdx.x * WarpsInBlock + threadIdx.x / 32;
  if (Row >= Rows)
    return;
  double Sum = 0;
  for (int K = Starts[Row] + threadIdx.x % 32; K < Starts[Row + 1]; K += 32)
    Sum += A[K] * B[Columns[K]];
  Sum = sumOverWarp(Sum);
  if (threadIdx.x % 32 == 0)
    C[Row] = Sum;
}

void sparseByTeam(const int *Starts, const int *Columns, const double *A,
                  const double *B, double *C, int Rows) {
  rowForWarpKernel<<<blocksFor(Rows, WarpsInBlock), Threads>>>(Starts, Columns,
                                                               A, B, C, Rows);
  finish();
}

__global__ void triangleRowKernel(const double *A, const double *B, double *C,
                                  int Rows) {
  int Row = blockIdx.x;
  double Sum = 0;
  for (int J = threadIdx.x; J <= Row; J += Threads)
    Sum += A[Row * Rows + J] * B[J];
  reduceBlock<Add>(Sum, C);
}

void triangleNested(const double *A, const double *B, double *C, int Rows) {
  triangleRowKernel<<<Rows, Threads>>>(A, B, C, Rows);
  finish();
}

__global__ void rankOneKernel(const double *B, double *C, int Rows) {
  int J = blockIdx.x * 64 + threadIdx.x, Row = blockIdx.y * 4 + threadIdx.y;
  if (Row < Rows && J <= Row)
    C[Row * Rows + J] += B[Row] * B[J];
}

void triangleCollapsed(const double *B, double *C, int Rows) {
  dim3 Grid(blocksFor(Rows, 64), blocksFor(Rows, 4));
  rankOneKernel<<<Grid, dim3(64, 4)>>>(B, C, Rows);
  finish();
}

struct Larger {
  __host__ __device__ float operator()(float A, float B) const {
    return A > B ? A : B;
  }
};

__global__ void jacobiKernel(float *Results, const float *X, float *Y,
                             int Edge) {
  float Change = 0;
  for (int Row = 1 + blockIdx.x; Row < Edge - 1; Row += gridDim.x)
    for (int Column = 1 + threadIdx.x; Column < Edge - 1; Column += Threads) {
      int I = Row * Edge + Column;
      Y[I] = 0.25f * (X[I - 1] + X[I + 1] + X[I - Edge] + X[I + Edge]);
      Change = fmaxf(Change, fabsf(Y[I] - X[I]));
    }
  reduceBlock<Larger>(Change, Results);
}

double jacobi(const float *X, float *Y, int Edge) {
  return runReduction<Larger>(min(Edge - 2, ResidentBlocks), jacobiKernel, X, Y,
                              Edge);
}

__global__ void allPairsKernel(const float *X, float *Y, int N) {
  int I = blockIdx.x * blockDim.x + threadIdx.x;
  if (I >= N)
    return;
  float Force = 0;
  for (int J = 0; J < N; ++J) {
    float Across = X[J] - X[I], Down = X[N + J] - X[N + I];
    Force += X[2 * N + J] / (Across * Across + Down * Down + 1);
  }
  Y[I] = Force;
}

/// Small blocks spread the few threads over all multiprocessors.
void allPairs(const float *X, float *Y, int N) {
  allPairsKernel<<<blocksFor(N, 64), 64>>>(X, Y, N);
  finish();
}

__global__ void columnSumsKernel(const int *Keys, int *Sums, int Rows,
                                 int Columns) {
  int Column = blockIdx.x * Threads + threadIdx.x;
  if (Column >= Columns)
    return;
  int Sum = 0;
  for (int Row = 0; Row < Rows; ++Row)
    Sum += Keys[Row * Columns + Column];
  Sums[Column] = Sum;
}

void columnSums(const int *Keys, int *Sums, int Rows, int Columns) {
  columnSumsKernel<<<blocksFor(Columns), Threads>>>(Keys, Sums, Rows, Columns);
  finish();
}

__global__ void addLineKernel(const double *From, double *To, int First,
                              int Stride, int Count) {
  if (int I = blockIdx.x * Threads + threadIdx.x; I < Count)
    To[First + I * Stride] += From[First + I * Stride];
}

void halos(const double *A, double *C, int Edge) {
  auto AddLine = [=](int First, int Stride) {
    addLineKernel<<<blocksFor(Edge), Threads>>>(A, C, First, Stride, Edge);
  };
  AddLine(0, Edge);
  AddLine(Edge - 1, Edge);
  AddLine(0, 1);
  AddLine((Edge - 1) * Edge, 1);
  finish();
}

__global__ void scaleKernel(const double *A, double *C, long N, int Factor) {
  GRID_STRIDE(I, N) { C[I] = A[I] * Factor; }
}

void independentLoops(const double *A, double *C, long N) {
  static cudaStream_t Streams[NumIndependentLoops];
  for (int Part = 0; Part < NumIndependentLoops; ++Part) {
    if (!Streams[Part])
      check(cudaStreamCreateWithFlags(&Streams[Part], cudaStreamNonBlocking));
    scaleKernel<<<blocksFor(N), Threads, 0, Streams[Part]>>>(
        A + Part * N, C + Part * N, N, Part + 2);
  }
  finish();
}
