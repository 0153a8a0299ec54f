//===- Library.h - A registered program or library --------------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_LIBRARIES_LIBRARY_H
#define BACKHAUL_API_OPENMP_LIBRARIES_LIBRARY_H

#include "common/device/GenericPlugin.h"
#include "common/program/EntryTable.h"
#include "common/program/JIT.h"
#include "reverse-offload/protocol/Region.h"

#include "llvm/ADT/DenseSet.h"

namespace backhaul::omptarget {

/// What one call of __tgt_register_lib describes. The object may outlive the
/// library's memory, which only the holder of a pin may read.
class LibraryTy {
  struct UnpinTy {
    void operator()(LibraryTy *Library) const { --Library->NumPins; }
  };

public:
  struct EntryTy {
    void *Address;
    std::string Name;
    size_t Size;
    /// Except for a kernel: the name as clang encodes that of a list item.
    std::string EncodedName = {};
  };

  using PinTy = std::unique_ptr<LibraryTy, UnpinTy>;

  explicit LibraryTy(const BinaryDescriptorTy &Descriptor);

  /// Null once the library is closed.
  PinTy pin();
  /// Waits for all pins to be dropped.
  void close();
  bool isClosed() const { return IsClosed; }

  /// Whether it has an image for the kind of device that \p Plugin drives.
  bool hasImageFor(const GenericPluginTy &Plugin) const;
  /// The image that suits \p Device best, or the reason that none does.
  Expected<const ImageTy *> chooseImage(const GenericDeviceTy &Device) const;

  bool hasKernel(const void *Key) const { return KernelKeys.contains(Key); }
  /// May also be true for memory between its variables.
  bool mayHaveVariableIn(uintptr_t Begin, size_t Size) const {
    return Begin < VariablesEnd && Begin + Size >= VariablesBegin;
  }

  jit::CompiledImagesTy CompiledImages;

  // All of these are fixed after construction.
  const void *const Descriptor;
  /// Its path, for messages.
  const std::string Name;
  const CompilerABITy &ABI;
  SmallVector<ImageTy, 1> Images;
  /// Why other images are of no use. That matters only if none of Images fits.
  std::vector<std::string> Rejections;
  std::vector<EntryTy> Kernels;
  std::vector<EntryTy> Variables;
  /// The image has a variable of each name that holds the device's address.
  std::vector<EntryTy> IndirectFunctions;
  std::vector<EntryTy> VirtualTables;
  std::vector<const reverse::RegionTy *> ReverseRegions;
  bool RequiresSharedMemory = false;
  /// Why no device can run the library, if so.
  std::string Defect;

private:
  Error addEntry(const OffloadEntryTy &Entry);

  llvm::DenseSet<const void *> KernelKeys;
  uintptr_t VariablesBegin = UINTPTR_MAX;
  uintptr_t VariablesEnd = 0;

  // Sequentially consistent: a pin either is waited for or sees the closing.
  std::atomic<bool> IsClosed = false;
  alignas(CacheLineSize) std::atomic<unsigned> NumPins = 0;
};

using LibraryRefTy = std::shared_ptr<LibraryTy>;

/// Fails unless the server speaks this version of the reverse-offload protocol.
Error checkProtocolVersion(uint32_t Version);

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_LIBRARIES_LIBRARY_H
