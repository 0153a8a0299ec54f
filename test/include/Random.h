// Seeded random numbers that are the same on the host and on any device.

#ifndef BACKHAUL_TEST_RANDOM_H
#define BACKHAUL_TEST_RANDOM_H

#include <stdint.h>

/// Returns a number below `Limit`. Any value will do for the first `State`.
static inline unsigned pick(uint64_t *State, unsigned Limit) {
  *State = *State * 6364136223846793005ULL + 1442695040888963407ULL;
  return (unsigned)(*State >> 33) % Limit;
}

#endif // BACKHAUL_TEST_RANDOM_H
