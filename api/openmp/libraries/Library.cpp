//===- Library.cpp - A registered program or library ----------------------===//

#include "api/openmp/libraries/Library.h"

#include "api/openmp/libraries/EntryTable.h"
#include "common/process/LoadedObject.h"
#include "common/program/JIT.h"
#include "common/support/Backoff.h"
#include "common/support/Trace.h"

#include <cerrno>

namespace backhaul::omptarget {

Error checkProtocolVersion(uint32_t Version) {
  if (Version == reverse::ProtocolVersion)
    return Error::success();
  return makeError(
      "it uses version {0} of the reverse-offload protocol, and this Backhaul "
      "knows only {1}; run it with the Backhaul that built it, or a newer one",
      Version, reverse::ProtocolVersion);
}

static std::string findName(const BinaryDescriptorTy &Descriptor) {
  std::optional<LoadedObjectTy> Object =
      LoadedObjectTy::containing(&Descriptor);
  return Object && !Object->getPath().empty() ? Object->getPath().str()
                                              : program_invocation_name;
}

static Expected<ImageTy> identify(const ImageDescriptorTy &Descriptor) {
  StringRef Bytes(Descriptor.Begin, Descriptor.End - Descriptor.Begin);
  Expected<ImageTy> Image = ImageTy::identify(Bytes);
  if (Image && Image->getKind() == ImageTy::KindTy::Bitcode)
    if (Error Err = jit::checkTarget(Bytes))
      return Err;
  return Image;
}

LibraryTy::LibraryTy(const BinaryDescriptorTy &Descriptor)
    : ImageBundleTy(&Descriptor, findName(Descriptor)) {
  for (const ImageDescriptorTy &Image :
       ArrayRef(Descriptor.Images, std::max(Descriptor.NumImages, 0)))
    addImage(identify(Image));
  Defect = llvm::toString(
      readEntries(Descriptor, [this](const OffloadEntryTy &Entry) {
        return addEntry(Entry);
      }));
}

Error LibraryTy::addEntry(const OffloadEntryTy &Entry) {
  auto EncodeName = [&] {
    return formatText(";{0};unknown;0;0;;", Entry.Name);
  };
  if (Entry.Flags & OffloadEntryTy::Requires) {
    RequiresSharedMemory |= (Entry.Data & RequiresUnifiedSharedMemory) != 0;
  } else if (Entry.Flags & reverse::RegionEntryFlag) {
    if (Error Err = checkProtocolVersion(Entry.Data))
      return Err;
    ReverseRegions.push_back(
        static_cast<const reverse::RegionTy *>(Entry.Address));
  } else if (!Entry.Address || !Entry.Name) {
    return Error::success();
  } else if (Entry.Flags & OffloadEntryTy::VirtualTable) {
    VirtualTables.push_back({Entry.Address, Entry.Name, Entry.Size});
  } else if (Entry.Flags & OffloadEntryTy::Indirect) {
    IndirectFunctions.push_back(
        {Entry.Address, Entry.Name, Entry.Size, EncodeName()});
  } else if (Entry.Size) {
    Variables.push_back({Entry.Address, Entry.Name, Entry.Size, EncodeName()});
    VariablesBegin = std::min(VariablesBegin, toAddress(Entry.Address));
    VariablesEnd =
        std::max(VariablesEnd, toAddress(Entry.Address) + Entry.Size);
  } else if (KernelKeys.insert(Entry.Address).second) {
    Kernels.push_back({Entry.Address, Entry.Name, 0});
  }
  return Error::success();
}

LibraryTy::PinTy LibraryTy::pin() {
  ++NumPins;
  PinTy Pin(this);
  return IsClosed ? nullptr : std::move(Pin);
}

void LibraryTy::close() {
  IsClosed = true;
  waitUntil([this] { return NumPins == 0; });
}

} // namespace backhaul::omptarget
