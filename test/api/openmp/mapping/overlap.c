// An explicit map may not extend mapped data. The device holds that data, so
// the program ends even where host fallback is allowed.
//
// RUN: %cc -g %s -o %t
// DEFINE: %{run} = env OMP_TARGET_OFFLOAD=default not %t
// DEFINE: %{check} = 2>&1 | FileCheck %s --implicit-check-not=omptarget
// RUN: %{run} extendsUp %{check}
// RUN: %{run} extendsDown %{check}
// RUN: %{run} encloses %{check}
// RUN: %{run} bridges %{check}
// RUN: %{run} onTarget %{check}
//
// CHECK: omptarget fatal error 1: {{.*}}Samples[
//
// An item that leaves the device is cut down to its mapped part instead.
// RUN: %t onExit

#include "Offload.h"

static int Samples[16];

static void enter(int Begin, int Count) {
#pragma omp target enter data map(to : Samples[Begin : Count])
}

static void extendsUp(void) { enter(6, 4); }
static void extendsDown(void) { enter(2, 4); }
static void encloses(void) { enter(0, 16); }

static void bridges(void) {
  enter(8, 4);
  enter(4, 8);
}

static void onTarget(void) {
#pragma omp target map(tofrom : Samples[4 : 5])
  Samples[8] = 1;
}

static void onExit(void) {
#pragma omp target map(alloc : Samples[4 : 4])
  Samples[4] = Samples[7] = 1;
  Samples[3] = Samples[8] = 2;
#pragma omp target exit data map(from : Samples[0 : 16])
  EXPECT(Samples[4] == 1 && Samples[7] == 1);
  EXPECT(Samples[3] == 2 && Samples[8] == 2);
  EXPECT(!isPresent(&Samples[4]));
}

int main(int Argc, char **Argv) {
  enter(4, 4);
  RUN_SCENARIO(Argv[1], SCENARIO(extendsUp), SCENARIO(extendsDown),
               SCENARIO(encloses), SCENARIO(bridges), SCENARIO(onTarget),
               SCENARIO(onExit));
}
