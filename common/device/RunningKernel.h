//===- RunningKernel.h - A kernel from launch to end ------------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_DEVICE_RUNNINGKERNEL_H
#define BACKHAUL_COMMON_DEVICE_RUNNINGKERNEL_H

#include "common/device/GenericDevice.h"

namespace backhaul {

/// The part of the reverse offload server that a launch needs. Thread-safe.
class CallServerTy {
public:
  /// The server handles reverse calls while at least one listener exists.
  class ListenerTy {
  public:
    explicit ListenerTy(CallServerTy &Server) : Server(Server) {
      Server.addListener();
    }
    ListenerTy(const ListenerTy &) = delete;
    ~ListenerTy() { Server.removeListener(); }

  private:
    CallServerTy &Server;
  };

  virtual GenericDeviceTy &getDevice() const = 0;

  /// If host functions run on the launching thread, returns the process-wide
  /// lock that a thread must hold to launch a calling kernel or to wait for
  /// one. Otherwise returns an empty lock.
  virtual std::unique_lock<std::mutex> takeLauncherTurn() = 0;

  /// Waits for a calling kernel by polling \p IsDone. The caller must hold a
  /// listener and the result of takeLauncherTurn().
  virtual Error waitFor(function_ref<Expected<bool>()> IsDone) = 0;

  /// Like waitFor(), but waits until all posts made so far have run.
  virtual Error finishPosts() = 0;

protected:
  ~CallServerTy() = default;

  virtual void addListener() = 0;
  virtual void removeListener() = 0;
};

/// Tracks a kernel from just before its launch until its end. For a calling
/// kernel, it keeps the server listening and keeps the gate from becoming
/// quiet.
class RunningKernelTy {
public:
  /// \p Server is null if the kernel's image makes no reverse calls. \p Name
  /// and \p Location identify the kernel in fault reports.
  RunningKernelTy(GenericStreamTy &Stream, CallServerTy *Server,
                  const char *Name, const char *Location);

  /// Lets \p Launch enqueue a kernel on \p Stream, and then waits as wait()
  /// does.
  static Error run(GenericStreamTy &Stream, CallServerTy *Server,
                   const char *Name,
                   function_ref<Error(GenericStreamTy &)> Launch);

  bool mayCallHost() const { return Server; }

  /// Call this right after the launch. For a calling kernel, it records the
  /// event that tells the gate when the kernel has ended.
  Error markLaunched();

  /// Whether the stream's work is done. Even if so, wait() must still be
  /// called.
  Expected<bool> query() { return Stream.query(); }

  /// Waits for the stream's work and the kernel's posts. Until this succeeds,
  /// the kernel counts as in flight.
  Error wait();

private:
  GenericStreamTy &Stream;
  CallServerTy *const Server;
  std::unique_lock<std::mutex> LauncherLock;
  EventLoanTy End;
  std::optional<KernelGateTy::CallingKernelTy> GatePass;
  std::optional<CallServerTy::ListenerTy> Listener;
};

/// Returns "name at file:line:column". \p Source is in clang's encoding.
std::string describeKernel(StringRef Name, const char *Source);

/// Describes the last kernel on each of the device's streams. Empty if there
/// are none.
std::string describeKernelsInFlight(GenericDeviceTy &Device);

} // namespace backhaul

#endif // BACKHAUL_COMMON_DEVICE_RUNNINGKERNEL_H
