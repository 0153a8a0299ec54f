//===- ABI.h - What clang and libomp expect ---------------------*- C++ -*-===//
//
// The layouts are fixed by the output of clang 19 and 22, and by their device
// runtimes.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_ABI_ABI_H
#define BACKHAUL_ABI_ABI_H

#include "common/support/Support.h"

#include "llvm/Frontend/OpenMP/OMPConstants.h"

namespace backhaul::omptarget {

/// The remedy for any other ABI.
constexpr StringRef UseKnownCompiler = "build it with clang 19 or 22";

/// libomp's ident_t.
struct IdentTy {
  int32_t Reserved[4];
  const char *Source;
};

inline const char *getSource(const IdentTy *Ident) {
  return Ident ? Ident->Source : nullptr;
}

/// __tgt_offload_entry, up to clang 19.
struct OffloadEntryTy {
  enum FlagsTy : uint32_t {
    Indirect = 0x8,
    Requires = 0x10,
    VirtualTable = 0x20
  };

  void *Address;
  const char *Name;
  /// Zero for a kernel.
  uint64_t Size;
  uint32_t Flags;
  uint32_t Data;
};
static_assert(sizeof(OffloadEntryTy) == 32);

/// The same since clang 20.
struct VersionedEntryTy {
  static constexpr uint16_t KnownVersion = 1;
  /// CUDA and HIP put their entries in the same table.
  static constexpr uint16_t OpenMPKind = 1;

  uint64_t Zero;
  uint16_t Version;
  uint16_t Kind;
  uint32_t Flags;
  void *Address;
  const char *Name;
  uint64_t Size;
  uint64_t Data;
  void *Auxiliary;
};
static_assert(sizeof(VersionedEntryTy) == 56);

constexpr uint32_t RequiresUnifiedSharedMemory = 0x8;

/// __tgt_device_image.
struct ImageDescriptorTy {
  const char *Begin;
  const char *End;
  const OffloadEntryTy *EntriesBegin;
  const OffloadEntryTy *EntriesEnd;
};

/// __tgt_bin_desc.
struct BinaryDescriptorTy {
  int32_t NumImages;
  const ImageDescriptorTy *Images;
  const OffloadEntryTy *EntriesBegin;
  const OffloadEntryTy *EntriesEnd;
};

/// What clang passes for a construct that has no device clause.
constexpr int64_t DefaultDevice = -1;
/// omp_initial_device, which names the host in a routine's argument.
constexpr int InitialDevice = -1;

using MapFlags = llvm::omp::OpenMPOffloadMappingFlags;

/// OMP_MAP_ATTACH, which LLVM 19's header lacks. The item's base is the address
/// of a pointer or of a Fortran descriptor, its size is theirs, and it begins
/// in the pointee.
constexpr auto AttachFlag = static_cast<MapFlags>(0x4000);

/// A user-defined mapper. It calls __tgt_push_mapper_component with \p Handle.
using MapperTy = void (*)(void *Handle, void *Base, void *Begin, int64_t Size,
                          int64_t Type, const char *Name);

/// A construct's list items, as parallel arrays. The last two may be null.
struct MapArraysTy {
  uint32_t Count;
  void **Bases;
  void **Begins;
  const int64_t *Sizes;
  const int64_t *Types;
  const char *const *Names;
  const MapperTy *Mappers;
};

/// One dimension of a strided item. The last one is the element.
struct DimensionTy {
  uint64_t Offset;
  uint64_t Count;
  uint64_t Stride;
};

/// A CUDA kernel's parameters, as a structure.
struct FlatParametersTy {
  size_t Size;
  const char *Data;
};

struct KernelArgumentsTy {
  static constexpr uint32_t NewestVersion = 3;
  static constexpr uint64_t NoWaitFlag = 1;
  /// There are no items, and Begins leads to a FlatParametersTy.
  static constexpr uint64_t FlatFlag = 2;

  MapArraysTy getMaps() const {
    return {NumItems, Bases, Begins, Sizes, Types, Names, Mappers};
  }

  uint32_t Version;
  uint32_t NumItems;
  void **Bases;
  void **Begins;
  const int64_t *Sizes;
  const int64_t *Types;
  const char *const *Names;
  const MapperTy *Mappers;
  uint64_t TripCount;
  uint64_t Flags;
  /// Zero leaves the choice open; -1 teams means no teams construct.
  int32_t Teams[3];
  int32_t Threads[3];
  uint32_t DynamicSharedMemory;
};
static_assert(sizeof(KernelArgumentsTy) == 104);

/// The SPMD mode in which each thread runs one iteration and no loop.
constexpr uint8_t NoLoopMode = 6;

/// The start of the device global <kernel>_kernel_environment.
struct KernelConfigurationTy {
  uint8_t UsesGenericStateMachine;
  uint8_t MayNestParallelism;
  /// llvm::omp::OMPTgtExecModeFlags, or zero for a bare kernel.
  uint8_t Mode;
  int32_t MinThreads;
  int32_t MaxThreads;
  int32_t MinTeams;
  int32_t MaxTeams;
  int32_t ReductionElementSize;
  int32_t ReductionLength;
};
static_assert(sizeof(KernelConfigurationTy) == 28);

/// What the hidden first argument of a kernel with a team reduction points to.
struct LaunchEnvironmentTy {
  uint32_t ReductionCounters[2];
  void *ReductionBuffer;
};

/// The device runtime bisects a table of these.
struct IndirectCallTy {
  void *Host;
  void *Device;
};

/// The device global __omp_rtl_device_environment.
struct DeviceEnvironmentTy {
  uint32_t DebugKind;
  uint32_t NumDevices;
  uint32_t DeviceNumber;
  uint32_t DynamicSharedMemory;
  uint64_t ClockFrequency;
  void *IndirectCalls;
  uint64_t NumIndirectCalls;
  uint64_t ResidentWarps;
};
static_assert(sizeof(DeviceEnvironmentTy) == 48);

/// libomp's kmp_depend_info.
struct DependenceTy {
  enum KindTy : uint8_t {
    In = 0x1,
    InOut = 0x3,
    MutuallyExclusive = 0x4,
    AllMemory = 0x80
  };

  bool isOnAllMemory() const { return Kind == AllMemory || Address == -1; }

  /// Zero for none, unless it is on all memory.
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
  /// This tells OMPT tools that it is a target task.
  static constexpr int32_t TargetFlag = 1 << 25;

  void *Shareds;
  RoutineTy Body;
  int32_t Part;
  RoutineTy Destructors;
  void *Priority;
};

enum class OffloadPolicyTy : uint8_t { Disabled, Default, Mandatory };

/// The body of a parallel region. Its further parameters are the size of a
/// pointer each.
using MicrotaskTy = void (*)(int32_t *Thread, int32_t *ThreadInTeam, ...);
using ForkTy = void (*)(const IdentTy *, int32_t NumArguments, MicrotaskTy,
                        ...);

extern "C" {
void __kmpc_fork_call(const IdentTy *, int32_t NumArguments, MicrotaskTy, ...);
void __kmpc_fork_teams(const IdentTy *, int32_t NumArguments, MicrotaskTy, ...);
int __kmp_invoke_microtask(MicrotaskTy, int Thread, int ThreadInTeam,
                           int NumArguments, void **Arguments, void **Frame);
int __kmpc_get_target_offload();
int32_t __kmpc_global_thread_num(const IdentTy *);
void __kmpc_barrier(const IdentTy *, int32_t Thread);
void **__kmpc_omp_get_target_async_handle_ptr(int32_t Thread);
TaskTy *__kmpc_omp_task_alloc(const IdentTy *, int32_t Thread, int32_t Flags,
                              size_t TaskSize, size_t SharedsSize,
                              TaskTy::RoutineTy);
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

} // namespace backhaul::omptarget

#endif // BACKHAUL_ABI_ABI_H
