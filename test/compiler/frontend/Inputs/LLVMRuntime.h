// Makes a module look as if LLVM's device runtime had been linked into it. The
// plugin recognises that runtime by this variable.

#ifndef BACKHAUL_TEST_COMPILER_LLVMRUNTIME_H
#define BACKHAUL_TEST_COMPILER_LLVMRUNTIME_H

#pragma omp begin declare target
// NOLINTNEXTLINE(bugprone-reserved-identifier,misc-definitions-in-headers)
int __omp_rtl_device_environment;
#pragma omp end declare target

#endif // BACKHAUL_TEST_COMPILER_LLVMRUNTIME_H
