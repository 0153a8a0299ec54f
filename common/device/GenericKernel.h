//===- GenericKernel.h - Code that is loaded on a device --------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_DEVICE_GENERICKERNEL_H
#define BACKHAUL_COMMON_DEVICE_GENERICKERNEL_H

#include "common/program/Image.h"

#include <atomic>
#include <memory>

namespace backhaul {

class GenericStreamTy;

/// A kernel that is ready to launch. Its image outlives it.
class GenericKernelTy {
public:
  virtual ~GenericKernelTy() = default;

  /// The largest block that the kernel's registers and launch bounds allow.
  uint32_t getMaxThreads() const { return MaxThreads; }

  /// Drops the padding at the end of a structure of parameters, which the
  /// driver refuses. Fails if \p Given is too short.
  Expected<StringRef> trimParameters(StringRef Given) {
    if (ParameterSize == NotAsked) {
      Expected<size_t> Size = queryParameterSize();
      if (!Size)
        return Size.takeError();
      ParameterSize = *Size;
    }
    if (ParameterSize != UnknownSize && Given.size() < ParameterSize)
      return makeError("the kernel takes {0} bytes of arguments, not {1}",
                       ParameterSize.load(), Given.size());
    return Given.take_front(ParameterSize);
  }

  /// The block size that keeps the device busiest.
  virtual Expected<uint32_t> queryBestBlockSize(size_t /*SharedMemory*/) {
    return MaxThreads;
  }

  /// How many such blocks a multiprocessor runs at once; zero if not known.
  virtual Expected<uint32_t> queryResidentBlocks(uint32_t /*Threads*/,
                                                 size_t /*SharedMemory*/) {
    return 0;
  }

protected:
  explicit GenericKernelTy(uint32_t MaxThreads) : MaxThreads(MaxThreads) {}

  static constexpr size_t UnknownSize = SIZE_MAX;

  /// Where the last parameter ends, if the driver can tell.
  virtual Expected<size_t> queryParameterSize() { return UnknownSize; }

private:
  static constexpr size_t NotAsked = UnknownSize - 1;

  uint32_t MaxThreads;
  std::atomic<size_t> ParameterSize = NotAsked;
};

struct DeviceGlobalTy {
  void *Address;
  size_t Size;
};

/// An image on one device. Loading it, getting a kernel and destroying it may
/// each wait for all running kernels, so they need the device's KernelGateTy.
class DeviceImageTy {
public:
  virtual ~DeviceImageTy() = default;

  /// Null unless the image defines \p Name. Its contents are the image's bytes.
  const ImageSymbolTy *findSymbol(StringRef Name) const {
    auto Found = Symbols.find(Name);
    return Found != Symbols.end() && Found->second.IsDefined ? &Found->second
                                                             : nullptr;
  }

  virtual Expected<DeviceGlobalTy> getGlobal(StringRef Name) = 0;
  virtual Expected<std::unique_ptr<GenericKernelTy>>
  getKernel(StringRef Name) = 0;

  /// Tells code in the image which number its users know the device by, where
  /// that code cannot read it from a global.
  virtual Error setDeviceNumber(int /*Number*/) { return Error::success(); }

  /// Queue the initialisation and the destruction of the image's globals.
  virtual Error launchConstructors(GenericStreamTy &Stream) = 0;
  virtual Error launchDestructors(GenericStreamTy &Stream) = 0;
  virtual bool hasDestructors() const = 0;

protected:
  explicit DeviceImageTy(ImageSymbolsTy Symbols)
      : Symbols(std::move(Symbols)) {}

  const ImageSymbolsTy Symbols;
};

} // namespace backhaul

#endif // BACKHAUL_COMMON_DEVICE_GENERICKERNEL_H
