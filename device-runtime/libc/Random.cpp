//===- Random.cpp - rand and srand ----------------------------------------===//
//
// The state is a counter, so any number of threads advance it with one atomic
// addition each. The output function of SplitMix64 scrambles it.
//
//===----------------------------------------------------------------------===//

#include <stdint.h>

extern "C" {

/// C says that a program starts as if it had called srand(1).
[[gnu::weak]] uint64_t __backhaul_libc_random_state = 1;

void srand(unsigned Seed) {
  __atomic_store_n(&__backhaul_libc_random_state, Seed, __ATOMIC_RELAXED);
}

int rand() {
  uint64_t Bits = __atomic_add_fetch(&__backhaul_libc_random_state,
                                     0x9e3779b97f4a7c15, __ATOMIC_RELAXED);
  Bits = (Bits ^ Bits >> 30) * 0xbf58476d1ce4e5b9;
  Bits = (Bits ^ Bits >> 27) * 0x94d049bb133111eb;
  // glibc's RAND_MAX has 31 bits.
  return Bits >> 33;
}

} // extern "C"
