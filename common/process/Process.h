//===- Process.h - Exit and fork --------------------------------*- C++ -*-===//
//
// Tracks whether the process is running, exiting or a forked child, and counts
// the work in progress, so that exit can wait for that work and refuse new
// work.
//
//===----------------------------------------------------------------------===//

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

/// Call this before starting anything that a child of fork() could not use.
/// Children forked afterwards are in PhaseTy::Forked.
void noteUnforkableState();

/// liboffload's calls are counted separately, since not only exit but also the
/// last olShutDown waits for them.
enum class ActivityKindTy : bool { General, Liboffload };

/// Why a thread must not start work on a device.
enum class ObstacleTy : uint8_t {
  None,
  /// The thread is in a host function, whose waiting kernel could block the
  /// work.
  HostFunction,
  /// The process is a forked child. The driver and the runtime's threads exist
  /// only in its parent.
  Forked,
  /// Another thread is ending the process.
  Exiting,
};

/// Completes a message about ObstacleTy::Forked.
#define BACKHAUL_AFTER_FORK                                                    \
  "in a process that was forked after its parent used a device; fork "         \
  "earlier, or call exec"

/// A reverse call in progress. The server's subclass holds the details.
struct HostCallTy {};

/// Non-null in a thread that a kernel is waiting for. Such a thread must not
/// make a call that waits for kernels, such as freeing device memory.
inline thread_local const HostCallTy *WaitingCall = nullptr;

/// Returns WaitingCall, or null if the host function has called exit() or
/// dlclose(): the handlers that those run are not part of the reverse call.
const HostCallTy *getHostCall();

/// Represents work in progress, which exit waits for. An activity may move to
/// another thread.
class ActivityTy {
public:
  /// The caller must check findObstacle() before it starts the work.
  ActivityTy() : ActivityTy(ActivityKindTy::General) {}
  explicit ActivityTy(ActivityKindTy Kind);
  ActivityTy(ActivityTy &&Other) noexcept
      : Count(std::exchange(Other.Count, nullptr)) {}
  ~ActivityTy();

  /// The reason why the work must not start, or ObstacleTy::None.
  ObstacleTy findObstacle() const;

private:
  std::atomic<unsigned> *Count;
};

/// Enters PhaseTy::Exiting.
void beginExit();

/// Waits up to ExitPatience for each kind of activity to end, and returns
/// whether all did.
bool awaitActivities();
bool awaitActivities(ActivityKindTy Kind);

/// Whether the calling thread is the one that called beginExit().
bool isExitingThread();

/// Like pthread_join(), but lets \p Thread start activities during exit, since
/// its thread-local destructors may use a device.
int admitAndJoin(pthread_t Thread, void **Result);

/// How long exit waits for work that shows no progress.
constexpr std::chrono::seconds ExitPatience(2);

/// Records that a driver has shut itself down, which it does only inside
/// exit().
void noteDriverShutdown();
bool hasDriverShutDown();

enum class TeardownTy : uint8_t {
  None,
  Exit,
  Dlclose,
  /// __cxa_finalize, called for either exit or dlclose. Its caller has no
  /// unwind tables, so the stack cannot be read any further.
  Finalize,
};

/// Returns the innermost of these functions on the caller's stack. They all run
/// the same handlers, so only the stack tells them apart.
TeardownTy findTeardownOnStack();

/// Whether the caller is inside the exit() that follows the return of main.
bool hasMainReturned();

/// Whether the caller is in a constructor or destructor that dlopen or dlclose
/// is running. If so, it holds the loader's lock, which other threads need in
/// order to start a driver or to load an x86-64 image.
bool holdsLoaderLock();

/// Whether one of the caller's callers belongs to the loaded object that
/// contains \p Address.
bool isCalledFromObject(const void *Address);

/// Warns, once, that the internals of \p Library differ from what Backhaul
/// expects.
void warnOfInternals(StringRef Library, StringRef Problem,
                     StringRef Consequence);

} // namespace backhaul::process

#endif // BACKHAUL_COMMON_PROCESS_PROCESS_H
