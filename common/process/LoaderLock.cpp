//===- LoaderLock.cpp - Lock order with the dynamic loader ----------------===//
//
// glibc does not export the lock, but dlsym holds it while it calls the
// resolver of an indirect function.
//
//===----------------------------------------------------------------------===//

#include "common/process/LoaderLock.h"

#include <dlfcn.h>

namespace backhaul {

static thread_local function_ref<void()> DueAction;

extern "C" {
using HookTy = void();

[[gnu::used]] static HookTy *runDueAction() {
  if (function_ref<void()> Action = std::exchange(DueAction, nullptr))
    Action();
  return [] {};
}
}

BACKHAUL_EXPORT [[gnu::ifunc("runDueAction")]] void __backhaul_loader_hook();

void underLoaderLock(function_ref<void()> Action) {
  DueAction = Action;
  (void)dlsym(RTLD_DEFAULT, "__backhaul_loader_hook");
  // An executable that holds this code does not export the hook.
  runDueAction();
}

} // namespace backhaul
