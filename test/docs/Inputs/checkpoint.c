// The program round the first block of README.md.

#include <omp.h>
#include <stdio.h>

#include "head.inc"

enum { N = 8, Steps = 201 };

static double relax(double *Grid, int Size) {
  for (int I = 0; I < Size; ++I)
    Grid[I] += 1;
  return omp_is_initial_device() ? -1 : 0.5;
}

static void saveCheckpoint(const double *Grid, int Step, double Residual) {
  printf("step %d: %g, residual %g, on the %s\n", Step, Grid[N - 1], Residual,
         omp_is_initial_device() ? "host" : "device");
}

int main(void) {
  static double Cells[N];
  double *Grid = Cells;
#include "body.inc"
  return 0;
}
