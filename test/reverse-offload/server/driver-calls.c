// Some driver calls wait for all kernels, and meanwhile stop other threads'
// copies and launches. A kernel's calls must finish regardless.
//
// REQUIRES: cuda
// RUN: %cc %s -o %t
// RUN: %t anotherThreadFrees
// RUN: %t anotherThreadLoadsModule
// RUN: %t asksForMappedPointers
// RUN: env BACKHAUL_REVERSE_THREAD=launcher %t anotherThreadFrees
// RUN: env BACKHAUL_REVERSE_STALL_SECONDS=1 %t hostFunctionFrees 2> %t.err
// RUN: FileCheck %s < %t.err

#pragma omp requires reverse_offload

#include "Driver.h"
#include "Inputs/Stderr.h"
#include "Offload.h"

#include <stdint.h>

static uint64_t Allocation;

static void prepareDriver(void) {
  makeCalls(0, 1);
  startDriver();
  CALL_DRIVER("cuMemAlloc_v2", (uint64_t *, size_t), &Allocation, 64 << 20);
}

static void freeAllocation(void) {
  startDriver();
  CALL_DRIVER("cuMemFree_v2", (uint64_t), Allocation);
}

static void loadModule(void) {
  static const char Ptx[] = ".version 7.0\n.target sm_75\n.address_size 64\n"
                            ".visible .entry nothing() { ret; }\n";
  void *Module;
  startDriver();
  CALL_DRIVER("cuModuleLoadData", (void **, const void *), &Module, Ptx);
}

static void (*BlockingCall)(void);

static void *makeBlockingCall(void *Unused) {
  AWAIT(CallsAtGate == 1);
  GateIsOpen = true;
  BlockingCall();
  return Unused;
}

static void letOtherThreadIn(void) {
  waitAtGate();
  napMilliseconds(200);
}

enum { Length = 1 << 18 };

static void incrementAll(int *Data) {
  for (int I = 0; I < Length; ++I)
    ++Data[I];
}

static void useMemoryRoutines(void) {
  int Sent = 1234, Received = 0;
  void *Block = omp_target_alloc(8 << 20, 0);
  EXPECT(Block);
  copyToDevice(Block, &Sent, sizeof Sent);
  copyFromDevice(&Received, Block, sizeof Sent);
  EXPECT_EQ(Received, Sent);
  omp_target_free(Block, 0);
}

/// Makes each kind of call while another thread sits in \p Call.
static void callBehind(void (*Call)(void)) {
  prepareDriver();
  BlockingCall = Call;
  pthread_t Other = startThread(makeBlockingCall, NULL);

  static int Data[Length];
#pragma omp target map(tofrom : Data)
  {
#pragma omp target device(ancestor : 1)
    letOtherThreadIn();
    for (int Round = 0; Round < 3; ++Round) {
      ++Data[Length - 1];
#pragma omp target device(ancestor : 1) map(always, tofrom : Data)
      incrementAll(Data);
#pragma omp target device(ancestor : 1)
      useMemoryRoutines();
    }
  }

  joinThread(Other);
  for (int I = 0; I < Length; ++I)
    EXPECT_EQ(Data[I], I == Length - 1 ? 6 : 3);
  makeCalls(0, 10);
}

static void anotherThreadFrees(void) { callBehind(freeAllocation); }
static void anotherThreadLoadsModule(void) { callBehind(loadModule); }

static int Early[16] = {1}, Late[16] = {2};

static void *mapAndFree(void *Unused) {
  AWAIT(CallsAtGate == 1);
#pragma omp target enter data map(to : Late)
  return makeBlockingCall(Unused);
}

static int readFirst(const int *Mapped) {
  int First = 0;
  copyFromDevice(&First, omp_get_mapped_ptr(Mapped, 0), sizeof First);
  return First;
}

static int readBoth(void) { return readFirst(Early) + readFirst(Late); }

/// Uploads this small would be held back, if no kernel could call.
static void asksForMappedPointers(void) {
  prepareDriver();
  BlockingCall = freeAllocation;
#pragma omp target enter data map(to : Early)
  pthread_t Other = startThread(mapAndFree, NULL);
  int Sum = 0;
#pragma omp target map(from : Sum)
  {
#pragma omp target device(ancestor : 1) map(always, from : Sum)
    {
      letOtherThreadIn();
      Sum = readBoth();
    }
  }
  joinThread(Other);
  EXPECT_EQ(Sum, 3);
}

static void *quitAfterMessage(void *Unused) {
  (void)Unused;
  awaitMessage();
  _exit(0);
}

/// Nothing can save this program, but it is told why it hangs.
static void hostFunctionFrees(void) {
  prepareDriver();
  startThread(quitAfterMessage, NULL);
#pragma omp target
  {
// CHECK: omptarget warning: {{.*}}driver-calls.c:[[@LINE+1]]{{.*}}cudaFree
#pragma omp target device(ancestor : 1)
    freeAllocation();
  }
  abort();
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[Argc - 1], SCENARIO(anotherThreadFrees),
               SCENARIO(anotherThreadLoadsModule),
               SCENARIO(asksForMappedPointers), SCENARIO(hostFunctionFrees));
  return 0;
}
