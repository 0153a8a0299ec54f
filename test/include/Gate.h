// Holds kernels until the host lets them go, so that a test can act while they
// are in flight without depending on timing.

#ifndef BACKHAUL_TEST_GATE_H
#define BACKHAUL_TEST_GATE_H

#include "Offload.h"

#include <unistd.h>

#ifdef __cplusplus
extern "C" {
#endif
void *llvm_omp_target_alloc_host(size_t Size, int Device);
#ifdef __cplusplus
}
#endif

/// Every wait gives up after `GatePatience` seconds.
enum { GateSlots = 64, GatePatience = 20 };

/// Lives in memory that both sides can reach. Each word has one writer, as a
/// GPU may lack atomics on host memory.
struct Gate {
  volatile int Open;
  volatile int Arrived[GateSlots];
};

static inline struct Gate *createGate(void) {
  void *Memory =
      llvm_omp_target_alloc_host(sizeof(struct Gate), omp_get_default_device());
  EXPECT(Memory);
  return (struct Gate *)memset(Memory, 0, sizeof(struct Gate));
}

static inline void nap(void) {
#ifdef __NVPTX__
  __asm__ volatile("fence.sc.sys; nanosleep.u32 100000;" ::: "memory");
#else
  usleep(1000);
#endif
}

/// In a region: reports its arrival and waits. False if the gate stayed shut.
static inline bool passGate(struct Gate *G, int Slot) {
  G->Arrived[Slot] = 1;
  double Deadline = omp_get_wtime() + GatePatience;
  while (!G->Open && omp_get_wtime() < Deadline)
    nap();
  return G->Open;
}

static inline int countArrivals(const struct Gate *G) {
  int Count = 0;
  for (int I = 0; I < GateSlots; ++I)
    Count += G->Arrived[I];
  return Count;
}

static inline void awaitArrivals(const struct Gate *G, int Count) {
  double Deadline = omp_get_wtime() + GatePatience;
  while (countArrivals(G) < Count && omp_get_wtime() < Deadline)
    nap();
  if (countArrivals(G) < Count)
    EXPECT_EQ(countArrivals(G), Count);
}

/// Opens the gate after long enough for work that should wait to run early.
static inline void openGateLate(struct Gate *G) {
  awaitArrivals(G, 1);
  usleep(20000);
  G->Open = 1;
}

#endif // BACKHAUL_TEST_GATE_H
