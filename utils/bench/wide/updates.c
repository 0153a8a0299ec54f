//===- updates.c - `target update` at every scale -------------------------===//

#include "../device.h"

#include <stdlib.h>

//===--- Contiguous -------------------------------------------------------===//

/// This is less than a page, so test values this far apart touch every page.
enum { MarkSpacing = 4093 };

typedef struct {
  unsigned char *Data;
  size_t Size;
} BytesTy;

/// Kept from one workload to the next, as touching gigabytes takes seconds.
static unsigned char *hostBuffer(size_t Size) {
  static BytesTy Kept;
  if (Kept.Size != Size) {
    free(Kept.Data);
    Kept = (BytesTy){allocate(Size), Size};
  }
  return Kept.Data;
}

static unsigned char markAt(size_t Offset, int Seed) {
  return (unsigned char)(Offset % 251 + Seed);
}

static void mark(BytesTy Bytes, int Seed) {
  for (size_t I = (Bytes.Size - 1) % MarkSpacing; I < Bytes.Size;
       I += MarkSpacing)
    Bytes.Data[I] = markAt(I, Seed);
}

static void requireMarks(BytesTy Bytes, int Seed) {
  for (size_t I = (Bytes.Size - 1) % MarkSpacing; I < Bytes.Size;
       I += MarkSpacing)
    require(Bytes.Data[I] == markAt(I, Seed), "an update lost data");
}

static void sendBytes(void *State, long Count) {
  unsigned char *Data = ((BytesTy *)State)->Data;
  for (long I = 0; I < Count; ++I) {
#pragma omp target update to(Data[0 : ((BytesTy *)State)->Size])
  }
}

static void fetchBytes(void *State, long Count) {
  unsigned char *Data = ((BytesTy *)State)->Data;
  for (long I = 0; I < Count; ++I) {
#pragma omp target update from(Data[0 : ((BytesTy *)State)->Size])
  }
}

/// Uploads test values, overwrites them on the host, and downloads them again.
/// Only one of the two directions is timed.
static double timeRoundTrip(size_t Size, OperationTy *Timed) {
  static int Seed;
  unsigned char *Data = hostBuffer(Size);
  BytesTy Bytes = {Data, Size};
  double Time = 0;
  mark(Bytes, ++Seed);
  restartWatchdog();
#pragma omp target data map(alloc : Data[0 : Size])
  {
    // As in any real program, a region has used the mapping.
#pragma omp target map(alloc : Data[0 : Size])
    Data[0] = 0;
    OperationTy *Steps[] = {sendBytes, fetchBytes};
    for (int I = 0; I < 2; ++I) {
      if (Steps[I] == fetchBytes)
        mark(Bytes, Seed + 1);
      if (Steps[I] == Timed)
        Time = microsecondsPer(Timed, &Bytes);
      else
        Steps[I](&Bytes, 1);
    }
  }
  requireMarks(Bytes, Seed);
  return Time;
}

static double measureSend(size_t Size) {
  return timeRoundTrip(Size, sendBytes);
}

static double measureFetch(size_t Size) {
  return timeRoundTrip(Size, fetchBytes);
}

//===--- Strided ----------------------------------------------------------===//

// GCC 12 has no strides. Clang 19 ignores a stride in one dimension, and gets
// sections wrong whose lengths are not constants.
#ifdef __clang__
enum { Side = 64 };
static double Grid[Side][Side];

static void sendEverySecond(void *State, long Count) {
  (void)State;
  for (long I = 0; I < Count; ++I) {
#pragma omp target update to(Grid[0 : Side / 2 : 2][0 : Side / 2 : 2])
  }
}

static void fetchEverySecond(void *State, long Count) {
  (void)State;
  for (long I = 0; I < Count; ++I) {
#pragma omp target update from(Grid[0 : Side / 2 : 2][0 : Side / 2 : 2])
  }
}

static void fillGrid(double Sign) {
  for (int I = 0; I < Side * Side; ++I)
    Grid[I / Side][I % Side] = Sign * (I + 1);
}

/// The device's elements start out positive and the host's negative.
static double measureStrided(size_t ToDevice) {
  double Time;
  fillGrid(1);
#pragma omp target data map(to : Grid)
  {
    fillGrid(-1);
    Time = microsecondsPer(ToDevice ? sendEverySecond : fetchEverySecond, NULL);
#pragma omp target update from(Grid) if (ToDevice)
  }
  for (int I = 0; I < Side * Side; ++I) {
    bool IsCopied = I / Side % 2 == 0 && I % 2 == 0;
    double Sign = IsCopied == ToDevice ? -1 : 1;
    require(Grid[I / Side][I % Side] == Sign * (I + 1),
            "a strided update copied the wrong elements");
  }
  return Time;
}
#endif

#define BOTH_WAYS(Name, Title, Size)                                           \
  {"update-to-" Name, "Update of " Title " to the device", "us", measureSend,  \
   Size},                                                                      \
  {                                                                            \
    "update-from-" Name, "Update of " Title " from the device", "us",          \
        measureFetch, Size                                                     \
  }

static const WorkloadTy Workloads[] = {
    BOTH_WAYS("1", "1 B", 1),
    BOTH_WAYS("1k", "1 KiB", KiB),
    BOTH_WAYS("48k", "48 KiB", 48 * KiB),
    BOTH_WAYS("200k", "200 KiB", 200 * KiB),
    BOTH_WAYS("3m", "3 MiB", 3 * MiB),
    BOTH_WAYS("20m", "20 MiB", 20 * MiB),
    BOTH_WAYS("4g", "4 GiB", 4096UL * MiB),
#ifdef __clang__
    {"strided-to", "Strided update of 32 x 32 doubles to the device", "us",
     measureStrided, true},
    {"strided-from", "Strided update of 32 x 32 doubles from the device", "us",
     measureStrided, false},
#endif
};

int main(int Argc, char **Argv) {
  return runWorkloads(Argc, Argv, requireDevice, Workloads,
                      sizeof Workloads / sizeof *Workloads);
}
