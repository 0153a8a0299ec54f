// cuBLAS works on mapped data, whichever runtime starts first, until the
// exit handlers have run.
//
// REQUIRES: gpu, cublas
// RUN: %cc %s -o %t %cublas
// RUN: %t openMPFirst | FileCheck %s --check-prefixes=CHECK,EARLY
// RUN: %t cudaFirst | FileCheck %s
//
// CHECK:      main returns
// CHECK-NEXT: exit handler returns
// EARLY-NEXT: the mapping has outlived the CUDA runtime

#include "Offload.h"

#include <cublas_v2.h>
#include <cuda_runtime.h>

enum { N = 512 };

static cublasHandle_t Blas;
static double A[N * N], B[N * N], C[N * N];

/// With A[I][K] = I + 1 and B[K][J] = Scale * J, stored by columns.
static double expectedProduct(int Index, double Scale) {
  int Row = Index % N, Column = Index / N;
  return N * Scale * (Row + 1) * Column;
}

static void multiply(void) {
  const double One = 1, Zero = 0;
#pragma omp target data use_device_addr(A, B, C)
  EXPECT_EQ(cublasDgemm(Blas, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &One, A, N, B,
                        N, &Zero, C, N),
            CUBLAS_STATUS_SUCCESS);
}

// An upload this small is one that the runtime holds back until its address is
// revealed.
static void throughDevicePointers(void) {
  double Values[4] = {1, 2, 3, 4};
  double *X = Values, Dot = 0;
  const double Two = 2;
#pragma omp target enter data map(to : X[0 : 4])
#pragma omp target data use_device_ptr(X)
  {
    EXPECT_EQ(cublasDscal(Blas, 4, &Two, X, 1), CUBLAS_STATUS_SUCCESS);
    EXPECT_EQ(cublasDdot(Blas, 4, X, 1, X, 1, &Dot), CUBLAS_STATUS_SUCCESS);
  }
  EXPECT(Dot == 120 && Values[3] == 4);
#pragma omp target exit data map(from : X[0 : 4])
  EXPECT(Values[0] == 2 && Values[3] == 8);
}

// Only the interop constructs order cuBLAS's work and the regions.
static void onInteropStream(void) {
  omp_interop_t Object = omp_interop_none;
#pragma omp interop init(targetsync : Object)
  cudaStream_t Stream = omp_get_interop_ptr(Object, omp_ipr_targetsync, NULL);
  EXPECT(Stream);
  EXPECT_EQ(cublasSetStream(Blas, Stream), CUBLAS_STATUS_SUCCESS);
  for (int I = 0; I < N * N; ++I)
    A[I] = I % N + 1;

#pragma omp target data map(to : A) map(alloc : B) map(from : C)
  for (int Round = 1; Round <= 10; ++Round) {
#pragma omp target teams distribute parallel for nowait depend(out : B)
    for (int I = 0; I < N * N; ++I) {
      int Column = I / N;
      B[I] = Round * Column;
    }
#pragma omp interop use(Object) depend(in : B)
    multiply();
#pragma omp interop use(Object)
    int NumWrong = 0;
#pragma omp target teams distribute parallel for reduction(+ : NumWrong)
    for (int I = 0; I < N * N; ++I)
      NumWrong += C[I] != expectedProduct(I, Round);
    EXPECT_EQ(NumWrong, 0);
  }
  EXPECT(C[N * N - 1] == expectedProduct(N * N - 1, 10));
  EXPECT_EQ(cublasSetStream(Blas, NULL), CUBLAS_STATUS_SUCCESS);
#pragma omp interop destroy(Object)
}

static void onCUDAMemory(void) {
  double *X = NULL, Sum = 0;
  EXPECT_EQ(cudaMalloc((void **)&X, N * sizeof *X), cudaSuccess);
#pragma omp target teams distribute parallel for is_device_ptr(X)
  for (int I = 0; I < N; ++I)
    X[I] = I;
  EXPECT_EQ(cublasDasum(Blas, N, X, 1, &Sum), CUBLAS_STATUS_SUCCESS);
  EXPECT(Sum == N * (N - 1) / 2.0);
  EXPECT_EQ(cudaFree(X), cudaSuccess);
}

static void finish(void) {
  throughDevicePointers();
  onCUDAMemory();
  EXPECT_EQ(cublasDestroy(Blas), CUBLAS_STATUS_SUCCESS);
  EXPECT(runsOnDevice());
  puts("exit handler returns");
}

static void cudaFirst(void) {
  EXPECT_EQ(cublasCreate(&Blas), CUBLAS_STATUS_SUCCESS);
  EXPECT_EQ(cudaFree(NULL), cudaSuccess);
}

static int Kept = 42;

static void offloadLast(void) {
  EXPECT(runsOnDevice());
  EXPECT_EQ(deviceCopyOf(&Kept), 42);
  puts("the mapping has outlived the CUDA runtime");
}

static void openMPFirst(void) {
  atexit(offloadLast);
#pragma omp target enter data map(to : Kept)
  cudaFirst();
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[1], SCENARIO(openMPFirst), SCENARIO(cudaFirst));
  throughDevicePointers();
  onInteropStream();
  onCUDAMemory();
  // Later than the handlers of CUDA's libraries, so that it runs before them.
  atexit(finish);
  puts("main returns");
}
