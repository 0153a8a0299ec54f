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

#include "Expect.h"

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

int main(int Argc, char **Argv) {
  enter(4, 4);
  RUN_SCENARIO(Argv[1], SCENARIO(extendsUp), SCENARIO(extendsDown),
               SCENARIO(encloses), SCENARIO(bridges), SCENARIO(onTarget));
}
