//===- KernelGate.h - Keeps blocking driver calls safe ----------*- C++ -*-===//
//
// Freeing memory and loading or unloading code wait for every running kernel,
// and meanwhile stop all other threads' copies and launches. If one of those
// kernels waits for a host function, and that function for another thread, the
// process hangs. The gate keeps such calls and such kernels apart. Ordinary
// kernels never touch it.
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

class KernelGateTy {
  struct EndQuietTy {
    void operator()(KernelGateTy *Gate) const;
  };

public:
  /// While this is held, no kernel that may call the host runs or starts. Any
  /// number of threads may hold one.
  using QuietTy = std::unique_ptr<KernelGateTy, EndQuietTy>;

  /// Held from before the launch of a kernel that may call the host until after
  /// its end.
  class CallingKernelTy {
  public:
    /// Waits until nobody holds a QuietTy.
    explicit CallingKernelTy(KernelGateTy &Gate);
    CallingKernelTy(const CallingKernelTy &) = delete;
    ~CallingKernelTy();

    /// Lets others see that the kernel has ended. Its owner may be a deferred
    /// task that only the waiting thread could have resumed.
    void setEndEvent(GenericEventTy &Event);

  private:
    KernelGateTy &Gate;
    std::list<GenericEventTy *>::iterator Position;
  };

  /// Held while the program may launch calling kernels by itself. Nobody can
  /// tell when those run, so whenQuiet() puts its actions off, but
  /// acquireQuiet() goes ahead.
  class UnseenKernelsTy {
  public:
    explicit UnseenKernelsTy(KernelGateTy &Gate);
    UnseenKernelsTy(const UnseenKernelsTy &) = delete;
    ~UnseenKernelsTy();

  private:
    KernelGateTy &Gate;
  };

  /// Null if a calling kernel is still running after \p Patience.
  QuietTy acquireQuiet(DurationTy Patience = DurationTy::max());

  /// Runs \p Action under a QuietTy: now, or after the last calling kernel.
  void whenQuiet(unique_function<void()> Action);

  /// Runs the actions that are put off only because of unseen kernels.
  void hurry();

  /// For assertions: whether any thread holds a QuietTy.
  bool isQuiet() {
    std::lock_guard Guard(Lock);
    return NumQuiet > 0;
  }

  /// Counts unseen ones too. The answer may be out of date at once.
  bool hasCallingKernels() const { return NumCalling > 0; }

private:
  QuietTy tryQuiet();
  /// Takes over \p Guard, which holds Lock.
  void runDeferred(std::unique_lock<std::mutex> Guard);

  /// Guards all fields, and is never held across a driver call.
  std::mutex Lock;
  /// For each calling kernel, its end event once it has one.
  std::list<GenericEventTy *> Kernels;
  /// Counts additions to Kernels.
  uint64_t NumAdmitted = 0;
  /// Counts Kernels and the holders of an UnseenKernelsTy. It is read without
  /// the lock.
  std::atomic<unsigned> NumCalling = 0;
  unsigned NumQuiet = 0;
  unsigned NumWaitingForQuiet = 0;
  std::vector<unique_function<void()>> Deferred;
};

} // namespace backhaul

#endif // BACKHAUL_COMMON_DEVICE_KERNELGATE_H
