// Large payloads of a CUDA kernel that fills the GPU, in each kind of memory.
//
// REQUIRES: gpu, nvcc
// RUN: %nvcc %s -o %t
// RUN: %t ordinaryMemory
// RUN: %t otherMemory
// RUN: %t unusableScratch
// RUN: %t freedBehindKernel

#include "Inputs/HostFunctions.h"

#include <vector>

extern "C" void *omp_target_alloc(size_t Size, int Device);

typedef unsigned char ByteTy;

constexpr size_t BlockSize = (9 << 20) + 100, Guard = 21;
constexpr size_t PayloadSize = BlockSize - 2 * Guard;
constexpr int Addend = 3, NumRounds = 2, ScratchSize = 4200;

static __device__ ByteTy Variable[BlockSize];
static __device__ volatile int IsOver;

/// Lends the bytes of shared memory from \p ScratchBegin on, or else \p Other.
static __global__ void callOnFullDevice(backhaul_function_t Add, ByteTy *Block,
                                        int ScratchBegin, void *Other) {
  __shared__ ByteTy Scratch[ScratchSize];
  if (blockIdx.x == 0 && threadIdx.x == 0) {
    for (ByteTy &Byte : Scratch)
      Byte = 1;
    for (int Round = 0; Round < NumRounds; ++Round)
      backhaul_call_with_scratch(Add, Block + Guard, PayloadSize,
                                 Other ? Other : Scratch + ScratchBegin,
                                 ScratchSize - 1 - ScratchBegin);
    for (int I = 0; I < ScratchSize; ++I)
      if ((I < ScratchBegin || I == ScratchSize - 1) && Scratch[I] != 1)
        __trap();
    IsOver = 1;
  }
  while (threadIdx.x == 0 && !IsOver)
    __nanosleep(10000);
  __syncthreads();
}

static ByteTy patternAt(size_t Index) {
  return Index * 0x9e3779b97f4a7c15 >> 56;
}

static int NumServed;

static void checkAndAdd(void *Payload, size_t Size, void *) {
  auto *Bytes = static_cast<ByteTy *>(Payload);
  size_t Wrong = 0;
  for (size_t I = 0; I < Size; ++I) {
    Wrong += Bytes[I] != ByteTy(patternAt(Guard + I) + NumServed * Addend);
    Bytes[I] += Addend;
  }
  EXPECT_EQ(Wrong, 0);
  ++NumServed;
  // Time for the launching thread to get stuck in the driver.
  usleep(20000);
}

/// Returns what \p Block has to hold after the kernel.
static std::vector<ByteTy> launch(void *Block, int ScratchBegin = 0,
                                  void *Other = nullptr) {
  static backhaul_function_t Add = registerOn(0, checkAndAdd, nullptr);
  std::vector<ByteTy> Bytes(BlockSize);
  for (size_t I = 0; I < BlockSize; ++I)
    Bytes[I] = patternAt(I);
  EXPECT_CUDA(cudaMemcpy(Block, Bytes.data(), BlockSize, cudaMemcpyDefault));
  NumServed = 0;
  EXPECT_CUDA(cudaMemcpyToSymbol(IsOver, &NumServed, sizeof(int)));
  callOnFullDevice<<<2048, 1024>>>(Add, static_cast<ByteTy *>(Block),
                                   ScratchBegin, Other);
  EXPECT_CUDA(cudaGetLastError());
  for (size_t I = 0; I < PayloadSize; ++I)
    Bytes[Guard + I] += NumRounds * Addend;
  return Bytes;
}

static void run(void *Block, int ScratchBegin = 0, void *Other = nullptr) {
  std::vector<ByteTy> Expected = launch(Block, ScratchBegin, Other);
  std::vector<ByteTy> Actual(BlockSize);
  EXPECT_CUDA(cudaDeviceSynchronize());
  EXPECT_CUDA(cudaMemcpy(Actual.data(), Block, BlockSize, cudaMemcpyDefault));
  EXPECT(Actual == Expected);
}

static void *allocate() {
  void *Block;
  EXPECT_CUDA(cudaMalloc(&Block, BlockSize));
  return Block;
}

static void ordinaryMemory() {
  void *Block = allocate();
  run(Block);
  run(Block, /*ScratchBegin=*/3001);
  run(omp_target_alloc(BlockSize, 0));
  EXPECT_CUDA(cudaGetSymbolAddress(&Block, Variable));
  run(Block);
}

static void otherMemory() {
  void *Block;
  EXPECT_CUDA(cudaMallocAsync(&Block, BlockSize, nullptr));
  run(Block);
  EXPECT_CUDA(cudaMallocHost(&Block, BlockSize));
  run(Block);
  EXPECT_CUDA(cudaMallocManaged(&Block, BlockSize));
  run(Block);
}

static void unusableScratch() {
  run(allocate(), /*ScratchBegin=*/ScratchSize - 20);
  run(allocate(), 0, /*Other=*/allocate());
}

/// cudaFree holds the server's copies back until the kernel has ended, and by
/// then the payload's memory has gone.
static void freedBehindKernel() {
  for (int Attempt = 0; Attempt < 3; ++Attempt) {
    void *Block = allocate();
    launch(Block);
    EXPECT_CUDA(cudaFree(Block));
    EXPECT_EQ(NumServed, NumRounds);
    usleep(20000);
    EXPECT_CUDA(cudaDeviceSynchronize());
  }
  run(allocate());
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[Argc - 1], SCENARIO(ordinaryMemory), SCENARIO(otherMemory),
               SCENARIO(unusableScratch), SCENARIO(freedBehindKernel));
  return 0;
}
