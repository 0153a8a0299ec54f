//===- Tallies.h - Counters that tests can read -----------------*- C++ -*-===//

#ifndef BACKHAUL_TEST_CUDA_DOUBLE_TALLIES_H
#define BACKHAUL_TEST_CUDA_DOUBLE_TALLIES_H

#include "common/support/Support.h"

namespace backhaul::cuda_double {

/// Adds to a named count; needs the driver's lock. Tests read the counts with
/// cudaDoubleCount(), or from the final report. There is one for each driver
/// function and each kernel, and these:
///
///   errors    calls that failed, other than by injection or as "not ready"
///   stalls    calls that had to wait for all work, and found some
///   live-*    contexts, streams, events, modules, device-bytes, host-bytes
///             and registered-bytes
void tally(StringRef Name, int64_t Change = 1);

/// Writes a line to stderr in one piece.
void printLine(StringRef Text);

/// Prints all tallies, if the options ask for that.
void report();

} // namespace backhaul::cuda_double

#endif // BACKHAUL_TEST_CUDA_DOUBLE_TALLIES_H
