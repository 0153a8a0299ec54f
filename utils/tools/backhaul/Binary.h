//===- Binary.h - What one ELF file says about offloading -------*- C++ -*-===//

#ifndef BACKHAUL_UTILS_TOOLS_BACKHAUL_BINARY_H
#define BACKHAUL_UTILS_TOOLS_BACKHAUL_BINARY_H

#include "common/support/Support.h"

#include "llvm/Support/MemoryBuffer.h"

#include <vector>

namespace backhaul {

/// The offloading information in one executable, shared library or cubin.
/// Images and Imports point into Bytes.
struct BinaryTy {
  /// Reads the file at \p Path. Fails, naming the file, unless it is a linked
  /// x86-64 ELF file or a cubin.
  static Expected<BinaryTy> read(StringRef Path);

  std::unique_ptr<llvm::MemoryBuffer> Bytes;
  /// The device images that the compiler embedded.
  std::vector<StringRef> Images;
  /// The symbols that the file imports from shared libraries.
  std::vector<StringRef> Imports;
  bool RequiresUnifiedSharedMemory = false;
  /// Whether the host's code has a target region that it can offload.
  bool HasKernels = false;
  /// Whether the file is itself a device image, and so its only one.
  bool IsCubin = false;
};

} // namespace backhaul

#endif // BACKHAUL_UTILS_TOOLS_BACKHAUL_BINARY_H
