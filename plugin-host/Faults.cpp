//===- Faults.cpp - A crashing kernel as a device fault -------------------===//

#include "plugin-host/Faults.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/MemAlloc.h"

#include <csignal>
#include <mutex>
#include <pthread.h>
#include <unistd.h>
#include <unwind.h>

/// Part of AddressSanitizer's interface, and null without it.
extern "C" [[gnu::weak]] int __asan_address_is_poisoned(const volatile void *);

namespace backhaul::host {
namespace {

constexpr std::pair<int, StringRef> FaultSignals[] = {
    {SIGSEGV, "Segmentation fault (SIGSEGV)"},
    {SIGBUS, "Bus error (SIGBUS)"},
    {SIGILL, "Illegal instruction (SIGILL)"},
    {SIGFPE, "Floating point exception (SIGFPE)"},
    {SIGABRT, "Aborted (SIGABRT)"}};
constexpr size_t SignalStackSize = 256 * KiB;

struct WatchedImagesTy {
  /// The signal handler may take this lock, since no code that holds it can
  /// crash.
  std::mutex Lock;
  llvm::DenseMap<const void *, FaultSignalTy *> Signals;
};

struct sigaction PreviousActions[NSIG];
thread_local FaultSignalTy *ThreadSignal = nullptr;

FaultSignalTy *findImageOnStack() {
  FaultSignalTy *Found = nullptr;
  _Unwind_Backtrace(
      [](_Unwind_Context *Frame, void *Result) {
        std::optional<LoadedObjectTy> Object =
            LoadedObjectTy::containing(toPointer(_Unwind_GetIP(Frame)));
        if (!Object)
          return _URC_NO_REASON;
        auto &Images = immortal<WatchedImagesTy>();
        std::lock_guard Guard(Images.Lock);
        FaultSignalTy *Signal = Images.Signals.lookup(Object->getKey());
        *static_cast<FaultSignalTy **>(Result) = Signal;
        return Signal ? _URC_END_OF_STACK : _URC_NO_REASON;
      },
      static_cast<void *>(&Found));
  return Found;
}

void passOn(int Number, siginfo_t *Info, void *Context) {
  const struct sigaction &Previous = PreviousActions[Number];
  if (Previous.sa_handler == SIG_DFL || Previous.sa_handler == SIG_IGN) {
    // The signal is blocked inside its handler, so it takes effect on return.
    sigaction(Number, &Previous, nullptr);
    std::raise(Number);
  } else if (Previous.sa_flags & SA_SIGINFO) {
    Previous.sa_sigaction(Number, Info, Context);
  } else {
    Previous.sa_handler(Number);
  }
}

void handleSignal(int Number, siginfo_t *Info, void *Context) {
  FaultSignalTy *Signal = nullptr;
  if (Info->si_code != SI_USER) // kill() picks any thread.
    Signal = ThreadSignal ? ThreadSignal : findImageOnStack();
  if (!Signal) {
    passOn(Number, Info, Context);
    return;
  }
  Signal->store(Number, std::memory_order_relaxed);
  Signal->notify_all();
  for (;;)
    pause();
}

void freeSignalStack(void *Memory) {
  stack_t Stack;
  sigaltstack(nullptr, &Stack);
  if (Stack.ss_sp == Memory) {
    Stack.ss_flags = SS_DISABLE;
    sigaltstack(&Stack, nullptr);
  }
  std::free(Memory);
}

/// Gives the calling thread a stack on which a stack overflow can be handled,
/// unless the program has given it one.
void provideSignalStack() {
  // Unlike a thread_local with a destructor, a key needs no loader's lock.
  static const pthread_key_t Key = [] {
    pthread_key_t Created = 0;
    pthread_key_create(&Created, freeSignalStack);
    return Created;
  }();
  if (pthread_getspecific(Key))
    return;
  stack_t Stack = {llvm::safe_malloc(SignalStackSize), 0, SignalStackSize};
  pthread_setspecific(Key, Stack.ss_sp);
  stack_t Previous;
  sigaltstack(nullptr, &Previous);
  if (Previous.ss_flags & SS_DISABLE)
    sigaltstack(&Stack, nullptr);
}

} // namespace

StringRef describeFault(int Signal) {
  return std::ranges::find(FaultSignals, Signal,
                           &std::pair<int, StringRef>::first)
      ->second;
}

bool hasAddressSanitizer() { return &__asan_address_is_poisoned != nullptr; }

void catchKernelFaults() {
  static std::once_flag Once;
  std::call_once(Once, [] {
    immortal<WatchedImagesTy>();
    struct sigaction Action = {};
    Action.sa_sigaction = handleSignal;
    Action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (int Number : llvm::make_first_range(FaultSignals))
      sigaction(Number, &Action, &PreviousActions[Number]);
  });
}

void watchThread(FaultSignalTy &Signal) {
  provideSignalStack();
  ThreadSignal = &Signal;
}

void forgetThread() { ThreadSignal = nullptr; }

void watchImage(const LoadedObjectTy &Image, FaultSignalTy &Signal) {
  auto &Images = immortal<WatchedImagesTy>();
  std::lock_guard Guard(Images.Lock);
  Images.Signals[Image.getKey()] = &Signal;
}

void forgetImage(const LoadedObjectTy &Image) {
  auto &Images = immortal<WatchedImagesTy>();
  std::lock_guard Guard(Images.Lock);
  Images.Signals.erase(Image.getKey());
}

} // namespace backhaul::host
