// One of each thing that the profile shows. Tests refer to its line numbers.

#pragma omp requires reverse_offload

#include "Offload.h"

#include <sys/wait.h>
#include <unistd.h>

enum { Count = 1 << 17 };
static double Large[Count];

static void work(void) {
  int Small = 0;
#pragma omp target data map(to : Large)
  for (int Step = 0; Step < 3; ++Step) {
#pragma omp target map(tofrom : Small)
    ++Small;
#pragma omp target update from(Large[0 : Count / 2])
  }
  EXPECT_EQ(Small, 3);

#pragma omp target nowait
  for (long Value = 0; Value < 2;) {
#pragma omp target device(ancestor : 1) map(tofrom : Value)
    ++Value;
  }
#pragma omp taskwait

  void *Memory = omp_target_alloc(100, 0);
  copyToDevice(Memory, Large, 100);
  EXPECT(!isPresent(Large));
  omp_target_free(Memory, 0);
}

static void fail(void) {
  work();
#pragma omp target update to(present : Large)
}

static void forkAndExit(void) {
  work();
  if (fork() == 0)
    exit(0);
  EXPECT(wait(NULL) > 0);
}

static void allocateTooMuch(void) {
  omp_target_free(omp_target_alloc(100, 0), 0);
  EXPECT(!omp_target_alloc((size_t)1 << 50, 0));
}

static const char *Self;

/// Another process runs while this one has the profile open.
static void nested(void) {
  work();
  if (fork() == 0)
    execl(Self, Self, "work", NULL);
  int Status = -1;
  EXPECT(wait(&Status) > 0 && Status == 0);
}

int main(int Argc, char **Argv) {
  Self = Argv[0];
  RUN_SCENARIO(Argv[1], SCENARIO(work), SCENARIO(fail), SCENARIO(forkAndExit),
               SCENARIO(nested), SCENARIO(allocateTooMuch));
}
