//===- Process.cpp - Exit and fork ----------------------------------------===//

#include "common/Process.h"

#include "common/Backoff.h"
#include "common/Support.h"

#include <array>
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
alignas(CacheLineSize) static std::atomic<unsigned> NumActivities[2] = {};

static std::atomic<bool> HasDriverShutDown = false;
static thread_local bool IsExitingThread = false;

PhaseTy getPhase() { return Phase.load(); }

void noteUnforkableState() {
  static std::once_flag Once;
  std::call_once(Once, [] {
    pthread_atfork(nullptr, nullptr, [] { Phase.store(PhaseTy::Forked); });
  });
}

ActivityTy::ActivityTy(ActivityKindTy Kind)
    : Count(&NumActivities[static_cast<size_t>(Kind)]) {
  ++*Count;
}

ActivityTy::~ActivityTy() {
  if (Count)
    --*Count;
}

void beginExit() {
  IsExitingThread = true;
  Phase.store(PhaseTy::Exiting);
}

bool awaitActivities() {
  return awaitActivities(ActivityKindTy::General) &&
         awaitActivities(ActivityKindTy::Liboffload);
}

bool awaitActivities(ActivityKindTy Kind) {
  return waitUntil(
      [Kind] { return NumActivities[static_cast<size_t>(Kind)] == 0; },
      ExitPatience);
}

bool isExitingThread() { return IsExitingThread; }

void noteDriverShutdown() { HasDriverShutDown.store(true); }

bool hasDriverShutDown() { return HasDriverShutDown.load(); }

static std::array<std::pair<uintptr_t, TeardownTy>, 3> TeardownFunctions;

// Asking libc itself skips wrappers and PLT stubs, which leave no frame. It is
// done now, as it takes the loader's lock.
[[gnu::constructor]] static void findTeardownFunctions() {
  void *Libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
  TeardownFunctions = {
      {{toAddress(dlsym(Libc, "exit")), TeardownTy::Exit},
       {toAddress(dlsym(Libc, "dlclose")), TeardownTy::Dlclose},
       {toAddress(dlsym(Libc, "__cxa_finalize")), TeardownTy::Finalize}}};
}

TeardownTy findTeardownOnStack() {
  TeardownTy Found = TeardownTy::None;
  _Unwind_Backtrace(
      [](_Unwind_Context *Frame, void *Result) {
        for (auto [Function, Teardown] : TeardownFunctions) {
          if (Function == _Unwind_GetRegionStart(Frame)) {
            *static_cast<TeardownTy *>(Result) = Teardown;
            return _URC_END_OF_STACK;
          }
        }
        return _URC_NO_REASON;
      },
      &Found);
  return Found;
}

} // namespace backhaul::process
