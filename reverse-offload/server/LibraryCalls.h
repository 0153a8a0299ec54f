//===- LibraryCalls.h - The host's half of the C library --------*- C++ -*-===//
//
// Serves the calls that abi/HostCalls.h lists, with the host's own C library.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_SERVER_LIBRARYCALLS_H
#define BACKHAUL_REVERSE_OFFLOAD_SERVER_LIBRARYCALLS_H

#include "abi/HostCalls.h"
#include "reverse-offload/server/Caller.h"

namespace backhaul::reverse {

/// The call that \p Id stands for. \p Id has libc::HostCallBit.
Expected<libc::HostCallTy> findLibraryCall(uint64_t Id);

/// The name of the host's function, for messages.
const char *getLibraryCallName(libc::HostCallTy Call);

/// Runs \p Call, and puts its result into \p Payload. What C counts as a
/// failure is such a result. An Error means that the program is wrong.
Error serveLibraryCall(libc::HostCallTy Call, MutableArrayRef<char> Payload,
                       CallerTy &Caller);

} // namespace backhaul::reverse

#endif // BACKHAUL_REVERSE_OFFLOAD_SERVER_LIBRARYCALLS_H
