//===- Devices.cpp - The plugin, its devices and their memory -------------===//
//
// The plugin deliberately has no __tgt_rtl_deinit_plugin. libomptarget 16 calls
// that function whenever a library unregisters, although other libraries may go
// on offloading.
//
//===----------------------------------------------------------------------===//

#include "api/llvm16/Interface.h"
#include "common/support/Trace.h"
#include "plugin-nvptx/NVPTXPlugin.h"

#include <cstdio>

namespace backhaul::llvm16 {

StatusTy report(Error Err) {
  if (!Err)
    return Success;
  trace::printError(std::move(Err));
  return Failure;
}

GenericPluginTy &getPlugin() {
  static GenericPluginTy *const Plugin = createNVPTXPlugin().release();
  return *Plugin;
}

GenericDeviceTy &getDevice(int32_t Number) {
  return *llvm::cantFail(getPlugin().getDevices())[Number];
}

// libomptarget calls this once, as it starts.
BACKHAUL_EXPORT int32_t __tgt_rtl_number_of_devices() {
  trace::warnOfSettings();
  auto Devices = getPlugin().getDevices();
  if (Devices)
    return Devices->size();
  std::string Cause = llvm::toString(Devices.takeError());
  if (getPlugin().isHardwarePresent())
    trace::printWarning(Cause);
  return 0;
}

BACKHAUL_EXPORT int32_t __tgt_rtl_init_device(int32_t Device) {
  return report(getDevice(Device).start());
}

/// Registers the driver's intercepted exit handlers (see Teardown.h).
/// Registered this late, they run after all destructor functions, including
/// those that unregister images.
[[gnu::destructor]] static void shutDown() {
  if (process::getPhase() == process::PhaseTy::Forked)
    return;
  process::beginExit();
  if (process::awaitActivities())
    getPlugin().allowDriverShutdown();
}

BACKHAUL_EXPORT void __tgt_rtl_set_info_flag(uint32_t Mask) {
  trace::setInfoMask(Mask);
}

BACKHAUL_EXPORT void __tgt_rtl_print_device_info(int32_t Device) {
  const DeviceInfoTy &Info = getDevice(Device).getInfo();
  std::printf("    %s (%s), %u multiprocessors, %zu MiB, %s, Backhaul\n",
              Info.Name.c_str(), Info.Architecture.c_str(),
              Info.NumMultiprocessors, Info.MemorySize / MiB,
              getPlugin().getDriverVersion().c_str());
}

/// __tgt_device_info, for an interop object.
struct InteropHandlesTy {
  void *Context;
  intptr_t Device;
};

BACKHAUL_EXPORT int32_t __tgt_rtl_init_device_info(int32_t Device,
                                                   InteropHandlesTy *Handles,
                                                   const char ** /*Problem*/) {
  GenericDeviceTy::NativeHandlesTy Native =
      getDevice(Device).getNativeHandles();
  *Handles = {Native.Context, Native.Device};
  return Success;
}

/// Creates the stream of an interop object. The user receives the Queue pointer
/// unchanged, so it has to be the driver's own stream. libomptarget neither
/// uses the stream nor ever returns it.
BACKHAUL_EXPORT int32_t __tgt_rtl_init_async_info(int32_t Device,
                                                  AsyncInfoTy **Async) {
  Expected<StreamLoanTy> Stream = getDevice(Device).acquireStream();
  if (!Stream)
    return report(Stream.takeError());
  *Async = new AsyncInfoTy{Stream->release()->getNativeHandle()};
  return Success;
}

/// \p Kind is a TargetAllocTy.
static MemoryKindTy toMemoryKind(int32_t Kind) {
  enum : uint8_t { Host = 1, Shared = 2 };
  return Kind == Host     ? MemoryKindTy::Host
         : Kind == Shared ? MemoryKindTy::Managed
                          : MemoryKindTy::Device;
}

BACKHAUL_EXPORT void *__tgt_rtl_data_alloc(int32_t Device, int64_t Size,
                                           void * /*Host*/, int32_t Kind) {
  AllocationTy Memory;
  report(getDevice(Device).allocate(Size, toMemoryKind(Kind)).moveInto(Memory));
  return Memory ? Memory.disown() : nullptr;
}

BACKHAUL_EXPORT int32_t __tgt_rtl_data_delete(int32_t Device, void *Pointer,
                                              int32_t Kind) {
  // libomptarget does not say whether the program has seen the address, so
  // assume that it has.
  if (AllocationTy Memory =
          getDevice(Device).getPool(toMemoryKind(Kind)).adopt(Pointer)) {
    getDevice(Device).freeExposed(std::move(Memory));
    return Success;
  }
  return report(makeError("cannot free {0:x}, which device {1} has not "
                          "allocated as this kind of memory",
                          Pointer, Device));
}

BACKHAUL_EXPORT int32_t __tgt_rtl_data_lock(int32_t Device, void *Host,
                                            int64_t Size, void **Locked) {
  return report(getDevice(Device).lockHostMemory(Host, Size).moveInto(*Locked));
}

// Kernels from clang 16 never call the host, so there is no need to wait for
// the gate.
BACKHAUL_EXPORT int32_t __tgt_rtl_data_unlock(int32_t Device, void *Host) {
  // libomptarget does not initialise the device for this call.
  if (Error Err = getDevice(Device).start())
    return report(std::move(Err));
  return report(getDevice(Device).unlockHostMemory(Host));
}

} // namespace backhaul::llvm16
