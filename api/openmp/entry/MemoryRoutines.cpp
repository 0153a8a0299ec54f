//===- MemoryRoutines.cpp - Allocating and locking memory -----------------===//

#include "api/openmp/entry/Routine.h"
#include "common/support/Trace.h"

#include <cstdlib>
#include <omp.h>

namespace backhaul::omptarget {

static Error allocateOnHost(size_t Size, void *&Pointer) {
  Pointer = std::malloc(Size);
  return Pointer
             ? Error::success()
             : makeError("out of host memory: cannot allocate {0} bytes", Size);
}

static Error allocateInHostFunction(const reverse::CurrentCallTy &Call,
                                    size_t Size, int Number, MemoryKindTy Kind,
                                    void *&Pointer) {
  Expected<bool> IsDevice = isCallingDevice(Call, Number);
  if (!IsDevice)
    return IsDevice.takeError();
  if (!*IsDevice)
    return allocateOnHost(Size, Pointer);
  if (Kind != MemoryKindTy::Device)
    return makeError("{0} may allocate only plain device memory",
                     Call.Target.describe());
  auto Operation = DataOperationTy::ofAllocation(0, Number, Size);
  Pointer = Call.Server.getHeap().allocate(Size);
  Operation.setAllocated(Pointer);
  if (!Pointer)
    return makeError("the memory reserved for host functions has no room for "
                     "{0} bytes; raise BACKHAUL_REVERSE_POOL",
                     Size);
  ++llvm::cantFail(findDevice(Number))->NumUserAllocations;
  return Error::success();
}

static void *allocate(RoutineTy Routine, size_t Size, int Number,
                      MemoryKindTy Kind) {
  if (Size == 0)
    return nullptr;
  void *Pointer = nullptr;
  runRoutine(
      Routine,
      [&]() -> Error {
        Expected<DeviceTy *> Device = startDevice(Number);
        if (!Device)
          return Device.takeError();
        if (!*Device)
          return allocateOnHost(Size, Pointer);
        // The pool would hand out cached blocks even after the device is lost.
        if (Error Err = (*Device)->getGeneric().checkUsable())
          return Err;
        auto Operation = DataOperationTy::ofAllocation(0, Number, Size);
        Expected<AllocationTy> Memory =
            (*Device)->getGeneric().allocate(Size, Kind);
        if (!Memory)
          return Memory.takeError();
        Pointer = Memory->disown();
        Operation.setAllocated(Pointer);
        ++(*Device)->NumUserAllocations;
        return Error::success();
      },
      [&](const reverse::CurrentCallTy &Call) {
        return allocateInHostFunction(Call, Size, Number, Kind, Pointer);
      });
  BACKHAUL_DEBUG("{0} returns {1:x} for {2} bytes on device {3}", Routine.Name,
                 Pointer, Size, Number);
  return Pointer;
}

/// Makes no driver call in a host function.
static Error freeOnDevice(void *Pointer, int Number, MemoryKindTy Kind) {
  Expected<DeviceTy *> Found = findDevice(Number);
  if (!Found)
    return Found.takeError();
  DeviceTy *Device = *Found;
  if (!Device) {
    std::free(Pointer);
    return Error::success();
  }
  // Report the release before freeing, since another thread may be given the
  // same address at once.
  DataOperationTy::noteRelease(toAddress(Pointer), Number);
  reverse::ServerTy *Server = Device->getServer();
  GenericDeviceTy &Generic = Device->getGeneric();
  if (AllocationTy Memory = Generic.isStarted()
                                ? Generic.getPool(Kind).adopt(Pointer)
                                : AllocationTy())
    Generic.freeExposed(std::move(Memory));
  else if (!Server || !Server->getHeap().free(Pointer))
    return makeError("{0:x} is not a live allocation of this kind on device "
                     "{1}; free each pointer once, on its own device",
                     Pointer, Number);
  --Device->NumUserAllocations;
  return Error::success();
}

static void free(RoutineTy Routine, void *Pointer, int Number,
                 MemoryKindTy Kind) {
  // A forked child's exit handlers may free what is still the parent's.
  if (!Pointer || process::getPhase() == process::PhaseTy::Forked)
    return;
  BACKHAUL_DEBUG("{0} frees {1:x} on device {2}", Routine.Name, Pointer,
                 Number);
  auto Free = [&](auto &...) { return freeOnDevice(Pointer, Number, Kind); };
  runRoutine(Routine, Free, Free);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define ALLOCATOR(AllocateName, FreeName, Kind)                                \
  BACKHAUL_EXPORT void *AllocateName(size_t Size, int Device) {                \
    return allocate(__func__, Size, Device, MemoryKindTy::Kind);               \
  }                                                                            \
  BACKHAUL_EXPORT void FreeName(void *Pointer, int Device) {                   \
    free(__func__, Pointer, Device, MemoryKindTy::Kind);                       \
  }

// NOLINTEND(bugprone-macro-parentheses)

ALLOCATOR(omp_target_alloc, omp_target_free, Device)
ALLOCATOR(llvm_omp_target_alloc_device, llvm_omp_target_free_device, Device)
ALLOCATOR(llvm_omp_target_alloc_host, llvm_omp_target_free_host, Host)
ALLOCATOR(llvm_omp_target_alloc_shared, llvm_omp_target_free_shared, Managed)

// Only a kernel has dynamic shared memory, and the device runtime defines this.
BACKHAUL_EXPORT void *llvm_omp_target_dynamic_shared_alloc() { return nullptr; }

/// Returns the memory's address for kernels.
BACKHAUL_EXPORT void *llvm_omp_target_lock_mem(void *Pointer, size_t Size,
                                               int Number) {
  void *Locked = Pointer;
  bool IsLocked = runRoutine(__func__, [&]() -> Error {
    Expected<DeviceTy *> Device = startDevice(Number);
    if (!Device || !*Device)
      return Device.takeError();
    if (!Pointer || !Size)
      return makeError("the range is empty");
    return (*Device)
        ->getGeneric()
        .lockHostMemory(Pointer, Size)
        .moveInto(Locked);
  });
  return IsLocked ? Locked : nullptr;
}

BACKHAUL_EXPORT void llvm_omp_target_unlock_mem(void *Pointer, int Number) {
  runRoutine(__func__, [&]() -> Error {
    Expected<DeviceTy *> Device = startDevice(Number);
    if (!Device || !*Device)
      return Device.takeError();
    // Unlocking cannot be deferred until the gate is quiet, since the user may
    // free the memory next. So wait for the gate here.
    KernelGateTy::QuietTy Quiet =
        (*Device)->getGeneric().getGate().acquireQuiet();
    return (*Device)->getGeneric().unlockHostMemory(Pointer);
  });
}

} // namespace backhaul::omptarget
