// Functions with OpenMP constructs, which kernels in another file call.

#ifndef BACKHAUL_TEST_DEVICE_RUNTIME_ORPHANS_H
#define BACKHAUL_TEST_DEVICE_RUNTIME_ORPHANS_H

/// What the OpenMP routines say about the calling thread.
struct Position {
  int Thread, Threads, Level, ActiveLevel, MaxThreads;
};

#pragma omp begin declare target
/// Returns Row + (Row + 1) + ..., with `Length` terms, from a parallel loop.
long sumOfRow(int Row, int Length);
/// Returns the size of a parallel region that asks for `Asked` threads.
int countThreads(int Asked);
/// Adds one to each cell, in a worksharing loop of the caller's team.
void incrementAll(int *Cells, int Count);
void waitForTeam();
Position getPosition();
void setNumThreads(int Count);
/// Calls back from each thread of a new parallel region.
void callInParallel(void (*Function)(int *), int *Argument);
#pragma omp end declare target

#endif // BACKHAUL_TEST_DEVICE_RUNTIME_ORPHANS_H
