//===- Backlog.h - Deferred uploads of enter data ---------------*- C++ -*-===//
//
// A deep copy is often a loop of small `target enter data` constructs, each of
// which would wait for a round trip to the device. But until a mapping's device
// address is used or handed out, neither a kernel nor the user's CUDA code can
// tell whether its data has arrived. So small uploads to such mappings are
// copied into a list, the backlog, and sent together later.
//
// Each of those mappings records the epoch that was open when it was created.
// The first use of any mapping of the open epoch flushes the backlog and opens
// the next epoch. For example, with two arrays of 64 bytes:
//
//   Program                 Backlog afterwards   Effect
//   enter data map(to: A)   A                    A joins epoch 1
//   enter data map(to: B)   A, B                 B joins epoch 1
//   A[0] = 7                A, B                 None; A was copied already
//   target, using A         empty                Sends both; opens epoch 2
//   target, using B         empty                None; epoch 1 is flushed
//
// When the backlog reaches 256 KiB, it is sent without closing the epoch.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_API_OPENMP_MAPPING_BACKLOG_H
#define BACKHAUL_API_OPENMP_MAPPING_BACKLOG_H

#include "api/openmp/mapping/Mapping.h"
#include "common/device/GenericDevice.h"

#include "llvm/ADT/SmallString.h"

namespace backhaul::omptarget {

/// A list of small uploads, each with a copy of its source data.
class HeldUploadsTy {
public:
  static constexpr size_t MaxSize = GenericStreamTy::SnapshotLimit;

  void add(void *Device, const void *Host, size_t Size);
  void append(const HeldUploadsTy &Later) { Records.append(Later.Records); }
  size_t getFootprint() const { return Records.size(); }
  Error send(GenericDeviceTy &Device) const;

private:
  /// Packed records: a device address, a size, and then that many bytes.
  llvm::SmallString<512> Records;
};

/// The deferred uploads of one device. Thread-safe.
class BacklogTy {
public:
  /// Epochs count from one. Zero stands for a mapping without deferred uploads,
  /// and always counts as flushed.
  using EpochTy = uint64_t;

  explicit BacklogTy(GenericDeviceTy &Device) : Device(Device) {}

  EpochTy getOpenEpoch() const { return OpenEpoch; }

  /// Defers uploads to mappings of \p Epoch. If another thread has closed that
  /// epoch meanwhile, the uploads are complete when this returns.
  Error add(EpochTy Epoch, const HeldUploadsTy &Uploads);

  /// Completes the mapping's deferred uploads. Call this before the mapping's
  /// device address is used or handed out, and before its storage is freed.
  Error flushFor(const MappingTy &Mapping) {
    EpochTy Epoch = Mapping.DeferredIn.load(std::memory_order_relaxed);
    return isFlushed(Epoch) ? Error::success() : send(Epoch, /*Closes=*/true);
  }
  Error flushAll() { return send(getOpenEpoch(), /*Closes=*/true); }

private:
  bool isFlushed(EpochTy Epoch) const {
    return Epoch < OldestPending.load(std::memory_order_acquire);
  }

  /// Sends the held uploads and waits for them, unless \p Epoch is flushed
  /// already. If \p Closes is true, the next epoch is opened.
  Error send(EpochTy Epoch, bool Closes);

  GenericDeviceTy &Device;
  /// The oldest epoch that is not flushed. It lags behind OpenEpoch while the
  /// last uploads of a closed epoch are being sent.
  std::atomic<EpochTy> OldestPending = 1;

  /// Guards the fields below, though OpenEpoch may be read without it. The lock
  /// is not held while uploads are being sent.
  alignas(CacheLineSize) std::mutex Lock;
  std::atomic<EpochTy> OpenEpoch = 1;
  HeldUploadsTy Held;
  /// One thread sends at a time, which keeps the uploads in order.
  bool IsSending = false;
};

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_MAPPING_BACKLOG_H
