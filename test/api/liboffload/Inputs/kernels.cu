#include "Kernel.h"

GLOBAL long Counter = 40;

KERNEL(count, 0)() { ++Counter; }

KERNEL(add, 20)(int *Values, long Count, int Amount) {
  for (long I = 0; I < Count; ++I)
    Values[I] += Amount;
}

/// Shows the order of launches.
KERNEL(append, 16)(long *Digits, long Digit) { *Digits = *Digits * 10 + Digit; }

KERNEL(copyWhenTold, 24)(volatile long *Go, long *To, volatile long *From) {
  while (!*Go) {
  }
  *To = *From;
}

// nvcc has no constructors for device code, and the JIT only those of OpenMP.
#if !defined(__CUDACC__) && !defined(PLAIN)
GLOBAL long *Farewell;
[[gnu::constructor]] static void construct() {
  *(volatile long *)&Counter += 2;
}
[[gnu::destructor]] static void destroy() {
  if (Farewell)
    *Farewell = Counter;
}
#endif
