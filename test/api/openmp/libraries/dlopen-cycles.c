// Opening, using and closing a library over and over grows neither host nor
// device memory. The second argument is the number of cycles; try 10000.
//
// RUN: %cc -fPIC -shared %S/Inputs/counter.c -o %t.so
// RUN: %cc %s -o %t
//
// Other processes change a GPU's free memory, so add `device` only by hand
// there.
// RUN: %t %t.so 200 %if double %{ device %}
//
// NVIDIA's driver would leak, so a module that is loaded again is kept.
// RUN: %if cuda %{ env LIBOMPTARGET_DEBUG=1 %t %t.so 3 2>&1 | grep 'loaded again' | FileCheck %s %}
// CHECK:     its module will be kept
// CHECK-NOT: module

#include "Driver.h"
#include "Inputs/Library.h"
#include "Offload.h"

#include <dirent.h>
#include <malloc.h>

struct Usage {
  long HeapBytes, Mappings, Files, DeviceBytes;
};

static bool MeasuresDevice;

static long countMappings(void) {
  FILE *Maps = fopen("/proc/self/maps", "r");
  EXPECT(Maps);
  long Count = 0;
  for (int Character; (Character = getc(Maps)) != EOF;)
    Count += Character == '\n';
  fclose(Maps);
  return Count;
}

static long countFiles(void) {
  DIR *Files = opendir("/proc/self/fd");
  EXPECT(Files);
  long Count = 0;
  while (readdir(Files))
    ++Count;
  closedir(Files);
  return Count;
}

static struct Usage useAndMeasure(const char *Path, int Cycles) {
  for (int I = 0; I < Cycles; ++I) {
    void *Library = openLibrary(Path);
    EXPECT_EQ(callLibrary(Library, "bump"), 101);
    ((int *(*)(void))findInLibrary(Library, "mappedVariable"))();
    unloadLibrary(Library, Path);
  }
  // The runtime may put an unload off until the device's next use.
  EXPECT(runsOnDevice());
  long DeviceBytes = MeasuresDevice ? -(long)freeDeviceBytes() : 0;
#if __GLIBC_PREREQ(2, 33)
  struct mallinfo2 Heap = mallinfo2();
#else
  struct mallinfo Heap = mallinfo();
#endif
  return (struct Usage){Heap.uordblks + Heap.hblkhd, countMappings(),
                        countFiles(), DeviceBytes};
}

static void expectGrowth(const char *What, long Growth, long Slack) {
  printf("%s: %+ld\n", What, Growth);
  EXPECT(Growth <= Slack);
}

int main(int Argc, char **Argv) {
  EXPECT(Argc >= 3);
  MeasuresDevice = Argc > 3;
  struct Usage Before = useAndMeasure(Argv[1], 20);
  struct Usage After = useAndMeasure(Argv[1], toInt(Argv[2]));
  expectGrowth("heap bytes", After.HeapBytes - Before.HeapBytes,
               isDriverLoaded() ? 64 << 10 : 32 << 10);
  expectGrowth("mappings", After.Mappings - Before.Mappings, 50);
  expectGrowth("open files", After.Files - Before.Files, 0);
  if (MeasuresDevice)
    expectGrowth("device bytes", After.DeviceBytes - Before.DeviceBytes,
                 2 << 20);
}
