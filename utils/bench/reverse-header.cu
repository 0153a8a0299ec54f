//===- reverse-header.cu - <backhaul.h> in kernels that do real work ------===//
//
// The workloads of reverse-kernels.c, in CUDA.
//
//===----------------------------------------------------------------------===//

#include "mailbox.cuh"
#include "stamps.h"

#include <backhaul.h>

#include <algorithm>
#include <iterator>
#include <unistd.h>
#include <vector>

namespace {

constexpr int BlockSize = 256;

backhaul_function_t registerFunction(backhaul_host_function_t Body) {
  backhaul_function_t Function;
  require(!backhaul_register(0, Body, nullptr, &Function), "cannot register");
  return Function;
}

//===--- Calls that are never taken ---------------------------------------===//

enum class LoopTy { Stream, CheckAfterSteps, CheckEachStep };
enum { WithoutCall, WithCall };

/// Each of the loops turns a half into a half.
template <LoopTy Loop, int Form>
__global__ void runLoop(backhaul_function_t Report, double *In, double *Out) {
  constexpr int NumRootSteps = 256;
  unsigned Index = blockIdx.x * BlockSize + threadIdx.x;
  auto Check = [&](auto &Value) {
    if (Value < 0 && Form == WithCall)
      backhaul_call(Report, &Value, sizeof Value);
    else if (Value < 0)
      In[Index] = Value;
  };
  if constexpr (Loop == LoopTy::Stream) {
    double Value = In[Index];
    Check(Value);
    Out[Index] = 1 - Value;
  } else {
    auto Value = static_cast<float>(In[Index]);
    for (int Step = 0; Step < NumRootSteps; ++Step) {
      Value = 0.5F * (Value + 0.25F / Value);
      if (Loop == LoopTy::CheckEachStep)
        Check(Value);
    }
    if (Loop == LoopTy::CheckAfterSteps)
      Check(Value);
    Out[Index] = Value;
  }
}

template <LoopTy Loop> double measureLoop(size_t Form) {
  constexpr size_t Length = Loop == LoopTy::Stream ? 1 << 26 : 1 << 22;
  struct StateTy {
    decltype(&runLoop<Loop, WithCall>) Kernel;
    backhaul_function_t Report;
    double *In, *Out;
  } State = {Form == WithCall ? runLoop<Loop, WithCall>
                              : runLoop<Loop, WithoutCall>,
             registerFunction([](void *, size_t, void *) {
               require(false, "a kernel met a negative value");
             })};
  std::vector<double> Values(Length, 0.5);
  size_t Bytes = Length * sizeof(double);
  check(cudaMalloc(&State.In, Bytes));
  check(cudaMalloc(&State.Out, Bytes));
  check(cudaMemcpy(State.In, Values.data(), Bytes, cudaMemcpyDefault));
  check(cudaMemset(State.Out, 0, Bytes));
  check(cudaDeviceSynchronize());

  double Time = microsecondsPer(
      [](void *Pointer, long Count) {
        auto &[Kernel, Report, In, Out] = *static_cast<StateTy *>(Pointer);
        while (Count--)
          Kernel<<<Length / BlockSize, BlockSize, 0, Stream>>>(Report, In, Out);
        check(cudaStreamSynchronize(Stream));
      },
      &State);

  check(cudaMemcpy(Values.data(), State.Out, Bytes, cudaMemcpyDefault));
  require(std::count(Values.begin(), Values.end(), 0.5) == Length,
          "a loop gave a wrong result");
  check(cudaFree(State.In));
  check(cudaFree(State.Out));
  require(!backhaul_unregister(State.Report), "cannot unregister");
  return Time;
}

//===--- Bulk data from a full GPU ----------------------------------------===//

__device__ volatile long NumCallsMade;

/// One thread makes the calls, and all others stay on the device until then.
__global__ void callOnFullDevice(backhaul_function_t Restamp, long *Block,
                                 long End, size_t ScratchSize) {
  extern __shared__ char Scratch[];
  if (blockIdx.x == 0 && threadIdx.x == 0)
    for (; NumCallsMade < End; NumCallsMade = NumCallsMade + 1)
      backhaul_call_with_scratch(Restamp, Block, BulkBytes, Scratch,
                                 ScratchSize);
  while (threadIdx.x == 0 && NumCallsMade < End)
    __nanosleep(20000);
  __syncthreads();
}

long NumCallsServed;

/// Finds the stamps that the call before has sent to the device.
void restamp(void *Payload, size_t, void *) {
  auto *Block = static_cast<long *>(Payload);
  require(countStamps(Block, NumCallsServed) == NumStamps,
          "the data did not arrive");
  stamp(Block, ++NumCallsServed);
}

double measureFullDevice(size_t ScratchSize) {
  /// More than any GPU runs at once.
  constexpr int NumBlocks = 4096;
  struct StateTy {
    backhaul_function_t Restamp;
    size_t ScratchSize;
    long *Block;
  } State = {registerFunction(restamp), ScratchSize};
  std::vector<long> Words(BulkWords);
  stamp(Words.data(), NumCallsServed);
  check(cudaMalloc(&State.Block, BulkBytes));
  check(cudaMemcpy(State.Block, Words.data(), BulkBytes, cudaMemcpyDefault));
  check(cudaDeviceSynchronize());

  double Rate = medianOfRounds(
      [](void *Pointer) {
        auto &[Restamp, Size, Block] = *static_cast<StateTy *>(Pointer);
        long End = NumCallsServed + 1;
        // The last round's helper kernel has to leave, or it would keep its
        // place.
        usleep(5000);
        double Start = now();
        callOnFullDevice<<<NumBlocks, BlockSize, Size, Stream>>>(Restamp, Block,
                                                                 End, Size);
        check(cudaStreamSynchronize(Stream));
        require(NumCallsServed == End, "the host missed a call");
        return 2e-9 * BulkBytes / (now() - Start);
      },
      &State);
  check(cudaFree(State.Block));
  require(!backhaul_unregister(State.Restamp), "cannot unregister");
  return Rate;
}

const WorkloadTy Workloads[] = {
    {"header-stream", "CUDA streaming loop", "us", measureLoop<LoopTy::Stream>,
     WithoutCall},
    {"header-stream-call", "CUDA streaming loop, with a call", "us",
     measureLoop<LoopTy::Stream>, WithCall},
    {"header-after-steps", "CUDA inner loop, then a check", "us",
     measureLoop<LoopTy::CheckAfterSteps>, WithoutCall},
    {"header-after-steps-call", "CUDA inner loop, then a check with a call",
     "us", measureLoop<LoopTy::CheckAfterSteps>, WithCall},
    {"header-each-step", "CUDA inner loop around a check", "us",
     measureLoop<LoopTy::CheckEachStep>, WithoutCall},
    {"header-each-step-call", "CUDA inner loop around a check with a call",
     "us", measureLoop<LoopTy::CheckEachStep>, WithCall},
    {"header-full", "CUDA, 64 MiB there and back on a full GPU", "GB/s",
     measureFullDevice, 0},
    {"header-full-scratch",
     "CUDA, 64 MiB there and back on a full GPU, 4 KiB of scratch", "GB/s",
     measureFullDevice, 4 * KiB},
};

} // namespace

int main(int Argc, char **Argv) {
  return runWorkloads(Argc, Argv, startCuda, Workloads, std::size(Workloads));
}
