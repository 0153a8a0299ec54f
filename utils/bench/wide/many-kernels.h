//===- many-kernels.h - Ballast for an image ----------------------*- C -*-===//
//
// THOUSAND(Digit) defines 1,000 kernels, which first-result.c is linked with
// and never launches.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_UTILS_BENCH_WIDE_MANY_KERNELS_H
#define BACKHAUL_UTILS_BENCH_WIDE_MANY_KERNELS_H

#define KERNEL(Number)                                                         \
  void store##Number(int *Device) {                                            \
    _Pragma("omp target is_device_ptr(Device)") Device[0] = Number;            \
  }

// clang-format off
#define TEN(N)                                                                 \
  KERNEL(N##0) KERNEL(N##1) KERNEL(N##2) KERNEL(N##3) KERNEL(N##4)             \
  KERNEL(N##5) KERNEL(N##6) KERNEL(N##7) KERNEL(N##8) KERNEL(N##9)
#define HUNDRED(N)                                                             \
  TEN(N##0) TEN(N##1) TEN(N##2) TEN(N##3) TEN(N##4)                            \
  TEN(N##5) TEN(N##6) TEN(N##7) TEN(N##8) TEN(N##9)
#define THOUSAND(N)                                                            \
  HUNDRED(N##0) HUNDRED(N##1) HUNDRED(N##2) HUNDRED(N##3) HUNDRED(N##4)        \
  HUNDRED(N##5) HUNDRED(N##6) HUNDRED(N##7) HUNDRED(N##8) HUNDRED(N##9)
// clang-format on

#endif // BACKHAUL_UTILS_BENCH_WIDE_MANY_KERNELS_H
