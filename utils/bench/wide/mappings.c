//===- mappings.c - A large table of live mappings ------------------------===//
//
// The table only grows, and the workloads share it, since a million mappings
// take some runtimes seconds to make.
//
//===----------------------------------------------------------------------===//

#include "../device.h"

#include <stdio.h>
#include <stdlib.h>

enum { Million = 1000 * 1000 };

/// Only the first of each pair is mapped, so that no two mappings are adjacent.
static long Cells[2 * Million];
static size_t NumLive;

/// What the mappings made so far have cost.
static double SecondsSpent, BytesSpent;

static void growTo(size_t Count) {
  require(NumLive <= Count, "run the workloads with fewer mappings first");
  if (NumLive == Count)
    return;
  long Bytes = residentBytes();
  double Start = now();
  for (; NumLive < Count; ++NumLive) {
#pragma omp target enter data map(alloc : Cells[2 * NumLive : 1])
  }
  SecondsSpent += now() - Start;
  BytesSpent += (double)(residentBytes() - Bytes);
  restartWatchdog();
  int Device = omp_get_default_device();
  require(omp_target_is_present(&Cells[2 * Count - 2], Device),
          "a mapping is missing");
}

/// Each region looks up another mapping, far from the one before.
static void visitMappings(void *State, long Count) {
  size_t *Index = State;
  long *Cell = NULL;
  for (long I = 1; I <= Count; ++I) {
    *Index = (*Index + 611953) % NumLive;
    Cell = &Cells[2 * *Index];
#pragma omp target map(tofrom : Cell[0 : 1])
    Cell[0] = I;
  }
  require(Cell && *Cell == 0, "a live mapping was copied back");
#pragma omp target update from(Cell[0 : 1])
  require(*Cell == Count, "a region missed its mapping");
  *Cell = 0;
}

static double measureRegion(size_t Count) {
  size_t Index = 0;
  growTo(Count);
  return microsecondsPer(visitMappings, &Index);
}

static double measureMaking(size_t Count) {
  growTo(Count);
  return SecondsSpent * 1e6 / (double)Count;
}

static double measureFootprint(size_t Count) {
  growTo(Count);
  return BytesSpent / (double)Count;
}

static const WorkloadTy Workloads[] = {
    {"live-1k", "Region on one of 1,000 live mappings", "us", measureRegion,
     1000},
    {"live-1m", "Region on one of 1,000,000 live mappings", "us", measureRegion,
     Million},
    {"live-1m-making", "Making one of 1,000,000 mappings", "us", measureMaking,
     Million},
    {"live-1m-bytes", "Host memory for one of 1,000,000 mappings", "B",
     measureFootprint, Million},
};

int main(int Argc, char **Argv) {
  int Status = runWorkloads(Argc, Argv, requireDevice, Workloads,
                            sizeof Workloads / sizeof *Workloads);
  // Freeing the mappings one by one would take as long again.
  fflush(stdout);
  _Exit(Status);
}
