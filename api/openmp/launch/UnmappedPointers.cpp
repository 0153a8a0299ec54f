//===- UnmappedPointers.cpp - Suspects for a device fault -----------------===//

#include "api/openmp/launch/UnmappedPointers.h"

#include "common/support/KernelName.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/simple_ilist.h"

namespace backhaul::omptarget {

namespace {
struct SuspectLaunchesTy {
  /// Guards the list. A launch's items stay valid while it is in the list.
  std::mutex Lock;
  llvm::simple_ilist<UnmappedPointersTy> List;
};
} // namespace

UnmappedPointersTy::UnmappedPointersTy(const GenericDeviceTy &Device,
                                       StringRef Kernel,
                                       ArrayRef<MapItemTy> Items)
    : Device(Device), Kernel(Kernel), Items(Items) {
  auto &Launches = immortal<SuspectLaunchesTy>();
  std::lock_guard Guard(Launches.Lock);
  Launches.List.push_back(*this);
}

UnmappedPointersTy::~UnmappedPointersTy() {
  auto &Launches = immortal<SuspectLaunchesTy>();
  std::lock_guard Guard(Launches.Lock);
  Launches.List.remove(*this);
}

/// A program may pass what omp_target_alloc or CUDA has allocated without an
/// is_device_ptr clause.
static bool isMeantForDevice(GenericDeviceTy &Device, uintptr_t Address) {
  for (MemoryKindTy Kind :
       {MemoryKindTy::Device, MemoryKindTy::Host, MemoryKindTy::Managed})
    if (Device.getPool(Kind).findExtent(Address).second)
      return true;
  return Device.isDeviceMemory(toPointer(Address));
}

static std::string describePointer(const MapItemTy &Item) {
  // Without -g, an item has no name.
  std::string Name = Item.Name ? formatText("'{0}'", Item.getName())
                               : formatText("item {0}", Item.Index + 1);
  return Item.Begin ? formatText("{0} ({1:x})", Name, Item.Begin)
                    : Name + " (null)";
}

std::string UnmappedPointersTy::describeAll(GenericDeviceTy &Device) {
  // The addresses are checked later, since that takes other locks.
  SmallVector<std::pair<uintptr_t, std::string>> Pointers;
  {
    auto &Launches = immortal<SuspectLaunchesTy>();
    std::lock_guard Guard(Launches.Lock);
    for (const UnmappedPointersTy &Launch : Launches.List)
      for (const MapItemTy &Item : Launch.Items)
        if (&Launch.Device == &Device && isUnmapped(Item))
          Pointers.emplace_back(Item.Begin, describePointer(Item) + " in " +
                                                getSourceName(Launch.Kernel));
  }
  SmallVector<StringRef> Texts;
  for (const auto &[Address, Text] : Pointers)
    if (!llvm::is_contained(Texts, Text) && !isMeantForDevice(Device, Address))
      Texts.push_back(Text);
  return llvm::join(Texts, ", ");
}

} // namespace backhaul::omptarget
