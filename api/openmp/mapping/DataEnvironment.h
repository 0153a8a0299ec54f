//===- DataEnvironment.h - The map clauses of a construct -------*- C++ -*-===//
//
// A construct changes each mapping's reference counts once, however many of its
// items lie in that mapping. A `to` item is copied in if the construct created
// its mapping, and a `from` item is copied out if the construct removes its
// mapping. `always` forces the copy. The same rule covers structure members and
// mappers. For example:
//
//   #pragma omp target data map(tofrom: S)
//   #pragma omp target map(tofrom: S.X, S.Y) map(from: B)
//   B[0] = S.X + S.Y;
//
//   Step                Count of S   Count of B   Copies
//   Enter target data   0 -> 1                    S to the device
//   Enter target        1 -> 2       0 -> 1       None
//   Leave target        2 -> 1       1 -> 0       B to the host
//   Leave target data   1 -> 0                    S to the host
//
// S.X and S.Y lie in one mapping, so together they add one to its count.
//
// Threads that map the same data wait for one another in two cases, and neither
// can form a cycle:
//
// 1. A construct finds a mapping that another thread is removing, and waits
//    until the mapping is out of the table. The removing thread waits only for
//    its own copies.
// 2. A construct finds a mapping that another thread has just created, and
//    waits for its data. Every construct queues the uploads of its own new
//    mappings before it waits for data. So whoever needs those mappings waits
//    only for the device, not for this thread.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_API_OPENMP_MAPPING_DATAENVIRONMENT_H
#define BACKHAUL_API_OPENMP_MAPPING_DATAENVIRONMENT_H

#include "api/openmp/mapping/DeviceData.h"
#include "api/openmp/mapping/MapItems.h"

#include "llvm/ADT/DenseMap.h"

namespace backhaul::omptarget {

/// Finds, creates and reference-counts the mappings of one construct.
/// UploaderTy and DownloaderTy copy the data.
class DataEnvironmentTy {
public:
  /// The construct's use of one mapping. Even a use that changes no reference
  /// count waits for the mapping's data and keeps its storage alive.
  struct UseTy {
    MappingRefTy Mapping;
    MappingTy::ChangeTy Change = {};
    /// This construct created the mapping.
    bool IsNew = false;
    bool HasUploads = false;
    /// This construct removes the mapping. Between a prefetch and release(),
    /// this is only a prediction.
    bool IsLast = false;
    /// CountsTy::Generation at the time of DownloaderTy::prefetch().
    uint32_t GenerationAtPrefetch = 0;
  };

  DataEnvironmentTy(DeviceDataTy &Device, MapItemsTy Items)
      : Device(Device), Items(std::move(Items)) {}

  /// Allocates device storage for \p Item and reports that to the tools. No
  /// mapping is created.
  Expected<AllocationTy> allocate(const MapItemTy &Item, size_t Padding);

  /// Finds or creates each item's mapping, increments the reference counts, and
  /// sets each item's Shift. A failure leaves the table as it was.
  Error acquire();
  /// Whether acquire() failed because of the program, not the device.
  bool isProgramWrong() const { return IsProgramWrong; }
  /// Returns the device address of the item's base, and records that the
  /// program now knows that address.
  void *expose(const MapItemTy &Item);

  /// Takes the place of acquire() in a construct that only unmaps.
  Error findMapped();
  /// Decrements the reference counts, and sets IsLast where they reach zero.
  void release();
  /// Removes the mappings that have IsLast set from the table. Call this once
  /// their data is on the host.
  void removeLeaving();

  DeviceDataTy &Device;
  MapItemsTy Items;
  SmallVector<UseTy, 8> Uses;

private:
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

  /// Each mapping's index in Uses.
  llvm::SmallDenseMap<const MappingTy *, int32_t, 16> UseIndices;
  bool IsProgramWrong = false;
};

using UseTy = DataEnvironmentTy::UseTy;

/// Performs the copies of a `target update` construct, and waits for them.
Error updateItems(DeviceDataTy &Device, ArrayRef<MapItemTy> Items);

/// Call for an item that is not mapped. Fails if its `present` modifier
/// requires a mapping.
Error checkAbsent(const DeviceDataTy &Device, const MapItemTy &Item);

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_MAPPING_DATAENVIRONMENT_H
