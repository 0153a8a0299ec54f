// Unloading a library drops its device state, and nobody else's. The two
// libraries are built from one source, so all their names are the same.
//
// RUN: %cc -fPIC -shared %S/Inputs/counter.c -o %t.first.so
// RUN: %cc -fPIC -shared %S/Inputs/counter.c -o %t.second.so
// RUN: %cc -rdynamic %s -o %t
// RUN: %t %t.first.so %t.second.so 2>&1 | not grep .

#include "Gate.h"
#include "Inputs/Library.h"

#include <pthread.h>

static const char *Path, *OtherPath;

static void leavesOthersAlone(void) {
  void *Other = openLibrary(OtherPath);
  int Mine = 7;
#pragma omp target data map(to : Mine)
  for (int Round = 0; Round < 4; ++Round) {
    void *Library = openLibrary(Path);
    // One round closes a library that was never used.
    if (Round != 2)
      EXPECT_EQ(callLibrary(Library, "bump"), 101);
    unloadLibrary(Library, Path);
    EXPECT_EQ(callLibrary(Other, "bump"), 101 + Round);
    EXPECT_EQ(deviceCopyOf(&Mine), 7);
    EXPECT(runsOnDevice());
  }
  unloadLibrary(Other, OtherPath);
}

/// As with an inline function, the program's region is the library's too.
static void sharesARegion(void) {
  void *Library = openLibrary(Path);
  EXPECT(callLibrary(Library, "runCommonRegion"));
  EXPECT(runsOnDevice());
  unloadLibrary(Library, Path);
  EXPECT(runsOnDevice());
}

static void onlyTheLastCloseCounts(void) {
  void *Library = openLibrary(Path);
  EXPECT_EQ(callLibrary(Library, "bump"), 101);
  dlclose(openLibrary(Path));
  EXPECT_EQ(callLibrary(Library, "bump"), 102);
  unloadLibrary(Library, Path);
}

/// Whatever comes to lie at the variable's address must not appear mapped.
static void dropsMappingOf(const char *Getter) {
  void *Library = openLibrary(Path);
  const int *Variable = ((int *(*)(void))findInLibrary(Library, Getter))();
  EXPECT(isPresent(Variable));
  unloadLibrary(Library, Path);
  EXPECT(!isPresent(Variable));
}

static void everyDeviceStartsAfresh(void) {
  for (int Round = 0; Round < 2; ++Round) {
    void *Library = openLibrary(Path);
    for (int Device = omp_get_num_devices() - 1; Device >= 0; --Device) {
      omp_set_default_device(Device);
      EXPECT_EQ(callLibrary(Library, "bump"), 101);
    }
    unloadLibrary(Library, Path);
  }
}

static void *openLate(void *G) {
  openGateLate(G);
  return NULL;
}

static void waitsForWorkInFlight(void) {
  struct Gate *G = createGate();
  int Value = 0;
  void *Library = openLibrary(Path);
  ((void (*)(struct Gate *, int *))findInLibrary(Library, "bumpBehindGate"))(
      G, &Value);
  awaitArrivals(G, 1);
  pthread_t Opener;
  EXPECT_EQ(pthread_create(&Opener, NULL, openLate, G), 0);
  unloadLibrary(Library, Path);
  EXPECT(G->Open);
#pragma omp taskwait
  EXPECT_EQ(Value, 101);
  pthread_join(Opener, NULL);
}

int main(int Argc, char **Argv) {
  EXPECT_EQ(Argc, 3);
  Path = Argv[1];
  OtherPath = Argv[2];
  sharesARegion();
  leavesOthersAlone();
  onlyTheLastCloseCounts();
  dropsMappingOf("declaredVariable");
  dropsMappingOf("mappedVariable");
  everyDeviceStartsAfresh();
  waitsForWorkInFlight();
}
