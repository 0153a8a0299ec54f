// <backhaul.h> in CUDA kernels, which the program launches itself.
//
// REQUIRES: gpu, nvcc
// RUN: %nvcc %s -o %t
// RUN: %t calls
// RUN: %t posts
// RUN: %t postsBehindFree
// RUN: %t waitsForFreeingThread
// RUN: env BACKHAUL_REVERSE_TRANSPORT=copy %t posts

#include "Inputs/HostFunctions.h"

#include <semaphore.h>
#include <vector>

extern "C" void *omp_target_alloc(size_t Size, int Device);
extern "C" void omp_target_free(void *Memory, int Device);

constexpr int Addend = 3, NumBlocks = 600, BlockSize = 96;
constexpr int NumThreads = NumBlocks * BlockSize;

static __device__ int NumWrong;

static __device__ int threadNumber() {
  return blockIdx.x * blockDim.x + threadIdx.x;
}

static __device__ void callAndCheck(backhaul_function_t Add,
                                    unsigned char *Payload, int Size) {
  for (int I = 0; I < Size; ++I)
    Payload[I] = (threadNumber() + I) % 101;
  backhaul_call(Add, Payload, Size);
  for (int I = 0; I < Size; ++I)
    if (Payload[I] != (threadNumber() + I) % 101 + Addend)
      atomicAdd(&NumWrong, 1);
}

/// The lanes of a warp differ in where their payloads are, in their sizes, and
/// in whether they call at all.
static __global__ void callFromEverywhere(backhaul_function_t Add,
                                          unsigned char *Global) {
  constexpr int MaxSize = 200;
  __shared__ unsigned char Shared[BlockSize][MaxSize];
  unsigned char Local[MaxSize];
  int Size = threadNumber() % (MaxSize + 1);
  if (threadIdx.x % 4 == 0)
    callAndCheck(Add, Local, Size);
  else if (threadIdx.x % 4 == 1)
    callAndCheck(Add, Shared[threadIdx.x], Size);
  else if (threadIdx.x % 4 == 2)
    callAndCheck(Add, Global + threadNumber() * 7, Size % 8);
}

static __global__ void callWithBulk(backhaul_function_t Add,
                                    unsigned char *Global, int Size) {
  callAndCheck(Add, Global + 1, Size);
}

static __global__ void postNumbers(backhaul_function_t File) {
  int Letter[40], Length = 1 + threadNumber() % 40;
  for (int I = 0; I < Length; ++I)
    Letter[I] = threadNumber();
  backhaul_post(File, Letter, Length * sizeof(int));
}

static int Context = Addend;

static void *allocate(size_t Size) {
  void *Memory;
  EXPECT_CUDA(cudaMalloc(&Memory, Size));
  return Memory;
}

static void calls() {
  constexpr int BulkSize = 500003;
  auto *Global = static_cast<unsigned char *>(allocate(BulkSize + 1));
  backhaul_function_t Add = registerOn(0, addToBytes, &Context);
  callFromEverywhere<<<NumBlocks, BlockSize>>>(Add, Global);
  callWithBulk<<<1, 1>>>(Add, Global, BulkSize);
  EXPECT_CUDA(cudaGetLastError());
  // Waits inside the driver, where the program may also sit in cudaFree.
  EXPECT_CUDA(cudaDeviceSynchronize());

  int Wrong;
  EXPECT_CUDA(cudaMemcpyFromSymbol(&Wrong, NumWrong, sizeof Wrong));
  EXPECT_EQ(Wrong, 0);
  EXPECT_CUDA(cudaFree(Global));
  EXPECT_EQ(backhaul_unregister(Add), 0);
}

static void postAndWait(void (*Meanwhile)(void *)) {
  std::vector<int> Counts(NumThreads);
  void *Spare = allocate(64 << 20);
  cudaStream_t Stream;
  EXPECT_CUDA(cudaStreamCreateWithFlags(&Stream, cudaStreamNonBlocking));
  backhaul_function_t File = registerOn(0, fileLetter, Counts.data());
  postNumbers<<<NumBlocks, BlockSize, 0, Stream>>>(File);
  EXPECT_CUDA(cudaGetLastError());
  Meanwhile(Spare);
  EXPECT_EQ(backhaul_synchronize(File, Stream), 0);
  expectEachOnce(Counts.data(), NumThreads);
  EXPECT_EQ(backhaul_unregister(File), 0);
}

static void posts() {
  postAndWait([](void *) {});
}

static void postsBehindFree() {
  postAndWait([](void *Spare) { EXPECT_CUDA(cudaFree(Spare)); });
}

static __global__ void callOnce(backhaul_function_t Function) {
  backhaul_call(Function, nullptr, 0);
}

/// The driver's free would wait for the kernel, which waits for this thread.
static void waitsForFreeingThread() {
  sem_t HasFreed;
  sem_init(&HasFreed, 0, 0);
  backhaul_function_t Wait = registerOn(
      0,
      [](void *, size_t, void *Semaphore) {
        sem_wait(static_cast<sem_t *>(Semaphore));
      },
      &HasFreed);
  void *Large = omp_target_alloc(1 << 30, 0);
  EXPECT(Large);
  callOnce<<<1, 1>>>(Wait);
  EXPECT_CUDA(cudaGetLastError());
  omp_target_free(Large, 0);
  sem_post(&HasFreed);
  EXPECT_EQ(backhaul_synchronize(Wait, nullptr), 0);
  EXPECT_EQ(backhaul_unregister(Wait), 0);
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[Argc - 1], SCENARIO(calls), SCENARIO(posts),
               SCENARIO(postsBehindFree), SCENARIO(waitsForFreeingThread));
  return 0;
}
