//===- MappingTrace.cpp - Trace lines about mappings ----------------------===//

#include "api/openmp/mapping/MappingTrace.h"

namespace backhaul::omptarget {

static StringRef getName(const MappingTy &Mapping) {
  return trace::SourceLocationTy::ofItem(Mapping.Name).Name;
}

void traceCreated(int Device, MappingTy &Mapping, void *Allocated) {
  BACKHAUL_TRACE(
      MappingChanged, Device,
      "Creating new map entry with HstPtrBase={0:x}, HstPtrBegin={1:x}, "
      "TgtAllocBegin={2:x}, TgtPtrBegin={3:x}, Size={4}, "
      "DynRefCount={5}, HoldRefCount={6}, Name={7}",
      toPointer(Mapping.HostBase), toPointer(Mapping.HostBegin), Allocated,
      toPointer(Mapping.DeviceBegin), Mapping.getSize(),
      Mapping.describeDynamicCount(), Mapping.getCounts().Hold,
      getName(Mapping));
}

void traceExisting(int Device, MappingTy &Mapping, const MapItemTy &Item,
                   MappingTy::ChangeTy Change, StringRef Action) {
  std::string Note = formatText(" ({0})", Action);
  BACKHAUL_TRACE(MappingExists, Device,
                 "Mapping exists{0} with HstPtrBegin={1:x}, TgtPtrBegin={2:x}, "
                 "Size={3}, DynRefCount={4}{5}, HoldRefCount={6}{7}, Name={8}",
                 Item.has(OMP_MAP_IMPLICIT) ? " (implicit)" : "",
                 toPointer(Item.Begin), toPointer(Item.Begin + Item.Shift),
                 Item.Size, Mapping.describeDynamicCount(),
                 Change.Dynamic ? Note
                 : Change.Hold  ? ""
                                : " (update suppressed)",
                 Mapping.getCounts().Hold, Change.Hold ? Note : "",
                 Item.getName());
}

void traceRemoved(int Device, MappingTy &Mapping) {
  BACKHAUL_TRACE(
      MappingChanged, Device,
      "Removing map entry with HstPtrBegin={0:x}, TgtPtrBegin={1:x}, "
      "Size={2}, Name={3}",
      toPointer(Mapping.HostBegin), toPointer(Mapping.DeviceBegin),
      Mapping.getSize(), getName(Mapping));
}

void printMappingTable(int Device, MappingTableTy &Table, const char *Source) {
  auto Print = [Device](const std::string &Text) {
    trace::printLine(
        formatText("omptarget device {0} info: {1}", Device, Text));
  };
  SmallVector<MappingRefTy, 0> Mappings = Table.getAll();
  if (Mappings.empty()) {
    Print("OpenMP Host-Device pointer mappings table empty");
    return;
  }
  Print(formatText("OpenMP Host-Device pointer mappings after block at {0}:",
                   trace::SourceLocationTy(Source).str()));
  Print(
      "Host Ptr           Target Ptr         Size (B) DynRefCount HoldRefCount "
      "Declaration");
  for (const MappingRefTy &Mapping : Mappings)
    Print(formatText("{0:x} {1:x} {2,-8} {3,-11} {4,-12} {5} at {6}",
                     toPointer(Mapping->HostBegin),
                     toPointer(Mapping->DeviceBegin), Mapping->getSize(),
                     Mapping->describeDynamicCount(), Mapping->getCounts().Hold,
                     getName(*Mapping),
                     trace::SourceLocationTy::ofItem(Mapping->Name).str()));
}

} // namespace backhaul::omptarget
