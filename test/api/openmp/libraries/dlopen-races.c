// Threads open and close libraries while others launch the program's kernels.
// The second library offloads while it is being opened and closed. The first
// argument is the number of rounds.
//
// RUN: %cc -fPIC -shared %S/Inputs/counter.c -o %t.first.so
// RUN: %cc -fPIC -shared -DOFFLOAD_IN_HOOKS %S/Inputs/counter.c -o %t.second.so
// RUN: %cc -fPIC -shared %S/Inputs/counter.c -o %t.shared.so
// RUN: %cc %s -o %t
// RUN: %t 40 %t.first.so %t.second.so %t.shared.so 2>&1 | not grep .

#include "Inputs/Library.h"
#include "Offload.h"

#include <pthread.h>
#include <stdatomic.h>

static int Rounds;
static const char *SharedPath;
static atomic_bool Stop;

static void *launch(void *Unused) {
  do
    EXPECT(runsOnDevice());
  while (!Stop);
  return Unused;
}

static void *cycle(void *OwnPath) {
  for (int Round = 0; Round < Rounds; ++Round) {
    void *Own = openLibrary(OwnPath);
    void *Shared = openLibrary(SharedPath);
    EXPECT_EQ(callLibrary(Own, "bump"), 101);
    EXPECT_EQ(callLibrary(Shared, "countDevices"), omp_get_num_devices());
    EXPECT(isPresent(
        ((int *(*)(void))findInLibrary(Shared, "declaredVariable"))()));
    EXPECT_EQ(dlclose(Shared), 0);
    EXPECT_EQ(callLibrary(Own, "bump"), 102);
    unloadLibrary(Own, OwnPath);
  }
  return NULL;
}

int main(int Argc, char **Argv) {
  EXPECT_EQ(Argc, 5);
  Rounds = toInt(Argv[1]);
  SharedPath = Argv[4];
  // libomp looks up symbols while it starts, under a lock of its own, so it
  // cannot start safely while another thread is inside dlopen.
  EXPECT(omp_get_max_threads() >= 1);

  pthread_t Launchers[2], Cyclers[2];
  for (int I = 0; I < 2; ++I) {
    EXPECT_EQ(pthread_create(&Launchers[I], NULL, launch, NULL), 0);
    EXPECT_EQ(pthread_create(&Cyclers[I], NULL, cycle, Argv[2 + I]), 0);
  }
  for (int I = 0; I < 2; ++I)
    pthread_join(Cyclers[I], NULL);
  Stop = true;
  for (int I = 0; I < 2; ++I)
    pthread_join(Launchers[I], NULL);
}
