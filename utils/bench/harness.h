//===- harness.h - Timing and reporting for benchmark programs ----*- C -*-===//
//
// A benchmark program is a table of workloads handed to runWorkloads. Adding a
// workload takes a function and a line in such a table; compare.py asks each
// program what it offers.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_UTILS_BENCH_HARNESS_H
#define BACKHAUL_UTILS_BENCH_HARNESS_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { KiB = 1024, MiB = 1024 * KiB };

typedef struct {
  /// Workloads of different programs share a row if they have the same name.
  const char *Name;
  const char *Title;
  /// More is better if this ends in "/s"; otherwise less is.
  const char *Unit;
  /// Sets up, measures, checks the results and cleans up.
  double (*Measure)(size_t Parameter);
  size_t Parameter;
} WorkloadTy;

/// Does something \p Count times and returns when all of it has finished.
typedef void OperationTy(void *State, long Count);

/// The program's main function. \p Start brings up the device, untimed.
int runWorkloads(int Argc, char **Argv, void (*Start)(void),
                 const WorkloadTy *Workloads, size_t NumWorkloads);

/// Returns the time in seconds on a monotonic clock.
double now(void);

/// Returns the resident set size of this process.
long residentBytes(void);

/// The median of 7 calls of \p Round, or of fewer if time runs out.
double medianOfRounds(double (*Round)(void *State), void *State);

/// The median time of one operation, over rounds long enough to time well.
double microsecondsPer(OperationTy *Operation, void *State);

/// As microsecondsPer, for an operation that moves \p Bytes.
double gigabytesPerSecond(OperationTy *Operation, void *State, size_t Bytes);

/// The 99th percentile, in microseconds, of the time from one call of
/// noteArrival to the next. Each operation calls it once.
double tailMicroseconds(OperationTy *Operation, void *State);

/// Tells the harness that a call from the device has reached the host.
void noteArrival(void);

/// The number of calls of noteArrival since the last call of this function.
long takeArrivals(void);

/// A workload that takes 12 seconds over its budget is killed. This starts that
/// time anew, after a slow setup.
void restartWatchdog(void);

/// Ends the program with \p Complaint unless \p Condition holds.
void require(bool Condition, const char *Complaint);

/// Allocates zeroed memory from the C heap, and never returns null.
void *allocate(size_t Bytes);

#ifdef __cplusplus
}
#endif

#endif // BACKHAUL_UTILS_BENCH_HARNESS_H
