/* Adds the device numbers of OpenMP 5.2 that LLVM's <omp.h> lacks. */

#ifndef BACKHAUL_UTILS_TOOLS_WRAPPERS_OMP_H
#define BACKHAUL_UTILS_TOOLS_WRAPPERS_OMP_H

#include_next <omp.h>

/* Newer releases of LLVM, or the program itself, may define these as macros. */
#ifndef omp_initial_device
enum { omp_initial_device = -1 };
#endif
#ifndef omp_invalid_device
enum { omp_invalid_device = -2 };
#endif

#endif /* BACKHAUL_UTILS_TOOLS_WRAPPERS_OMP_H */
