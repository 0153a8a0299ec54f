//===- OMPT.cpp - The callbacks of an OMPT tool ---------------------------===//
//
// If a tool registers the external monitoring interface (EMI) variant of a
// callback, that variant is called at both ends of the event, and the plain
// callback is not called.
//
//===----------------------------------------------------------------------===//

#include "api/openmp/tools/OMPT.h"

#include "common/process/Libomp.h"

#include <mutex>

extern "C" void ompt_libomp_connect(
    ompt_start_tool_result_t *Library); // NOLINT(readability-identifier-naming)

namespace backhaul::omptarget::ompt {

// Entry points of libomp. They are set before HasTool.
static ompt_get_callback_t GetCallback;
static ompt_data_t *(*GetTaskData)();
static ompt_data_t *(*GetTargetTaskData)();

void connect() {
  auto Initialize = [](ompt_function_lookup_t LookUp, int, ompt_data_t *) {
    auto Find = [LookUp]<typename T>(T &Function, const char *Name) {
      return Function = reinterpret_cast<T>(LookUp(Name));
    };
    HasTool = Find(GetCallback, "ompt_get_callback") &&
              Find(GetTaskData, "ompt_get_task_data") &&
              Find(GetTargetTaskData, "ompt_get_target_task_data");
    return 1;
  };
  static ompt_start_tool_result_t Library = {
      Initialize, [](ompt_data_t *) { HasTool = false; }, {}};
  static std::once_flag Once;
  std::call_once(Once, ompt_libomp_connect, &Library);
}

/// Looks the callback up for each event, since a tool may change its callbacks
/// while it runs.
static ompt_callback_t findCallback(ompt_callbacks_t Event) {
  ompt_callback_t Callback = nullptr;
  return hasTool() && GetCallback(Event, &Callback) ? Callback : nullptr;
}

#define CALLBACK(Event)                                                        \
  reinterpret_cast<ompt_callback_##Event##_t>(                                 \
      findCallback(ompt_callback_##Event))

static ompt_id_t makeId() {
  static std::atomic<ompt_id_t> Last = 0;
  return ++Last;
}

void reportConstruct(ompt_scope_endpoint_t Endpoint, RegionTy &Region,
                     ompt_target_t Kind, int Device) {
  if (Endpoint == ompt_scope_begin) {
    // libomp has no task data for a thread that it does not know, so register
    // this thread first.
    __kmpc_global_thread_num(nullptr);
    Region.Task = GetTaskData();
    Region.TargetTask = GetTargetTaskData();
    Region.Id = makeId();
  }
  if (auto Callback = CALLBACK(target_emi))
    Callback(Kind, Endpoint, Device, Region.Task, Region.TargetTask,
             &Region.Data, Region.Code);
  else if (auto Plain = CALLBACK(target))
    Plain(Kind, Endpoint, Device, Region.Task, Region.Id, Region.Code);
}

void reportDataOperation(ompt_scope_endpoint_t Endpoint, RegionTy &Region,
                         ompt_id_t &Id, const OperationRecordTy &Operation) {
  auto [Kind, Source, SourceDevice, Destination, DestinationDevice, Size] =
      Operation;
  auto *From = const_cast<void *>(Source);
  auto *To = const_cast<void *>(Destination);
  // The plain callback is called once, at the beginning. For an allocation it
  // is called at the end, when the address is known.
  bool IsPlainDue =
      (Endpoint == ompt_scope_end) == (Kind == ompt_target_data_alloc);
  if (auto Callback = CALLBACK(target_data_op_emi))
    Callback(Endpoint, Region.TargetTask, &Region.Data, &Id, Kind, From,
             SourceDevice, To, DestinationDevice, Size, Region.Code);
  else if (auto Plain = CALLBACK(target_data_op); Plain && IsPlainDue)
    Plain(Region.Id, makeId(), Kind, From, SourceDevice, To, DestinationDevice,
          Size, Region.Code);
}

void reportSubmission(ompt_scope_endpoint_t Endpoint, RegionTy &Region,
                      ompt_id_t &Id, unsigned NumTeams) {
  if (auto Callback = CALLBACK(target_submit_emi))
    Callback(Endpoint, &Region.Data, &Id, NumTeams);
  else if (auto Plain = CALLBACK(target_submit);
           Plain && Endpoint == ompt_scope_begin)
    Plain(Region.Id, makeId(), NumTeams);
}

bool watchesData() { return CALLBACK(target_data_op_emi); }

void reportDeviceStart(int Device, const char *Type, void *Handle) {
  // Device tracing is not supported. Tools call the look-up function without a
  // null check, so pass one that finds nothing.
  auto LookUp = [](const char *) -> ompt_interface_fn_t { return nullptr; };
  if (auto Callback = CALLBACK(device_initialize))
    Callback(Device, Type, Handle, LookUp, nullptr);
}

void reportDeviceEnd(int Device) {
  if (auto Callback = CALLBACK(device_finalize))
    Callback(Device);
}

uint64_t reportLoad(int Device, StringRef Image) {
  ompt_id_t Module = makeId();
  if (auto Callback = CALLBACK(device_load))
    Callback(Device, nullptr, -1, nullptr, Image.size(),
             const_cast<char *>(Image.data()), nullptr, Module);
  return Module;
}

bool readsImages() { return CALLBACK(device_load); }

void reportUnload(int Device, uint64_t Module) {
  if (auto Callback = CALLBACK(device_unload); Callback && Module)
    Callback(Device, Module);
}

} // namespace backhaul::omptarget::ompt
