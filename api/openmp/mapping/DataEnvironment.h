//===- DataEnvironment.h - The map clauses of a construct -------*- C++ -*-===//
//
// A construct changes each mapping's counts once, however many of its items lie
// there. An item is copied in if the construct made its mapping, and copied out
// if the construct removes it. That one rule covers members and mappers too.
//
// Threads that map the same data wait for one another in two cases, and neither
// can form a cycle:
//
// 1. A construct finds a mapping that is leaving, and waits until it has gone.
//    The thread that removes it waits only for its own copies.
// 2. A construct finds a mapping that is arriving, and waits for its data. It
//    has queued the uploads of its own new mappings before that, so nobody who
//    waits for those is waiting for this thread.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_API_OPENMP_MAPPING_DATAENVIRONMENT_H
#define BACKHAUL_API_OPENMP_MAPPING_DATAENVIRONMENT_H

#include "api/openmp/mapping/Transfers.h"
#include "api/openmp/tools/Observation.h"

#include "llvm/ADT/DenseMap.h"

namespace backhaul::omptarget {

class DeviceTy;

class DataEnvironmentTy {
public:
  DataEnvironmentTy(DeviceTy &Device, MapItemsTy Items);

  MutableArrayRef<MapItemTy> getItems() { return Items; }
  TransfersTy &getTransfers() { return Transfers; }

  /// Device storage for \p Item, which tools are told of. It maps nothing.
  Expected<AllocationTy> allocate(const MapItemTy &Item, size_t Padding);

  // Entry, in this order.

  /// Finds or makes each item's storage and sets its Shift. It copies nothing,
  /// and on failure leaves the table as it was.
  Error acquire();
  /// Whether acquire() failed because of the program, not the device.
  bool isProgramWrong() const { return IsProgramWrong; }
  /// Queues the uploads and attachments ahead of a kernel.
  Error queueUploads() { return upload(/*IsKernelNext=*/true); }
  /// Call when those are done.
  void markPresent();
  /// Instead of the two above, for a data construct.
  Error finishUploads();
  /// The device address of the item's base, for the program's own use.
  void *expose(const MapItemTy &Item);

  // Exit, in this order.

  /// For a construct that did not acquire().
  Error findMapped();
  /// Optional. Queues the downloads that release() is likely to need behind the
  /// kernel, which saves a round trip if they are small.
  Error prefetch();
  /// Call when the kernel is done, so that whoever releases a mapping last sees
  /// the results of all. Waits for the downloads.
  Error release();

private:
  /// What the construct does with one mapping. Even with no change to the
  /// counts, it waits for the mapping's data and keeps its storage alive.
  struct UseTy {
    MappingRefTy Mapping;
    MappingTy::ChangeTy Change = {};
    bool IsNew = false;
    bool HasUploads = false;
    bool IsLast = false;
    uint32_t GenerationAtPrefetch = 0;
  };

  Error checkFit(const MapItemTy &Item, const MappingTy &Mapping);
  Error reportAbsent(const MapItemTy &Item);
  int32_t addUse(MappingRefTy Mapping);
  UseTy &bind(MapItemTy &Item, MappingRefTy Mapping);
  bool tryAcquire(MapItemTy &Item, const MappingRefTy &Mapping);
  Error acquireStorage(MapItemTy &Item);
  Expected<MappingRefTy> create(MapItemTy &Item);
  bool acquirePointee(MapItemTy &Item);
  Error reportDangling(const MapItemTy &Item);
  Error resolvePointers(MapItemTy &Item);
  Error acquireItems();

  bool canStayHidden(BacklogTy::EpochTy Epoch);
  Error upload(bool IsKernelNext);
  Error uploadItems(bool IntoNewMappings);
  Error attach(const MapItemTy &Item, bool IntoNewMappings);
  bool isAttachmentDue(const MapItemTy &Item) const;
  Error attachBounds(const MapItemTy &Item, MappingTy &Holder);
  Error publishArrivals(bool IsWaitNext);

  bool isCopiedOut(const MapItemTy &Item) const;
  void removeLeaving();

  DeviceTy &Device;
  MapItemsTy Items;
  SmallVector<UseTy, 8> Uses;
  llvm::SmallDenseMap<const MappingTy *, int32_t, 16> UseIndices;
  bool IsProgramWrong = false;
  EventLoanTy UploadsDone;
  /// The data of the items that were prefetched, one after the other.
  SmallVector<char, 128> Prefetched;
  TransfersTy Transfers;
};

/// All of a `target update` construct.
Error updateItems(DeviceTy &Device, ArrayRef<MapItemTy> Items);

/// For an item that is not mapped: fails if it has to be.
Error checkAbsent(const DeviceTy &Device, const MapItemTy &Item);

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_MAPPING_DATAENVIRONMENT_H
