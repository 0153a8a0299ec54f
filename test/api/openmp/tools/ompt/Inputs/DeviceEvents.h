// The tool's device callbacks. A runtime may start devices at once or on
// demand, so only those that the program uses are printed, at their first use.

#ifndef BACKHAUL_TEST_API_OPENMP_TOOLS_OMPT_DEVICEEVENTS_H
#define BACKHAUL_TEST_API_OPENMP_TOOLS_OMPT_DEVICEEVENTS_H

#include "Names.h"

#include <omp-tools.h>

static struct {
  enum { Unknown, Initialized, Used, Finalized } State;
  bool HasImage;
  uint64_t Module;
} Devices[64];

/// Any event on a device has to come between its initialize and its finalize.
static void useDevice(int Device) {
  if (Device == HostDevice || Device == -1)
    return;
  const char *Name = nameOfDevice(Device);
  if (Devices[Device].State == Initialized)
    printf("initialize %s\n", Name);
  else
    EXPECT_EQ(Devices[Device].State, Used);
  Devices[Device].State = Used;
}

static void onInitialize(int Device, const char *Type, ompt_device_t *Handle,
                         ompt_function_lookup_t LookUp, const char *Manual) {
  EXPECT(Device >= 0 && Device < COUNT_OF(Devices));
  EXPECT_EQ(Devices[Device].State, Unknown);
  EXPECT(Type && *Type && Handle);
  // A null function means that the device cannot be traced.
  EXPECT(!LookUp || !LookUp("ompt_no_such_entry_point"));
  Devices[Device].State = Initialized;
}

static void onFinalize(int Device) {
  if (Devices[Device].State == Used)
    printf("finalize %s\n", nameOfDevice(Device));
  else
    EXPECT_EQ(Devices[Device].State, Initialized);
  Devices[Device].State = Finalized;
}

static void onLoad(int Device, const char *File, int64_t Offset, void *InFile,
                   size_t Size, void *Image, void *OnDevice, uint64_t Module) {
  useDevice(Device);
  EXPECT(!Devices[Device].HasImage);
  EXPECT(memcmp(Image, "\177ELF", 4) == 0);
  // The whole image lies in the program.
  Dl_info First, Last, Program;
  EXPECT(dladdr(Image, &First) && dladdr((char *)Image + Size - 1, &Last));
  EXPECT(dladdr(Devices, &Program) && Size > 1024);
  EXPECT(First.dli_fbase == Program.dli_fbase);
  EXPECT(Last.dli_fbase == Program.dli_fbase);
  Devices[Device].HasImage = true;
  Devices[Device].Module = Module;
  printf("load %s\n", nameOfDevice(Device));
}

static void onUnload(int Device, uint64_t Module) {
  useDevice(Device);
  EXPECT(Devices[Device].HasImage && Devices[Device].Module == Module);
  Devices[Device].HasImage = false;
  printf("unload %s\n", nameOfDevice(Device));
}

static void expectDevicesFinalized(void) {
  for (int I = 0; I < COUNT_OF(Devices); ++I)
    EXPECT(Devices[I].State == Unknown || Devices[I].State == Finalized);
}

#endif // BACKHAUL_TEST_API_OPENMP_TOOLS_OMPT_DEVICEEVENTS_H
