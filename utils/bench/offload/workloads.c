//===- workloads.c - Launches, copies, memory and events in liboffload ----===//
//
// One binary serves Backhaul and LLVM. With bare.c, it runs on CUDA alone.
//
//===----------------------------------------------------------------------===//

#include "utils/bench/harness.h"

#include <offload/OffloadAPI.h>
#include <stdlib.h>
#include <string.h>

// The build makes this file from kernels.cu.
__asm__(".pushsection .rodata\n.balign 8\n"
        "Fatbin: .incbin \"kernels.fatbin\"\nFatbinEnd:\n.popsection");
extern const char Fatbin[], FatbinEnd[];

static const ol_kernel_launch_size_args_t OneThread = {
    1, {1, 1, 1}, {1, 1, 1}, 0};

static ol_device_handle_t Host, Device;
static ol_queue_handle_t Queue, OtherQueue;
static ol_symbol_handle_t DoNothing, Spin, Add;

static void check(ol_result_t Result) {
  if (Result)
    require(false, Result->Details);
}

static bool noteDevice(ol_device_handle_t Found, void *) {
  ol_device_type_t Type;
  check(olGetDeviceInfo(Found, OL_DEVICE_INFO_TYPE, sizeof Type, &Type));
  if (Type == OL_DEVICE_TYPE_HOST)
    Host = Found;
  else if (!Device)
    Device = Found;
  return true;
}

static void start(void) {
  check(olInit());
  check(olIterateDevices(noteDevice, NULL));
  require(Device, "there is no GPU");
  check(olCreateQueue(Device, &Queue));
  check(olCreateQueue(Device, &OtherQueue));
  ol_program_handle_t Program;
  check(olCreateProgram(Device, Fatbin, FatbinEnd - Fatbin, &Program));
  check(olGetSymbol(Program, "doNothing", OL_SYMBOL_KIND_KERNEL, &DoNothing));
  check(olGetSymbol(Program, "spin", OL_SYMBOL_KIND_KERNEL, &Spin));
  check(olGetSymbol(Program, "add", OL_SYMBOL_KIND_KERNEL, &Add));
}

static void *allocateAs(ol_alloc_type_t Type, size_t Bytes) {
  void *Memory = NULL;
  check(olMemAlloc(Device, Type, Bytes, &Memory));
  return Memory;
}

/// A number on the device, and what it should be.
typedef struct {
  long *OnDevice;
  long Expected;
} SumTy;

/// The arguments differ from those of the launch before.
static void launchAdd(ol_queue_handle_t Through, SumTy *Sum) {
  struct {
    long *Value;
    long Amount;
  } Arguments = {Sum->OnDevice, Sum->Expected % 2 ? 1 : 3};
  Sum->Expected += Arguments.Amount;
  check(olLaunchKernel(Through, Device, Add, &Arguments, sizeof Arguments,
                       &OneThread));
}

static void checkSum(SumTy *Sum) {
  long Value = -1;
  check(olMemcpy(Queue, &Value, Host, Sum->OnDevice, Device, sizeof Value));
  check(olSyncQueue(Queue));
  require(Value == Sum->Expected, "a launch was lost");
}

static void launchEmpty(void *, long Count) {
  for (long I = 0; I < Count; ++I) {
    check(olLaunchKernel(Queue, Device, DoNothing, NULL, 0, &OneThread));
    check(olSyncQueue(Queue));
  }
}

static void launchAndWait(void *Sum, long Count) {
  for (long I = 0; I < Count; ++I) {
    launchAdd(Queue, Sum);
    check(olSyncQueue(Queue));
  }
}

static void launchWithoutQueue(void *Sum, long Count) {
  for (long I = 0; I < Count; ++I)
    launchAdd(NULL, Sum);
}

static void launchQueued(void *Sum, long Count) {
  for (long I = 0; I < Count; ++I)
    launchAdd(Queue, Sum);
  check(olSyncQueue(Queue));
}

/// Launches the kernel with each of \p NumGrids grid sizes in turn.
static void launchVaried(void *NumGrids, long Count) {
  ol_kernel_launch_size_args_t Sizes = OneThread;
  for (long I = 0; I < Count; ++I) {
    Sizes.NumGroups.x = 1 + I % *(size_t *)NumGrids;
    check(olLaunchKernel(Queue, Device, DoNothing, NULL, 0, &Sizes));
  }
  check(olSyncQueue(Queue));
}

static double variedTime(size_t NumGrids) {
  return microsecondsPer(launchVaried, &NumGrids);
}

static void launchSpinning(void *Cycles, long Count) {
  for (long I = 0; I < Count; ++I)
    check(
        olLaunchKernel(Queue, Device, Spin, Cycles, sizeof(long), &OneThread));
  check(olSyncQueue(Queue));
}

static double spinningTime(size_t Cycles) {
  return microsecondsPer(launchSpinning, &Cycles);
}

static void roundTrip(void *State, long Count) {
  SumTy *Sum = State;
  for (long I = 0; I < Count; ++I) {
    long Value = Sum->Expected = I;
    check(olMemcpy(Queue, Sum->OnDevice, Device, &Value, Host, sizeof Value));
    launchAdd(Queue, Sum);
    checkSum(Sum);
  }
}

static void markIdleQueue(void *, long Count) {
  for (long I = 0; I < Count; ++I) {
    ol_event_handle_t Event;
    check(olCreateEvent(Queue, &Event));
    check(olSyncEvent(Event));
    check(olDestroyEvent(Event));
  }
}

static void launchAndAwaitEvent(void *Sum, long Count) {
  for (long I = 0; I < Count; ++I) {
    launchAdd(Queue, Sum);
    markIdleQueue(NULL, 1);
  }
}

static void handOver(ol_queue_handle_t From, ol_queue_handle_t To) {
  ol_event_handle_t Event;
  check(olCreateEvent(From, &Event));
  check(olWaitEvents(To, &Event, 1));
  check(olDestroyEvent(Event));
}

static void alternateQueues(void *Sum, long Count) {
  for (long I = 0; I < Count; ++I) {
    launchAdd(I % 2 ? OtherQueue : Queue, Sum);
    handOver(I % 2 ? OtherQueue : Queue, I % 2 ? Queue : OtherQueue);
  }
  check(olSyncQueue(Queue));
  check(olSyncQueue(OtherQueue));
}

static double measureSum(OperationTy *Operation) {
  SumTy Sum = {allocateAs(OL_ALLOC_TYPE_DEVICE, sizeof(long)), 0};
  check(
      olMemcpy(NULL, Sum.OnDevice, Device, &Sum.Expected, Host, sizeof(long)));
  double Time = microsecondsPer(Operation, &Sum);
  checkSum(&Sum);
  check(olMemFree(Sum.OnDevice));
  return Time;
}

#define SUM_WORKLOAD(Operation)                                                \
  static double Operation##Time(size_t) { return measureSum(Operation); }
SUM_WORKLOAD(launchEmpty)
SUM_WORKLOAD(launchAndWait)
SUM_WORKLOAD(launchWithoutQueue)
SUM_WORKLOAD(launchQueued)
SUM_WORKLOAD(roundTrip)
SUM_WORKLOAD(markIdleQueue)
SUM_WORKLOAD(launchAndAwaitEvent)
SUM_WORKLOAD(alternateQueues)

typedef struct {
  char *OnHost;
  char *OnDevice;
  size_t Bytes;
} BuffersTy;

static void upload(void *State, long Count) {
  const BuffersTy *B = State;
  for (long I = 0; I < Count; ++I) {
    check(olMemcpy(Queue, B->OnDevice, Device, B->OnHost, Host, B->Bytes));
    check(olSyncQueue(Queue));
  }
}

static void download(void *State, long Count) {
  const BuffersTy *B = State;
  for (long I = 0; I < Count; ++I) {
    check(olMemcpy(Queue, B->OnHost, Host, B->OnDevice, Device, B->Bytes));
    check(olSyncQueue(Queue));
  }
}

/// Small copies are given in microseconds, and large ones as a rate.
static double measureCopy(OperationTy *Copy, char *OnHost, size_t Bytes) {
  BuffersTy Buffers = {OnHost, allocateAs(OL_ALLOC_TYPE_DEVICE, Bytes), Bytes};
  memset(OnHost, 1, Bytes);
  upload(&Buffers, 1);
  double Result = Bytes < MiB ? microsecondsPer(Copy, &Buffers)
                              : gigabytesPerSecond(Copy, &Buffers, Bytes);
  memset(OnHost, 0, Bytes);
  download(&Buffers, 1);
  require(!memchr(OnHost, 0, Bytes), "the copy lost data");
  check(olMemFree(Buffers.OnDevice));
  return Result;
}

static double measurePageable(OperationTy *Copy, size_t Bytes) {
  char *OnHost = allocate(Bytes);
  double Result = measureCopy(Copy, OnHost, Bytes);
  free(OnHost);
  return Result;
}

static double measurePinned(OperationTy *Copy, size_t Bytes) {
  char *OnHost = allocateAs(OL_ALLOC_TYPE_HOST, Bytes);
  double Result = measureCopy(Copy, OnHost, Bytes);
  check(olMemFree(OnHost));
  return Result;
}

static double pageableTo(size_t N) { return measurePageable(upload, N); }
static double pageableFrom(size_t N) { return measurePageable(download, N); }
static double pinnedTo(size_t N) { return measurePinned(upload, N); }
static double pinnedFrom(size_t N) { return measurePinned(download, N); }

typedef struct {
  ol_alloc_type_t Type;
  size_t Bytes;
} RequestTy;

static void allocateAndFree(void *State, long Count) {
  const RequestTy *Request = State;
  for (long I = 0; I < Count; ++I)
    check(olMemFree(allocateAs(Request->Type, Request->Bytes)));
}

static double deviceMemory(size_t Bytes) {
  return microsecondsPer(allocateAndFree,
                         &(RequestTy){OL_ALLOC_TYPE_DEVICE, Bytes});
}

static double hostMemory(size_t Bytes) {
  return microsecondsPer(allocateAndFree,
                         &(RequestTy){OL_ALLOC_TYPE_HOST, Bytes});
}

static const WorkloadTy Workloads[] = {
    {"ol-empty", "Launch and wait", "us", launchEmptyTime, 0},
    {"ol-launch", "Launch with new arguments and wait", "us", launchAndWaitTime,
     0},
    {"ol-no-queue", "Launch without a queue", "us", launchWithoutQueueTime, 0},
    {"ol-queued", "Queued launch", "us", launchQueuedTime, 0},
    {"ol-queued-3", "Queued launch, of 3 grids in turn", "us", variedTime, 3},
    {"ol-queued-8", "Queued launch, of 8 grids in turn", "us", variedTime, 8},
    {"ol-queued-busy", "Queued launch of 20,000 cycles", "us", spinningTime,
     20000},
    {"ol-scalar", "Copy 8 B in, launch, copy out and wait", "us", roundTripTime,
     0},
    {"ol-to-8", "Copy 8 B to the device", "us", pageableTo, 8},
    {"ol-from-8", "Copy 8 B to the host", "us", pageableFrom, 8},
    {"ol-to-16k", "Copy 16 KiB to the device", "us", pageableTo, 16UL * KiB},
    {"ol-from-16k", "Copy 16 KiB to the host", "us", pageableFrom, 16UL * KiB},
    {"ol-to-64k", "Copy 64 KiB to the device", "us", pageableTo, 64UL * KiB},
    {"ol-from-64k", "Copy 64 KiB to the host", "us", pageableFrom, 64UL * KiB},
    {"ol-to-1m", "Copy 1 MiB to the device", "GB/s", pageableTo, MiB},
    {"ol-from-1m", "Copy 1 MiB to the host", "GB/s", pageableFrom, MiB},
    {"ol-to-64m", "Copy 64 MiB to the device", "GB/s", pageableTo, 64UL * MiB},
    {"ol-from-64m", "Copy 64 MiB to the host", "GB/s", pageableFrom,
     64UL * MiB},
    {"ol-pinned-to-8", "Pinned copy of 8 B to the device", "us", pinnedTo, 8},
    {"ol-pinned-from-8", "Pinned copy of 8 B to the host", "us", pinnedFrom, 8},
    {"ol-pinned-to-64m", "Pinned copy of 64 MiB to the device", "GB/s",
     pinnedTo, 64UL * MiB},
    {"ol-pinned-from-64m", "Pinned copy of 64 MiB to the host", "GB/s",
     pinnedFrom, 64UL * MiB},
    {"ol-alloc-256", "Allocate and free 256 B", "us", deviceMemory, 256},
    {"ol-alloc-4m", "Allocate and free 4 MiB", "us", deviceMemory, 4UL * MiB},
    {"ol-alloc-host", "Allocate and free 1 MiB, pinned", "us", hostMemory, MiB},
    {"ol-event-idle", "Event on an idle queue: create, wait, destroy", "us",
     markIdleQueueTime, 0},
    {"ol-event", "Launch, and wait for an event", "us", launchAndAwaitEventTime,
     0},
    {"ol-hand-over", "Launch, and hand over to another queue", "us",
     alternateQueuesTime, 0},
};

int main(int Argc, char **Argv) {
  return runWorkloads(Argc, Argv, start, Workloads,
                      sizeof Workloads / sizeof *Workloads);
}
