//===- TargetTable.cpp - What a device may call ---------------------------===//

#include "reverse-offload/server/TargetTable.h"

#include "common/support/Trace.h"
#include "reverse-offload/server/LibraryCalls.h"

#include <mutex>

namespace backhaul::reverse {

std::string TargetTy::describe() const {
  if (LibraryCall)
    return formatText("a kernel's call of {0}",
                      getLibraryCallName(*LibraryCall));
  if (!Region)
    return formatText("the registered host function {0:x}",
                      reinterpret_cast<void *>(Function));
  trace::SourceLocationTy Location(Region->Location);
  return formatText("the reverse region at {0} in {1}", Location.str(),
                    Location.Name);
}

uint32_t TargetTableTy::addImage(ArrayRef<const RegionTy *> Regions) {
  std::lock_guard Guard(Lock);
  ++LastImage;
  for (const RegionTy *Region : Regions)
    Targets[{LastImage, Region->Id}].Region = Region;
  return LastImage;
}

void TargetTableTy::removeImage(uint32_t Image) {
  std::lock_guard Guard(Lock);
  for (auto Target = Targets.begin(); Target != Targets.end(); ++Target)
    if (Target->first.first == Image)
      Targets.erase(Target);
}

uint64_t TargetTableTy::addFunction(HostFunctionTy Function, void *Context) {
  static std::atomic<uint64_t> LastId = 0;
  uint64_t Id = ++LastId;
  std::lock_guard Guard(Lock);
  Targets[{0, Id}] = {nullptr, Function, Context};
  return Id;
}

void TargetTableTy::removeFunction(uint64_t Id) {
  std::lock_guard Guard(Lock);
  Targets.erase({0, Id});
}

std::optional<TargetTy> TargetTableTy::find(uint32_t Image, uint64_t Id) const {
  std::shared_lock Guard(Lock);
  auto Found = Targets.find({Image, Id});
  if (Found == Targets.end())
    return std::nullopt;
  return Found->second;
}

} // namespace backhaul::reverse
