//===- ImageRegistry.cpp - The images of the process ----------------------===//

#include "common/program/ImageRegistry.h"

#include "common/device/GenericPlugin.h"

#include "llvm/ADT/StringExtras.h"

namespace backhaul {

void ImageBundleTy::addImage(Expected<ImageTy> Image) {
  if (Image)
    Images.push_back(*Image);
  else
    Rejections.push_back(llvm::toString(Image.takeError()));
}

Expected<const ImageTy *>
ImageBundleTy::selectImage(const GenericDeviceTy &Device) const {
  const ImageTy *Best = nullptr;
  for (const ImageTy &Image : Images)
    if (Device.canRun(Image) &&
        (!Best || Image.getComputeCapability() > Best->getComputeCapability()))
      Best = &Image;
  if (Best)
    return Best;
  for (const ImageTy &Image : Images)
    if (Image.getKind() == ImageTy::KindTy::Bitcode &&
        Device.getPlugin().isOwnKind(Image))
      return &Image;

  if (!Rejections.empty())
    return makeError("{0}: {1}", Name, Rejections.front());
  SmallVector<std::string, 2> Architectures;
  for (const ImageTy &Image : Images)
    Architectures.push_back(Image.getArchitecture());
  const DeviceInfoTy &Info = Device.getInfo();
  return makeError("{0} has code for {1}, but the device ({2}) is {3}; build "
                   "it with {4}",
                   Name,
                   Images.empty() ? "no architecture"
                                  : llvm::join(Architectures, " and "),
                   Info.Name, Info.Architecture, Info.CompilerOption);
}

} // namespace backhaul
