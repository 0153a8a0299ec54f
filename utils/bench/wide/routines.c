//===- routines.c - The device memory routines ----------------------------===//

#include "../device.h"

#include <stdlib.h>

/// Two device buffers and one on the host, all of Size bytes.
typedef struct {
  unsigned char *Host, *Source, *Target;
  size_t Size;
  /// For rectangles, which are the left half of each row.
  size_t RowSize;
} BuffersTy;

static unsigned char patternAt(size_t Offset) {
  return (unsigned char)(Offset % 251 + 1);
}

/// Source holds the pattern, and the others zeros.
static BuffersTy makeBuffers(size_t Size) {
  unsigned char *Source = allocateOnDevice(Size);
  unsigned char *Target = allocateOnDevice(Size);
#pragma omp target teams distribute parallel for ALL_LANES is_device_ptr(      \
        Source, Target)
  for (size_t I = 0; I < Size; ++I) {
    Source[I] = patternAt(I);
    Target[I] = 0;
  }
  return (BuffersTy){allocate(Size), Source, Target, Size, Size};
}

/// Target has to hold \p Fill or, if that is 0, the pattern, in the first
/// \p Width bytes of each row, and zeros elsewhere.
static void checkAndFree(BuffersTy Buffers, size_t Width, unsigned char Fill) {
  unsigned char *Target = Buffers.Target;
  size_t Size = Buffers.Size, RowSize = Buffers.RowSize, Wrong = 0;
#pragma omp target teams distribute parallel for ALL_LANES is_device_ptr(      \
        Target) reduction(+ : Wrong)
  for (size_t I = 0; I < Size; ++I)
    Wrong += Target[I] != (I % RowSize >= Width ? 0
                           : Fill               ? Fill
                                                : patternAt(I));
  require(!Wrong, "the device's memory holds the wrong bytes");
  freeOnDevice(Buffers.Source);
  freeOnDevice(Target);
  free(Buffers.Host);
}

static void copyRectangle(const BuffersTy *Buffers, void *To, int ToDevice,
                          void *From, int FromDevice) {
  size_t Rows = Buffers->Size / Buffers->RowSize;
  size_t Volume[] = {Rows, Buffers->RowSize / 2}, Origin[] = {0, 0};
  size_t Shape[] = {Rows, Buffers->RowSize};
  require(!omp_target_memcpy_rect(To, From, 1, 2, Volume, Origin, Origin, Shape,
                                  Shape, ToDevice, FromDevice),
          "omp_target_memcpy_rect failed");
}

static void rectangleOutAndIn(void *State, long Count) {
  BuffersTy *Buffers = State;
  int Host = omp_get_initial_device(), Device = omp_get_default_device();
  for (long I = 0; I < Count; ++I) {
    copyRectangle(Buffers, Buffers->Host, Host, Buffers->Source, Device);
    copyRectangle(Buffers, Buffers->Target, Device, Buffers->Host, Host);
  }
}

static double measureRectangle(size_t Width) {
  BuffersTy Buffers = makeBuffers(256 * 2 * Width);
  Buffers.RowSize = 2 * Width;
  double Time = microsecondsPer(rectangleOutAndIn, &Buffers);
  checkAndFree(Buffers, Width, 0);
  return Time;
}

static void copyOnDevice(void *State, long Count) {
  BuffersTy *Buffers = State;
  int Device = omp_get_default_device();
  for (long I = 0; I < Count; ++I)
    require(!omp_target_memcpy(Buffers->Target, Buffers->Source, Buffers->Size,
                               0, 0, Device, Device),
            "omp_target_memcpy failed");
}

static double measureDeviceCopy(size_t Size) {
  BuffersTy Buffers = makeBuffers(Size);
  double Time = microsecondsPer(copyOnDevice, &Buffers);
  checkAndFree(Buffers, Size, 0);
  return Time;
}

// GCC 12 has no omp_target_memset.
#ifdef __clang__
enum { FillByte = 0x5A };

static void fillOnDevice(void *State, long Count) {
  BuffersTy *Buffers = State;
  for (long I = 0; I < Count; ++I)
    omp_target_memset(Buffers->Target, FillByte, Buffers->Size,
                      omp_get_default_device());
}

static double measureFill(size_t Size) {
  BuffersTy Buffers = makeBuffers(Size);
  double Time = microsecondsPer(fillOnDevice, &Buffers);
  checkAndFree(Buffers, Size, FillByte);
  return Time;
}
#endif

static const WorkloadTy Workloads[] = {
    {"rect-short", "`omp_target_memcpy_rect` out and in, 256 rows of 64 B",
     "us", measureRectangle, 64},
    {"rect-long", "`omp_target_memcpy_rect` out and in, 256 rows of 128 KiB",
     "us", measureRectangle, 128 * KiB},
    {"device-copy-1k", "Copy of 1 KiB within the device", "us",
     measureDeviceCopy, KiB},
    {"device-copy-256m", "Copy of 256 MiB within the device", "us",
     measureDeviceCopy, 256 * MiB},
#ifdef __clang__
    {"memset-1k", "`omp_target_memset` of 1 KiB", "us", measureFill, KiB},
    {"memset-64m", "`omp_target_memset` of 64 MiB", "us", measureFill,
     64 * MiB},
#endif
};

int main(int Argc, char **Argv) {
  return runWorkloads(Argc, Argv, requireDevice, Workloads,
                      sizeof Workloads / sizeof *Workloads);
}
