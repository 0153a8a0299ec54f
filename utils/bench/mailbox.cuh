//===- mailbox.cuh - A one-slot mailbox in bare CUDA ------------*- C++ -*-===//
//
// This is the simplest possible call from a kernel to the host: one word each
// way in host-mapped memory, served by the thread that launched the kernel.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_UTILS_BENCH_MAILBOX_CUH
#define BACKHAUL_UTILS_BENCH_MAILBOX_CUH

#include "harness.h"

#include <cuda_runtime.h>

inline void check(cudaError_t Status) {
  require(Status == cudaSuccess, cudaGetErrorString(Status));
}

/// Each word has one writer and a cache line to itself.
struct MailboxTy {
  alignas(128) volatile long Request;
  alignas(128) volatile long Reply;
};

inline cudaStream_t Stream;
inline MailboxTy *Mailbox;

inline void startCuda() {
  check(cudaStreamCreateWithFlags(&Stream, cudaStreamNonBlocking));
  check(cudaHostAlloc(&Mailbox, sizeof *Mailbox, cudaHostAllocMapped));
}

/// Traps after some seconds, so that a lost reply cannot hang the GPU.
inline __device__ void awaitValue(const volatile long &Word, long Value) {
  constexpr long long PatienceCycles = 10'000'000'000;
  for (long long Start = clock64(); Word != Value;)
    if (clock64() - Start > PatienceCycles)
      __trap();
}

/// Calls are numbered from 1.
inline __device__ void callHost(MailboxTy *Slot, long Number) {
  Slot->Request = Number;
  awaitValue(Slot->Reply, Number);
}

static __global__ void callRepeatedly(MailboxTy *Slot, long Count) {
  for (long Number = 1; Number <= Count; ++Number)
    callHost(Slot, Number);
}

/// Runs \p Launch and answers its \p Count calls, with \p Pause between polls.
template <void Pause(), typename LaunchTy>
void serveKernel(long Count, LaunchTy Launch) {
  Mailbox->Request = 0;
  Mailbox->Reply = 0;
  Launch();
  check(cudaGetLastError());
  for (long Number = 1; Number <= Count; ++Number) {
    while (Mailbox->Request != Number)
      Pause();
    noteArrival();
    Mailbox->Reply = Number;
  }
  check(cudaStreamSynchronize(Stream));
  takeArrivals();
}

template <void Pause()> void serveOneCaller(void *, long Count) {
  serveKernel<Pause>(
      Count, [=] { callRepeatedly<<<1, 1, 0, Stream>>>(Mailbox, Count); });
}

template <void Pause()> double measureRoundTrip(size_t) {
  return microsecondsPer(serveOneCaller<Pause>, nullptr);
}

template <void Pause()> double measureTail(size_t) {
  return tailMicroseconds(serveOneCaller<Pause>, nullptr);
}

#endif // BACKHAUL_UTILS_BENCH_MAILBOX_CUH
