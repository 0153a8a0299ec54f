//===- Routines.cpp - The routines of <omp.h> -----------------------------===//
//
// Routines that OpenMP allows only on the host, such as omp_target_alloc, are
// left out, so a kernel that calls one does not link.
//
//===----------------------------------------------------------------------===//

#include "device-runtime/gpu/State.h"

namespace backhaul::device {

// Teams and threads.

BACKHAUL_ENTRY int omp_get_team_num() { return hardware::blockId(); }
BACKHAUL_ENTRY int omp_get_num_teams() { return hardware::gridSize(); }
BACKHAUL_ENTRY int omp_get_thread_num() { return currentTask().Team.Rank; }
BACKHAUL_ENTRY int omp_get_num_threads() { return currentTask().Team.Size; }
BACKHAUL_ENTRY int omp_get_thread_limit() { return hardware::blockSize(); }
BACKHAUL_ENTRY int omp_get_num_procs() { return hardware::blockSize(); }
BACKHAUL_ENTRY int omp_get_level() { return currentTask().Level; }
BACKHAUL_ENTRY int omp_get_active_level() {
  return currentTask().ActiveLevel != 0;
}
BACKHAUL_ENTRY int omp_in_parallel() { return omp_get_active_level(); }
BACKHAUL_ENTRY int omp_in_final() { return currentTask().IsFinal; }
BACKHAUL_ENTRY int omp_in_explicit_task() { return currentTask().IsExplicit; }

BACKHAUL_ENTRY int omp_get_team_size(uint32_t Level) {
  const TaskTy &Task = currentTask();
  if (Level > Task.Level)
    return -1;
  return Level == Task.ActiveLevel ? Task.ActiveSize : 1;
}

BACKHAUL_ENTRY int omp_get_ancestor_thread_num(uint32_t Level) {
  int Size = omp_get_team_size(Level);
  return Size > 1 ? hardware::threadId() : Size < 0 ? -1 : 0;
}

// The control variables of a task.

BACKHAUL_ENTRY void omp_set_num_threads(int Count) {
  currentTask().Controls.NumThreads = max(Count, 1);
}
BACKHAUL_ENTRY int omp_get_max_threads() {
  uint32_t Count = currentTask().Controls.NumThreads;
  return Count ? Count : hardware::blockSize();
}

BACKHAUL_ENTRY int omp_get_supported_active_levels() { return 1; }
BACKHAUL_ENTRY int omp_get_max_active_levels() {
  return currentTask().Controls.MaxActiveLevels;
}
BACKHAUL_ENTRY void omp_set_max_active_levels(int Count) {
  if (Count >= 0)
    currentTask().Controls.MaxActiveLevels = min(Count, 1);
}
BACKHAUL_ENTRY int omp_get_nested() { return false; }
BACKHAUL_ENTRY void omp_set_nested(int IsNested) {
  if (IsNested)
    omp_set_max_active_levels(1);
}

BACKHAUL_ENTRY void omp_get_schedule(uint32_t &Kind, int &Chunk) {
  Kind = currentTask().Controls.Schedule;
  Chunk = currentTask().Controls.Chunk;
}
BACKHAUL_ENTRY void omp_set_schedule(uint32_t Kind, int Chunk) {
  bool IsStatic = (Kind & ~MonotonicSchedule) == StaticSchedule;
  currentTask().Controls.Schedule = Kind;
  currentTask().Controls.Chunk = max(Chunk, IsStatic ? 0 : 1);
}

// The runtime never adjusts the size of a team by itself, and has no places.

BACKHAUL_ENTRY void omp_set_dynamic(int) {}
BACKHAUL_ENTRY int omp_get_dynamic() { return false; }
BACKHAUL_ENTRY int omp_get_proc_bind() { return false; }
BACKHAUL_ENTRY int omp_get_num_places() { return 0; }
BACKHAUL_ENTRY int omp_get_place_num_procs(int) { return 0; }
BACKHAUL_ENTRY void omp_get_place_proc_ids(int, int *) {}
BACKHAUL_ENTRY int omp_get_place_num() { return -1; }
BACKHAUL_ENTRY int omp_get_partition_num_places() { return 0; }
BACKHAUL_ENTRY void omp_get_partition_place_nums(int *) {}

// The device.

BACKHAUL_ENTRY int omp_is_initial_device() { return false; }
BACKHAUL_ENTRY int omp_get_num_devices() {
  return __omp_rtl_device_environment.NumDevices;
}
BACKHAUL_ENTRY int omp_get_initial_device() { return omp_get_num_devices(); }
BACKHAUL_ENTRY int omp_get_device_num() {
  return __omp_rtl_device_environment.DeviceNumber;
}
// A kernel can start target regions on no other device.
BACKHAUL_ENTRY int omp_get_default_device() { return omp_get_device_num(); }
BACKHAUL_ENTRY void omp_set_default_device(int) {}

BACKHAUL_ENTRY int omp_get_cancellation() {
  return __backhaul_device_settings.IsCancellationEnabled;
}
BACKHAUL_ENTRY int omp_get_max_task_priority() {
  return __backhaul_device_settings.MaxTaskPriority;
}
BACKHAUL_ENTRY int omp_get_max_teams() {
  return __backhaul_device_settings.NumTeams;
}
BACKHAUL_ENTRY void omp_set_num_teams(int Count) {
  __backhaul_device_settings.NumTeams = Count;
}
BACKHAUL_ENTRY int omp_get_teams_thread_limit() {
  return __backhaul_device_settings.TeamsThreadLimit;
}
BACKHAUL_ENTRY void omp_set_teams_thread_limit(int Count) {
  __backhaul_device_settings.TeamsThreadLimit = Count;
}

BACKHAUL_ENTRY double omp_get_wtick() { return 1e-9; }
BACKHAUL_ENTRY double omp_get_wtime() {
  return hardware::nanoseconds() * omp_get_wtick();
}

BACKHAUL_ENTRY int omp_control_tool(int, int, void *) {
  constexpr int NoTool = -2;
  return NoTool;
}

BACKHAUL_ENTRY void *llvm_omp_target_dynamic_shared_alloc() {
  return hardware::dynamicSharedMemory();
}
BACKHAUL_ENTRY void *llvm_omp_get_dynamic_shared() {
  return hardware::dynamicSharedMemory();
}
BACKHAUL_ENTRY void *__kmpc_get_dynamic_shared() {
  return hardware::dynamicSharedMemory();
}

} // namespace backhaul::device
