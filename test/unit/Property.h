//===- Property.h - Generators for property tests ---------------*- C++ -*-===//

#ifndef BACKHAUL_TEST_UNIT_PROPERTY_H
#define BACKHAUL_TEST_UNIT_PROPERTY_H

#include "test/unit/Testing.h"

#include <rapidcheck/gtest.h>

namespace backhaul {

/// A number from \p Min to \p Max, from the whole range even in the first case.
inline size_t pick(size_t Min, size_t Max) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(Min, Max + 1));
}

/// From 1 to 2^MaxBits, each magnitude as often as any other.
inline size_t pickSize(unsigned MaxBits) {
  return pick(1, size_t{1} << pick(0, MaxBits));
}

} // namespace backhaul

#endif // BACKHAUL_TEST_UNIT_PROPERTY_H
