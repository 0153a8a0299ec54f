//===- KernelGate.h - Keeps blocking driver calls safe ----------*- C++ -*-===//
//
// Freeing memory and loading or unloading code wait for every running kernel,
// and meanwhile block all other threads' copies and launches. If one of those
// kernels waits for a host function, and that function waits for a blocked
// thread, the process hangs. The gate keeps such driver calls apart from
// calling kernels, which are the kernels that may call the host. The gate is
// "quiet" while no calling kernel runs or can start. Other kernels never touch
// it.
//
// Example. Kernel K calls a host function, which waits for an upload by thread
// B. Meanwhile thread C frees a 512 MiB buffer. Without the gate, C's cuMemFree
// would wait for K, K for B's upload, and the upload for cuMemFree. With it:
//
// 1. Thread A constructs a CallingKernelTy and launches K. NumCalling is 1.
// 2. C passes its free to whenQuiet(), which defers it and returns at once.
// 3. B's upload completes, the host function returns, and K ends.
// 4. A destroys the CallingKernelTy. NumCalling drops to 0, so A makes the gate
//    quiet and runs C's free. A new calling kernel waits until that is done.
//
// A call that cannot be deferred, such as loading an image, uses acquireQuiet()
// instead. In step 2, C would then wait for K outside the driver, where it does
// not block B.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMMON_DEVICE_KERNELGATE_H
#define BACKHAUL_COMMON_DEVICE_KERNELGATE_H

#include "common/support/Backoff.h"
#include "common/support/Support.h"

#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

namespace backhaul {

class GenericEventTy;

/// The gate of one device. Thread-safe.
class KernelGateTy {
  struct EndQuietTy {
    void operator()(KernelGateTy *Gate) const;
  };

public:
  /// Keeps the gate quiet: while one is held, no CallingKernelTy's kernel runs
  /// or starts. Any number of threads may hold one at once.
  using QuietTy = std::unique_ptr<KernelGateTy, EndQuietTy>;

  /// Must be held from before the launch of a calling kernel until after its
  /// end. The destructor may run deferred actions, and so may block.
  class CallingKernelTy {
  public:
    /// Waits until nobody holds a QuietTy.
    explicit CallingKernelTy(KernelGateTy &Gate);
    CallingKernelTy(const CallingKernelTy &) = delete;
    ~CallingKernelTy();

    /// Lets acquireQuiet() see that the kernel has ended while this object
    /// still exists. The object's owner may be a deferred task that only the
    /// thread in acquireQuiet() could resume.
    void setEndEvent(GenericEventTy &Event);

  private:
    KernelGateTy &Gate;
    std::list<GenericEventTy *>::iterator Position;
  };

  /// Held while the program may launch calling kernels itself, through CUDA.
  /// The runtime cannot tell when those run, so whenQuiet() defers its actions,
  /// but acquireQuiet() does not wait.
  class UnseenKernelsTy {
  public:
    explicit UnseenKernelsTy(KernelGateTy &Gate);
    UnseenKernelsTy(const UnseenKernelsTy &) = delete;
    ~UnseenKernelsTy();

  private:
    KernelGateTy &Gate;
  };

  /// Waits until the gate is quiet. Returns null if a calling kernel is still
  /// running after \p Patience.
  QuietTy acquireQuiet(DurationTy Patience = DurationTy::max());

  /// Runs \p Action under a QuietTy: now if there is no calling kernel, and
  /// otherwise later, on the thread that releases the last one or calls
  /// hurry().
  void whenQuiet(unique_function<void()> Action);

  /// Runs the deferred actions now if only an UnseenKernelsTy is delaying them.
  void hurry();

  /// For assertions: whether any thread holds a QuietTy.
  bool isQuiet() {
    std::lock_guard Guard(Lock);
    return NumQuiet > 0;
  }

  /// Whether any CallingKernelTy or UnseenKernelsTy exists. Takes no lock, so
  /// the answer may be stale.
  bool hasCallingKernels() const { return NumCalling > 0; }

private:
  QuietTy tryQuiet();
  /// Runs the deferred actions unless a CallingKernelTy exists. \p Guard holds
  /// Lock, and is unlocked before the actions run.
  void runDeferred(std::unique_lock<std::mutex> Guard);

  /// Guards all fields, and is never held across a driver call.
  std::mutex Lock;
  /// For each calling kernel, its end event once it has one.
  std::list<GenericEventTy *> Kernels;
  /// Counts additions to Kernels, so that tryQuiet() notices a kernel that
  /// started while it had released the lock.
  uint64_t NumAdmitted = 0;
  /// The number of CallingKernelTy and UnseenKernelsTy objects. Written under
  /// the lock, but also read without it.
  std::atomic<unsigned> NumCalling = 0;
  unsigned NumQuiet = 0;
  unsigned NumWaitingForQuiet = 0;
  std::vector<unique_function<void()>> Deferred;
};

} // namespace backhaul

#endif // BACKHAUL_COMMON_DEVICE_KERNELGATE_H
