//===- Kernels.h - The loops that the benchmark times -----------*- C++ -*-===//
//
// Each function is written twice: in OpenMP, as people write it, and in plain,
// competent CUDA with the same algorithm. It returns when its result is
// complete. Its arrays come from allocateResident, so nothing large is copied.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_UTILS_BENCH_KERNELS_KERNELS_H
#define BACKHAUL_UTILS_BENCH_KERNELS_KERNELS_H

#ifdef __CUDACC__
#define ON_BOTH_SIDES __host__ __device__
#else
#define ON_BOTH_SIDES
#endif

constexpr int TileEdge = 32, NumBins = 256, ShortRow = 27, BatchOrder = 24;
constexpr int NumIndependentLoops = 4, MostTeams = 8192;

/// The least value so far, and the first place that has it.
struct LeastTy {
  double Value;
  long Place;

  ON_BOTH_SIDES LeastTy with(LeastTy Other) const {
    bool IsFirst = Other.Value == Value && Other.Place < Place;
    return Other.Value < Value || IsFirst ? Other : *this;
  }
};

inline double weighBins(const int *Bins) {
  double Sum = 0;
  for (int Bin = 0; Bin < NumBins; ++Bin)
    Sum += static_cast<double>(Bins[Bin]) * Bin;
  return Sum;
}

// The common shapes.
void triad(const double *A, const double *B, double *C, long N);
double dot(const double *A, const double *B, long N);
double threeReductions(const double *A, long N);
double leastWithPlace(const double *A, long N);
void stencil(const double *A, double *C, int Edge);
void matvecNested(const double *A, const double *B, double *C, int Rows);
void shortRows(const double *A, const double *B, double *C, int Rows,
               int Length);
void matvecSimd(const double *A, const double *B, double *C, int Rows);
void matvecLoop(const double *A, const double *B, double *C, int Rows);
/// \p Rows is a multiple of TileEdge, as is \p Order below.
void transpose(const double *A, double *C, int Rows);
void matmul(const double *A, const double *B, double *C, int Order);
void localToCallee(const double *A, double *C, long N);
/// \p Cells is a power of two.
void scatter(const double *A, double *C, long Cells);
double histogram(const double *A, long N);
void irregular(const double *A, double *C, long N);

// Further shapes and types.
void saxpy(float Scale, const float *X, float *Y, int N);
double countKeys(const int *Keys, unsigned N);
void viewsFor(const float *X, float *Y, int Edge);
double viewsReduce(const float *X, long N);
void teamPolicy(const double *A, const double *B, double *C, int Batches);
void sparseByThread(const int *Starts, const int *Columns, const double *A,
                    const double *B, double *C, int Rows);
void sparseByTeam(const int *Starts, const int *Columns, const double *A,
                  const double *B, double *C, int Rows);
void triangleNested(const double *A, const double *B, double *C, int Rows);
void triangleCollapsed(const double *B, double *C, int Rows);
double jacobi(const float *X, float *Y, int Edge);
void allPairs(const float *X, float *Y, int N);
void columnSums(const int *Keys, int *Sums, int Rows, int Columns);
void halos(const double *A, double *C, int Edge);
void independentLoops(const double *A, double *C, long N);

#endif // BACKHAUL_UTILS_BENCH_KERNELS_KERNELS_H
