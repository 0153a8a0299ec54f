//===- Module.h - Code that is loaded in a context --------------*- C++ -*-===//

#ifndef BACKHAUL_TEST_CUDA_DOUBLE_MODULE_H
#define BACKHAUL_TEST_CUDA_DOUBLE_MODULE_H

#include "common/device/GenericKernel.h"
#include "test/cuda-double/Driver.h"

namespace backhaul::cuda_double {

struct LaunchTy {
  ContextTy &Context;
  uint64_t NumBlocks;
  uint64_t NumThreads;
  std::string Parameters;
};

/// Runs as a stream's work does.
using KernelTy = unique_function<CUresult(LaunchTy &)>;

struct FunctionTy {
  std::string Name;
  KernelTy Run;
  /// An image tells this in a size_t named KERNEL_parameter_size, if at all.
  std::optional<size_t> ParameterSize;
  /// Likewise in KERNEL_cluster_width.
  size_t ClusterWidth = 0;
  unsigned MaxSharedMemory = 48 * KiB;
};

struct ModuleTy {
  /// Null for a fatbin or PTX, which offer Backhaul's own kernels instead.
  std::unique_ptr<DeviceImageTy> Image;
  /// Where the image begins.
  CUdeviceptr Base = 0;

  /// The globals that bound the arrays of constructors and of destructors.
  void **ListBounds[2][2] = {};
  llvm::StringMap<CUfunction> Functions;
};

/// PTX for the double has a line `.file 1 "PATH"`, which names the disguised
/// image that it compiles to.
Expected<std::vector<char>> compilePTX(StringRef Text);

class CallTy;
bool readParameters(void **Extra, std::string &Parameters);
CUresult launch(CallTy &Call, NodeTy Node);

// Host versions of Backhaul's own kernels.
CUresult copySegments(LaunchTy &Launch);
CUresult helpBulkCopies(LaunchTy &Launch);

} // namespace backhaul::cuda_double

#endif // BACKHAUL_TEST_CUDA_DOUBLE_MODULE_H
