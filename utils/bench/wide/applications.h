//===- applications.h - Whole mini-applications -------------------*- C -*-===//
//
// Each returns the microseconds for a whole run, from mapping its data to
// having the result on the host, and checks that result.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_UTILS_BENCH_WIDE_APPLICATIONS_H
#define BACKHAUL_UTILS_BENCH_WIDE_APPLICATIONS_H

#include <stddef.h>

double measureConjugateGradient(size_t Side);
double measureHaloStencil(size_t Side);
double measureParticles(size_t ParticlesPerCell);

#endif // BACKHAUL_UTILS_BENCH_WIDE_APPLICATIONS_H
