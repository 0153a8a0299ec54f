//===- GenericDevice.h - What every device offers ---------------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_DEVICE_GENERICDEVICE_H
#define BACKHAUL_COMMON_DEVICE_GENERICDEVICE_H

#include "common/device/GenericKernel.h"
#include "common/device/GenericStream.h"
#include "common/device/KernelGate.h"
#include "common/device/MemoryPool.h"
#include "common/device/ResourcePool.h"
#include "common/support/Once.h"

#include <optional>

namespace backhaul {

class GenericPluginTy;

/// Known without starting the device.
struct DeviceInfoTy {
  std::string Name;
  /// Tells it from all other devices, in every process.
  std::string Uid;
  /// "sm_90" or "x86-64".
  std::string Architecture;
  /// What makes clang emit code for the device.
  std::string CompilerOption;
  /// Who makes the device and whose handles it has, by the names and numbers of
  /// OpenMP interop. The names are null if there is nothing to tell.
  const char *Vendor = nullptr;
  const char *ForeignRuntime = nullptr;
  int VendorId = 0;
  int ForeignRuntimeId = 0;
  size_t MemorySize = 0;
  uint32_t NumMultiprocessors = 1;
  uint32_t MaxThreadsPerMultiprocessor = 1;
  uint32_t WarpSize = 1;
  uint32_t MaxBlocks = 1;
  /// Whether kernels can use any host address.
  bool CanAccessHostMemory = false;
  /// Whether freeing memory or loading code may wait for running kernels, so
  /// that those which call the host have to pass the gate.
  bool NeedsGate = false;
};

/// Also known without starting the device, but slow to find out.
struct DeviceDetailsTy {
  /// As the driver gives it: 13000 for CUDA 13.0.
  int DriverVersion = 0;
  uint32_t MaxThreadsPerBlock = 1;
  std::array<uint32_t, 3> MaxThreads = {1, 1, 1};
  std::array<uint32_t, 3> MaxBlocks = {1, 1, 1};
  uint32_t SharedMemoryPerBlock = 0;
  uint32_t ClockKHz = 0;
  uint32_t MemoryClockKHz = 0;
};

enum class MemoryKindTy : uint8_t {
  Device,
  /// Page-locked host memory, which kernels reach at the same address.
  Host,
  /// Migrates between host and device.
  Managed,
};

using StreamLoanTy = ResourcePoolTy<GenericStreamTy>::LoanTy;
using EventLoanTy = ResourcePoolTy<GenericEventTy>::LoanTy;

/// Ends a loan after an error, while the memory that the stream's work refers
/// to still exists. A stream that does not soon become idle goes out of use.
void endFailedLoan(StreamLoanTy Stream);

/// Safe from any thread. Members report errors and never end the process.
class GenericDeviceTy {
public:
  virtual ~GenericDeviceTy() = default;

  GenericPluginTy &getPlugin() const { return Plugin; }
  const DeviceInfoTy &getInfo() const { return Info; }
  virtual Expected<DeviceDetailsTy> queryDetails() const {
    return DeviceDetailsTy();
  }
  virtual bool canRun(const ImageTy &Image) const = 0;

  /// Starts the device on the first call, and repeats the outcome on later
  /// ones. All members below need a started device.
  Error start();
  bool isStarted() const { return Startup.hasSucceeded(); }

  MemoryPoolTy &getPool(MemoryKindTy Kind) {
    return *Pools[static_cast<size_t>(Kind)];
  }
  Expected<AllocationTy> allocate(size_t Size,
                                  MemoryKindTy Kind = MemoryKindTy::Device) {
    return getPool(Kind).allocate(Size);
  }
  void releaseIdleMemory();

  /// Call before freeing memory whose address the program has seen, since its
  /// own CUDA work may still be using it. \p Owner, which keeps \p Memory from
  /// being used again, is destroyed once that work has ended.
  template <typename OwnerTy>
  void keepUntilUnused(const AllocationTy &Memory, OwnerTy &&Owner) {
    if (!mayBeUsedElsewhere(Memory))
      return;
    size_t Size = Memory.getSize();
    KeptBytes += Size;
    Gate.whenQuiet([this, Size, Kept = std::forward<OwnerTy>(Owner)] {
      awaitAllWork();
      KeptBytes -= Size;
    });
    if (KeptBytes > getMaxDeferredBytes() && !process::WaitingCall)
      Gate.hurry();
  }
  void freeExposed(AllocationTy Memory) {
    keepUntilUnused(Memory, std::move(Memory));
  }
  /// Whether those two would have to wait.
  bool mayBeUsedElsewhere(const AllocationTy &Memory) const {
    return Memory.skipsDriverWait() && isShared();
  }

  /// A stream has to be idle when its loan ends. After an error, call
  /// endFailedLoan(), or release() the loan to take the stream out of use.
  Expected<StreamLoanTy> acquireStream();
  Expected<EventLoanTy> acquireEvent();

  /// Making a stream or an event may wait for running kernels. After this call,
  /// this many streams can be in use without that. Call it before launching a
  /// kernel that runs until the host has done more.
  Error reserveStreams();
  static constexpr unsigned NumReservedStreams = 160;

  /// Has \p Queue give work to a stream, and waits for that work.
  Error runOnStream(function_ref<Error(GenericStreamTy &)> Queue);

  void forEachStream(function_ref<void(GenericStreamTy &)> Visit) {
    Streams.forEach(Visit);
  }

  KernelGateTy &getGate() { return Gate; }

  /// Turns assembly text into machine code.
  virtual Expected<std::vector<char>> assemble(const ImageTy &Image);

  /// For ProgramTy, and for the runtime's own kernels. It needs the gate to be
  /// quiet, and runs none of the image's code.
  virtual Expected<std::unique_ptr<DeviceImageTy>>
  loadImage(const ImageTy &Image, ImageSymbolsTy Symbols) = 0;

  /// Page-locks the caller's memory and returns its address for kernels.
  virtual Expected<void *> lockHostMemory(void *Begin, size_t Size) = 0;
  /// Needs the gate to be quiet.
  virtual Error unlockHostMemory(void *Begin) = 0;

  /// Whether GenericStreamTy::copy() can use all of this host memory.
  virtual bool isPageLocked(const void *Begin, size_t Size) const = 0;

  /// Whether \p Address is in memory of some device that the host cannot reach.
  virtual bool isDeviceMemory(const void * /*Address*/) const { return false; }

  /// Speeds up later copies from \p Peer, a started device of the same plugin.
  virtual void connectPeer(GenericDeviceTy & /*Peer*/) {}

  /// The driver's own handles, for foreign code.
  struct NativeHandlesTy {
    intptr_t Device = 0;
    void *Context = nullptr;
  };
  virtual NativeHandlesTy getNativeHandles() const { return {}; }

  /// Whether the work on a stream of the user's own is done.
  virtual Expected<bool> queryNativeStream(void *Stream) = 0;

  /// Fails from the first fault on, or once the driver has gone.
  virtual Error checkUsable();

  /// Whether a failure has been recorded. This asks no driver.
  bool hasFaulted() const { return Fault.load(std::memory_order_acquire); }

  /// Makes the device unusable. The first reason is the one that is kept, and
  /// is what this and all later calls return.
  Error recordFault(StringRef Reason);

protected:
  GenericDeviceTy(GenericPluginTy &Plugin, DeviceInfoTy Info)
      : Plugin(Plugin), Info(std::move(Info)) {}

  virtual Error startImpl() = 0;
  virtual Error reserveStreamsImpl() { return Error::success(); }
  /// Returns null when memory has run out.
  virtual Expected<void *> allocateImpl(size_t Size, MemoryKindTy Kind) = 0;
  virtual void releaseImpl(void *Block, size_t Size, MemoryKindTy Kind) = 0;
  /// Whether the runtime has kernels in flight that a release would wait for.
  virtual bool isBusy() const { return false; }
  /// Whether code other than the runtime may give the device work.
  virtual bool isShared() const { return false; }
  /// Waits for all work that anybody has given the device so far.
  virtual void awaitAllWork() {}
  virtual Expected<std::unique_ptr<GenericStreamTy>> createStreamImpl() = 0;
  virtual Expected<std::unique_ptr<GenericEventTy>> createEventImpl() = 0;

private:
  /// The program's own allocations may need the rest of the device.
  size_t getMaxDeferredBytes() const { return Info.MemorySize / 8; }
  void createPool(MemoryKindTy Kind, StringRef Name,
                  MemoryPoolTy::LimitsTy Limits);

  GenericPluginTy &Plugin;
  const DeviceInfoTy Info;

  OnceTy Startup;
  OnceTy Reservation;
  /// Set once, with release order, and never freed.
  std::atomic<const std::string *> Fault = nullptr;

  KernelGateTy Gate;
  /// What keepUntilUnused() holds.
  std::atomic<size_t> KeptBytes = 0;
  std::array<std::unique_ptr<MemoryPoolTy>, 3> Pools;
  ResourcePoolTy<GenericStreamTy> Streams;
  ResourcePoolTy<GenericEventTy> Events;
};

} // namespace backhaul

#endif // BACKHAUL_COMMON_DEVICE_GENERICDEVICE_H
