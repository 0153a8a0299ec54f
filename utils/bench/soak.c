//===- soak.c - Many reverse calls, none lost and none repeated -----------===//
//
// usage: soak CALLS
//
// Eight host threads launch kernels whose threads call the host with payloads
// of random size and alignment. The host checks every byte and each caller's
// sequence number, and the device checks every byte of the reply. The run fails
// if the process's resident memory grows once it has warmed up.
//
//===----------------------------------------------------------------------===//

#pragma omp requires reverse_offload

#include "device.h"

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
  NumLaunchers = 8,
  CallersPerKernel = 1024,
  NumCallers = NumLaunchers * CallersPerKernel,
  NumPhases = 10,
  WarmUpPhases = 2,
  PhaseWatchdogSeconds = 120,
  GrowthLimitBytes = 32 * MiB,

  MaxSkew = 16,
  SmallBytes = 64,
  MediumBytes = 4 * KiB,
  LargeBytes = MiB,
  // Callers' buffers lie side by side. Only the last has room for LargeBytes.
  BufferStride = MediumBytes + MaxSkew,
  BuffersBytes = CallersPerKernel * BufferStride + LargeBytes,
};

/// Calls are numbered from zero and dealt out to the callers in turn. This is
/// how many of each caller's calls have reached the host.
static long Received[NumCallers];

/// The SplitMix64 finalizer.
static uint64_t scramble(uint64_t Bits) {
  Bits = (Bits ^ Bits >> 30) * 0xbf58476d1ce4e5b9;
  Bits = (Bits ^ Bits >> 27) * 0x94d049bb133111eb;
  return Bits ^ Bits >> 31;
}

static size_t drawSize(uint64_t Random, bool HasLargeBuffer) {
  size_t Limit = SmallBytes;
  if (Random % 256 == 0)
    Limit = MediumBytes;
  else if (Random % 256 == 1 && HasLargeBuffer)
    Limit = LargeBytes;
  return (Random >> 32) % (Limit + 1);
}

static uint8_t patternByte(uint64_t Key, size_t Index) {
  return (uint8_t)((Key + Index) * 0x9e3779b97f4a7c15 >> 56);
}

static void fill(uint8_t *Payload, size_t Size, uint64_t Key) {
  for (size_t I = 0; I < Size; ++I)
    Payload[I] = patternByte(Key, I);
}

static bool matches(const uint8_t *Payload, size_t Size, uint64_t Key) {
  bool Same = true;
  for (size_t I = 0; I < Size; ++I)
    Same &= Payload[I] == patternByte(Key, I);
  return Same;
}

static void answer(long Call, uint8_t *Payload, size_t Size) {
  require(Received[Call % NumCallers]++ == Call / NumCallers,
          "a call was lost or repeated");
  require(matches(Payload, Size, scramble(Call)), "a request was damaged");
  fill(Payload, Size, ~scramble(Call));
}

/// Returns whether the reply was right.
static bool makeCall(long Call, uint8_t *Buffer, bool IsLarge) {
  uint64_t Random = scramble(Call);
  uint8_t *Payload = Buffer + (Random >> 8) % MaxSkew;
  size_t Size = drawSize(Random, IsLarge);
  fill(Payload, Size, Random);
#pragma omp target device(ancestor : 1) map(tofrom : Payload[0 : Size])
  answer(Call, Payload, Size);
  return matches(Payload, Size, ~Random);
}

typedef struct {
  pthread_t Thread;
  long FirstCaller;
  uint8_t *Buffers;
  /// The calls of the current phase, for all launchers together.
  long Begin, End;
} LauncherTy;

static void *launch(void *Argument) {
  const LauncherTy *Launcher = Argument;
  long FirstCaller = Launcher->FirstCaller;
  long Begin = Launcher->Begin, End = Launcher->End, Damaged = 0;
  uint8_t *Buffers = Launcher->Buffers;
#pragma omp target teams distribute parallel for is_device_ptr(Buffers)        \
    reduction(+ : Damaged)
  for (long I = 0; I < CallersPerKernel; ++I) {
    long Skip =
        (FirstCaller + I + NumCallers - Begin % NumCallers) % NumCallers;
    for (long Call = Begin + Skip; Call < End; Call += NumCallers)
      Damaged += !makeCall(Call, Buffers + I * BufferStride,
                           I == CallersPerKernel - 1);
  }
  require(Damaged == 0, "a reply was damaged");
  return NULL;
}

static void runPhase(LauncherTy *Launchers, long Begin, long End) {
  alarm(PhaseWatchdogSeconds);
  for (int I = 0; I < NumLaunchers; ++I) {
    Launchers[I].Begin = Begin;
    Launchers[I].End = End;
    require(!pthread_create(&Launchers[I].Thread, NULL, launch, &Launchers[I]),
            "cannot start a host thread");
  }
  for (int I = 0; I < NumLaunchers; ++I)
    pthread_join(Launchers[I].Thread, NULL);

  long Total = 0;
  for (int I = 0; I < NumCallers; ++I)
    Total += Received[I];
  require(Total == End, "a call was lost or repeated");
}

/// On the CPU device, pages first touched in a later phase would count as
/// growth.
static uint8_t *makeBuffers(void) {
  return omp_target_memset(allocateOnDevice(BuffersBytes), 0, BuffersBytes,
                           omp_get_default_device());
}

static long parseCount(int Argc, char **Argv) {
  char *Rest = NULL;
  long Count = Argc == 2 ? strtol(Argv[1], &Rest, 10) : 0;
  require(Count > 0 && Count < INT64_MAX / NumPhases && !*Rest,
          "expected one argument, a positive number of calls");
  return Count;
}

int main(int Argc, char **Argv) {
  long NumCalls = parseCount(Argc, Argv);
  requireDevice();
  LauncherTy Launchers[NumLaunchers];
  for (long I = 0; I < NumLaunchers; ++I)
    Launchers[I] = (LauncherTy){.FirstCaller = I * CallersPerKernel,
                                .Buffers = makeBuffers()};

  long WarmBytes = 0, Bytes = 0;
  double Start = omp_get_wtime();
  for (long Phase = 1; Phase <= NumPhases; ++Phase) {
    long End = NumCalls * Phase / NumPhases;
    runPhase(Launchers, NumCalls * (Phase - 1) / NumPhases, End);
    Bytes = residentBytes();
    if (Phase == WarmUpPhases)
      WarmBytes = Bytes;
    printf("%12ld calls %7.1f s %8.1f MiB resident\n", End,
           omp_get_wtime() - Start, (double)Bytes / MiB);
    fflush(stdout);
  }
  require(Bytes - WarmBytes <= GrowthLimitBytes, "resident memory grew");

  for (int I = 0; I < NumLaunchers; ++I)
    freeOnDevice(Launchers[I].Buffers);
  printf("%ld calls, none lost, repeated or damaged\n", NumCalls);
  return 0;
}
