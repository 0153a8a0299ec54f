//===- Main.cpp - The kernel benchmark's workloads ------------------------===//
//
// Times each kernel from launch to result, at a large and at a small size. A
// line of output has a checksum after the name, which compare.py holds against
// the other programs'.
//
//===----------------------------------------------------------------------===//

#include "../harness.h"
#include "Arrays.h"
#include "Kernels.h"

#include <stdio.h>

namespace {
struct KernelTy {
  const char *Name, *Title;
  long Large, Small;
  /// Returns the result, or 0 if the result is in the output arrays.
  double (*Run)(long Size);
};
} // namespace

/// No kernel goes beyond these indices at its large and at its small size.
constexpr long LargeExtent = 1L << 26, SmallExtent = 1L << 18;

static ArraysTy D;

#define RETURNS(Call) [](long N) -> double { return Call; }
#define STORES(Call) RETURNS((Call, 0))

static const KernelTy CommonKernels[] = {
    {"triad", "Triad", 64L * MiB, 1000, STORES(triad(D.A, D.B, D.C, N))},
    {"dot_large", "Dot product", 64L * MiB, 100000, RETURNS(dot(D.A, D.B, N))},
    {"dot_medium", "Dot product", MiB, 1000, RETURNS(dot(D.A, D.B, N))},
    {"three_reductions", "Sum, maximum and minimum", 4L * MiB, 5000,
     RETURNS(threeReductions(D.A, N))},
    {"user_reduction", "`declare reduction` of a structure", 4L * MiB, 5000,
     RETURNS(leastWithPlace(D.B, N))},
    {"stencil_collapse3", "Stencil, `collapse(3)`", 384, 20,
     STORES(stencil(D.A, D.C, N))},
    {"matvec_nested", "Matrix times vector, inner `parallel for`", 8192, 100,
     STORES(matvecNested(D.A, D.B, D.C, N))},
    {"short_rows_nested", "Rows of 27, inner `parallel for`", MiB, 500,
     STORES(shortRows(D.A, D.B, D.C, N, ShortRow))},
    {"matvec_simd", "Matrix times vector, inner `simd`", 8192, 100,
     STORES(matvecSimd(D.A, D.B, D.C, N))},
    {"matvec_loop", "Matrix times vector, inner `loop`", 8192, 100,
     STORES(matvecLoop(D.A, D.B, D.C, N))},
    {"transpose_tiled", "Transpose through a tile", 8192, 128,
     STORES(transpose(D.A, D.C, N))},
    {"matmul_naive", "Naive matrix product", 2048, 64,
     STORES(matmul(D.A, D.B, D.C, N))},
    {"local_to_callee", "Local array given to another file", MiB, 1000,
     STORES(localToCallee(D.A, D.C, N))},
    {"atomic_scatter", "Atomic scatter", MiB, 256,
     STORES(scatter(D.A, D.C, N))},
    {"histogram_reduction", "Histogram by array reduction", 16L * MiB, 5000,
     RETURNS(histogram(D.A, N))},
    {"irregular_dynamic", "Irregular work, `schedule(dynamic)`", MiB, 1000,
     STORES(irregular(D.A, D.C, N))}};

static const KernelTy FurtherKernels[] = {
    {"saxpy", "`float` update in place", 50000017, 77,
     STORES(saxpy(3, D.X, D.Y, N))},
    {"count_keys", "Integer reductions", 30000001, 333,
     RETURNS(countKeys(D.Keys, N))},
    {"views_for", "Lambda over views of rank 2", 5001, 51,
     STORES(viewsFor(D.X, D.Y, N))},
    {"views_reduce", "Lambda with a templated reducer", 20000003, 3001,
     RETURNS(viewsReduce(D.X, N))},
    {"team_policy", "Lambda for each team, orphaned loop", 100003, 37,
     STORES(teamPolicy(D.A, D.B, D.C, N))},
    {"sparse_by_thread", "Sparse rows, combined loop", MostSparseRows, 2001,
     STORES(sparseByThread(D.Starts, D.Columns, D.A, D.B, D.C, N))},
    {"sparse_by_team", "Sparse rows, inner `parallel for`", MostSparseRows,
     2001, STORES(sparseByTeam(D.Starts, D.Columns, D.A, D.B, D.C, N))},
    {"triangle_nested", "Triangle, inner `parallel for`", 8191, 101,
     STORES(triangleNested(D.A, D.B, D.C, N))},
    {"triangle_collapsed", "Triangle, `collapse(2)`", 6007, 101,
     STORES(triangleCollapsed(D.B, D.C, N))},
    {"jacobi", "`float` sweep with its largest change", 4099, 67,
     RETURNS(jacobi(D.X, D.Y, N))},
    {"all_pairs", "`float` forces between all pairs", 20011, 199,
     STORES(allPairs(D.X, D.Y, N))},
    {"column_sums", "Integer column sums, inner `simd`", 300007, 1001,
     STORES(columnSums(D.Keys, D.Counts, 101, N))},
    {"halos", "Four edges of a grid, in turn", 4001, 101,
     STORES(halos(D.A, D.C, N))},
    {"independent_loops", "Four `nowait` loops", 3000017, 1001,
     STORES(independentLoops(D.A, D.C, N))}};

namespace {
/// A kernel at one size.
struct CaseTy {
  const KernelTy *Kernel;
  long Size, Extent;
  char Name[64], Title[96];
};
} // namespace

constexpr size_t NumCases =
    2 * (sizeof CommonKernels + sizeof FurtherKernels) / sizeof(KernelTy);
static CaseTy Cases[NumCases];
static WorkloadTy Workloads[NumCases];
static size_t NumAdded;

template <typename T> static void allocateArray(T *&Array, long Length) {
  Array = static_cast<T *>(allocateResident(Length * sizeof(T)));
}

static void start() {
  startDevice();
  allocateArray(D.A, LargeExtent);
  allocateArray(D.B, LargeExtent);
  allocateArray(D.X, LargeExtent);
  allocateArray(D.Keys, LargeExtent);
  allocateArray(D.Starts, MostSparseRows + 1);
  allocateArray(D.Columns, LargeExtent);
  allocateArray(D.C, LargeExtent);
  allocateArray(D.Y, LargeExtent);
  allocateArray(D.Counts, LargeExtent);
}

static double checksum(long Extent) {
  static double Parts[NumPartialSums];
  computePartialSums(D, Extent, Parts);
  double Sum = 0;
  for (double Part : Parts)
    Sum += Part;
  return Sum;
}

static void repeat(void *State, long Count) {
  const auto &Case = *static_cast<const CaseTy *>(State);
  for (long I = 0; I < Count; ++I)
    Case.Kernel->Run(Case.Size);
}

static double measure(size_t Index) {
  CaseTy &Case = Cases[Index];
  fillArrays(D, Case.Extent);
  double Checksum = Case.Kernel->Run(Case.Size);
  Checksum += checksum(Case.Extent);
  double Microseconds = microsecondsPer(repeat, &Case);
  printf("%.17g\t", Checksum);
  return Microseconds;
}

template <size_t Count>
static void addCases(const char *Group, const KernelTy (&Kernels)[Count],
                     bool IsSmall) {
  for (const KernelTy &Kernel : Kernels) {
    CaseTy &Case = Cases[NumAdded];
    Case.Kernel = &Kernel;
    Case.Size = IsSmall ? Kernel.Small : Kernel.Large;
    Case.Extent = IsSmall ? SmallExtent : LargeExtent;
    snprintf(Case.Name, sizeof Case.Name, "%s/%s", Group, Kernel.Name);
    snprintf(Case.Title, sizeof Case.Title, "%s, %ld", Kernel.Title, Case.Size);
    Workloads[NumAdded] = {Case.Name, Case.Title, "us", measure, NumAdded};
    ++NumAdded;
  }
}

int main(int Argc, char **Argv) {
  addCases("common", CommonKernels, false);
  addCases("further", FurtherKernels, false);
  addCases("small", CommonKernels, true);
  addCases("small", FurtherKernels, true);
  return runWorkloads(Argc, Argv, start, Workloads, NumCases);
}
