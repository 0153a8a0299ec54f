// The program round the first block of reverse-offload-language.md.

#include <omp.h>
#include <stdio.h>

#include "head.inc"

enum { N = 10 };

static double Sum;

static double compute(int I) { return omp_is_initial_device() ? 0 : I; }

static double hostOnlyLibrary(double Value) {
#pragma omp atomic
  Sum += Value;
  return Value;
}

int main(void) {
#include "body.inc"
  printf("the host saw %g\n", Sum);
  return 0;
}
