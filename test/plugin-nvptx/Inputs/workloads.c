// Whole programs for the sweep. A wrong result aborts.

#include "Library.h"

#include <omp.h>

enum { Large = 300 << 10 };

static void forward(void) {
  static char Array[Large];
  int A = 1, B = 2, C = 3, D = 4;
#pragma omp target map(tofrom : A, B, C, D)
  A = B = C = D = A + B + C + D;
#pragma omp target data map(tofrom : Array)
  {
#pragma omp target map(to : A)
    Array[Large - 1] += A;
#pragma omp target update from(Array[Large - 1 : 1])
    Array[Large - 1] += D;
#pragma omp target update to(Array[Large - 1 : 1])
  }
  EXPECT_EQ(Array[Large - 1], 20);
}

static void nowait(void) {
  int Chain = 0, Apart = 0;
  for (int I = 1; I <= 2; ++I) {
#pragma omp target nowait depend(inout : Chain) map(tofrom : Chain)
    Chain = 10 * Chain + I;
  }
#pragma omp target nowait map(tofrom : Apart)
  ++Apart;
#pragma omp taskwait
  EXPECT_EQ(Chain, 12);
  EXPECT_EQ(Apart, 1);
}

static const char *LibraryPath;

static void reopen(void) {
  for (int Round = 0; Round < 2; ++Round)
    dlclose(openAndUse(LibraryPath));
}

int main(int Argc, char **Argv) {
  LibraryPath = Argv[Argc - 1];
  RUN_SCENARIO(Argv[1], SCENARIO(forward), SCENARIO(nowait), SCENARIO(reopen));
  omp_pause_resource_all(omp_pause_soft);
  puts("right");
}
