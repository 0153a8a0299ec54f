//===- Constructors.cpp - Constructors that use threads -------------------===//

#include "api/omptarget/Constructors.h"

#include "api/omptarget/Admission.h"
#include "api/omptarget/Lifetime.h"
#include "api/omptarget/Runtime.h"
#include "common/LoadedObject.h"

namespace backhaul::omptarget {

/// The value of countLoads() when this thread last registered a library in
/// dlopen, or zero. A later dlopen changes the count.
static thread_local uint64_t LoadInProgress = 0;

extern "C" [[gnu::used]] void preloadIfInConstructor() {
  if (!LoadInProgress ||
      std::exchange(LoadInProgress, 0) != LoadedObjectTy::countLoads() ||
      !process::holdsLoaderLock())
    return;
  for (DeviceTy *Device : getRuntime().getDevices())
    preloadDevice(Device->getNumber());
}

// C++ cannot pass on variable arguments, so these keep the registers that hold
// the arguments, and then jump to the real function.
#define SAVE(Register) "push %" Register "; .cfi_adjust_cfa_offset 8\n"
#define RESTORE(Register) "pop %" Register "; .cfi_adjust_cfa_offset -8\n"
// clang-format off
#define PRELOAD_BEFORE(Name, Function)                                         \
  [[gnu::naked]] static void Name() {                                          \
    asm(SAVE("rax") SAVE("rdi") SAVE("rsi") SAVE("rdx") SAVE("rcx") SAVE("r8") \
        SAVE("r9")                                                             \
        "call preloadIfInConstructor\n"                                        \
        RESTORE("r9") RESTORE("r8") RESTORE("rcx") RESTORE("rdx")              \
        RESTORE("rsi") RESTORE("rdi") RESTORE("rax")                           \
        "jmp " #Function "@PLT");                                              \
  }
// clang-format on

PRELOAD_BEFORE(createThread, pthread_create)
PRELOAD_BEFORE(forkTeam, __kmpc_fork_call)
PRELOAD_BEFORE(forkLeague, __kmpc_fork_teams)

/// These create threads while they hold locks that starting a device takes.
static bool isPartOfRuntime(const LoadedObjectTy &Object) {
  return Object.getKey() == LoadedObjectTy::defining(createThread).getKey() ||
         Object.getKey() == getLibomp().getKey() ||
         Object.getFileName().starts_with("libcuda.so");
}

Error watchForConstructorThreads() {
  if (!process::holdsLoaderLock())
    return Error::success();
  // The loader's lock guards this.
  static uint64_t NumLoadsSeen = 0;
  LoadInProgress = LoadedObjectTy::countLoads();
  Error Err = Error::success();
  LoadedObjectTy::forEach(
      [&](const LoadedObjectTy &Object) {
        if (!Err && !isPartOfRuntime(Object))
          Err = Object
                    .redirectImports({{"pthread_create", createThread},
                                      {"__kmpc_fork_call", forkTeam},
                                      {"__kmpc_fork_teams", forkLeague}})
                    .takeError();
      },
      std::exchange(NumLoadsSeen, LoadInProgress));
  return Err;
}

} // namespace backhaul::omptarget
