// Regions in a precompiled header.

#ifndef BACKHAUL_TEST_COMPILER_FRONTEND_PRECOMPILED_H
#define BACKHAUL_TEST_COMPILER_FRONTEND_PRECOMPILED_H

#pragma omp requires reverse_offload

inline int twice(int Value) {
#pragma omp target device(ancestor : 1) map(Value)
  Value *= 2;
  return Value;
}

template <typename T> T negate(T Value) {
  return [&] {
#pragma omp target device(ancestor : 1) map(Value)
    Value = -Value;
    return Value;
  }();
}

#endif // BACKHAUL_TEST_COMPILER_FRONTEND_PRECOMPILED_H
