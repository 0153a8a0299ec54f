//===- KernelName.h - The source behind a kernel's name ---------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_SUPPORT_KERNELNAME_H
#define BACKHAUL_COMMON_SUPPORT_KERNELNAME_H

#include "common/support/Support.h"

#include <optional>

namespace backhaul {

/// The parts of the symbol that the compiler gives to a target region:
/// __omp_offloading_<disk>_<file>_<function>_l<line>[_<count>]. They locate the
/// region even in a program that was built without -g.
struct RegionNameTy {
  /// Returns nothing if \p Symbol does not name a target region.
  static std::optional<RegionNameTy> parse(StringRef Symbol);

  /// The mangled name of the function that contains the region.
  StringRef Function;
  unsigned Line = 0;
  /// The number of earlier regions on the same line.
  unsigned Count = 0;
};

/// Returns a name such as "Grid::relax:40" for a target region, and the
/// function's name without its parameters for any other kernel.
std::string getSourceName(StringRef Symbol);

} // namespace backhaul

#endif // BACKHAUL_COMMON_SUPPORT_KERNELNAME_H
