//===- halo-stencil.c - Diffusion with a halo exchange --------------------===//
//
// The grid is periodic. After each step its first and last rows pass through
// the host into the opposite halo rows, as they would between MPI ranks.
//
//===----------------------------------------------------------------------===//

#include "../device.h"
#include "applications.h"

#include <stdlib.h>
#include <string.h>

/// Even, so that the result ends up in the first grid.
enum { NumSteps = 100 };

typedef struct {
  /// Each has Side + 2 rows of Side cells.
  double *Grid, *Spare;
  int Side;
  long StepsDone;
} DomainTy;

/// A wave with a period of four rows and four columns. Each step multiplies it
/// by Decay, which gives an exact answer to check against.
static double waveAt(int Row, int Column) {
  static const double Wave[] = {1, 1, -1, -1};
  return Wave[Row % 4] * Wave[Column % 4];
}
#define RATE 1e-4
static const double Decay = 1 - 4 * RATE;

static void exchangeHalos(double *Grid, int Side) {
  int First = Side, Last = Side * Side, Below = Last + Side;
#pragma omp target update from(Grid[First : Side])
#pragma omp target update from(Grid[Last : Side])
  memcpy(Grid, Grid + Last, Side * sizeof *Grid);
  memcpy(Grid + Below, Grid + First, Side * sizeof *Grid);
#pragma omp target update to(Grid[0 : Side])
#pragma omp target update to(Grid[Below : Side])
}

static void diffuse(const double *Old, double *New, int Side) {
#pragma omp target teams distribute parallel for ALL_LANES collapse(2)
  for (int Y = 1; Y <= Side; ++Y)
    for (int X = 0; X < Side; ++X) {
      const double *Row = Old + Y * Side;
      double Around = Row[X - Side] + Row[X + Side] +
                      Row[X == 0 ? Side - 1 : X - 1] +
                      Row[X == Side - 1 ? 0 : X + 1];
      New[Y * Side + X] = Row[X] + RATE * (Around - 4 * Row[X]);
    }
}

static void simulate(void *State, long Count) {
  DomainTy *Domain = State;
  double *Grid = Domain->Grid, *Spare = Domain->Spare;
  int Side = Domain->Side, Cells = (Side + 2) * Side;
  for (long Run = 0; Run < Count; ++Run) {
#pragma omp target data map(tofrom : Grid[0 : Cells])                          \
    map(alloc : Spare[0 : Cells])
    for (int Step = 0; Step < NumSteps; ++Step) {
      double *Old = Step % 2 ? Spare : Grid;
      exchangeHalos(Old, Side);
      diffuse(Old, Step % 2 ? Grid : Spare, Side);
    }
    Domain->StepsDone += NumSteps;
  }
}

double measureHaloStencil(size_t Size) {
  int Side = (int)Size;
  size_t Bytes = (Size + 2) * Size * sizeof(double);
  DomainTy Domain = {allocate(Bytes), allocate(Bytes), Side, 0};
  for (int Y = 1; Y <= Side; ++Y)
    for (int X = 0; X < Side; ++X)
      Domain.Grid[Y * Side + X] = waveAt(Y, X);
  double Time = microsecondsPer(simulate, &Domain);
  double Amplitude = 1;
  for (long Step = 0; Step < Domain.StepsDone; ++Step)
    Amplitude *= Decay;
  for (int Y = 1; Y <= Side; ++Y)
    for (int X = 0; X < Side; ++X) {
      double Error = Domain.Grid[Y * Side + X] - Amplitude * waveAt(Y, X);
      require(Error * Error < 1e-20, "the wave did not decay as it should");
    }
  free(Domain.Grid);
  free(Domain.Spare);
  return Time;
}
