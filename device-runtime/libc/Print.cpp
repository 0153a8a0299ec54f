//===- Print.cpp - printf through the driver ------------------------------===//
//
// The driver's vprintf fills a buffer, which it prints when the kernel has
// ended. Its second argument has the layout of a va_list. In a module that also
// calls the host, the clang plugin replaces it with __backhaul_libc_vprintf.
//
//===----------------------------------------------------------------------===//

#include "device-runtime/libc/Libc.h"

namespace backhaul::libc {

extern "C" {

/// Clang 19 turns a call of printf into this. Clang 22 calls vprintf itself.
int __llvm_omp_vprintf(const char *Format, va_list Arguments,
                       uint32_t /*Size*/) {
  return vprintf(Format, Arguments);
}

/// For a call through a pointer, or with -fno-builtin.
int printf(const char *Format, ...) {
  BACKHAUL_FORWARD_ARGUMENTS(vprintf, Format);
}

} // extern "C"

} // namespace backhaul::libc
