//===- GenericKernel.h - Code that is loaded on a device --------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_DEVICE_GENERICKERNEL_H
#define BACKHAUL_COMMON_DEVICE_GENERICKERNEL_H

#include "common/device/KernelTimer.h"
#include "common/program/Image.h"
#include "common/support/KernelFacts.h"

#include <atomic>
#include <memory>

namespace backhaul {

/// A kernel that is ready to launch. Its image outlives it.
class GenericKernelTy {
public:
  virtual ~GenericKernelTy() = default;

  /// The largest block that the kernel's registers and launch bounds allow.
  uint32_t getMaxThreads() const { return MaxThreads; }

  /// Removes the trailing padding from a structure of kernel parameters, since
  /// the driver rejects it. Fails if \p Given is too short.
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

  /// The block size that gives the highest occupancy.
  virtual Expected<uint32_t> queryBestBlockSize(size_t /*SharedMemory*/) {
    return MaxThreads;
  }

  /// How many blocks of this size a multiprocessor runs at once; zero if
  /// unknown.
  virtual Expected<uint32_t> queryResidentBlocks(uint32_t /*Threads*/,
                                                 size_t /*SharedMemory*/) {
    return 0;
  }

  /// What the kernel's image says about it. Empty unless the summary is on.
  virtual KernelFactsTy getFacts() const { return {}; }

  /// Borrows a timer for the kernel's device. This may wait for running
  /// kernels, unless the device has reserved its streams.
  virtual Expected<TimerLoanTy> acquireTimer() { return acquireHostTimer(); }

protected:
  explicit GenericKernelTy(uint32_t MaxThreads) : MaxThreads(MaxThreads) {}

  static constexpr size_t UnknownSize = SIZE_MAX;

  /// The offset at which the last parameter ends, or UnknownSize.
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

/// An image that is loaded on one device. Loading it, getting a kernel and
/// destroying it may each wait for all running kernels, so the device's gate
/// must be quiet for them.
class DeviceImageTy {
public:
  virtual ~DeviceImageTy() = default;

  /// Null unless the image defines \p Name. The symbol's Contents point into
  /// the image file, not into device memory.
  const ImageSymbolTy *findSymbol(StringRef Name) const {
    auto Found = Symbols.find(Name);
    return Found != Symbols.end() && Found->second.IsDefined ? &Found->second
                                                             : nullptr;
  }

  virtual Expected<DeviceGlobalTy> getGlobal(StringRef Name) = 0;
  virtual Expected<std::unique_ptr<GenericKernelTy>>
  getKernel(StringRef Name) = 0;

  /// Gives the image's code its user-visible device number, on devices where
  /// that code cannot read the number from a global.
  virtual Error setDeviceNumber(int /*Number*/) { return Error::success(); }

  /// These enqueue the constructors and the destructors of the image's globals.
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
