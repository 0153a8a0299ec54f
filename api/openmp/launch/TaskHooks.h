//===- TaskHooks.h - Taking target tasks from libomp ------------*- C++ -*-===//
//
// libomp would give target tasks to its hidden helper threads, which are in a
// team of their own. Barriers then miss the target tasks that other tasks have
// created, and exit drops the pending ones. So the runtime redirects the calls
// that create tasks, and runs target tasks on worker threads of its own.
//
// libomp still gets each target task, as an ordinary task with an empty body.
// This placeholder completes when the real task is done, and so stands for it
// in taskwait, taskgroups, barriers, and the dependences of host tasks.
//
// For example, in an implicit task:
//
//   #pragma omp task depend(out: X)                          // H
//   #pragma omp target nowait depend(in: X) depend(out: Y)   // A
//   #pragma omp target nowait depend(in: Y)                  // B
//   #pragma omp taskwait
//
// 1. submitTask() records in TaskGraphTy that a host task names X, and passes H
//    on to libomp.
// 2. allocateTargetTask() creates A and its placeholder. Because of X,
//    submitTask() gives libomp one more empty task, which depends on X and
//    allows A to start once H is done.
// 3. No host task names Y, so B only gets an edge from A in the graph.
// 4. After H, a worker runs A's body, which launches the kernel. The workers
//    poll for the kernel's end, unmap A's items, and start B. None of that
//    needs the encountering thread to reach a scheduling point.
// 5. libomp runs each placeholder when its dependences are met. If the real
//    task is not done yet, the placeholder is detached, and the worker that
//    finishes the task fulfills its event. taskwait returns after B is done.
//
// visitPlaceholder() has the cases in which a placeholder cannot be detached.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_API_OPENMP_LAUNCH_TASKHOOKS_H
#define BACKHAUL_API_OPENMP_LAUNCH_TASKHOOKS_H

#include "common/process/Libomp.h"

namespace backhaul::omptarget {

/// Redirects the calls by which \p Object creates tasks to the runtime. Call
/// this before any of the object's code can create a target task.
Error takeTargetTasksOf(const LoadedObjectTy &Object);

/// The replacements for __kmpc_omp_target_task_alloc and
/// __kmpc_omp_task_with_deps. Host tasks pass through submitTask() too.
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
