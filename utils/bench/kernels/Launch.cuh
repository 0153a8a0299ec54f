//===- Launch.cuh - What the CUDA kernels have in common --------*- C++ -*-===//

#ifndef BACKHAUL_UTILS_BENCH_KERNELS_LAUNCH_CUH
#define BACKHAUL_UTILS_BENCH_KERNELS_LAUNCH_CUH

#include "../harness.h"
#include "Kernels.h"

#include <cub/block/block_reduce.cuh>

constexpr int Threads = 256, WarpsInBlock = Threads / 32;

/// A reduction's grid is no larger than what the GPU runs at once.
extern int ResidentBlocks;
/// Pinned memory, into which each block of a reduction stores its result.
extern void *BlockResults;
constexpr size_t MostBlockResultBytes = 32;

inline void check(cudaError_t Status) {
  require(Status == cudaSuccess, cudaGetErrorString(Status));
}

inline void finish() {
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
}

inline unsigned blocksFor(long Count, int Each = Threads) {
  return (Count + Each - 1) / Each;
}

inline int reductionBlocksFor(long Count) {
  return min(blocksFor(Count), ResidentBlocks);
}

__device__ inline long threadInGrid() {
  return blockIdx.x * long{Threads} + threadIdx.x;
}

#define GRID_STRIDE(I, Count)                                                  \
  for (long I = threadInGrid(); I < (Count); I += long{Threads} * gridDim.x)

struct Add {
  template <typename T> __host__ __device__ T operator()(T A, T B) const {
    return A + B;
  }
};

/// Stores the combination of all threads' values as this block's result.
template <typename Combine, typename T>
__device__ void reduceBlock(T Value, T *Results) {
  using Reduce = cub::BlockReduce<T, Threads>;
  __shared__ typename Reduce::TempStorage Storage;
  Value = Reduce(Storage).Reduce(Value, Combine());
  if (threadIdx.x == 0)
    Results[blockIdx.x] = Value;
}

/// The first lane gets the sum.
__device__ inline double sumOverWarp(double Value) {
  for (int Step = 16; Step > 0; Step /= 2)
    Value += __shfl_down_sync(~0u, Value, Step);
  return Value;
}

/// Runs a kernel that ends in reduceBlock, and combines the blocks' results.
template <typename Combine, typename T, typename... Types>
T runReduction(int Blocks, void (*Kernel)(T *, Types...), Types... Arguments) {
  static_assert(sizeof(T) <= MostBlockResultBytes);
  T *Results = static_cast<T *>(BlockResults);
  Kernel<<<Blocks, Threads>>>(Results, Arguments...);
  finish();
  T Total = Results[0];
  for (int Block = 1; Block < Blocks; ++Block)
    Total = Combine()(Total, Results[Block]);
  return Total;
}

#endif // BACKHAUL_UTILS_BENCH_KERNELS_LAUNCH_CUH
