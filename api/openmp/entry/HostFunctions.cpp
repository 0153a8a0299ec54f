//===- HostFunctions.cpp - The host's side of backhaul.h ------------------===//

#include "api/openmp/Failure.h"
#include "api/openmp/Runtime.h"
#include "api/openmp/entry/Routine.h"
#include "api/openmp/libraries/Exit.h"
#include "reverse-offload/backhaul.h"

#include <map>

static_assert(BACKHAUL_PROTOCOL_VERSION == backhaul::reverse::ProtocolVersion);

namespace backhaul::omptarget {
namespace {

using reverse::ServerTy;

/// Backhaul does not see a CUDA kernel's launch, so it has to expect a call for
/// as long as a function is registered.
struct RegistrationTy {
  explicit RegistrationTy(ServerTy &Server) : Server(Server), Listener(Server) {
    if (Server.getDevice().getInfo().NeedsGate)
      GatePass.emplace(Server.getDevice().getGate());
  }

  ServerTy &Server;
  ServerTy::ListenerTy Listener;
  std::optional<KernelGateTy::UnseenKernelsTy> GatePass;
};

struct RegistrationsTy {
  std::mutex Lock;
  std::map<uint64_t, std::unique_ptr<RegistrationTy>> ById;
};

Expected<DeviceTy &> startServer(int Number) {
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

Expected<ServerTy &> findRegistration(backhaul_function_t Function) {
  auto &Registrations = immortal<RegistrationsTy>();
  std::lock_guard Guard(Registrations.Lock);
  auto Found = Registrations.ById.find(Function.id);
  if (Found == Registrations.ById.end())
    return makeError("the function is not registered");
  return Found->second->Server;
}

} // namespace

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
    ServerTy &Server = *Device->getServer();
    auto Registration = std::make_unique<RegistrationTy>(Server);
    if (Error Err = Device->prepareForCalls())
      return Err;
    finishWorkAtExit();
    reverse::ChannelTy Channel = Server.getChannel(/*Image=*/0);
    *Result = {Channel.Window, Channel.Control,
               Server.getTargets().addFunction(Function, Context)};
    auto &Registrations = immortal<RegistrationsTy>();
    std::lock_guard Guard(Registrations.Lock);
    Registrations.ById[Result->id] = std::move(Registration);
    return Error::success();
  });
}

// These two are for a target region that runs on the host.

BACKHAUL_EXPORT void backhaul_call(backhaul_function_t Function,
                                   BACKHAUL_NOESCAPE void *Payload,
                                   size_t Size) {
  Expected<ServerTy &> Server = findRegistration(Function);
  if (!Server)
    die(makeError("{0}: {1}", __func__, llvm::toString(Server.takeError())));
  if (std::optional<reverse::TargetTy> Target =
          Server->getTargets().find(/*Image=*/0, Function.id))
    Target->Function(Payload, Size, Target->Context);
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
  return !runRoutine(__func__, [&]() -> Error {
    Expected<ServerTy &> Server = findRegistration(Function);
    if (!Server)
      return Server.takeError();
    std::unique_lock Turn = ServerTy::takeLauncherTurn();
    if (Error Err = Server->waitFor(
            [&] { return Server->getDevice().queryNativeStream(Stream); }))
      return Err;
    return Server->finishPosts();
  });
}

BACKHAUL_EXPORT int backhaul_unregister(backhaul_function_t Function) {
  return !runRoutine(__func__, [&]() -> Error {
    Expected<ServerTy &> Server = findRegistration(Function);
    if (!Server)
      return Server.takeError();
    std::unique_lock Turn = ServerTy::takeLauncherTurn();
    if (Error Err = Server->finishPosts())
      return Err;
    Server->getTargets().removeFunction(Function.id);
    auto &Registrations = immortal<RegistrationsTy>();
    std::unique_lock Guard(Registrations.Lock);
    // Its end runs what the gate has put off, which must not hold the lock.
    auto Registration = Registrations.ById.extract(Function.id);
    Guard.unlock();
    return Error::success();
  });
}

} // namespace backhaul::omptarget
