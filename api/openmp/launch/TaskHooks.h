//===- TaskHooks.h - Taking target tasks from libomp ------------*- C++ -*-===//
//
// libomp would give target tasks to its hidden helper threads, which are in a
// team of their own. Barriers then miss the tasks that other tasks have made,
// and exit drops what is pending. So the runtime redirects the calls that make
// the tasks, and runs the tasks on threads of its own.
//
// libomp still gets each task, as an ordinary one with an empty body. This
// placeholder completes when the real task is done, and so stands for it in
// taskwait, taskgroups, barriers, and the dependences of host tasks.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_API_OPENMP_LAUNCH_TASKHOOKS_H
#define BACKHAUL_API_OPENMP_LAUNCH_TASKHOOKS_H

#include "common/process/Libomp.h"

namespace backhaul::omptarget {

/// Has the target tasks that \p Object creates come to the runtime. Call it
/// before any of the object's code can create one.
Error takeTargetTasksOf(const LoadedObjectTy &Object);

/// What clang's code for a target task calls from then on.
TaskTy *allocateTargetTask(const IdentTy *Location, int32_t Thread,
                           int32_t Flags, size_t TaskSize, size_t SharedsSize,
                           TaskTy::RoutineTy Body, int64_t Device);
int32_t submitTask(const IdentTy *Location, int32_t Thread, TaskTy *Record,
                   int32_t NumDependences, DependenceTy *Dependences,
                   int32_t NumUnaliased, DependenceTy *Unaliased);

/// Waits for all tasks that this thread has created outside parallel regions,
/// if any of them was a target task.
void awaitTasksOfThread();

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_LAUNCH_TASKHOOKS_H
