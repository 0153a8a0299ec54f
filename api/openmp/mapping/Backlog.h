//===- Backlog.h - Uploads that nobody can miss yet -------------*- C++ -*-===//
//
// A deep copy is often a loop of small `enter data` constructs, and each would
// wait a round trip. But until a mapping's device address is known outside the
// table, neither a kernel nor the user's CUDA code can tell whether its data
// has arrived. So uploads to such hidden mappings are snapshots in a list, and
// all are sent when the first of the mappings is revealed.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_API_OPENMP_MAPPING_BACKLOG_H
#define BACKHAUL_API_OPENMP_MAPPING_BACKLOG_H

#include "api/openmp/mapping/Mapping.h"
#include "common/device/GenericDevice.h"

#include "llvm/ADT/SmallString.h"

namespace backhaul::omptarget {

/// Small uploads, with copies of their data.
class HeldUploadsTy {
public:
  static constexpr size_t MaxSize = GenericStreamTy::SnapshotLimit;

  void add(void *Device, const void *Host, size_t Size);
  void append(const HeldUploadsTy &Later) { Records.append(Later.Records); }
  size_t getFootprint() const { return Records.size(); }
  Error send(GenericDeviceTy &Device) const;

private:
  /// Each is a device address, a size, and that many bytes.
  llvm::SmallString<512> Records;
};

/// One for each device. Safe from any thread.
class BacklogTy {
public:
  /// Mappings are hidden and revealed an epoch at a time. Zero is never hidden.
  using EpochTy = uint64_t;

  explicit BacklogTy(GenericDeviceTy &Device) : Device(Device) {}

  EpochTy getOpenEpoch() const { return OpenEpoch; }

  /// Takes uploads to mappings of \p Epoch. If that has been revealed
  /// meanwhile, they are done when this returns.
  Error add(EpochTy Epoch, const HeldUploadsTy &Uploads);

  /// Call before the mapping's device address is used or handed out, and before
  /// its storage is freed.
  Error flushFor(const MappingTy &Mapping) {
    EpochTy Epoch = Mapping.DeferredIn.load(std::memory_order_relaxed);
    return isFlushed(Epoch) ? Error::success() : send(Epoch, /*Closes=*/true);
  }
  Error flushAll() { return send(getOpenEpoch(), /*Closes=*/true); }

private:
  bool isFlushed(EpochTy Epoch) const {
    return Epoch < OldestPending.load(std::memory_order_acquire);
  }

  Error send(EpochTy Epoch, bool Closes);

  GenericDeviceTy &Device;
  /// Differs from OpenEpoch while the last of its uploads are being sent.
  std::atomic<EpochTy> OldestPending = 1;

  /// Guards the fields below, and is not held while they are sent.
  alignas(CacheLineSize) std::mutex Lock;
  std::atomic<EpochTy> OpenEpoch = 1;
  HeldUploadsTy Held;
  /// One thread sends at a time, which keeps the uploads in order.
  bool IsSending = false;
};

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_MAPPING_BACKLOG_H
