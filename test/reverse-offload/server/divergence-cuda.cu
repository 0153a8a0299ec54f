// As divergence.c, for calls and posts of <backhaul.h> in CUDA.
//
// REQUIRES: gpu, nvcc
// RUN: %nvcc %s -o %t
// RUN: %t 1 8
// RUN: %nvcc %s -G -o %t.debug
// RUN: %t.debug 9 12
// RUN: %nvcc %s -rdc=true -o %t.relocatable
// RUN: %t.relocatable 13 20

#include "Inputs/Divergence.h"
#include "Inputs/HostFunctions.h"

constexpr int Added = 9;

struct FunctionsTy {
  backhaul_function_t Add, Check;
};

static __device__ int NumWrong;
static __device__ unsigned long long NumCalls;

/// The payload has to be a part of a pattern.
static void check(void *Payload, size_t Size, void *) {
  auto *Bytes = static_cast<ByteTy *>(Payload);
  for (size_t I = 0; I < Size; ++I)
    EXPECT_EQ(Bytes[I], patternAt(I, Bytes[0]));
  noteServed();
}

static void add(void *Payload, size_t Size, void *) {
  int Addend = Added;
  check(Payload, Size, nullptr);
  addToBytes(Payload, Size, &Addend);
}

// Each of these makes one call, and returns the number of mistakes.

static __device__ int callWithScalar(FunctionsTy On, unsigned *State) {
  ByteTy Sent = pick(State, 200), Value = Sent;
  backhaul_call(On.Add, &Value, sizeof Value);
  return Value != Sent + Added;
}

static __device__ __forceinline__ int
callWithPart(FunctionsTy On, ByteTy *Buffer, unsigned *State) {
  PartTy Part = preparePart(Buffer, State);
  backhaul_call(On.Add, Buffer + Part.Begin, Part.Size);
  return countWrong(Buffer, Part, Added);
}

static __device__ __noinline__ int callOrPost(FunctionsTy On, ByteTy *Buffer,
                                              unsigned *State) {
  if (pick(State, 2))
    return callWithPart(On, Buffer, State);
  PartTy Part = preparePart(Buffer, State);
  dawdle(State);
  backhaul_post(On.Check, Buffer + Part.Begin, Part.Size);
  return countWrong(Buffer, Part, 0);
}

static __global__ void walkThreads(FunctionsTy On, unsigned Seed,
                                   ByteTy *Global) {
  __shared__ ByteTy Shared[TeamSize][BufferSize];
  ByteTy Local[BufferSize];
  unsigned Thread = blockIdx.x * TeamSize + threadIdx.x;
  ByteTy *Buffers[NumSpaces] = {Global + Thread * BufferSize,
                                Shared[threadIdx.x], Local};
  unsigned State = seedThread(Seed, Thread);
  for (int Round = 0; Round < NumRounds; ++Round) {
    dawdle(&State);
    unsigned Site = pick(&State, 5);
    ByteTy *Buffer = Buffers[pick(&State, NumSpaces)];
    if (Site == 0)
      continue;
    atomicAdd(&NumWrong, Site == 1   ? callWithScalar(On, &State)
                         : Site == 2 ? callWithPart(On, Buffer, &State)
                                     : callOrPost(On, Buffer, &State));
    atomicAdd(&NumCalls, 1);
  }
}

static long walk(unsigned Seed, int NumTeams) {
  FunctionsTy On = {registerOn(0, add, nullptr), registerOn(0, check, nullptr)};
  ByteTy *Global;
  unsigned long long Calls = 0;
  EXPECT_CUDA(cudaMalloc(&Global, NumTeams * TeamSize * BufferSize));
  EXPECT_CUDA(cudaMemcpyToSymbol(NumCalls, &Calls, sizeof Calls));
  walkThreads<<<NumTeams, TeamSize>>>(On, Seed, Global);
  EXPECT_CUDA(cudaGetLastError());
  EXPECT_EQ(backhaul_synchronize(On.Check, nullptr), 0);

  int Wrong;
  EXPECT_CUDA(cudaMemcpyFromSymbol(&Wrong, NumWrong, sizeof Wrong));
  EXPECT_CUDA(cudaMemcpyFromSymbol(&Calls, NumCalls, sizeof Calls));
  EXPECT_EQ(Wrong, 0);
  EXPECT_CUDA(cudaFree(Global));
  EXPECT_EQ(backhaul_unregister(On.Add) | backhaul_unregister(On.Check), 0);
  return static_cast<long>(Calls);
}

int main(int Argc, char **Argv) {
  walkSeeds(Argc, Argv, walk);
  return 0;
}
