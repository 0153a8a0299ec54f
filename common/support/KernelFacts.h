//===- KernelFacts.h - What a GPU image says about a kernel -----*- C++ -*-===//

#ifndef BACKHAUL_COMMON_SUPPORT_KERNELFACTS_H
#define BACKHAUL_COMMON_SUPPORT_KERNELFACTS_H

#include "common/support/Support.h"

#include <optional>

namespace backhaul {

/// The properties of a kernel that `backhaul info` and the summary show. A
/// figure is empty if the image does not state it.
struct KernelFactsTy {
  enum class BuildTy : uint8_t {
    /// The kernel has no OpenMP execution mode, as when it is written in CUDA.
    NotOpenMP,
    /// The kernel uses LLVM's device runtime.
    Stock,
    /// The wrappers have built the kernel, but it keeps LLVM's grid, or a pass
    /// could not rewrite it.
    LeftAlone,
    Optimized,
  };

  std::optional<uint32_t> Registers;
  /// The bytes that the kernel's own code stores and loads for spills, as the
  /// sum of the two figures that `ptxas -v` prints.
  std::optional<uint32_t> SpillBytes;
  /// For each thread. Empty if the kernel may recurse.
  std::optional<uint32_t> StackBytes;
  /// The static shared memory of each block.
  std::optional<uint32_t> SharedBytes;
  /// The OpenMP execution mode, as a string literal such as "SPMD".
  StringRef Mode = "-";
  bool IsGeneric = false;
  BuildTy Build = BuildTy::NotOpenMP;
};

/// Formats a figure for a table, with a dash if it is not known.
inline std::string describeFigure(std::optional<uint32_t> Figure) {
  return Figure ? std::to_string(*Figure) : "-";
}

} // namespace backhaul

#endif // BACKHAUL_COMMON_SUPPORT_KERNELFACTS_H
