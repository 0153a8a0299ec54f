/* Adds the device numbers of OpenMP 5.2 that LLVM's <omp.h> lacks, and keeps
   it in step with libomp. */

#ifndef BACKHAUL_UTILS_TOOLS_WRAPPERS_OMP_H
#define BACKHAUL_UTILS_TOOLS_WRAPPERS_OMP_H

#pragma GCC system_header

#include_next <omp.h>

/* Newer releases of LLVM, or the program itself, may define these as macros. */
#ifndef omp_initial_device
enum { omp_initial_device = -1 };
#endif
#ifndef omp_invalid_device
enum { omp_invalid_device = -2 };
#endif

/* LLVM 22 has a new number for this, on which libomp 19 aborts. The old one is
   now that of the null space, from which libomp allocates default memory. */
#if __clang_major__ >= 22 && defined(__BACKHAUL_BORROWED_LIBOMP__)
#define omp_default_mem_space omp_null_mem_space
#endif

#endif /* BACKHAUL_UTILS_TOOLS_WRAPPERS_OMP_H */
