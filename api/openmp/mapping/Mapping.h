//===- Mapping.h - One object's storage on a device -------------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_MAPPING_MAPPING_H
#define BACKHAUL_API_OPENMP_MAPPING_MAPPING_H

#include "common/device/GenericStream.h"
#include "common/device/MemoryPool.h"
#include "common/support/SpinLock.h"

#include "llvm/ADT/IntrusiveRefCntPtr.h"

namespace backhaul::omptarget {

/// The C++ reference count keeps the object and its storage; the OpenMP counts
/// keep it in the table. Safe from any thread.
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
  /// "INF" for a mapping that no construct can remove.
  std::string describeDynamicCount();

  /// Returns false if the mapping is leaving. The caller then has to wait for
  /// that, since the host's data is not final until it has left.
  bool acquire(ChangeTy Change);

  /// Returns true if the mapping is now leaving; the caller then removes it.
  bool release(ChangeTy Change);

  /// As release(), but whatever the counts and the kind.
  bool evict();

  /// Whether release() would return true at this moment, and the generation.
  std::pair<bool, uint32_t> foresee(ChangeTy Change);

  bool isLeaving() const { return getStage() >= StageTy::Leaving; }
  void markGone();
  void awaitGone() const;

  /// For the mapping's maker: its first uploads are queued ahead of \p Done.
  void markUploading(GenericEventTy &Done);
  /// For the same thread: those uploads are done, or there are none.
  void markPresent() { advanceTo(StageTy::Present); }
  bool hasArrived() const { return getStage() >= StageTy::Present; }
  /// The caller's own new mappings must be past StageTy::Allocated.
  Error awaitArrival() const;

  /// Whether its maker may still be attaching an older mapping's pointer to it,
  /// which can last beyond its arrival.
  bool isBeingAttached() const {
    return IsBeingAttached.load(std::memory_order_acquire);
  }
  void setBeingAttached(bool Value) {
    IsBeingAttached.store(Value, std::memory_order_release);
  }

  /// The program has been given the device address, so its own CUDA code may be
  /// using the storage when the mapping goes.
  void markExposed() { IsExposed.store(true, std::memory_order_relaxed); }
  bool isExposed() const { return IsExposed.load(std::memory_order_relaxed); }
  const AllocationTy &getStorage() const { return Storage; }

  void attach(AttachmentTy Attachment);
  void detach(uintptr_t Pointer);
  /// Appends those whose pointer begins in the range, in order.
  void listAttachments(uintptr_t Begin, size_t Size,
                       SmallVectorImpl<AttachmentTy> &Result);

  const KindTy Kind;
  /// Where the pointer that the section was taken from pointed.
  const uintptr_t HostBase;
  const uintptr_t HostBegin;
  const uintptr_t HostEnd;
  const uintptr_t DeviceBegin;
  /// As clang encodes it; null if unknown, or once its library is closed.
  std::atomic<const char *> Name;
  /// Its BacklogTy::EpochTy, set before it has arrived.
  std::atomic<uint64_t> DeferredIn = 0;

private:
  /// A mapping only moves forwards through these, and may skip some.
  enum class StageTy : uint8_t {
    /// It is in the table, and its maker has yet to queue its uploads.
    Allocated,
    /// UploadsDone tells when the data is on the device.
    Uploading,
    Present,
    /// Its counts are zero, and its last user is copying it out.
    Leaving,
    /// It is no longer in the table.
    Gone
  };

  StageTy getStage() const { return Stage.load(std::memory_order_acquire); }
  /// Returns false if the mapping has reached \p Next already.
  bool advanceTo(StageTy Next);
  bool reachesZero(ChangeTy Change) const;

  AllocationTy Storage;
  /// The step to StageTy::Uploading publishes this.
  GenericEventTy *UploadsDone = nullptr;
  /// Made on first use.
  std::unique_ptr<std::map<uintptr_t, uintptr_t>> Attachments;
  CountsTy Counts;
  std::atomic<StageTy> Stage;
  std::atomic<bool> IsBeingAttached = false;
  std::atomic<bool> IsExposed = false;
  /// Guards Counts, Attachments, and the step to StageTy::Leaving. It takes one
  /// byte, as there may be a million mappings.
  SpinLockTy Lock;
};

using MappingRefTy = llvm::IntrusiveRefCntPtr<MappingTy>;

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_MAPPING_MAPPING_H
