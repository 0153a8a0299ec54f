//===- Module.h - Code that is loaded in a context --------------*- C++ -*-===//

#ifndef BACKHAUL_TEST_CUDA_DOUBLE_MODULE_H
#define BACKHAUL_TEST_CUDA_DOUBLE_MODULE_H

#include "common/device/GenericKernel.h"
#include "test/cuda-double/Driver.h"

namespace backhaul::cuda_double {

/// What a kernel is given when it runs.
struct LaunchTy {
  ContextTy &Context;
  uint64_t NumBlocks;
  uint64_t NumThreads;
  std::string Parameters;
};

/// The host code of a kernel. Runs under the same rules as a WorkTy.
using KernelTy = unique_function<CUresult(LaunchTy &)>;

/// The kernel behind a CUfunction.
struct FunctionTy {
  std::string Name;
  KernelTy Run;
  /// The value of the image's size_t global KERNEL_parameter_size, if it has
  /// one.
  std::optional<size_t> ParameterSize;
  /// The value of the image's KERNEL_cluster_width, or zero.
  size_t ClusterWidth = 0;
  unsigned MaxSharedMemory = 48 * KiB;
};

/// The loaded image behind a CUmodule.
struct ModuleTy {
  /// Null for a fatbin or PTX. Such a module provides the host versions of
  /// Backhaul's own kernels instead.
  std::unique_ptr<DeviceImageTy> Image;
  /// Where the image begins.
  CUdeviceptr Base = 0;

  /// The globals that bound the arrays of constructors and of destructors.
  void **ListBounds[2][2] = {};
  llvm::StringMap<CUfunction> Functions;
};

/// Pretends to compile PTX. The text has a line `.file 1 "PATH"`, and the
/// result is the disguised image at that path.
Expected<std::vector<char>> compilePTX(StringRef Text);

class CallTy;
bool readParameters(void **Extra, std::string &Parameters);
CUresult launch(CallTy &Call, NodeTy Node);

inline constexpr llvm::StringLiteral SegmentKernelName =
    "backhaul_copy_segments";

// Host versions of Backhaul's own kernels.
CUresult copySegments(LaunchTy &Launch);
CUresult helpBulkCopies(LaunchTy &Launch);

} // namespace backhaul::cuda_double

#endif // BACKHAUL_TEST_CUDA_DOUBLE_MODULE_H
