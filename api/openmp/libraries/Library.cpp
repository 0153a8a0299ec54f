//===- Library.cpp - A registered program or library ----------------------===//

#include "api/openmp/libraries/Library.h"

#include "common/process/LoadedObject.h"
#include "common/program/Program.h"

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
  auto Object = LoadedObjectTy::containing(&Descriptor);
  return Object && !Object->getPath().empty() ? Object->getPath().str()
                                              : program_invocation_name;
}

static StringRef getEntryTable(const BinaryDescriptorTy &Descriptor) {
  return {reinterpret_cast<const char *>(Descriptor.EntriesBegin),
          toAddress(Descriptor.EntriesEnd) -
              toAddress(Descriptor.EntriesBegin)};
}

LibraryTy::LibraryTy(const BinaryDescriptorTy &Descriptor)
    : Descriptor(&Descriptor), Name(findName(Descriptor)),
      ABI(identifyCompiler(getEntryTable(Descriptor))) {
  for (const ImageDescriptorTy &File :
       ArrayRef(Descriptor.Images, std::max(Descriptor.NumImages, 0)))
    if (Expected<ImageTy> Image =
            identifyProgram(StringRef(File.Begin, File.End - File.Begin)))
      Images.push_back(*Image);
    else
      Rejections.push_back(llvm::toString(Image.takeError()));
  Defect =
      llvm::toString(readEntries(ABI, getEntryTable(Descriptor),
                                 std::bind_front(&LibraryTy::addEntry, this)));
}

bool LibraryTy::hasImageFor(const GenericPluginTy &Plugin) const {
  return llvm::any_of(
      Images, [&](const ImageTy &Image) { return Plugin.isOwnKind(Image); });
}

Expected<const ImageTy *>
LibraryTy::chooseImage(const GenericDeviceTy &Device) const {
  // The newest architecture wins, and bitcode is the last choice. If nothing
  // fits, the message is about an image of the device's own kind.
  auto Rank = [&](const ImageTy &Image) {
    return std::tuple(!llvm::errorToBool(checkFit(Image, Device)),
                      Device.getPlugin().isOwnKind(Image), Device.canRun(Image),
                      Image.getComputeCapability());
  };
  const ImageTy *Best = std::ranges::max_element(Images, {}, Rank);
  if (!Defect.empty())
    return makeError("{0}: {1}", Name, Defect);
  if (Images.empty() || (!Rejections.empty() && !std::get<0>(Rank(*Best))))
    return makeError("{0}: {1}", Name,
                     Rejections.empty() ? "it has no device image; rebuild it"
                                        : Rejections.front());
  if (Error Err = checkFit(*Best, Device, Name, RequiresSharedMemory))
    return Err;
  return Best;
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
  BACKHAUL_ASSERT(!IsClosed, "a library is closed once");
  IsClosed = true;
  waitUntil([this] { return NumPins == 0; });
}

} // namespace backhaul::omptarget
