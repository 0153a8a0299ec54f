//===- MappingTable.cpp - One device's mappings ---------------------------===//

#include "api/openmp/mapping/MappingTable.h"

namespace backhaul::omptarget {

static bool isExtended(const MappingTy &Mapping) {
  return !Mapping.contains(Mapping.HostBase, 1);
}

MappingTableTy::~MappingTableTy() {
  for (const MappingRefTy &Mapping : getAll())
    remove(*Mapping);
}

MappingRefTy MappingTableTy::findPresent(uintptr_t Begin, size_t Size) {
  MappingRefTy Mapping = findByHost(Begin, 1);
  if (!Mapping || !Mapping->contains(Begin, Size) || Mapping->isLeaving())
    return nullptr;
  return Mapping;
}

MappingRefTy MappingTableTy::findForPointer(uintptr_t Address) {
  if (MappingRefTy Mapping = findByHost(Address, 1))
    return Mapping;
  if (!Address || NumExtended.load(std::memory_order_relaxed) == 0)
    return nullptr;
  return ByHost.findNeighbor(Address, [Address](const MappingTy &Mapping) {
    return Address >= std::min(Mapping.HostBase, Mapping.HostBegin) &&
           Address <= std::max(Mapping.HostBase, Mapping.HostEnd - 1);
  });
}

MappingRefTy MappingTableTy::insert(MappingTy &Mapping) {
  // Insert into ByHost last, since from then on another thread can find the
  // mapping and remove it.
  Mapping.Retain();
  if (isExtended(Mapping))
    ++NumExtended;
  ByDevice.insert(Mapping.DeviceBegin, Mapping.DeviceBegin + Mapping.getSize(),
                  &Mapping);
  MappingRefTy Obstacle =
      ByHost.insert(Mapping.HostBegin, Mapping.HostEnd, &Mapping);
  if (Obstacle)
    remove(Mapping);
  return Obstacle;
}

void MappingTableTy::remove(MappingTy &Mapping) {
  if (isExtended(Mapping))
    --NumExtended;
  ByDevice.erase(Mapping.DeviceBegin, Mapping.DeviceBegin + Mapping.getSize(),
                 &Mapping);
  ByHost.erase(Mapping.HostBegin, Mapping.HostEnd, &Mapping);
  Mapping.markGone();
  Mapping.Release();
}

SmallVector<MappingRefTy, 0> MappingTableTy::removeLibrary(uintptr_t Begin,
                                                           uintptr_t End) {
  auto IsInside = [=](uintptr_t Address) {
    return Address >= Begin && Address < End;
  };
  auto IsLibraryData = [&](MappingTy &Mapping) {
    if (IsInside(toAddress(Mapping.Name)))
      Mapping.Name = nullptr;
    return IsInside(Mapping.HostBegin);
  };
  SmallVector<MappingRefTy, 0> Removed = ByHost.collect(IsLibraryData);
  llvm::erase_if(Removed,
                 [](const MappingRefTy &Mapping) { return !Mapping->evict(); });
  for (const MappingRefTy &Mapping : Removed)
    remove(*Mapping);
  return Removed;
}

SmallVector<MappingRefTy, 0> MappingTableTy::getAll() {
  SmallVector<MappingRefTy, 0> All =
      ByHost.collect([](MappingTy &) { return true; });
  llvm::sort(All, [](const MappingRefTy &A, const MappingRefTy &B) {
    return A->HostBegin < B->HostBegin;
  });
  return All;
}

} // namespace backhaul::omptarget
