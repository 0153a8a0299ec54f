//===- CopyRoutines.cpp - Routines that copy and fill memory --------------===//

#include "api/openmp/Failure.h"
#include "api/openmp/entry/MemoryCopy.h"
#include "api/openmp/entry/Routine.h"
#include "api/openmp/launch/TaskHooks.h"

#include <cstring>
#include <omp.h>

namespace backhaul::omptarget {

/// Runs \p Work in a target task that has the given dependences.
static void spawnTask(RoutineTy Routine, ArrayRef<omp_depend_t> Objects,
                      unique_function<Error()> Work) {
  struct JobTy {
    RoutineTy Routine;
    unique_function<Error()> Work;
  };
  auto Run = [](int32_t, TaskTy *Task) {
    std::unique_ptr<JobTy> Job(*static_cast<JobTy **>(Task->Shareds));
    AdmissionTy Admission = AdmissionTy::demand(Job->Routine.Name);
    // The routine has already returned, so an error can only be fatal.
    if (Error Err = observe(Job->Routine, Job->Work))
      die(prefixError(Job->Routine.Name, std::move(Err)));
    return 0;
  };

  SmallVector<DependenceTy> Dependences;
  for (omp_depend_t Object : Objects)
    Dependences.push_back(*static_cast<const DependenceTy *>(Object));
  int32_t Thread = __kmpc_global_thread_num(nullptr);
  TaskTy *Task =
      allocateTargetTask(nullptr, Thread, /*Flags=*/0, sizeof(TaskTy),
                         sizeof(JobTy *), Run, DefaultDevice);
  *static_cast<JobTy **>(Task->Shareds) = new JobTy{Routine, std::move(Work)};
  submitTask(nullptr, Thread, Task, static_cast<int32_t>(Dependences.size()),
             Dependences.data(), 0, nullptr);
}

/// Runs \p Work as a target task. \p Check runs at once, so that the routine
/// can still return failure for an invalid argument.
static bool runAsTask(RoutineTy Routine, int NumObjects,
                      const omp_depend_t *Objects, function_ref<Error()> Check,
                      unique_function<Error()> Work) {
  bool IsValid = runRoutine(Routine, [&] {
    return NumObjects < 0 || (NumObjects && !Objects)
               ? makeError("the list of {0} depend objects is not valid",
                           NumObjects)
               : Check();
  });
  if (IsValid)
    spawnTask(Routine, {Objects, static_cast<size_t>(NumObjects)},
              std::move(Work));
  return IsValid;
}

static int copyNow(RoutineTy Routine, Expected<MemoryCopyTy> Copy) {
  if (!reportRoutine(Routine.Name, Copy.takeError()))
    return RoutineFailed;
  bool IsDone = runRoutine(
      Routine, [&] { return Copy->run(); },
      [&](const reverse::CurrentCallTy &Call) {
        return Copy->runThroughCaller(Call);
      });
  return IsDone ? 0 : RoutineFailed;
}

static int copyLater(RoutineTy Routine, Expected<MemoryCopyTy> Copy,
                     int NumObjects, const omp_depend_t *Objects) {
  if (!reportRoutine(Routine.Name, Copy.takeError()))
    return RoutineFailed;
  bool IsQueued = runAsTask(
      Routine, NumObjects, Objects, [&] { return Copy->checkDevices(); },
      [Copy = *Copy] { return Copy.run(); });
  return IsQueued ? 0 : RoutineFailed;
}

BACKHAUL_EXPORT int omp_target_memcpy(void *To, const void *From, size_t Size,
                                      size_t ToOffset, size_t FromOffset,
                                      int ToDevice, int FromDevice) {
  return copyNow(__func__, MemoryCopyTy::ofRange(To, ToDevice, ToOffset, From,
                                                 FromDevice, FromOffset, Size));
}

BACKHAUL_EXPORT int omp_target_memcpy_async(void *To, const void *From,
                                            size_t Size, size_t ToOffset,
                                            size_t FromOffset, int ToDevice,
                                            int FromDevice, int NumObjects,
                                            omp_depend_t *Objects) {
  return copyLater(__func__,
                   MemoryCopyTy::ofRange(To, ToDevice, ToOffset, From,
                                         FromDevice, FromOffset, Size),
                   NumObjects, Objects);
}

BACKHAUL_EXPORT int
omp_target_memcpy_rect(void *To, const void *From, size_t ElementSize,
                       int NumDimensions, const size_t *Volume,
                       const size_t *ToOffsets, const size_t *FromOffsets,
                       const size_t *ToExtents, const size_t *FromExtents,
                       int ToDevice, int FromDevice) {
  if (!To && !From)
    return MemoryCopyTy::MaxDimensions;
  return copyNow(__func__, MemoryCopyTy::ofBox(
                               {To, ToDevice, ToOffsets, ToExtents},
                               {From, FromDevice, FromOffsets, FromExtents},
                               ElementSize, NumDimensions, Volume));
}

BACKHAUL_EXPORT int omp_target_memcpy_rect_async(
    void *To, const void *From, size_t ElementSize, int NumDimensions,
    const size_t *Volume, const size_t *ToOffsets, const size_t *FromOffsets,
    const size_t *ToExtents, const size_t *FromExtents, int ToDevice,
    int FromDevice, int NumObjects, omp_depend_t *Objects) {
  if (!To && !From)
    return MemoryCopyTy::MaxDimensions;
  return copyLater(
      __func__,
      MemoryCopyTy::ofBox({To, ToDevice, ToOffsets, ToExtents},
                          {From, FromDevice, FromOffsets, FromExtents},
                          ElementSize, NumDimensions, Volume),
      NumObjects, Objects);
}

static Error checkFill(void *Pointer, size_t Size, int Number) {
  return Size && !Pointer ? makeError("the pointer is null")
                          : findDevice(Number).takeError();
}

static Error fill(void *Pointer, int Value, size_t Size, int Number) {
  if (Error Err = checkFill(Pointer, Size, Number); Err || !Size)
    return Err;
  Expected<DeviceTy *> Device = startDevice(Number);
  if (!Device)
    return Device.takeError();
  if (!*Device) {
    std::memset(Pointer, Value, Size);
    return Error::success();
  }
  DataOperationTy Operation({ompt_target_data_transfer_to_device, nullptr,
                             DataOperationTy::Host, Pointer, Number, Size});
  return (*Device)->getGeneric().runOnStream([&](GenericStreamTy &Stream) {
    return Stream.fill(Pointer, Value, Size);
  });
}

BACKHAUL_EXPORT void *omp_target_memset(void *Pointer, int Value, size_t Size,
                                        int Device) {
  return runRoutine(__func__,
                    [&] { return fill(Pointer, Value, Size, Device); })
             ? Pointer
             : nullptr;
}

BACKHAUL_EXPORT void *omp_target_memset_async(void *Pointer, int Value,
                                              size_t Size, int Device,
                                              int NumObjects,
                                              omp_depend_t *Objects) {
  bool IsQueued = runAsTask(
      __func__, NumObjects, Objects,
      [&] { return checkFill(Pointer, Size, Device); },
      [=] { return fill(Pointer, Value, Size, Device); });
  return IsQueued ? Pointer : nullptr;
}

} // namespace backhaul::omptarget
