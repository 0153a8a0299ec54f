//===- Process.cpp - Exit and fork ----------------------------------------===//

#include "common/process/Process.h"

#include "common/process/LoadedObject.h"
#include "common/support/Backoff.h"
#include "common/support/Trace.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <mutex>
#include <unwind.h>

namespace backhaul::process {

// These atomics are sequentially consistent, so a new activity either is
// counted by awaitActivities() or sees the new phase.
static std::atomic<PhaseTy> Phase = PhaseTy::Running;
static std::atomic<pthread_t> ThreadBeingJoined = 0;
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

const HostCallTy *getHostCall() {
  return WaitingCall && findTeardownOnStack() == TeardownTy::None ? WaitingCall
                                                                  : nullptr;
}

ObstacleTy ActivityTy::findObstacle() const {
  if (Phase == PhaseTy::Forked)
    return ObstacleTy::Forked;
  if (getHostCall())
    return ObstacleTy::HostFunction;
  return Phase == PhaseTy::Exiting && !IsExitingThread &&
                 ThreadBeingJoined != pthread_self()
             ? ObstacleTy::Exiting
             : ObstacleTy::None;
}

void warnOfInternals(StringRef Library, StringRef Problem,
                     StringRef Consequence) {
  trace::warnOnce(formatText("Backhaul does not know this version of {0}: {1}",
                             Library, Problem),
                  Consequence);
}

int admitAndJoin(pthread_t Thread, void **Result) {
  ThreadBeingJoined = Thread;
  return pthread_join(Thread, Result);
}

void noteDriverShutdown() { HasDriverShutDown.store(true); }

bool hasDriverShutDown() { return HasDriverShutDown.load(); }

/// The addresses of libc's functions that run constructors and destructors.
static struct {
  uintptr_t Exit;
  uintptr_t Dlopen;
  uintptr_t Dlclose;
  uintptr_t Finalize;
} Libc;

// Looking the functions up in libc itself bypasses wrappers and PLT stubs,
// which leave no stack frame. This runs at load time because the lookup takes
// the loader's lock.
[[gnu::constructor]] static void findLibcFunctions() {
  // Before glibc 2.34, dlopen is in libdl, whose handle also leads to libc.
  constexpr const char *Library = __GLIBC_PREREQ(2, 34) ? LIBC_SO : LIBDL_SO;
  auto Find = [Handle = dlopen(Library, RTLD_LAZY | RTLD_NOLOAD)](
                  const char *Name) { return toAddress(dlsym(Handle, Name)); };
  Libc = {Find("exit"), Find("dlopen"), Find("dlclose"),
          Find("__cxa_finalize")};
  if (!Libc.Exit || !Libc.Dlopen || !Libc.Dlclose || !Libc.Finalize)
    warnOfInternals("glibc", "it lacks exit, dlopen, dlclose or __cxa_finalize",
                    "libraries will be dropped before their destructors run");
}

/// The addresses of the functions on the caller's stack, innermost first.
static SmallVector<uintptr_t, 64> listCallers() {
  SmallVector<uintptr_t, 64> Callers;
  _Unwind_Backtrace(
      [](_Unwind_Context *Frame, void *Result) {
        static_cast<decltype(Callers) *>(Result)->push_back(
            _Unwind_GetRegionStart(Frame));
        return _URC_NO_REASON;
      },
      &Callers);
  return Callers;
}

TeardownTy findTeardownOnStack() {
  for (uintptr_t Function : listCallers()) {
    if (Function == Libc.Exit)
      return TeardownTy::Exit;
    if (Function == Libc.Dlclose)
      return TeardownTy::Dlclose;
    if (Function == Libc.Finalize)
      return TeardownTy::Finalize;
  }
  return TeardownTy::None;
}

// After main has returned, the caller of exit() is libc's own start-up code.
bool hasMainReturned() {
  SmallVector<uintptr_t, 64> Callers = listCallers();
  const uintptr_t *Exit = llvm::find(Callers, Libc.Exit);
  auto [Begin, End] = LoadedObjectTy::getExtent(toPointer(Libc.Exit));
  return Callers.end() - Exit > 1 && Exit[1] >= Begin && Exit[1] < End;
}

bool holdsLoaderLock() {
  return llvm::any_of(listCallers(), [](uintptr_t Function) {
    return llvm::is_contained({Libc.Dlopen, Libc.Dlclose, Libc.Finalize},
                              Function);
  });
}

bool isCalledFromObject(const void *Address) {
  std::pair Extent = LoadedObjectTy::getExtent(Address);
  return llvm::any_of(listCallers(), [&](uintptr_t Function) {
    return Function >= Extent.first && Function < Extent.second;
  });
}

} // namespace backhaul::process
