//===- Process.cpp - Exit and fork ----------------------------------------===//

#include "common/Process.h"

#include "common/Backoff.h"
#include "common/Support.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <mutex>
#include <pthread.h>
#include <unwind.h>

namespace backhaul::process {

static constexpr DurationTy ExitPatience = std::chrono::seconds(2);

// Both are sequentially consistent: an activity that begins either is counted
// by awaitActivities() or sees the new phase.
static std::atomic<PhaseTy> Phase = PhaseTy::Running;
alignas(CacheLineSize) static std::atomic<unsigned> NumActivities = 0;

static std::atomic<bool> HasDriverShutDown = false;
static thread_local bool IsExitingThread = false;

PhaseTy getPhase() { return Phase.load(); }

void noteUnforkableState() {
  static std::once_flag Once;
  std::call_once(Once, [] {
    pthread_atfork(nullptr, nullptr, [] { Phase.store(PhaseTy::Forked); });
  });
}

ActivityTy::ActivityTy() { ++NumActivities; }

ActivityTy::~ActivityTy() {
  if (IsCounted)
    --NumActivities;
}

void beginExit() {
  IsExitingThread = true;
  Phase.store(PhaseTy::Exiting);
}

bool awaitActivities() {
  return waitUntil([] { return NumActivities.load() == 0; }, ExitPatience);
}

bool isExitingThread() { return IsExitingThread; }

void noteDriverShutdown() { HasDriverShutDown.store(true); }

bool hasDriverShutDown() { return HasDriverShutDown.load(); }

static uintptr_t ExitAddress;
static uintptr_t DlcloseAddress;

// Asking libc itself skips wrappers and PLT stubs, which leave no frame. It is
// done now, as it takes the loader's lock.
[[gnu::constructor]] static void findTeardownFunctions() {
  void *Libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
  ExitAddress = toAddress(dlsym(Libc, "exit"));
  DlcloseAddress = toAddress(dlsym(Libc, "dlclose"));
}

TeardownTy findTeardownOnStack() {
  TeardownTy Found = TeardownTy::None;
  _Unwind_Backtrace(
      [](_Unwind_Context *Frame, void *Result) {
        uintptr_t Function = _Unwind_GetRegionStart(Frame);
        if (Function != ExitAddress && Function != DlcloseAddress)
          return _URC_NO_REASON;
        *static_cast<TeardownTy *>(Result) =
            Function == ExitAddress ? TeardownTy::Exit : TeardownTy::Dlclose;
        return _URC_END_OF_STACK;
      },
      &Found);
  return Found;
}

} // namespace backhaul::process
