//===- Session.h - From olInit to the last olShutDown -----------*- C++ -*-===//

#ifndef BACKHAUL_API_LIBOFFLOAD_SESSION_H
#define BACKHAUL_API_LIBOFFLOAD_SESSION_H

#include "api/liboffload/Allocations.h"
#include "api/liboffload/LockedRanges.h"
#include "api/liboffload/ProgramHandle.h"

namespace backhaul::liboffload {

/// Owns the objects behind one kind of handle. Thread-safe.
template <typename T> class OwnerTy {
public:
  T *add(std::unique_ptr<T> Object) {
    T *Key = Object.get();
    std::lock_guard Guard(Lock);
    Objects[Key] = std::move(Object);
    return Key;
  }

  /// Removes and returns an object, or returns null if there is no such object.
  std::unique_ptr<T> take(T *Key) {
    std::lock_guard Guard(Lock);
    auto Found = Objects.find(Key);
    if (Found == Objects.end())
      return nullptr;
    std::unique_ptr<T> Object = std::move(Found->second);
    Objects.erase(Found);
    return Object;
  }

private:
  std::mutex Lock;
  llvm::DenseMap<T *, std::unique_ptr<T>> Objects;
};

/// Owns everything that the user has created since the first olInit. Devices
/// outlive the session, since OpenMP and later sessions use them too.
struct SessionTy {
  /// Waits for the queues, and then releases everything.
  ~SessionTy();

  QueueSetTy Queues;
  AllocationsTy Allocations{Queues};
  LockedRangesTy LockedRanges;
  OwnerTy<ProgramHandleTy> Programs;
  OwnerTy<EventTy> Events;
};

/// Read this only while holding an ActivityTy of the kind Liboffload. The
/// pointer and the activity count are sequentially consistent, so a session
/// that is found here lasts at least as long as the activity.
inline std::atomic<SessionTy *> CurrentSession = nullptr;

/// These implement olInit and olShutDown, which are reference counted.
Error joinSession();
Error leaveSession();
Error refuseWithoutSession();

} // namespace backhaul::liboffload

#endif // BACKHAUL_API_LIBOFFLOAD_SESSION_H
