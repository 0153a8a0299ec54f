//===- KernelCatalog.h - The kernels in an image ----------------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_PROGRAM_KERNELCATALOG_H
#define BACKHAUL_COMMON_PROGRAM_KERNELCATALOG_H

#include "common/program/Image.h"
#include "common/support/KernelFacts.h"

namespace backhaul {

/// Maps each kernel's symbol to its properties.
using KernelCatalogTy = llvm::StringMap<KernelFactsTy>;

/// Lists the kernels of \p Image, which has the given \p Symbols. This needs no
/// driver. The result is empty unless the image is an ELF file, and for an
/// x86-64 image it holds only the target regions.
KernelCatalogTy listKernels(const ImageTy &Image,
                            const ImageSymbolsTy &Symbols);

/// Returns LLVM's name for a KernelConfigurationTy::Mode.
StringRef describeExecutionMode(uint8_t Mode);

} // namespace backhaul

#endif // BACKHAUL_COMMON_PROGRAM_KERNELCATALOG_H
