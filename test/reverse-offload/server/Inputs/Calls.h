// What the tests of the reverse-offload server share. Include it after the
// `requires` directive.

#ifndef BACKHAUL_TEST_REVERSE_OFFLOAD_SERVER_CALLS_H
#define BACKHAUL_TEST_REVERSE_OFFLOAD_SERVER_CALLS_H

#include "Expect.h"

#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

/// The number of device threads that call together, and so wait together.
static inline int warpSize(void) {
  int Size = 1;
#pragma omp target map(tofrom : Size)
  {
#ifdef __NVPTX__
    Size *= 32;
#endif
    Size *= !omp_is_initial_device();
  }
  EXPECT(Size > 0);
  return Size;
}

static inline bool isGpu(void) { return warpSize() > 1; }

static inline void napMilliseconds(int Count) { usleep(Count * 1000); }

/// Waits for \p Condition, and turns a deadlock into a failed check.
#define AWAIT(Condition)                                                       \
  for (int Naps = 0; !(Condition); napMilliseconds(1))                         \
  expectEqual(++Naps < 20000, 1, "in time: " #Condition, __FILE__, __LINE__)

static inline pthread_t startThread(void *(*Body)(void *), void *Argument) {
  pthread_t Thread;
  EXPECT_EQ(pthread_create(&Thread, NULL, Body, Argument), 0);
  return Thread;
}

static inline void joinThread(pthread_t Thread) {
  EXPECT_EQ(pthread_join(Thread, NULL), 0);
}

/// Launches a kernel that makes \p Count calls, and checks the replies.
static inline void makeCalls(int Device, int Count) {
  int OnHost = 0;
#pragma omp target device(Device) map(tofrom : OnHost)
  for (int I = 0; I < Count; ++I) {
    int Reply = omp_is_initial_device();
#pragma omp target device(ancestor : 1) map(tofrom : Reply)
    Reply += omp_is_initial_device();
    OnHost += Reply;
  }
  EXPECT_EQ(OnHost, Count);
}

/// A gate at which host functions wait until the test opens it.
static atomic_int CallsAtGate;
static atomic_bool GateIsOpen;

static inline void waitAtGate(void) {
  ++CallsAtGate;
  AWAIT(GateIsOpen);
}

static inline void *runKernelToGate(void *Unused) {
#pragma omp target
  {
#pragma omp target device(ancestor : 1)
    waitAtGate();
  }
  return Unused;
}

/// Runs \p Work while another thread's kernel waits for the host.
static inline void whileKernelWaits(void (*Work)(void)) {
  pthread_t Launcher = startThread(runKernelToGate, NULL);
  AWAIT(CallsAtGate == 1);
  Work();
  GateIsOpen = true;
  joinThread(Launcher);
}

#endif // BACKHAUL_TEST_REVERSE_OFFLOAD_SERVER_CALLS_H
