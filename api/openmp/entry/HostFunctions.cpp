//===- HostFunctions.cpp - The host's side of backhaul.h ------------------===//

#include "api/openmp/Failure.h"
#include "api/openmp/Runtime.h"
#include "api/openmp/entry/Routine.h"
#include "api/openmp/libraries/Exit.h"
#include "reverse-offload/server/Registrations.h"

namespace backhaul::omptarget {

static Expected<DeviceTy &> startServer(int Number) {
  if (getRuntime().getDevices().empty())
    if (Error Err = getRuntime().enrollAllGPUs())
      return Err;
  Expected<DeviceTy *> Device = startDevice(Number);
  if (!Device)
    return Device.takeError();
  if (!*Device)
    return makeError("device {0} is the host, which runs no kernels", Number);
  if (!(*Device)->getServer()) {
    KernelGateTy::QuietTy Quiet =
        (*Device)->getGeneric().getGate().acquireQuiet();
    if (Error Err = (*Device)->startServer().takeError())
      return Err;
  }
  return **Device;
}

BACKHAUL_EXPORT int
backhaul_register_versioned(unsigned Version, int Number,
                            backhaul_host_function_t Function, void *Context,
                            backhaul_function_t *Result) {
  return !runRoutine("backhaul_register", [&]() -> Error {
    if (Error Err = checkProtocolVersion(Version))
      return Err;
    if (!Function || !Result)
      return makeError("the function and the result must not be null");
    Expected<DeviceTy &> Device = startServer(Number);
    if (!Device)
      return Device.takeError();
    finishWorkAtExit();
    *Result =
        reverse::registerFunction(*Device->getServer(), Function, Context);
    Error Err = Device->prepareForCalls();
    if (Err)
      llvm::consumeError(reverse::unregisterFunction(*Result));
    return Err;
  });
}

// The host versions of backhaul_call and backhaul_post, for a target region
// that runs on the host.

BACKHAUL_EXPORT void backhaul_call(backhaul_function_t Function,
                                   BACKHAUL_NOESCAPE void *Payload,
                                   size_t Size) {
  if (Error Err = reverse::callFunction(Function, Payload, Size))
    die(prefixError(__func__, std::move(Err)));
}

BACKHAUL_EXPORT void backhaul_post(backhaul_function_t Function,
                                   BACKHAUL_NOESCAPE const void *Payload,
                                   size_t Size) {
  const auto *Bytes = static_cast<const char *>(Payload);
  std::vector<char> Copy(Bytes, Bytes + Size);
  backhaul_call(Function, Copy.data(), Size);
}

BACKHAUL_EXPORT int backhaul_synchronize(backhaul_function_t Function,
                                         void *Stream) {
  return !runRoutine(__func__,
                     [&] { return reverse::awaitStream(Function, Stream); });
}

BACKHAUL_EXPORT int backhaul_unregister(backhaul_function_t Function) {
  return !runRoutine(__func__,
                     [&] { return reverse::unregisterFunction(Function); });
}

} // namespace backhaul::omptarget
