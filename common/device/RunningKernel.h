//===- RunningKernel.h - A kernel from launch to end ------------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_DEVICE_RUNNINGKERNEL_H
#define BACKHAUL_COMMON_DEVICE_RUNNINGKERNEL_H

#include "common/device/GenericDevice.h"

namespace backhaul {

/// What a launch needs of the server that answers its kernel's calls. Safe from
/// any thread.
class CallServerTy {
public:
  /// Requests are served while one of these exists.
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

  /// If calls run on the launching thread, this is the right to have a calling
  /// kernel on any device, and to wait for it. Otherwise it holds nothing.
  virtual std::unique_lock<std::mutex> takeLauncherTurn() = 0;

  /// Waits for a kernel that may call. Needs a listener and the turn.
  virtual Error waitFor(function_ref<Expected<bool>()> IsDone) = 0;

  /// As waitFor(), until the posts made so far have been run.
  virtual Error finishPosts() = 0;

protected:
  ~CallServerTy() = default;

  virtual void addListener() = 0;
  virtual void removeListener() = 0;
};

/// Made just before a launch. For a kernel that may call the host, it keeps the
/// server listening and the device's gate shut.
class RunningKernelTy {
public:
  /// \p Server is null if the kernel's image makes no calls. The strings name
  /// the kernel in the report of a fault.
  RunningKernelTy(GenericStreamTy &Stream, CallServerTy *Server,
                  const char *Name, const char *Location);

  /// Has \p Launch give a kernel to the stream, and waits as wait() does.
  static Error run(GenericStreamTy &Stream, CallServerTy *Server,
                   const char *Name,
                   function_ref<Error(GenericStreamTy &)> Launch);

  bool mayCallHost() const { return Server; }

  /// Call right after the launch.
  Error markLaunched();

  /// Whether the stream's work is done. If it is, call wait() too.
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

/// "name at file:line:column, ..." for the device's streams; empty for none.
std::string describeKernelsInFlight(GenericDeviceTy &Device);

} // namespace backhaul

#endif // BACKHAUL_COMMON_DEVICE_RUNNINGKERNEL_H
