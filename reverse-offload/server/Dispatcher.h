//===- Dispatcher.h - From a doorbell to a function -------------*- C++ -*-===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_SERVER_DISPATCHER_H
#define BACKHAUL_REVERSE_OFFLOAD_SERVER_DISPATCHER_H

#include "reverse-offload/server/CallData.h"
#include "reverse-offload/server/Server.h"

namespace backhaul::reverse {

/// Serves a warp's request, lane by lane. It holds no lock while a host
/// function runs.
class DispatcherTy final : public WorkerTy {
public:
  DispatcherTy(ServerTy &Server, WorkerPoolTy &Pool)
      : WorkerTy(Pool), Server(Server), Data(Server.Host, Server.Scratch) {}

  bool poll() override;

private:
  Error serve(DoorbellsTy::ClaimTy Claim);
  Error pullRequest(SlotTy &Slot);
  Expected<TargetTy> findTarget(uint32_t Image, uint64_t Id) const;
  Error decodeLane(SlotTy &Slot, unsigned Lane, SlotCallerTy &Caller);
  Error serveCalls(SlotTy &Slot, SlotCallerTy &Caller);
  Error serveCall(CallerTy &Caller);
  Error servePosts(SlotTy &Slot, SlotCallerTy &Caller);
  Error run(CallerTy *Caller, function_ref<Error()> Body);

  ServerTy &Server;
  /// Polling goes on from the last slot served, so that none is starved.
  uint32_t NextSlot = 0;
  alignas(CacheLineSize) TransportTy::DoorbellsTy Doorbells = {};

  RequestHeaderTy Request = {};
  /// The image and id of Target, cached since the lanes of a request usually
  /// call the same function.
  std::optional<std::pair<uint32_t, uint64_t>> TargetKey;
  TargetTy Target;
  CallTy Call;
  CallDataTy Data;
};

} // namespace backhaul::reverse

#endif // BACKHAUL_REVERSE_OFFLOAD_SERVER_DISPATCHER_H
