//===- Registrations.h - The functions of <backhaul.h> ----------*- C++ -*-===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_SERVER_REGISTRATIONS_H
#define BACKHAUL_REVERSE_OFFLOAD_SERVER_REGISTRATIONS_H

#include "reverse-offload/backhaul.h"
#include "reverse-offload/server/Server.h"

namespace backhaul::reverse {

/// Registers \p Function, which kernels on the server's device may then call at
/// any time.
backhaul_function_t registerFunction(ServerTy &Server,
                                     backhaul_host_function_t Function,
                                     void *Context);

/// Runs the posts made so far, and then ends the registration.
Error unregisterFunction(backhaul_function_t Function);

/// Waits for the work on one of the program's own streams, and then for the
/// posts made so far.
Error awaitStream(backhaul_function_t Function, void *Stream);

/// Calls the function directly, for a target region that runs on the host.
Error callFunction(backhaul_function_t Function, void *Payload, size_t Size);

} // namespace backhaul::reverse

#endif // BACKHAUL_REVERSE_OFFLOAD_SERVER_REGISTRATIONS_H
