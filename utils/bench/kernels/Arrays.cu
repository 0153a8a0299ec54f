//===- Arrays.cu - The arrays, in CUDA ------------------------------------===//

#include "Arrays.h"
#include "Launch.cuh"

int ResidentBlocks;
void *BlockResults;

void startDevice() {
  int Multiprocessors;
  check(cudaDeviceGetAttribute(&Multiprocessors, cudaDevAttrMultiProcessorCount,
                               0));
  ResidentBlocks = 8 * Multiprocessors;
  check(cudaMallocHost(&BlockResults, ResidentBlocks * MostBlockResultBytes));
}

void *allocateResident(size_t Bytes) {
  void *Memory;
  check(cudaMalloc(&Memory, Bytes));
  return Memory;
}

__global__ void fillKernel(ArraysTy Arrays, long Length) {
  GRID_STRIDE(I, Length) { Arrays.fill(I); }
}

void fillArrays(const ArraysTy &Arrays, long Length) {
  fillKernel<<<blocksFor(Length), Threads>>>(Arrays, Length);
  finish();
}

__global__ void partialSumKernel(ArraysTy Arrays, long Length, double *Sums) {
  Sums[threadInGrid()] = Arrays.partialSum(threadInGrid(), Length);
}

void computePartialSums(const ArraysTy &Arrays, long Length, double *Sums) {
  constexpr size_t Bytes = NumPartialSums * sizeof(double);
  static auto *OnDevice = static_cast<double *>(allocateResident(Bytes));
  partialSumKernel<<<NumPartialSums / Threads, Threads>>>(Arrays, Length,
                                                          OnDevice);
  finish();
  check(cudaMemcpy(Sums, OnDevice, Bytes, cudaMemcpyDefault));
}
