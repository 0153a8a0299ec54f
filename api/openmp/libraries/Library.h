//===- Library.h - A registered program or library --------------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_LIBRARIES_LIBRARY_H
#define BACKHAUL_API_OPENMP_LIBRARIES_LIBRARY_H

#include "common/device/GenericPlugin.h"
#include "common/program/EntryTable.h"
#include "common/program/JIT.h"
#include "reverse-offload/protocol/Region.h"

#include "llvm/ADT/DenseSet.h"

namespace backhaul::omptarget {

/// The images and entries that one call of __tgt_register_lib describes. This
/// object may outlive the library's memory, so only the holder of a pin may
/// read that memory.
class LibraryTy {
  struct UnpinTy {
    void operator()(LibraryTy *Library) const { --Library->NumPins; }
  };

public:
  struct EntryTy {
    void *Address;
    std::string Name;
    size_t Size;
    /// For a variable or an indirect function, Name in clang's encoding of a
    /// list item's name.
    std::string EncodedName = {};
  };

  using PinTy = std::unique_ptr<LibraryTy, UnpinTy>;

  explicit LibraryTy(const BinaryDescriptorTy &Descriptor);

  /// Returns a pin, or null once the library is closed.
  PinTy pin();
  /// Refuses new pins, and waits until the existing ones are dropped.
  void close();
  bool isClosed() const { return IsClosed; }

  /// Whether the library has an image for the kind of device that \p Plugin
  /// drives.
  bool hasImageFor(const GenericPluginTy &Plugin) const;
  /// The image that suits \p Device best, or the reason that none does.
  Expected<const ImageTy *> chooseImage(const GenericDeviceTy &Device) const;

  bool hasKernel(const void *Key) const { return KernelKeys.contains(Key); }
  /// Whether the range may overlap a declare-target variable of the library.
  /// Memory between two of its variables also counts.
  bool mayHaveVariableIn(uintptr_t Begin, size_t Size) const {
    return Begin < VariablesEnd && Begin + Size >= VariablesBegin;
  }

  /// Caches the JIT's output for this library's bitcode images.
  jit::CompiledImagesTy CompiledImages;

  // The public fields below do not change once the library is registered.
  const void *const Descriptor;
  /// The library's path, for messages.
  const std::string Name;
  const CompilerABITy &ABI;
  SmallVector<ImageTy, 1> Images;
  /// Why each image that is not in Images was rejected. The reasons are shown
  /// only if none of Images fits.
  std::vector<std::string> Rejections;
  std::vector<EntryTy> Kernels;
  std::vector<EntryTy> Variables;
  /// For each of these two kinds of entry, the image has a variable of the same
  /// name that holds the device address.
  std::vector<EntryTy> IndirectFunctions;
  std::vector<EntryTy> VirtualTables;
  std::vector<const reverse::RegionTy *> ReverseRegions;
  bool RequiresSharedMemory = false;
  /// An error in the entry table that keeps every device from running the
  /// library, or empty.
  std::string Defect;

private:
  Error addEntry(const OffloadEntryTy &Entry);

  llvm::DenseSet<const void *> KernelKeys;
  uintptr_t VariablesBegin = UINTPTR_MAX;
  uintptr_t VariablesEnd = 0;

  // Both are sequentially consistent, so either close() sees a new pin and
  // waits for it, or pin() sees IsClosed.
  std::atomic<bool> IsClosed = false;
  alignas(CacheLineSize) std::atomic<unsigned> NumPins = 0;
};

using LibraryRefTy = std::shared_ptr<LibraryTy>;

/// Fails unless the server speaks this version of the reverse-offload protocol.
Error checkProtocolVersion(uint32_t Version);

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_LIBRARIES_LIBRARY_H
