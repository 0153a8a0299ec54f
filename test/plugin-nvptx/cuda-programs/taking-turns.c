// Repeated launches share a few CUDA graphs. With more kernels, grids and
// threads than graphs, each launch still runs its own kernel with its own grid
// and arguments, also while a library's kernels come and go.
//
// RUN: %cc -fPIC -shared %S/../../api/openmp/libraries/Inputs/counter.c -o %t.so
// RUN: %cc %s -o %t
// RUN: %t %t.so

#include "../../api/openmp/libraries/Inputs/Library.h"
#include "Offload.h"

#include <pthread.h>

enum { NumThreads = 20, Turns = 120, MaxTeams = 150 };

/// What each team leaves behind.
struct Stamp {
  int Kernel, Argument, NumTeams;
};

// clang-format off
#define KERNEL(Number)                                                         \
  static void stamp##Number(struct Stamp *Out, int Teams, int Argument) {      \
    _Pragma("omp target teams num_teams(Teams) map(Out[0 : MaxTeams])")        \
    Out[omp_get_team_num()] =                                                  \
        (struct Stamp){Number, Argument, omp_get_num_teams()};                 \
  }
#define ADDRESS(Number) stamp##Number,
#define FOR_EACH_KERNEL(X)                                                     \
  X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13)    \
  X(14) X(15) X(16) X(17) X(18)
// clang-format on

FOR_EACH_KERNEL(KERNEL)
static void (*const Kernels[])(struct Stamp *, int,
                               int) = {FOR_EACH_KERNEL(ADDRESS)};

/// Teams are threads on the other devices, which therefore get only one.
static bool IsGPU;

static void launchAndCheck(int Kernel, int Teams, int Argument) {
  struct Stamp Stamps[MaxTeams] = {{0}};
  Kernels[Kernel](Stamps, Teams, Argument);
  for (int I = 0; I < MaxTeams; ++I) {
    EXPECT_EQ(Stamps[I].Kernel, I < Teams ? Kernel : 0);
    EXPECT_EQ(Stamps[I].Argument, I < Teams ? Argument : 0);
    EXPECT_EQ(Stamps[I].NumTeams, I < Teams ? Teams : 0);
  }
}

/// Now the argument changes, now the grid too, and now the kernel too.
static void *takeTurns(void *Number) {
  int Thread = *(int *)Number;
  for (int Turn = 0; Turn < Turns; ++Turn)
    launchAndCheck((Thread + Turn / 4) % COUNT_OF(Kernels),
                   IsGPU ? 1 + (Thread + Turn / 2 * 37) % MaxTeams : 1,
                   Thread * Turns + Turn);
  return NULL;
}

/// Leaves graphs that point at a kernel which is gone.
static void visitLibrary(const char *Path) {
  void *Library = openLibrary(Path);
  for (int Count = 101; Count <= 105; ++Count)
    EXPECT_EQ(callLibrary(Library, "bump"), Count);
  unloadLibrary(Library, Path);
}

int main(int Argc, char **Argv) {
  EXPECT_EQ(Argc, 2);
#pragma omp target map(from : IsGPU)
  IsGPU = inGPUCode();

  int Numbers[NumThreads] = {0};
  for (int Visit = 0; Visit < 2; ++Visit) {
    visitLibrary(Argv[1]);
    takeTurns(Numbers);
  }

  pthread_t Threads[NumThreads];
  for (int I = 0; I < NumThreads; ++I) {
    Numbers[I] = I;
    EXPECT_EQ(pthread_create(&Threads[I], NULL, takeTurns, &Numbers[I]), 0);
  }
  for (int Visit = 0; Visit < 5; ++Visit)
    visitLibrary(Argv[1]);
  for (int I = 0; I < NumThreads; ++I)
    pthread_join(Threads[I], NULL);
}
