//===- Process.h - Exit and fork --------------------------------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_PROCESS_PROCESS_H
#define BACKHAUL_COMMON_PROCESS_PROCESS_H

#include "common/support/Support.h"

#include <atomic>
#include <chrono>
#include <pthread.h>
#include <utility>

namespace backhaul::process {

enum class PhaseTy : uint8_t {
  Running,
  /// The runtime's last exit handler has begun.
  Exiting,
  /// A child of fork(), whose parent had started a driver or a thread.
  Forked,
};

PhaseTy getPhase();

/// Call before starting anything that a child of fork() could not use.
void noteUnforkableState();

/// liboffload's calls are counted apart, since its last olShutDown waits for
/// them too.
enum class ActivityKindTy : bool { General, Liboffload };

enum class ObstacleTy : uint8_t {
  None,
  /// A kernel waits for this thread, and may be in the way of the work.
  HostFunction,
  /// The driver and the runtime's threads stayed behind in the parent.
  Forked,
  /// Another thread is ending the process.
  Exiting,
};

/// Completes a message about ObstacleTy::Forked.
#define BACKHAUL_AFTER_FORK                                                    \
  "in a process that was forked after its parent used a device; fork "         \
  "earlier, or call exec"

/// A kernel's call of a host function. The server derives the details from it.
struct HostCallTy {};

/// Set in a thread that a kernel is waiting for. Such a thread must make no
/// call that waits for kernels, as freeing device memory does.
inline thread_local const HostCallTy *WaitingCall = nullptr;

/// As WaitingCall, unless the function has called exit(): the exit handlers are
/// no part of it.
const HostCallTy *getHostCall();

/// Marks work that exit should let finish. An activity may change threads.
class ActivityTy {
public:
  /// The caller has to ask findObstacle() afterwards.
  ActivityTy() : ActivityTy(ActivityKindTy::General) {}
  explicit ActivityTy(ActivityKindTy Kind);
  ActivityTy(ActivityTy &&Other) noexcept
      : Count(std::exchange(Other.Count, nullptr)) {}
  ~ActivityTy();

  /// Why the work must not begin after all, if so.
  ObstacleTy findObstacle() const;

private:
  std::atomic<unsigned> *Count;
};

/// Enters PhaseTy::Exiting.
void beginExit();

/// Gives activities a moment to end, and returns whether they all did.
bool awaitActivities();
bool awaitActivities(ActivityKindTy Kind);

/// Whether the calling thread is the one that called beginExit().
bool isExitingThread();

/// As pthread_join(), but \p Thread is not shut out meanwhile. Its thread-local
/// destructors may have work for a device.
int admitAndJoin(pthread_t Thread, void **Result);

/// How long exit waits for work that shows no progress.
constexpr std::chrono::seconds ExitPatience(2);

/// A driver has shut down by itself, which it does only inside exit().
void noteDriverShutdown();
bool hasDriverShutDown();

enum class TeardownTy : uint8_t {
  None,
  Exit,
  Dlclose,
  /// __cxa_finalize, on behalf of either of those. The code that calls it has
  /// no unwind tables, so the stack cannot be read beyond.
  Finalize,
};

/// Which of these the caller is nearest inside. They all run the same handlers,
/// and nothing but the stack tells them apart.
TeardownTy findTeardownOnStack();

/// Whether the caller is inside the exit() that follows the return of main.
bool hasMainReturned();

/// Whether the caller is a constructor or destructor that dlopen or dlclose is
/// running. It then holds the loader's lock, which other threads need in order
/// to start a driver or to load an x86-64 image.
bool holdsLoaderLock();

/// Reports, once, that \p Library does not work as this module expects.
void warnOfInternals(StringRef Library, StringRef Problem,
                     StringRef Consequence);

} // namespace backhaul::process

#endif // BACKHAUL_COMMON_PROCESS_PROCESS_H
