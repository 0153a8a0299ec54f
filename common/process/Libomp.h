//===- Libomp.h - The host's OpenMP runtime ---------------------*- C++ -*-===//
//
// Declares the libomp types and entry points that Backhaul uses. Most are ones
// that clang's generated code uses too, and libomp exports all of them. The
// runtime does not link libomp, so each function that it calls must also be
// listed in api/openmp/LibompImports.def.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMMON_PROCESS_LIBOMP_H
#define BACKHAUL_COMMON_PROCESS_LIBOMP_H

#include "abi/Constructs.h"
#include "common/process/LoadedObject.h"

namespace backhaul {

/// libomp's kmp_depend_info.
struct DependenceTy {
  enum KindTy : uint8_t {
    In = 0x1,
    InOut = 0x3,
    MutuallyExclusive = 0x4,
    AllMemory = 0x80
  };

  bool isOnAllMemory() const { return Kind == AllMemory || Address == -1; }

  /// Zero means no dependence, unless Kind is AllMemory.
  intptr_t Address;
  size_t Size;
  KindTy Kind;
};

/// libomp's kmp_task_t.
struct TaskTy {
  using RoutineTy = int32_t (*)(int32_t Thread, TaskTy *Task);

  static constexpr int32_t TiedFlag = 0x1;
  /// The thread that makes the task ready runs it, instead of queuing it.
  static constexpr int32_t RunAtOnceFlag = 0x4;
  static constexpr int32_t DestructorsFlag = 0x8;
  static constexpr int32_t DetachableFlag = 0x40;
  /// Tells OMPT tools that the task is a target task.
  static constexpr int32_t TargetFlag = 1 << 25;

  void *Shareds;
  RoutineTy Body;
  int32_t Part;
  RoutineTy Destructors;
  void *Priority;
};

enum class OffloadPolicyTy : uint8_t { Disabled, Default, Mandatory };

/// The outlined body of a parallel region. Each variadic parameter is
/// pointer-sized.
using MicrotaskTy = void (*)(int32_t *Thread, int32_t *ThreadInTeam, ...);
using ForkTy = void (*)(const IdentTy *, int32_t NumArguments, MicrotaskTy,
                        ...);

extern "C" {
void __kmpc_fork_call(const IdentTy *, int32_t NumArguments, MicrotaskTy, ...);
void __kmpc_fork_teams(const IdentTy *, int32_t NumArguments, MicrotaskTy, ...);
int __kmp_invoke_microtask(MicrotaskTy, int Thread, int ThreadInTeam,
                           int NumArguments, void **Arguments, void **Frame);
uint64_t __kmpc_get_parent_taskid();
int __kmpc_get_target_offload();
int32_t __kmpc_global_thread_num(const IdentTy *);
void __kmpc_set_thread_limit(const IdentTy *, int32_t Thread, int32_t Limit);
void __kmpc_barrier(const IdentTy *, int32_t Thread);
void **__kmpc_omp_get_target_async_handle_ptr(int32_t Thread);
bool __kmpc_omp_has_task_team(int32_t Thread);
TaskTy *__kmpc_omp_task_alloc(const IdentTy *, int32_t Thread, int32_t Flags,
                              size_t TaskSize, size_t SharedsSize,
                              TaskTy::RoutineTy);
void __kmpc_omp_task_begin_if0(const IdentTy *, int32_t Thread, TaskTy *);
void __kmpc_omp_task_complete_if0(const IdentTy *, int32_t Thread, TaskTy *);
void *__kmpc_task_allow_completion_event(const IdentTy *, int32_t Thread,
                                         TaskTy *);
int32_t __kmpc_omp_taskyield(const IdentTy *, int32_t Thread, int32_t Part);
int32_t __kmpc_omp_task(const IdentTy *, int32_t Thread, TaskTy *);
int32_t __kmpc_omp_task_with_deps(const IdentTy *, int32_t Thread, TaskTy *,
                                  int32_t NumDependences, DependenceTy *,
                                  int32_t NumUnaliased, DependenceTy *);
void __kmpc_omp_wait_deps(const IdentTy *, int32_t Thread,
                          int32_t NumDependences, DependenceTy *,
                          int32_t NumUnaliased, DependenceTy *);
}

inline OffloadPolicyTy getOffloadPolicy() {
  return static_cast<OffloadPolicyTy>(__kmpc_get_target_offload());
}

/// Calls \p Work, with libomp's number for this thread, in an undeferred task.
/// The task has its own copy of the control variables.
inline void runInOwnTask(function_ref<void(int32_t Thread)> Work) {
  int32_t Thread = __kmpc_global_thread_num(nullptr);
  TaskTy *Task = __kmpc_omp_task_alloc(nullptr, Thread, TaskTy::TiedFlag,
                                       sizeof(TaskTy), 0, nullptr);
  __kmpc_omp_task_begin_if0(nullptr, Thread, Task);
  Work(Thread);
  __kmpc_omp_task_complete_if0(nullptr, Thread, Task);
}

/// Returns the libomp that the runtime calls. The first call chooses it, under
/// the loader's lock.
LoadedObjectTy getLibomp();

/// Runs libomp's destructors, which the runtime takes from the loader when it
/// chooses libomp. Does nothing if it never has.
void runLibompDestructors();

} // namespace backhaul

#endif // BACKHAUL_COMMON_PROCESS_LIBOMP_H
