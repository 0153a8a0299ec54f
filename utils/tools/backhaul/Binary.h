//===- Binary.h - What one ELF file says about offloading -------*- C++ -*-===//

#ifndef BACKHAUL_UTILS_TOOLS_BACKHAUL_BINARY_H
#define BACKHAUL_UTILS_TOOLS_BACKHAUL_BINARY_H

#include "common/support/Support.h"

#include "llvm/Support/MemoryBuffer.h"

#include <vector>

namespace backhaul {

/// The offloading information in one executable or shared library. Images and
/// Imports point into Bytes.
struct BinaryTy {
  /// Reads the file at \p Path. Fails, naming the file, unless it is a valid
  /// 64-bit ELF file.
  static Expected<BinaryTy> read(StringRef Path);

  std::unique_ptr<llvm::MemoryBuffer> Bytes;
  /// The device images that the compiler embedded.
  std::vector<StringRef> Images;
  /// The symbols that the file imports from shared libraries.
  std::vector<StringRef> Imports;
  bool RequiresUnifiedSharedMemory = false;
};

} // namespace backhaul

#endif // BACKHAUL_UTILS_TOOLS_BACKHAUL_BINARY_H
