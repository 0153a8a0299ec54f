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

/// Properties of a device that are known without starting it.
struct DeviceInfoTy {
  std::string Name;
  /// Identifies the device uniquely, and is the same in every process.
  std::string Uid;
  /// "sm_90" or "x86-64".
  std::string Architecture;
  /// The option that makes clang emit code for the device.
  std::string CompilerOption;
  /// The device's vendor and native runtime, as OpenMP interop names and
  /// numbers them. The names are null if there is nothing to report.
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
  /// Whether freeing memory or loading code may wait for running kernels. If
  /// so, calling kernels must hold a KernelGateTy::CallingKernelTy.
  bool NeedsGate = false;
};

/// Further properties that need no started device, but are slow to query.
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
  /// Pinned host memory, which kernels access at the same address.
  Host,
  /// Migrates between host and device.
  Managed,
};

/// What an API provides so that kernels can run inline, which means on the
/// thread that waits for them instead of on their stream's thread.
struct InlineHooksTy {
  /// Swaps the calling thread's thread-local state with another thread's. A
  /// second call swaps it back.
  using SwapTy = unique_function<void()>;

  /// Runs a kernel with the calling thread's own state, if that makes no
  /// difference to a kernel that only starts teams. Returns whether it did.
  bool (*RunWithOwnState)(function_ref<void()> Kernel) = nullptr;
  /// Called on a stream's thread. The result gives another thread the state
  /// that a kernel would find here. It is null if that is not possible.
  SwapTy (*LendThreadState)() = nullptr;
  /// A thread that runs a kernel inline cannot return from a fault. So another
  /// thread passes the fault to this function, which must end the process.
  unique_function<void(Error)> Fail;
};

using StreamLoanTy = ResourcePoolTy<GenericStreamTy>::LoanTy;
using EventLoanTy = ResourcePoolTy<GenericEventTy>::LoanTy;

/// Returns a stream to its pool after an error. Call this while the memory that
/// the stream's work refers to still exists. A stream that does not become idle
/// soon is never reused.
void endFailedLoan(StreamLoanTy Stream);

/// The base class of each plugin's devices. It owns the memory pools, the
/// stream and event pools, and the gate. Thread-safe. Members return errors and
/// never end the process.
class GenericDeviceTy {
public:
  virtual ~GenericDeviceTy() { delete Fault.load(); }

  GenericPluginTy &getPlugin() const { return Plugin; }
  const DeviceInfoTy &getInfo() const { return Info; }
  virtual Expected<DeviceDetailsTy> queryDetails() const {
    return DeviceDetailsTy();
  }
  virtual bool canRun(const ImageTy &Image) const = 0;

  /// Starts the device on the first call; later calls return the same result.
  /// All members below need a started device.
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

  /// Call this before freeing memory whose address the program has seen, since
  /// the program's own CUDA work may still be using it. If so, this takes
  /// \p Owner, which keeps \p Memory from being reused, and destroys it once
  /// that work has ended. Otherwise \p Owner is left alone.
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
  /// Frees memory whose address the program has seen.
  void freeExposed(AllocationTy Memory) {
    keepUntilUnused(Memory, std::move(Memory));
  }
  /// Whether keepUntilUnused() and freeExposed() have to wait for other code's
  /// work before \p Memory can be reused.
  bool mayBeUsedElsewhere(const AllocationTy &Memory) const {
    return Memory.skipsDriverWait() && isShared();
  }

  /// A stream must be idle when its loan ends. After an error, call
  /// endFailedLoan(), or release() the loan so that the stream is never reused.
  Expected<StreamLoanTy> acquireStream();
  Expected<EventLoanTy> acquireEvent();

  /// Creating a stream or an event may wait for running kernels. After this
  /// call, NumReservedStreams streams can be in use without such a wait. Call
  /// it before launching a kernel whose end depends on further work by the
  /// host.
  Error reserveStreams();
  static constexpr unsigned NumReservedStreams = 160;

  /// Borrows a stream, lets \p Queue enqueue work on it, and waits for that
  /// work.
  Error runOnStream(function_ref<Error(GenericStreamTy &)> Queue);

  void forEachStream(function_ref<void(GenericStreamTy &)> Visit) {
    Streams.forEach(Visit);
  }

  /// Lets a device whose kernels are host code run them inline. A kernel whose
  /// launch allows it then runs in GenericStreamTy::synchronize(), unless
  /// another call has started it before. Call this once at most.
  virtual void allowInlineKernels(InlineHooksTy /*Hooks*/) {}
  virtual bool runsKernelsInline() const { return false; }

  KernelGateTy &getGate() { return Gate; }

  /// Turns assembly text into machine code.
  virtual Expected<std::vector<char>> assemble(const ImageTy &Image);

  /// Used by ProgramTy and for the runtime's own kernels. The gate must be
  /// quiet. None of the image's code runs.
  virtual Expected<std::unique_ptr<DeviceImageTy>>
  loadImage(const ImageTy &Image, ImageSymbolsTy Symbols) = 0;

  /// Pins the caller's host memory and returns the address that kernels use.
  virtual Expected<void *> lockHostMemory(void *Begin, size_t Size) = 0;
  /// The gate must be quiet.
  virtual Error unlockHostMemory(void *Begin) = 0;

  /// Whether the whole host range is pinned, so that GenericStreamTy::copy()
  /// can use it.
  virtual bool isPageLocked(const void *Begin, size_t Size) const = 0;

  /// Whether \p Address is in memory of some device that the host cannot reach.
  virtual bool isDeviceMemory(const void * /*Address*/) const { return false; }

  /// Speeds up later copies from \p Peer, a started device of the same plugin.
  virtual void connectPeer(GenericDeviceTy & /*Peer*/) {}

  /// The driver's handles, for interop with code outside the runtime.
  struct NativeHandlesTy {
    intptr_t Device = 0;
    void *Context = nullptr;
  };
  virtual NativeHandlesTy getNativeHandles() const { return {}; }

  /// Whether all work is done on a driver stream that the user has created.
  virtual Expected<bool> queryNativeStream(void *Stream) = 0;

  /// Fails once the device has faulted or the driver has shut down.
  virtual Error checkUsable();

  /// Whether recordFault() has been called. Makes no driver call.
  bool hasFaulted() const { return Fault.load(std::memory_order_acquire); }

  /// Makes the device unusable. Only the first reason is kept, and this call
  /// and all later ones return it.
  Error recordFault(StringRef Reason);

protected:
  GenericDeviceTy(GenericPluginTy &Plugin, DeviceInfoTy Info)
      : Plugin(Plugin), Info(std::move(Info)) {}

  virtual Error startImpl() = 0;
  virtual Error reserveStreamsImpl() { return Error::success(); }
  /// Returns null when memory has run out.
  virtual Expected<void *> allocateImpl(size_t Size, MemoryKindTy Kind) = 0;
  virtual void releaseImpl(void *Block, size_t Size, MemoryKindTy Kind) = 0;
  /// Whether a tool checks accesses against the blocks from allocateImpl(). If
  /// so, each allocation gets a block of its own.
  virtual bool areBlocksChecked() const { return false; }
  /// Whether the runtime has kernels in flight that a release would wait for.
  virtual bool isBusy() const { return false; }
  /// Whether code other than the runtime may give the device work.
  virtual bool isShared() const { return false; }
  /// Waits for all work submitted to the device so far, by any code.
  virtual void awaitAllWork() {}
  virtual Expected<std::unique_ptr<GenericStreamTy>> createStreamImpl() = 0;
  virtual Expected<std::unique_ptr<GenericEventTy>> createEventImpl() = 0;

private:
  /// The most memory whose release may be deferred for an UnseenKernelsTy. The
  /// program's own CUDA allocations may need the rest of the device.
  size_t getMaxDeferredBytes() const { return Info.MemorySize / 8; }
  void createPool(MemoryKindTy Kind, StringRef Name,
                  MemoryPoolTy::LimitsTy Limits);

  GenericPluginTy &Plugin;
  const DeviceInfoTy Info;

  OnceTy Startup;
  OnceTy Reservation;
  /// The reason for the first fault. Set once, with release order, and freed
  /// only with the device.
  std::atomic<const std::string *> Fault = nullptr;

  KernelGateTy Gate;
  /// The total size of the memory that keepUntilUnused() is holding.
  std::atomic<size_t> KeptBytes = 0;
  std::array<std::unique_ptr<MemoryPoolTy>, 3> Pools;
  ResourcePoolTy<GenericStreamTy> Streams;
  ResourcePoolTy<GenericEventTy> Events;
};

} // namespace backhaul

#endif // BACKHAUL_COMMON_DEVICE_GENERICDEVICE_H
