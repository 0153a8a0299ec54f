//===- Interop.cpp - The interop construct --------------------------------===//
//
// The construct is never deferred, even with nowait.
//
//===----------------------------------------------------------------------===//

#include "api/openmp/Failure.h"
#include "api/openmp/entry/Admission.h"
#include "api/openmp/entry/InteropObject.h"

#include <omp.h>

namespace backhaul::omptarget {
namespace {

/// LLVM's interop_ctx_t.
struct InteropContextTy {
  /// The object is for a dispatch construct, and the runtime keeps owning it.
  static constexpr uint32_t ImplicitFlag = 1;

  uint32_t Version;
  uint32_t Flags;
  int32_t Thread;
};

/// LLVM's dep_pack_t.
struct DependencesTy {
  int32_t Count;
  int32_t NumUnaliased;
  DependenceTy *List;
  DependenceTy *Unaliased;
};

/// The interop objects of dispatch constructs. libomp 22 waits for them at each
/// task scheduling point, through __tgt_target_sync. Each object is used only
/// by the thread that created it.
struct ImplicitObjectsTy {
  std::mutex Lock;
  std::multimap<int32_t, InteropTy *> ByThread;
  /// Lets programs without such objects skip the lock at each scheduling point.
  std::atomic<bool> IsEmpty = true;
};

AdmissionTy beginConstruct(const IdentTy *Location, int32_t Thread,
                           const DependencesTy *After) {
  if (After && (After->Count > 0 || After->NumUnaliased > 0))
    __kmpc_omp_wait_deps(Location, Thread, After->Count, After->List,
                         After->NumUnaliased, After->Unaliased);
  return AdmissionTy::demand("an interop construct");
}

/// Every object has a stream, since clang says only `target` for an object that
/// is both `target` and `targetsync`.
InteropTy *create(DeviceTy &Device) {
  auto *Interop = new InteropTy{Device, nullptr};
  if (Error Err = Device.getGeneric().acquireStream().moveInto(Interop->Stream))
    die(Device, std::move(Err));
  return Interop;
}

SmallVector<InteropTy *> getImplicit(int32_t Thread) {
  auto &Objects = immortal<ImplicitObjectsTy>();
  std::lock_guard Guard(Objects.Lock);
  return llvm::to_vector(llvm::make_second_range(
      llvm::make_range(Objects.ByThread.equal_range(Thread))));
}

InteropTy *findOrCreateImplicit(int32_t Thread, DeviceTy &Device) {
  for (InteropTy *Interop : getImplicit(Thread))
    if (&Interop->Device == &Device)
      return Interop;
  InteropTy *Interop = create(Device);
  auto &Objects = immortal<ImplicitObjectsTy>();
  std::lock_guard Guard(Objects.Lock);
  Objects.ByThread.emplace(Thread, Interop);
  Objects.IsEmpty = false;
  return Interop;
}

void awaitForeignWork(InteropTy &Interop) {
  if (Error Err = Interop.Stream->synchronize())
    die(Interop.Device, std::move(Err));
  for (auto [Function, Data] : std::exchange(Interop.Callbacks, {}))
    Function(&Interop, Data);
}

/// As awaitForeignWork(), but does nothing if the device is lost, since its
/// work is then lost too.
void awaitRemainingWork(InteropTy &Interop) {
  if (!llvm::errorToBool(Interop.Device.getGeneric().checkUsable()))
    awaitForeignWork(Interop);
}

} // namespace

// Each device has only one foreign runtime, so the preferences are ignored.
BACKHAUL_EXPORT InteropTy *
__tgt_interop_get(const IdentTy *Location, int32_t /*Type*/, int64_t Number,
                  int32_t /*NumPreferences*/, const void * /*Preferences*/,
                  const InteropContextTy *Context, const DependencesTy *After) {
  auto Admission = beginConstruct(Location, Context->Thread, After);
  DeviceTy *Device = selectDevice(Number);
  if (!Device)
    return nullptr;
  return Context->Flags & InteropContextTy::ImplicitFlag
             ? findOrCreateImplicit(Context->Thread, *Device)
             : create(*Device);
}

BACKHAUL_EXPORT int __tgt_interop_use60(const IdentTy *Location,
                                        InteropTy *Interop,
                                        const InteropContextTy *Context,
                                        const DependencesTy *After) {
  auto Admission = beginConstruct(Location, Context->Thread, After);
  if (!Interop)
    return -1;
  awaitForeignWork(*Interop);
  return 0;
}

BACKHAUL_EXPORT int __tgt_interop_release(const IdentTy *Location,
                                          InteropTy *Interop,
                                          const InteropContextTy *Context,
                                          const DependencesTy *After) {
  auto Admission = beginConstruct(Location, Context->Thread, After);
  if (!Interop)
    return -1;
  awaitRemainingWork(*Interop);
  if (!llvm::is_contained(getImplicit(Context->Thread), Interop))
    delete Interop;
  return 0;
}

BACKHAUL_EXPORT void __tgt_target_sync(const IdentTy *Location,
                                       int32_t Thread) {
  if (immortal<ImplicitObjectsTy>().IsEmpty)
    return;
  for (InteropTy *Interop : getImplicit(Thread)) {
    AdmissionTy Admission = beginConstruct(Location, Thread, nullptr);
    awaitRemainingWork(*Interop);
  }
}

BACKHAUL_EXPORT int ompx_interop_add_completion_callback(
    InteropTy *Interop, void (*Function)(InteropTy *, void *), void *Data) {
  if (!Interop || !Function)
    return omp_irc_other;
  Interop->Callbacks.push_back({Function, Data});
  return omp_irc_success;
}

// The entry points that clang emits. They forward to those above.

BACKHAUL_EXPORT void __tgt_interop_init(const IdentTy *Location, int32_t Thread,
                                        InteropTy **Object, int32_t Type,
                                        int32_t Number, int32_t NumDependences,
                                        DependenceTy *Dependences) {
  InteropContextTy Context = {0, 0, Thread};
  DependencesTy After = {NumDependences, 0, Dependences, nullptr};
  *Object =
      __tgt_interop_get(Location, Type, Number, 0, nullptr, &Context, &After);
}

BACKHAUL_EXPORT void __tgt_interop_use(const IdentTy *Location, int32_t Thread,
                                       InteropTy **Object, int32_t /*Number*/,
                                       int32_t NumDependences,
                                       DependenceTy *Dependences) {
  InteropContextTy Context = {0, 0, Thread};
  DependencesTy After = {NumDependences, 0, Dependences, nullptr};
  __tgt_interop_use60(Location, *Object, &Context, &After);
}

BACKHAUL_EXPORT void __tgt_interop_destroy(const IdentTy *Location,
                                           int32_t Thread, InteropTy **Object,
                                           int32_t /*Number*/,
                                           int32_t NumDependences,
                                           DependenceTy *Dependences) {
  InteropContextTy Context = {0, 0, Thread};
  DependencesTy After = {NumDependences, 0, Dependences, nullptr};
  __tgt_interop_release(Location, std::exchange(*Object, nullptr), &Context,
                        &After);
}

} // namespace backhaul::omptarget
