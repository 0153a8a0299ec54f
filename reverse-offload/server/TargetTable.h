//===- TargetTable.h - What a device may call -------------------*- C++ -*-===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_SERVER_TARGETTABLE_H
#define BACKHAUL_REVERSE_OFFLOAD_SERVER_TARGETTABLE_H

#include "abi/HostCalls.h"
#include "common/support/Support.h"
#include "reverse-offload/protocol/Region.h"

#include "llvm/ADT/DenseMap.h"

#include <optional>
#include <shared_mutex>

namespace backhaul::reverse {

using HostFunctionTy = void (*)(void *Payload, size_t Size, void *Context);

/// A region of an image, a function registered through <backhaul.h>, or a call
/// of the device's C library.
struct TargetTy {
  /// "the reverse region at file:line:column" or the like.
  std::string describe() const;

  const RegionTy *Region = nullptr;
  HostFunctionTy Function = nullptr;
  void *Context = nullptr;
  std::optional<libc::HostCallTy> LibraryCall = {};
};

/// Maps a request's image number and id to its host function. Safe from any
/// thread. A target may be removed only when no kernel that might call it is
/// running, so a copy of it needs no lock while it is served.
class TargetTableTy {
public:
  /// Returns the number by which the image's kernels name their regions.
  uint32_t addImage(ArrayRef<const RegionTy *> Regions);
  void removeImage(uint32_t Image);

  /// Returns the function's id, which is unique in the process.
  uint64_t addFunction(HostFunctionTy Function, void *Context);
  void removeFunction(uint64_t Id);

  std::optional<TargetTy> find(uint32_t Image, uint64_t Id) const;

private:
  mutable std::shared_mutex Lock;
  /// Keyed by image and id. The image number is widened so that no key can
  /// equal DenseMap's empty or tombstone key.
  llvm::DenseMap<std::pair<uint64_t, uint64_t>, TargetTy> Targets;
  uint32_t LastImage = 0;
};

} // namespace backhaul::reverse

#endif // BACKHAUL_REVERSE_OFFLOAD_SERVER_TARGETTABLE_H
