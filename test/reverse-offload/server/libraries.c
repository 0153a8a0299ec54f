// Regions belong to their library: they come with dlopen and go with dlclose,
// even while other kernels wait for the host.
//
// RUN: %cc -shared -fPIC %S/Inputs/counter.c -o %t.first.so
// RUN: cp %t.first.so %t.second.so
// RUN: %cc %s -o %t
// RUN: %t %t.first.so %t.second.so twoCopies
// RUN: %t %t.first.so %t.second.so closeAndOpenWhileKernelWaits
// RUN: %t %t.first.so %t.second.so firstLaunchWhileKernelWaits
// RUN: %t %t.first.so %t.second.so cycleWhileKernelsCall
// RUN: env BACKHAUL_REVERSE_TRANSPORT=copy \
// RUN:   %t %t.first.so %t.second.so cycleWhileKernelsCall

#pragma omp requires reverse_offload

#include "Inputs/Calls.h"

#include <dlfcn.h>

typedef struct {
  const char *Path;
  void *Handle;
  int (*CountOnHost)(void);
} LibraryTy;

static LibraryTy First, Second;

static void openLibrary(LibraryTy *Library) {
  Library->Handle = dlopen(Library->Path, RTLD_NOW);
  EXPECT(Library->Handle);
  Library->CountOnHost = (int (*)(void))dlsym(Library->Handle, "countOnHost");
  EXPECT(Library->CountOnHost);
}

static void closeLibrary(LibraryTy *Library) {
  EXPECT_EQ(dlclose(Library->Handle), 0);
  EXPECT(!dlopen(Library->Path, RTLD_NOW | RTLD_NOLOAD));
}

/// The copies' regions have equal ids.
static void twoCopies(void) {
  openLibrary(&First);
  openLibrary(&Second);
  EXPECT_EQ(First.CountOnHost(), 1);
  EXPECT_EQ(First.CountOnHost(), 2);
  EXPECT_EQ(Second.CountOnHost(), 1);
  EXPECT_EQ(First.CountOnHost(), 3);

  closeLibrary(&First);
  EXPECT_EQ(Second.CountOnHost(), 2);
  openLibrary(&First);
  EXPECT_EQ(First.CountOnHost(), 1);
  closeLibrary(&Second);
  EXPECT_EQ(First.CountOnHost(), 2);
  closeLibrary(&First);
  makeCalls(omp_get_default_device(), 1);
}

static void swapLibraries(void) {
  EXPECT_EQ(First.CountOnHost(), 2);
  closeLibrary(&First);
  openLibrary(&Second);
  makeCalls(omp_get_default_device(), 5);
}

static void closeAndOpenWhileKernelWaits(void) {
  // The program's image must not be new when its kernel starts to wait.
  makeCalls(omp_get_default_device(), 1);
  openLibrary(&First);
  EXPECT_EQ(First.CountOnHost(), 1);
  whileKernelWaits(swapLibraries);
  EXPECT_EQ(Second.CountOnHost(), 1);
}

static void *launchFirst(void *Unused) {
  EXPECT_EQ(First.CountOnHost(), 1);
  return Unused;
}

static pthread_t Newcomer;

/// The new image may have to wait its turn, but must not hold up the old one.
static void startNewImage(void) {
  openLibrary(&First);
  Newcomer = startThread(launchFirst, NULL);
  napMilliseconds(100);
  makeCalls(omp_get_default_device(), 5);
}

static void firstLaunchWhileKernelWaits(void) {
  whileKernelWaits(startNewImage);
  joinThread(Newcomer);
}

static void *callUntilGateOpens(void *Unused) {
  while (!GateIsOpen)
    makeCalls(omp_get_default_device(), 20);
  return Unused;
}

/// Two callers leave hardly a moment without a kernel; loading must not starve.
static void cycleWhileKernelsCall(void) {
  pthread_t Callers[] = {startThread(callUntilGateOpens, NULL),
                         startThread(callUntilGateOpens, NULL)};
  for (int Cycle = 0; Cycle < 10; ++Cycle) {
    LibraryTy *Library = Cycle % 2 ? &First : &Second;
    openLibrary(Library);
    EXPECT_EQ(Library->CountOnHost(), 1);
    closeLibrary(Library);
  }
  GateIsOpen = true;
  for (int I = 0; I < COUNT_OF(Callers); ++I)
    joinThread(Callers[I]);
}

int main(int Argc, char **Argv) {
  EXPECT_EQ(Argc, 4);
  First.Path = Argv[1];
  Second.Path = Argv[2];
  RUN_SCENARIO(
      Argv[3], SCENARIO(twoCopies), SCENARIO(closeAndOpenWhileKernelWaits),
      SCENARIO(firstLaunchWhileKernelWaits), SCENARIO(cycleWhileKernelsCall));
  return 0;
}
