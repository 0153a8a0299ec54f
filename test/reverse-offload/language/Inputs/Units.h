// Regions that several translation units compile.

#ifndef BACKHAUL_TEST_REVERSE_OFFLOAD_LANGUAGE_UNITS_H
#define BACKHAUL_TEST_REVERSE_OFFLOAD_LANGUAGE_UNITS_H

#include "Language.h"

template <int Factor> int scale(int Value) {
  ON_HOST(map(Value)) Value *= Factor;
  return Value;
}

inline int increment(int Value) {
  ON_HOST(map(Value)) Value += 1;
  return Value;
}

/// The host must not emit this region, as nothing defines its callee.
inline void unused() {
  void undefined();
  ON_HOST() undefined();
}

#endif // BACKHAUL_TEST_REVERSE_OFFLOAD_LANGUAGE_UNITS_H
