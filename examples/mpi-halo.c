//===- mpi-halo.c - An MPI halo exchange from inside a kernel -------------===//
//
// usage: mpirun -np 2 -x BACKHAUL_REVERSE_THREAD=launcher mpi-halo
//
// Heat spreads round a ring, of which each rank holds an arc. A rank runs all
// its steps in one kernel, which trades edge cells with its neighbours before
// each step. The setting makes those calls run on the thread that launched the
// kernel, as MPI_THREAD_FUNNELED demands.
//
//===----------------------------------------------------------------------===//

#include <err.h>
#include <math.h>
#include <mpi.h>
#include <omp.h>
#include <stdio.h>

#pragma omp requires reverse_offload

enum { Cells = 128, Steps = 200 };
static const double Diffusivity = 0.4;

static int Rank, NumRanks;

typedef struct {
  double Left, Right;
} EdgesTy;

/// Sends this rank's edge cells, and returns the cells that lie next to them.
static EdgesTy exchange(EdgesTy Own) {
  int IsMain;
  MPI_Is_thread_main(&IsMain);
  if (!IsMain)
    errx(1, "MPI needs the main thread; set BACKHAUL_REVERSE_THREAD=launcher");

  int Left = (Rank + NumRanks - 1) % NumRanks, Right = (Rank + 1) % NumRanks;
  EdgesTy Halo;
  MPI_Sendrecv(&Own.Left, 1, MPI_DOUBLE, Left, 0, &Halo.Right, 1, MPI_DOUBLE,
               Right, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Sendrecv(&Own.Right, 1, MPI_DOUBLE, Right, 0, &Halo.Left, 1, MPI_DOUBLE,
               Left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return Halo;
}

/// Both the old and the new arc have a halo cell at each end.
static void solve(double (*Arcs)[Cells + 2], int Device) {
#pragma omp target device(Device) map(tofrom : Arcs[0 : 2])
  for (int Step = 0; Step < Steps; ++Step) {
    double *Old = Arcs[Step % 2], *New = Arcs[(Step + 1) % 2];

    EdgesTy Edges = {Old[1], Old[Cells]};
#pragma omp target device(ancestor : 1) map(tofrom : Edges)
    Edges = exchange(Edges);
    Old[0] = Edges.Left;
    Old[Cells + 1] = Edges.Right;

#pragma omp parallel for
    for (int I = 1; I <= Cells; ++I)
      New[I] = Old[I] + Diffusivity * (Old[I - 1] - 2 * Old[I] + Old[I + 1]);
  }
}

/// A sine wave round the ring shrinks by the same factor in each step.
static double exact(int Cell, int Step) {
  double Angle = 2 * M_PI / (Cells * NumRanks);
  double Factor = 1 - Diffusivity * (2 - 2 * cos(Angle));
  return pow(Factor, Step) * sin(Angle * (Rank * Cells + Cell));
}

int main(int Argc, char **Argv) {
  int Provided;
  MPI_Init_thread(&Argc, &Argv, MPI_THREAD_FUNNELED, &Provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &Rank);
  MPI_Comm_size(MPI_COMM_WORLD, &NumRanks);
  if (Provided < MPI_THREAD_FUNNELED)
    errx(1, "this MPI library does not allow threads");
  if (omp_get_num_devices() == 0)
    errx(1, "there is no device");

  double Arcs[2][Cells + 2] = {{0}};
  for (int I = 1; I <= Cells; ++I)
    Arcs[0][I] = exact(I, 0);
  solve(Arcs, Rank % omp_get_num_devices());
  for (int I = 1; I <= Cells; ++I)
    if (!(fabs(Arcs[Steps % 2][I] - exact(I, Steps)) < 1e-12))
      errx(1, "cell %d of rank %d differs from the exact answer", I, Rank);

  printf("Rank %d of %d has the exact answer after %d exchanges.\n", Rank,
         NumRanks, Steps);
  MPI_Finalize();
  return 0;
}
