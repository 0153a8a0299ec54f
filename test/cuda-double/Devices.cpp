//===- Devices.cpp - Starting the driver, and its devices -----------------===//

#include "test/cuda-double/Call.h"

#include <cstdio>
#include <cstdlib>
#include <cxxabi.h>
#include <numeric>
#include <pthread.h>

using namespace backhaul;
using namespace backhaul::cuda_double;

extern "C" void *__dso_handle;

/// Applies CUDA_VISIBLE_DEVICES. As in NVIDIA's driver, the list ends at its
/// first invalid entry.
static void findVisibleDevices() {
  const char *Visible = std::getenv("CUDA_VISIBLE_DEVICES");
  StringRef List = Visible;
  for (uint64_t Ordinal = 0; Ordinal < options().NumDevices; ++Ordinal) {
    uint64_t Index = Ordinal;
    if (Visible &&
        (List.consumeInteger(10, Index) || Index >= options().NumDevices))
      return;
    driver().Devices.push_back({.PhysicalIndex = Index});
    List.consume_front(",");
  }
}

static void shutDown(void *) {
  PhaseTy Expected = PhaseTy::Initialized;
  driver().Phase.compare_exchange_strong(Expected, PhaseTy::ShutDown);
}

// Like NVIDIA's driver, the double is unusable once its finalizers have run,
// whether or not its exit handlers did.
[[gnu::destructor]] static void finalize() { shutDown(nullptr); }

CUresult cuInit(unsigned Flags) {
  // Backhaul defers this handler along with the driver's other exit handlers,
  // so the report comes after all teardown.
  [[maybe_unused]] static int Registered = std::atexit(report);
  return serve(__func__, NeedsTy::Nothing, [&](CallTy &) {
    if (Flags || driver().Phase == PhaseTy::Initialized)
      return validIf(!Flags);
    findVisibleDevices();
    if (driver().Devices.empty())
      return CUDA_ERROR_NO_DEVICE;
    host::catchKernelFaults();
    abi::__cxa_atexit(shutDown, nullptr, static_cast<void *>(&__dso_handle));
    pthread_atfork(nullptr, nullptr, [] { driver().Phase = PhaseTy::Forked; });
    driver().Phase = PhaseTy::Initialized;
    return CUDA_SUCCESS;
  });
}

CUresult cuDriverGetVersion(int *Version) {
  return serve(__func__, NeedsTy::Nothing, [&](CallTy &) {
    *Version = 13000;
    return CUDA_SUCCESS;
  });
}

CUresult cuDeviceGetCount(int *Count) {
  return serve(__func__, NeedsTy::Init, [&](CallTy &) {
    *Count = static_cast<int>(driver().Devices.size());
    return CUDA_SUCCESS;
  });
}

CUresult cuDeviceGet(CUdevice *Result, int Ordinal) {
  return serve(__func__, Ordinal, [&](CallTy &, CUctx_st &) {
    *Result = Ordinal;
    return CUDA_SUCCESS;
  });
}

CUresult cuDeviceGetName(char *Name, int Size, CUdevice Ordinal) {
  return serve(__func__, Ordinal, [&](CallTy &, CUctx_st &Device) {
    std::snprintf(Name, Size, "Driver double %lu", Device.PhysicalIndex);
    return CUDA_SUCCESS;
  });
}

CUresult cuDeviceGetUuid_v2(CUuuid *Uuid, CUdevice Ordinal) {
  return serve(__func__, Ordinal, [&](CallTy &, CUctx_st &Device) {
    std::iota(std::begin(Uuid->bytes), std::end(Uuid->bytes),
              1 + Device.PhysicalIndex);
    return CUDA_SUCCESS;
  });
}

CUresult cuDeviceTotalMem(size_t *Size, CUdevice Ordinal) {
  return serve(__func__, Ordinal, [&](CallTy &, CUctx_st &) {
    *Size = options().MemoryMiB * MiB;
    return CUDA_SUCCESS;
  });
}

static std::optional<int> getAttribute(CUdevice_attribute Attribute) {
  switch (Attribute) {
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
    return options().Capability / 10;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
    return options().Capability % 10;
  case CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS:
    return options().HasPageableAccess;
  case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
    return 132;
  case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR:
    return 2048;
  case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
    return 32;
  case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X:
    return INT32_MAX;
  case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y:
  case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z:
    return UINT16_MAX;
  case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
  case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X:
  case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y:
    return 1024;
  case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z:
    return 64;
  case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK:
    return 48 * KiB;
  case CU_DEVICE_ATTRIBUTE_CLOCK_RATE:
    return 1'980'000;
  case CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE:
    return 2'619'000;
  default:
    return std::nullopt;
  }
}

CUresult cuDeviceGetAttribute(int *Result, CUdevice_attribute Attribute,
                              CUdevice Ordinal) {
  return serve(__func__, Ordinal, [&](CallTy &, CUctx_st &) {
    std::optional<int> Value = getAttribute(Attribute);
    *Result = Value.value_or(0);
    return Value ? CUDA_SUCCESS : CUDA_ERROR_NOT_SUPPORTED;
  });
}
