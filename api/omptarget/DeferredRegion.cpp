//===- DeferredRegion.cpp - target nowait ---------------------------------===//

#include "api/omptarget/DeferredRegion.h"

#include "api/omptarget/Failure.h"
#include "api/omptarget/Lifetime.h"

#include <thread>

namespace backhaul::omptarget {

/// As many as a GPU can run at once. Further tasks wait for their kernels.
static constexpr unsigned MaxDeferred = 128;
static_assert(MaxDeferred < GenericDeviceTy::NumReservedStreams);

/// A trip through libomp's queues costs more than a short kernel, so a task
/// that has the device to itself waits this long first.
static constexpr DurationTy ShortKernelTime = std::chrono::microseconds(30);

namespace {
struct DeferredRegionTy {
  std::unique_ptr<TargetRegionTy> Region;
  ClockTy::time_point Start;
};
} // namespace

void **findTaskHandle(const TargetRegionTy &Region) {
  if (!canLibompResumeTasks() || Region.needsLauncher() ||
      Region.getDevice().NumDeferred >= MaxDeferred)
    return nullptr;
  int32_t Thread = __kmpc_global_thread_num(nullptr);
  if (Thread < 0 || !__kmpc_omp_has_task_team(Thread))
    return nullptr;
  void **Handle = __kmpc_omp_get_target_async_handle_ptr(Thread);
  return Handle && !*Handle ? Handle : nullptr;
}

static bool tryFinish(TargetRegionTy &Region) {
  Expected<bool> IsDone = Region.query();
  if (IsDone && !*IsDone)
    return false;
  if (Error Err = IsDone ? Region.finish() : IsDone.takeError())
    die(Region.getDevice(), std::move(Err));
  return true;
}

void deferRegion(std::unique_ptr<TargetRegionTy> Region, void **Handle) {
  std::atomic<unsigned> &NumDeferred = Region->getDevice().NumDeferred;
  // The first query also sends whatever the stream has held back.
  auto IsFinished = [&] { return tryFinish(*Region); };
  if (NumDeferred++ == 0 ? waitUntil(IsFinished, ShortKernelTime)
                         : IsFinished())
    --NumDeferred;
  else
    *Handle = new DeferredRegionTy{std::move(Region), ClockTy::now()};
}

BACKHAUL_EXPORT void __tgt_target_nowait_query(void **Handle) {
  auto *Deferred = static_cast<DeferredRegionTy *>(Handle ? *Handle : nullptr);
  if (!Deferred)
    return;
  if (tryFinish(*Deferred->Region)) {
    --Deferred->Region->getDevice().NumDeferred;
    delete Deferred;
    *Handle = nullptr;
  } else if (DurationTy Age = ClockTy::now() - Deferred->Start;
             Age > BackoffTy::SpinTime) {
    std::this_thread::sleep_for(
        BackoffTy::napAfter(Age) /
        Deferred->Region->getDevice().NumDeferred.load());
  }
}

} // namespace backhaul::omptarget
