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

#include "api/openmp/mapping/DeviceData.h"
#include "api/openmp/mapping/MapItems.h"

#include "llvm/ADT/DenseMap.h"

namespace backhaul::omptarget {

/// Finds, makes and counts the mappings. UploaderTy and DownloaderTy copy data.
class DataEnvironmentTy {
public:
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

  DataEnvironmentTy(DeviceDataTy &Device, MapItemsTy Items)
      : Device(Device), Items(std::move(Items)) {}

  /// Device storage for \p Item, which tools are told of. It maps nothing.
  Expected<AllocationTy> allocate(const MapItemTy &Item, size_t Padding);

  /// Finds or makes each item's storage and sets its Shift. On failure it
  /// leaves the table as it was.
  Error acquire();
  /// Whether acquire() failed because of the program, not the device.
  bool isProgramWrong() const { return IsProgramWrong; }
  /// The device address of the item's base, for the program's own use.
  void *expose(const MapItemTy &Item);

  /// Takes the place of acquire() in a construct that only unmaps.
  Error findMapped();
  /// Drops the counts, and so finds the mappings whose last user this is.
  void release();
  /// Removes those from the table, once their data is on the host.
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

  llvm::SmallDenseMap<const MappingTy *, int32_t, 16> UseIndices;
  bool IsProgramWrong = false;
};

using UseTy = DataEnvironmentTy::UseTy;

/// All of a `target update` construct.
Error updateItems(DeviceDataTy &Device, ArrayRef<MapItemTy> Items);

/// For an item that is not mapped: fails if it has to be.
Error checkAbsent(const DeviceDataTy &Device, const MapItemTy &Item);

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_MAPPING_DATAENVIRONMENT_H
