//===- Teardown.cpp - Changing when other libraries end -------------------===//

#include "common/process/Teardown.h"

#include "common/process/Process.h"

#include <cxxabi.h>
#include <mutex>

namespace backhaul::process {

namespace {
struct HeldHandlersTy {
  std::mutex Lock;
  std::atomic<bool> IsHolding = false;
  std::vector<std::tuple<void (*)(void *), void *, void *>> Handlers;
};

struct ClosingTy {
  unique_function<void()> Action;
  LoadedObjectTy::FinalizerTy Finalizer;
};
} // namespace

static int holdHandler(void (*Function)(void *), void *Argument, void *Owner) {
  auto &Held = immortal<HeldHandlersTy>();
  std::lock_guard Guard(Held.Lock);
  if (!Held.IsHolding)
    return abi::__cxa_atexit(Function, Argument, Owner);
  Held.Handlers.emplace_back(Function, Argument, Owner);
  return 0;
}

/// Redirects one imported function. Fails if \p Object does not import it.
static Error redirect(const LoadedObjectTy &Object,
                      LoadedObjectTy::RedirectionTy Redirection) {
  if (!Object.imports([&](StringRef Name) { return Name == Redirection.Name; }))
    return makeError("it does not call {0}", Redirection.Name);
  return Object.redirectImports(Redirection).takeError();
}

void holdExitHandlersOf(const LoadedObjectTy &Driver) {
  Error Err = redirect(Driver, {"__cxa_atexit", holdHandler});
  if (!Err)
    Err = Driver.takeDestructors().takeError();
  if (!Err)
    Err = Driver.replaceFinalizer([] {}).takeError();
  if (Err)
    return warnOfInternals("the CUDA driver", llvm::toString(std::move(Err)),
                           "exit handlers may find it shut down");
  immortal<HeldHandlersTy>().IsHolding = true;
}

bool areExitHandlersHeld() { return immortal<HeldHandlersTy>().IsHolding; }

void releaseExitHandlers() {
  auto &Held = immortal<HeldHandlersTy>();
  std::lock_guard Guard(Held.Lock);
  Held.IsHolding = false;
  for (auto [Function, Argument, Owner] : std::exchange(Held.Handlers, {}))
    abi::__cxa_atexit(Function, Argument, Owner);
}

bool runAfterDestructors(const LoadedObjectTy &Library,
                         unique_function<void()> Action) {
  // After a second call for the same library, the replaced finalizer is this
  // hook itself. The hook then runs twice, nested, and pops one action each
  // time.
  auto Hook = [] {
    ClosingTy Closing = immortal<SmallVector<ClosingTy, 1>>().pop_back_val();
    Closing.Action();
    Closing.Finalizer();
  };
  LoadedObjectTy::FinalizerTy Finalizer = nullptr;
  if (Error Err = Library.replaceFinalizer(Hook).moveInto(Finalizer))
    warnOfInternals("the dynamic loader", llvm::toString(std::move(Err)),
                    "destructor functions of a closing library cannot offload");
  if (Finalizer)
    immortal<SmallVector<ClosingTy, 1>>().push_back(
        {std::move(Action), Finalizer});
  return Finalizer;
}

unique_function<void()> postponeDestructorsOf(const LoadedObjectTy &Libomp) {
  ArrayRef<LoadedObjectTy::FinalizerTy> Destructors;
  Error Err = redirect(Libomp, {"pthread_join", admitAndJoin});
  if (!Err)
    Err = Libomp.takeDestructors().moveInto(Destructors);
  if (Err)
    warnOfInternals("libomp", llvm::toString(std::move(Err)),
                    "it may end before the work on the devices has");
  return [Destructors] {
    for (LoadedObjectTy::FinalizerTy Destructor : llvm::reverse(Destructors))
      Destructor();
  };
}

} // namespace backhaul::process
