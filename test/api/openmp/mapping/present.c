// The `present` modifier accepts mapped data. Absent data ends the program with
// one message that names the item, even where host fallback is allowed.
//
// RUN: %cc -g %s -o %t
// RUN: %t satisfied
// DEFINE: %{violate} = env OMP_TARGET_OFFLOAD=default not %t
// DEFINE: %{check} = 2>&1 | FileCheck %s --implicit-check-not=omptarget
// RUN: %{violate} onTarget %{check}
// RUN: %{violate} onDefaultmap %{check}
// RUN: %{violate} onData %{check}
// RUN: %{violate} onEnter %{check}
// RUN: %{violate} onExit %{check}
// RUN: %{violate} onUpdateTo %{check}
// RUN: %{violate} onUpdateFrom %{check}
// RUN: %{violate} onZeroLength %{check}
// RUN: %{violate} onNowait %{check}
// RUN: %{violate} afterDelete %{check}
//
// CHECK: omptarget fatal error 1: {{.*Samples.*present|.*present.*Samples}}

#include "Offload.h"

static int Samples[4] = {1, 2, 3, 4};

static void satisfied(void) {
#pragma omp target enter data map(to : Samples)
#pragma omp target enter data map(present, alloc : Samples[1 : 2])
  Samples[0] = 10;
#pragma omp target update to(present : Samples[0 : 1])
#pragma omp target data map(present, tofrom : Samples[2 : 0])
#pragma omp target map(present, tofrom : Samples)
  Samples[1] += Samples[0];
#pragma omp target defaultmap(present : aggregate)
  Samples[1] += 100;
#pragma omp target exit data map(present, from : Samples)
  EXPECT_EQ(Samples[1], 2);
#pragma omp target update from(present : Samples[1 : 1])
  EXPECT_EQ(Samples[1], 112);

  // Presence is tested on entry to a region, not at its end.
#pragma omp target data map(present, tofrom : Samples)
  {
#pragma omp target exit data map(delete : Samples)
  }
  EXPECT(!isPresent(Samples));
}

static void onTarget(void) {
#pragma omp target map(present, tofrom : Samples)
  Samples[0] = 0;
}

static void onDefaultmap(void) {
#pragma omp target defaultmap(present : aggregate)
  Samples[0] = 0;
}

static void onData(void) {
#pragma omp target data map(present, to : Samples)
  abort();
}

static void onEnter(void) {
#pragma omp target enter data map(present, to : Samples)
}

static void onExit(void) {
#pragma omp target exit data map(present, release : Samples)
}

static void onUpdateTo(void) {
#pragma omp target update to(present : Samples)
}

static void onUpdateFrom(void) {
#pragma omp target update from(present : Samples)
}

static void onZeroLength(void) {
#pragma omp target enter data map(present, alloc : Samples[0 : 0])
}

static void onNowait(void) {
#pragma omp target map(present, tofrom : Samples) nowait
  Samples[0] = 0;
#pragma omp taskwait
}

static void afterDelete(void) {
#pragma omp target enter data map(to : Samples)
#pragma omp target exit data map(delete : Samples)
  onTarget();
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[1], SCENARIO(satisfied), SCENARIO(onTarget),
               SCENARIO(onDefaultmap), SCENARIO(onData), SCENARIO(onEnter),
               SCENARIO(onExit), SCENARIO(onUpdateTo), SCENARIO(onUpdateFrom),
               SCENARIO(onZeroLength), SCENARIO(onNowait),
               SCENARIO(afterDelete));
}
