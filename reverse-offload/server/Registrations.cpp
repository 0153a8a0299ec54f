//===- Registrations.cpp - The functions of <backhaul.h> ------------------===//

#include "reverse-offload/server/Registrations.h"

namespace backhaul::reverse {

static_assert(BACKHAUL_PROTOCOL_VERSION == ProtocolVersion);

namespace {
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
  std::map<uint64_t, RegistrationTy> ById;
};
} // namespace

static Expected<ServerTy &> findRegistration(backhaul_function_t Function) {
  auto &Registrations = immortal<RegistrationsTy>();
  std::lock_guard Guard(Registrations.Lock);
  auto Found = Registrations.ById.find(Function.id);
  if (Found == Registrations.ById.end())
    return makeError("the function is not registered");
  return Found->second.Server;
}

backhaul_function_t registerFunction(ServerTy &Server,
                                     backhaul_host_function_t Function,
                                     void *Context) {
  ChannelTy Channel = Server.getChannel(/*Image=*/0);
  uint64_t Id = Server.getTargets().addFunction(Function, Context);
  auto &Registrations = immortal<RegistrationsTy>();
  std::lock_guard Guard(Registrations.Lock);
  Registrations.ById.try_emplace(Id, Server);
  return {Channel.Window, Channel.Control, Id};
}

Error unregisterFunction(backhaul_function_t Function) {
  Expected<ServerTy &> Server = findRegistration(Function);
  if (!Server)
    return Server.takeError();
  std::unique_lock Turn = Server->takeLauncherTurn();
  if (Error Err = Server->finishPosts())
    return Err;
  Server->getTargets().removeFunction(Function.id);
  auto &Registrations = immortal<RegistrationsTy>();
  std::unique_lock Guard(Registrations.Lock);
  // Destroying the registration runs the gate's deferred actions, so it must
  // happen after the lock is released.
  auto Registration = Registrations.ById.extract(Function.id);
  Guard.unlock();
  return Error::success();
}

Error awaitStream(backhaul_function_t Function, void *Stream) {
  Expected<ServerTy &> Server = findRegistration(Function);
  if (!Server)
    return Server.takeError();
  std::unique_lock Turn = Server->takeLauncherTurn();
  if (Error Err = Server->waitFor(
          [&] { return Server->getDevice().queryNativeStream(Stream); }))
    return Err;
  return Server->finishPosts();
}

Error callFunction(backhaul_function_t Function, void *Payload, size_t Size) {
  Expected<ServerTy &> Server = findRegistration(Function);
  if (Server)
    if (auto Target = Server->getTargets().find(/*Image=*/0, Function.id))
      Target->Function(Payload, Size, Target->Context);
  return Server.takeError();
}

} // namespace backhaul::reverse
