//===- InitialTask.cpp - Running a CPU kernel as the main thread ----------===//

#include "api/openmp/InitialTask.h"

#include "api/openmp/LibompThread.h"
#include "common/process/Libomp.h"
#include "common/support/Threads.h"

#include <omp.h>

namespace backhaul::omptarget {

namespace {
/// The control variables that a kernel can read and that the host can change.
struct ControlsTy {
  static ControlsTy ofThisTask() {
    ControlsTy Controls = {omp_get_max_threads(), omp_get_dynamic(),
                           omp_get_max_active_levels()};
    omp_get_schedule(&Controls.Schedule, &Controls.Chunk);
    return Controls;
  }
  bool operator==(const ControlsTy &) const = default;

  int NumThreads;
  int IsDynamic;
  int MaxActiveLevels;
  omp_sched_t Schedule = {};
  int Chunk = 0;
};
} // namespace

/// Returns the control variables that a new thread starts with, or nothing if a
/// kernel cannot run inline with libomp's settings.
static std::optional<ControlsTy> findInitialControls() {
  std::optional<ControlsTy> Controls;
  bool AreThreadsBound = false;
  // libomp forgets a thread that has ended, so this one does not count towards
  // oversubscription.
  llvm::consumeError(runOnNewThread("backhaul-probe", [&] {
    AreThreadsBound = omp_get_proc_bind() != omp_proc_bind_false;
    if (isLibompThreadInStorage())
      Controls = ControlsTy::ofThisTask();
  }));
  // libomp sets a thread's affinity in the first call that needs it. Unless the
  // user has asked for that, it must not undo the program's own choice.
  if (Controls && !AreThreadsBound)
    keepingAffinity([] { omp_get_max_threads(); });
  return Controls;
}

static bool mayHaveThreadPrivate(const LoadedObjectTy &Object) {
  if (Object.getKey() == getLibomp().getKey() ||
      Object.getKey() == LoadedObjectTy::defining(runUnderInitialTask).getKey())
    return false;
  bool UsesOpenMP =
      Object.needs([](StringRef Name) { return Name.contains("omp"); }) ||
      Object.imports([](StringRef Name) { return Name.starts_with("__kmp"); });
  return UsesOpenMP &&
         (Object.getThreadStorage().Size || Object.imports([](StringRef Name) {
           return Name.starts_with("__kmpc_threadprivate");
         }));
}

/// Threadprivate variables keep their values only while the host keeps its
/// workers. A kernel with a smaller team would release some of them, and
/// another thread's team could then take them.
static bool mustHostKeepItsWorkers() {
  static bool IsFound = false;
  static std::atomic<uint64_t> NumChecked = 0;
  if (!IsFound)
    LoadedObjectTy::forEachNew(NumChecked, [](const LoadedObjectTy &Object) {
      IsFound |= mayHaveThreadPrivate(Object);
    });
  return IsFound;
}

// Only the main thread gets past the first test, so the static variables of
// this file need no lock.
bool runUnderInitialTask(function_ref<void()> Kernel) {
  if (!isMainThread())
    return false;
  // This registers the thread with libomp, which the next call does not do.
  __kmpc_global_thread_num(nullptr);
  // Every task has a parent, except for the one that a thread runs outside all
  // constructs.
  if (__kmpc_get_parent_taskid() || mustHostKeepItsWorkers())
    return false;
  static const std::optional<ControlsTy> Initial = findInitialControls();
  if (!Initial || ControlsTy::ofThisTask() != *Initial)
    return false;

  bool IsAlone = false;
  runInOwnTask([&](int32_t Thread) {
    // Without a task team, the host has no unfinished task that a barrier in
    // the kernel could disturb.
    IsAlone = !__kmpc_omp_has_task_team(Thread);
    if (IsAlone)
      Kernel();
  });
  return IsAlone;
}

} // namespace backhaul::omptarget
