//===- KernelLanguage.cpp - Launches of -foffload-via-llvm ----------------===//
//
// Clang 22 turns `kernel<<<...>>>(...)` into these calls. The kernel runs on
// the default device. The stream argument is ignored, since each launch waits
// for its kernel to end.
//
//===----------------------------------------------------------------------===//

#include "api/openmp/Failure.h"
#include "api/openmp/entry/Constructs.h"

namespace backhaul::omptarget {
namespace {

struct Dim3Ty {
  int32_t X, Y, Z;
};

struct ConfigurationTy {
  Dim3Ty Grid;
  Dim3Ty Block;
  size_t SharedMemory;
  void *Stream;
};

/// The pushed configurations form a stack, since evaluating a launch's
/// arguments may launch other kernels between its push and its pop.
constexpr size_t MaxNesting = 16;
thread_local ConfigurationTy Pushed[MaxNesting];
thread_local size_t NumPushed = 0;

} // namespace

// NOLINTBEGIN(readability-identifier-naming)
BACKHAUL_EXPORT unsigned __llvmPushCallConfiguration(Dim3Ty Grid, Dim3Ty Block,
                                                     size_t SharedMemory,
                                                     void *Stream) {
  if (NumPushed == MaxNesting)
    die(makeError("kernel launches are nested more than {0} deep in one "
                  "another's arguments",
                  MaxNesting));
  Pushed[NumPushed++] = {Grid, Block, SharedMemory, Stream};
  return 0;
}

BACKHAUL_EXPORT unsigned __llvmPopCallConfiguration(Dim3Ty *Grid, Dim3Ty *Block,
                                                    size_t *SharedMemory,
                                                    void **Stream) {
  if (NumPushed == 0)
    die(makeError("a kernel was called without a configuration; launch it with "
                  "<<<...>>>"));
  const ConfigurationTy &Last = Pushed[--NumPushed];
  std::tie(*Grid, *Block, *SharedMemory, *Stream) =
      std::tie(Last.Grid, Last.Block, Last.SharedMemory, Last.Stream);
  return 0;
}

BACKHAUL_EXPORT unsigned llvmLaunchKernel(const void *Key, Dim3Ty Grid,
                                          Dim3Ty Block,
                                          FlatParametersTy *Parameters,
                                          size_t SharedMemory,
                                          void * /*Stream*/) {
  std::array Extents = {Grid.X, Grid.Y, Grid.Z, Block.X, Block.Y, Block.Z};
  // Clang's dim3 has zero for the dimensions that are not given.
  if (Grid.X == 0 || Block.X == 0)
    return 0;
  if (int32_t Least = *llvm::min_element(Extents); Least < 0)
    die(makeError("a kernel was launched with the impossible extent {0}; check "
                  "its <<<...>>>",
                  static_cast<uint32_t>(Least)));
  KernelArgumentsTy Request = {};
  Request.Version = KernelArgumentsTy::Clang19Version;
  Request.Flags = KernelArgumentsTy::FlatFlag;
  Request.Begins = reinterpret_cast<void **>(Parameters);
  llvm::copy(ArrayRef{Grid.X, Grid.Y, Grid.Z}, Request.Teams);
  llvm::copy(ArrayRef{Block.X, Block.Y, Block.Z}, Request.Threads);
  Request.DynamicSharedMemory = std::min<size_t>(SharedMemory, UINT32_MAX);
  // The caller has no host fallback, and would not notice that nothing has run.
  if (runTargetRegion(nullptr, DefaultDevice, Key, Request))
    die(makeError("a kernel launched with <<<...>>> cannot run on the host"));
  return 0;
}
// NOLINTEND(readability-identifier-naming)

} // namespace backhaul::omptarget
