//===- Mapping.h - One object's storage on a device -------------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_MAPPING_MAPPING_H
#define BACKHAUL_API_OPENMP_MAPPING_MAPPING_H

#include "common/device/GenericStream.h"
#include "common/device/MemoryPool.h"
#include "common/support/SpinLock.h"

#include "llvm/ADT/IntrusiveRefCntPtr.h"

namespace backhaul::omptarget {

/// A host range and its storage on one device. The C++ reference count keeps
/// this object and the storage alive. The OpenMP reference counts keep the
/// mapping in the table. Thread-safe.
class MappingTy : public llvm::ThreadSafeRefCountedBase<MappingTy> {
public:
  enum class KindTy : uint8_t {
    /// Made by a map clause, and removed when its counts reach zero.
    Counted,
    /// A declare-target variable.
    Global,
    /// Made by omp_target_associate_ptr.
    Associated,
  };

  /// What one construct does to the counts: each changes by one at most.
  struct ChangeTy {
    bool Dynamic = false;
    bool Hold = false;
    /// When releasing: sets the dynamic count to zero.
    bool Delete = false;
  };

  /// The OpenMP reference counts. Hold is that of the ompx_hold modifier.
  struct CountsTy {
    uint32_t Dynamic = 0;
    uint32_t Hold = 0;
    /// Counts the calls of acquire() and release().
    uint32_t Generation = 0;
  };

  /// An attached pointer: its host address, and its value on the device.
  using AttachmentTy = std::pair<uintptr_t, uintptr_t>;

  MappingTy(KindTy Kind, uintptr_t HostBase, uintptr_t HostBegin, size_t Size,
            uintptr_t DeviceBegin, const char *Name, AllocationTy Storage = {})
      : Kind(Kind), HostBase(HostBase), HostBegin(HostBegin),
        HostEnd(HostBegin + Size), DeviceBegin(DeviceBegin), Name(Name),
        Storage(std::move(Storage)),
        Stage(Kind == KindTy::Counted ? StageTy::Allocated : StageTy::Present) {
  }

  size_t getSize() const { return HostEnd - HostBegin; }
  /// The device address minus the host address.
  uintptr_t getShift() const { return DeviceBegin - HostBegin; }
  bool contains(uintptr_t Begin, size_t Size) const {
    return Begin >= HostBegin && Begin + Size <= HostEnd;
  }

  CountsTy getCounts();
  /// Formats the dynamic count; "INF" for a mapping that no construct can
  /// remove.
  std::string describeDynamicCount();

  /// Increments the counts, or returns false if the mapping is being removed.
  /// The caller must then call awaitGone(), since the host's copy of the data
  /// is not final before that.
  bool acquire(ChangeTy Change);

  /// Decrements the counts. Returns true if they have reached zero, in which
  /// case the caller must remove the mapping from the table.
  bool release(ChangeTy Change);

  /// Claims the mapping for removal, regardless of its counts and kind. Returns
  /// false if another thread has claimed it already.
  bool evict();

  /// Returns what release() would return at this moment, and the generation.
  std::pair<bool, uint32_t> foresee(ChangeTy Change);

  /// Whether the mapping is being removed, or has been.
  bool isLeaving() const { return getStage() >= StageTy::Leaving; }
  void markGone();
  void awaitGone() const;

  /// Called by the creating thread, once the initial uploads are queued ahead
  /// of the event \p Done.
  void markUploading(GenericEventTy &Done);
  /// Called by the creating thread, once the initial uploads are done or if
  /// there are none.
  void markPresent() { advanceTo(StageTy::Present); }
  bool hasArrived() const { return getStage() >= StageTy::Present; }
  /// Waits for the initial uploads. To avoid a deadlock, the caller's own new
  /// mappings must be past StageTy::Allocated.
  Error awaitArrival() const;

  /// Whether the creating thread may still be attaching a pointer in an older
  /// mapping to this one. The write of that pointer can come after this
  /// mapping's own data has arrived.
  bool isBeingAttached() const {
    return IsBeingAttached.load(std::memory_order_acquire);
  }
  void setBeingAttached(bool Value) {
    IsBeingAttached.store(Value, std::memory_order_release);
  }

  /// Records that the program has been given the device address. Its own CUDA
  /// code may then still be using the storage when the mapping is removed.
  void markExposed() { IsExposed.store(true, std::memory_order_relaxed); }
  bool isExposed() const { return IsExposed.load(std::memory_order_relaxed); }
  const AllocationTy &getStorage() const { return Storage; }

  /// Records an attached pointer that lies in this mapping. Nothing is copied.
  void attach(AttachmentTy Attachment);
  void detach(uintptr_t Pointer);
  /// Appends the attachments whose pointer begins in the host range, in address
  /// order.
  void listAttachments(uintptr_t Begin, size_t Size,
                       SmallVectorImpl<AttachmentTy> &Result);

  const KindTy Kind;
  /// The base of the mapped array section, which may lie outside the mapping.
  const uintptr_t HostBase;
  const uintptr_t HostBegin;
  const uintptr_t HostEnd;
  const uintptr_t DeviceBegin;
  /// The item's name in clang's encoding. Null if it is unknown, or once the
  /// library that holds the string is closed.
  std::atomic<const char *> Name;
  /// The BacklogTy::EpochTy of the mapping's deferred uploads, or zero. It is
  /// set before hasArrived() becomes true.
  std::atomic<uint64_t> DeferredIn = 0;

private:
  /// A mapping only moves forwards through these, and may skip some.
  enum class StageTy : uint8_t {
    /// The mapping is in the table, but its uploads are not queued yet.
    Allocated,
    /// UploadsDone tells when the data is on the device.
    Uploading,
    Present,
    /// The counts are zero, and the last user is copying the data out.
    Leaving,
    /// The mapping is no longer in the table.
    Gone
  };

  StageTy getStage() const { return Stage.load(std::memory_order_acquire); }
  /// Returns false if the mapping has reached \p Next already.
  bool advanceTo(StageTy Next);
  bool reachesZero(ChangeTy Change) const;

  AllocationTy Storage;
  /// Published by the release store that sets Stage to StageTy::Uploading.
  GenericEventTy *UploadsDone = nullptr;
  /// Allocated when the first pointer is attached.
  std::unique_ptr<std::map<uintptr_t, uintptr_t>> Attachments;
  CountsTy Counts;
  std::atomic<StageTy> Stage;
  std::atomic<bool> IsBeingAttached = false;
  std::atomic<bool> IsExposed = false;
  /// Guards Counts, Attachments, and the step to StageTy::Leaving. A spin lock
  /// takes only one byte, which matters with a million mappings.
  SpinLockTy Lock;
};

using MappingRefTy = llvm::IntrusiveRefCntPtr<MappingTy>;

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_MAPPING_MAPPING_H
