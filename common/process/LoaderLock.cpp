//===- LoaderLock.cpp - Lock order with the dynamic loader ----------------===//
//
// glibc does not export the loader's lock, but dlsym holds it while it calls
// the resolver of an indirect function (ifunc). So underLoaderLock() stores its
// action in a thread-local variable and looks up __backhaul_loader_hook, whose
// resolver runs the action.
//
//===----------------------------------------------------------------------===//

#include "common/process/LoaderLock.h"

#include "common/process/LoadedObject.h"
#include "common/process/Process.h"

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
  // The tools and unit tests link this code into an executable, which does not
  // export the hook. They have no constructors that offload, so they can run
  // the action without the lock and need no warning.
  if (DueAction && !LoadedObjectTy::defining(runDueAction).getPath().empty())
    process::warnOfInternals("the dynamic loader",
                             "dlsym did not call a resolver",
                             "a constructor that offloads may deadlock");
  runDueAction();
}

Error onceUnderLoaderLock(OnceTy &Once, function_ref<Error()> Step) {
  if (!Once.isDone())
    underLoaderLock([&] { llvm::consumeError(Once.run(Step)); });
  return Once.getOutcome();
}

} // namespace backhaul
