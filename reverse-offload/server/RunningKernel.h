//===- RunningKernel.h - A kernel from launch to end ------------*- C++ -*-===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_SERVER_RUNNINGKERNEL_H
#define BACKHAUL_REVERSE_OFFLOAD_SERVER_RUNNINGKERNEL_H

#include "reverse-offload/server/Server.h"

namespace backhaul::reverse {

/// Made just before a launch. For a kernel that may call the host, it keeps the
/// server listening and the device's gate shut.
class RunningKernelTy {
public:
  /// \p Server is null if the kernel's image makes no calls. The strings name
  /// the kernel in the report of a fault.
  RunningKernelTy(GenericStreamTy &Stream, ServerTy *Server, const char *Name,
                  const char *Location);

  /// Has \p Launch give a kernel to the stream, and waits as wait() does.
  static Error run(GenericStreamTy &Stream, ServerTy *Server, const char *Name,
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
  ServerTy *const Server;
  std::unique_lock<std::mutex> LauncherTurn;
  EventLoanTy End;
  std::optional<KernelGateTy::CallingKernelTy> GatePass;
  std::optional<ServerTy::ListenerTy> Listener;
};

/// "name at file:line:column, ..." for the device's streams; empty for none.
std::string describeKernelsInFlight(GenericDeviceTy &Device);

} // namespace backhaul::reverse

#endif // BACKHAUL_REVERSE_OFFLOAD_SERVER_RUNNINGKERNEL_H
