//===- MappingRoutines.cpp - Routines about mappings ----------------------===//

#include "api/openmp/entry/Routine.h"
#include "api/openmp/mapping/MappingTrace.h"

#include <omp.h>

namespace backhaul::omptarget {

/// Starts the device, and loads the library that may have a declare-target
/// variable at \p Host. Returns null for the host.
static Expected<DeviceTy *> prepareDevice(int Number, const void *Host) {
  Expected<DeviceTy *> Device = startDevice(Number);
  MapItemTy Item = {toAddress(Host), toAddress(Host), 0, {}, nullptr};
  if (Device && *Device)
    if (Error Err = (*Device)->prepare(Item))
      return Err;
  return Device;
}

static bool isCalledBy(const DeviceTy &Device) {
  const reverse::CurrentCallTy *Call = getHostFunction();
  return Call && &Call->Server == Device.getServer();
}

/// Returns the device address for \p Host, or null if it is not mapped. \p
/// IsHandedOut says that the program gets the address, so the data must be on
/// the device first.
static void *findMappedPointer(const char *Name, const void *Host, int Number,
                               bool IsHandedOut) {
  void *Result = nullptr;
  auto Find = [&](Expected<DeviceTy *> Device) -> Error {
    if (!Device)
      return Device.takeError();
    uintptr_t Shift = 0;
    if (*Device) {
      MappingRefTy Mapping =
          (*Device)->getMappings().findPresent(toAddress(Host));
      if (!Mapping)
        return Error::success();
      // A host function must not wait for another thread's upload, since that
      // thread may be waiting in the driver for the function's kernel.
      if (IsHandedOut && !isCalledBy(**Device))
        if (Error Err = (*Device)->awaitData(*Mapping))
          return Err;
      if (IsHandedOut)
        Mapping->markExposed();
      Shift = Mapping->getShift();
    }
    Result = advance(Host, Shift);
    return Error::success();
  };
  runRoutine(
      Name, [&] { return Find(prepareDevice(Number, Host)); },
      [&](const reverse::CurrentCallTy &) { return Find(findDevice(Number)); });
  return Result;
}

BACKHAUL_EXPORT void *omp_get_mapped_ptr(const void *Host, int Device) {
  return findMappedPointer(__func__, Host, Device, /*IsHandedOut=*/true);
}

BACKHAUL_EXPORT int omp_target_is_present(const void *Host, int Device) {
  return findMappedPointer(__func__, Host, Device, /*IsHandedOut=*/false) !=
         nullptr;
}

static bool canAccess(GenericDeviceTy &Device, uintptr_t Begin, size_t Size) {
  auto IsInPool = [&](MemoryKindTy Kind) {
    uintptr_t End = Device.getPool(Kind).findExtent(Begin).second;
    return Begin < End && Size <= End - Begin;
  };
  return Device.getInfo().CanAccessHostMemory || IsInPool(MemoryKindTy::Host) ||
         IsInPool(MemoryKindTy::Managed) || IsInPool(MemoryKindTy::Device);
}

BACKHAUL_EXPORT int omp_target_is_accessible(const void *Pointer, size_t Size,
                                             int Number) {
  if (!Pointer)
    return false;
  bool IsAccessible = false;
  runRoutine(__func__, [&]() -> Error {
    Expected<DeviceTy *> Device = startDevice(Number);
    if (Device)
      IsAccessible = !*Device || canAccess((*Device)->getGeneric(),
                                           toAddress(Pointer), Size);
    return Device.takeError();
  });
  return IsAccessible;
}

static Expected<DeviceTy &> prepareForAssociation(int Number,
                                                  const void *Host) {
  Expected<DeviceTy *> Device = prepareDevice(Number, Host);
  if (!Device)
    return Device.takeError();
  if (!*Device)
    return makeError("device {0} is the host, which has no mappings", Number);
  return **Device;
}

BACKHAUL_EXPORT int omp_target_associate_ptr(const void *Host,
                                             const void *DevicePointer,
                                             size_t Size, size_t Offset,
                                             int Number) {
  auto Associate = [&]() -> Error {
    if (!Host || !DevicePointer || Size == 0 || Size > PTRDIFF_MAX)
      return makeError(
          "the pointers must not be null, and the size must be positive");
    Expected<DeviceTy &> Device = prepareForAssociation(Number, Host);
    if (!Device)
      return Device.takeError();
    auto Mapping = llvm::makeIntrusiveRefCnt<MappingTy>(
        MappingTy::KindTy::Associated, toAddress(Host), toAddress(Host), Size,
        toAddress(DevicePointer) + Offset, nullptr);
    DataOperationTy Operation({ompt_target_data_associate, Host,
                               DataOperationTy::Host,
                               toPointer(Mapping->DeviceBegin), Number, Size});
    MappingRefTy Obstacle = Device->getMappings().insert(*Mapping);
    if (!Obstacle)
      traceCreated(Number, *Mapping, toPointer(Mapping->DeviceBegin));
    else if (Obstacle->HostBegin != Mapping->HostBegin ||
             Obstacle->DeviceBegin != Mapping->DeviceBegin ||
             Obstacle->getSize() != Size)
      return makeError("{0:x} is mapped to other storage already; unmap or "
                       "disassociate it first",
                       Host);
    return Error::success();
  };
  return runRoutine(__func__, Associate) ? 0 : RoutineFailed;
}

BACKHAUL_EXPORT int omp_target_disassociate_ptr(const void *Host, int Number) {
  auto Disassociate = [&]() -> Error {
    Expected<DeviceTy &> Device = prepareForAssociation(Number, Host);
    if (!Device)
      return Device.takeError();
    MappingRefTy Mapping = Device->getMappings().findPresent(toAddress(Host));
    if (!Mapping || Mapping->Kind != MappingTy::KindTy::Associated ||
        Mapping->HostBegin != toAddress(Host))
      return makeError("{0:x} was not given to omp_target_associate_ptr", Host);
    if (Mapping->getCounts().Hold)
      return makeError("{0:x} is held by ompx_hold; leave that region first",
                       Host);
    if (Mapping->evict()) {
      DataOperationTy Operation({ompt_target_data_disassociate, Host,
                                 DataOperationTy::Host, nullptr, Number, 0});
      traceRemoved(Number, *Mapping);
      Device->getMappings().remove(*Mapping);
    }
    return Error::success();
  };
  return runRoutine(__func__, Disassociate) ? 0 : RoutineFailed;
}

} // namespace backhaul::omptarget
