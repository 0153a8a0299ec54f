//===- DeviceCalls.cpp - Finding and describing devices -------------------===//

#include "api/Plugins.h"
#include "api/liboffload/Calls.h"
#include "api/liboffload/Device.h"
#include "common/support/Trace.h"

namespace backhaul::liboffload {

static constexpr uint32_t NVIDIAVendorId = 0x10de;

static constexpr ol_device_fp_capability_flags_t IEEEArithmetic =
    OL_DEVICE_FP_CAPABILITY_FLAG_CORRECTLY_ROUNDED_DIVIDE_SQRT |
    OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST |
    OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_ZERO |
    OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_INF |
    OL_DEVICE_FP_CAPABILITY_FLAG_INF_NAN | OL_DEVICE_FP_CAPABILITY_FLAG_DENORM |
    OL_DEVICE_FP_CAPABILITY_FLAG_FMA;

Error iterateDevices(SessionTy &, ol_device_iterate_cb_t Callback,
                     void *UserData) {
  for (GenericPluginTy *Plugin : getPlugins()) {
    auto Devices = Plugin->getDevices();
    if (!Devices && Plugin->isHost())
      return Devices.takeError();
    if (!Devices) {
      // Having no GPU is not an error, but warn about one that cannot be used.
      std::string Cause = llvm::toString(Devices.takeError());
      if (Plugin->isHardwarePresent())
        trace::warnOnce(Cause + "; liboffload offers only the host", "");
      continue;
    }
    // OffloadAPI.h has only one host device, so offer just the first.
    for (const auto &Device :
         Plugin->isHost() ? Devices->take_front() : *Devices)
      if (!Callback(wrap(Device.get()), UserData))
        return Error::success();
  }
  return Error::success();
}

Expected<PropertyTy> describe(SessionTy &, ol_platform_handle_t Platform,
                              ol_platform_info_t Name) {
  bool IsHost = unwrap(Platform)->isHost();
  switch (Name) {
  case OL_PLATFORM_INFO_NAME:
    return makeTextProperty(IsHost ? "Host" : "CUDA");
  case OL_PLATFORM_INFO_VENDOR_NAME:
    return makeTextProperty("Backhaul");
  case OL_PLATFORM_INFO_VERSION:
    return makeTextProperty(formatText("v{0}.{1}.{2}", OL_VERSION_MAJOR,
                                       OL_VERSION_MINOR, OL_VERSION_PATCH));
  case OL_PLATFORM_INFO_BACKEND:
    return makeProperty<ol_platform_backend_t>(
        IsHost ? OL_PLATFORM_BACKEND_HOST : OL_PLATFORM_BACKEND_CUDA);
  default:
    return refuseEnumerator(Name, "ol_platform_info_t");
  }
}

static Expected<PropertyTy> describeDetail(const GenericDeviceTy &Device,
                                           ol_device_info_t Name) {
  Expected<DeviceDetailsTy> Details = Device.queryDetails();
  if (!Details)
    return Details.takeError();
  auto [X, Y, Z] = Details->MaxThreads;
  switch (Name) {
  case OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE:
    return makeProperty<uint32_t>(Details->MaxThreadsPerBlock);
  case OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION:
    return makeProperty<ol_dimensions_t>({X, Y, Z});
  case OL_DEVICE_INFO_DRIVER_VERSION:
    return makeTextProperty(std::to_string(Details->DriverVersion));
  case OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION:
    return makeProperty<ol_dimensions_t>(
        {Details->MaxBlocks[0], Details->MaxBlocks[1], Details->MaxBlocks[2]});
  case OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY:
    return makeProperty<uint32_t>(Details->ClockKHz / 1000);
  case OL_DEVICE_INFO_MEMORY_CLOCK_RATE:
    return makeProperty<uint32_t>(Details->MemoryClockKHz / 1000);
  case OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE:
    return makeProperty<uint64_t>(Details->SharedMemoryPerBlock);
  default:
    return refuseEnumerator(Name, "ol_device_info_t");
  }
}

Expected<PropertyTy> describe(SessionTy &, ol_device_handle_t Handle,
                              ol_device_info_t Name) {
  const GenericDeviceTy &Device = *unwrap(Handle);
  const DeviceInfoTy &Info = Device.getInfo();
  bool IsHost = isHost(Device);
  switch (Name) {
  case OL_DEVICE_INFO_TYPE:
    return makeProperty<ol_device_type_t>(IsHost ? OL_DEVICE_TYPE_HOST
                                                 : OL_DEVICE_TYPE_GPU);
  case OL_DEVICE_INFO_PLATFORM:
    return makeProperty<ol_platform_handle_t>(wrap(&Device.getPlugin()));
  case OL_DEVICE_INFO_NAME:
  case OL_DEVICE_INFO_PRODUCT_NAME:
    return makeTextProperty(Info.Name);
  case OL_DEVICE_INFO_UID:
    return makeTextProperty(Info.Uid);
  case OL_DEVICE_INFO_VENDOR:
    return makeTextProperty(IsHost ? "Backhaul" : "NVIDIA");
  case OL_DEVICE_INFO_VENDOR_ID:
    return makeProperty<uint32_t>(IsHost ? 0 : NVIDIAVendorId);
  case OL_DEVICE_INFO_MAX_WORK_SIZE:
    return makeProperty<uint32_t>(IsHost ? 1 : UINT32_MAX);
  case OL_DEVICE_INFO_NUM_COMPUTE_UNITS:
    return makeProperty<uint32_t>(Info.NumMultiprocessors);
  case OL_DEVICE_INFO_ADDRESS_BITS:
    return makeProperty<uint32_t>(sizeof(void *) * CHAR_BIT);
  case OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE:
  case OL_DEVICE_INFO_GLOBAL_MEM_SIZE:
    return makeProperty<uint64_t>(Info.MemorySize);
  case OL_DEVICE_INFO_SINGLE_FP_CONFIG:
  case OL_DEVICE_INFO_DOUBLE_FP_CONFIG:
    return makeProperty<ol_device_fp_capability_flags_t>(IEEEArithmetic);
  case OL_DEVICE_INFO_HALF_FP_CONFIG:
  case OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF:
    return makeProperty<uint32_t>(0);
  case OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR:
  case OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT:
  case OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT:
  case OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG:
  case OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT:
  case OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE:
    return makeProperty<uint32_t>(1);
  default:
    return describeDetail(Device, Name);
  }
}

} // namespace backhaul::liboffload
