//===- Server.cpp - Runs host functions for one device --------------------===//

#include "reverse-offload/server/Server.h"

#include "common/support/Pages.h"
#include "common/support/Trace.h"
#include "reverse-offload/server/Dispatcher.h"

namespace backhaul::reverse {

/// The most temporary host storage that stays cached. It is freed when the
/// calls pause.
static constexpr size_t MaxIdleScratch = 256 * MiB;

/// The head of a list of servers that only grows. A server is published by the
/// release that adds it.
static std::atomic<ServerTy *> NewestServer = nullptr;

ServerTy *findServer(const GenericDeviceTy &Device) {
  ServerTy *Server = NewestServer.load(std::memory_order_acquire);
  while (Server && &Server->Device != &Device)
    Server = Server->Older;
  return Server;
}

ServerTy::ServerTy(GenericDeviceTy &Device, HostEnvironmentTy &Host,
                   int DeviceNumber)
    : Device(Device), Host(Host), DeviceNumber(DeviceNumber),
      Scratch({"host memory", mapPages, unmapPages}, {SIZE_MAX, MaxIdleScratch},
              ScratchGate),
      Workers(
          servesOnLauncher() ? 0 : settings().ReverseWorkers,
          [this](WorkerPoolTy &Pool) {
            return std::make_unique<DispatcherTy>(*this, Pool);
          },
          [this] { Scratch.releaseIdle(); }) {}

Error ServerTy::start() {
  BACKHAUL_DEBUG("Starting the reverse-offload server of device {0}",
                 DeviceNumber);
  if (Error Err = Device.reserveStreams())
    return Err;
  if (Error Err = TransportTy::create(Device, settings().ReverseTransport)
                      .moveInto(Transport))
    return Err;
  if (Error Err = Device.allocate(sizeof(ControlTy)).moveInto(Control))
    return Err;

  if (size_t Size = settings().ReversePoolSize) {
    Expected<AllocationTy> Reserve = Device.allocate(Size);
    if (!Reserve)
      return prefixError("cannot reserve BACKHAUL_REVERSE_POOL",
                         Reserve.takeError());
    Heap.reserve(std::move(*Reserve), Size);
  }
  if (Error Err = BulkJobs.start(Device, *Transport, getChannel(0).Control))
    return Err;
  if (Error Err = Workers.start())
    return Err;
  while (!NewestServer.compare_exchange_weak(Older, this,
                                             std::memory_order_acq_rel)) {
  }
  return Error::success();
}

ChannelTy ServerTy::getChannel(uint32_t Image) const {
  return {ProtocolVersion, Image,
          static_cast<WindowTy *>(
              Transport->toDevice(&Transport->getView().Window)),
          static_cast<ControlTy *>(Control.get())};
}

/// The launcher lock. A request does not say which launch it comes from, so
/// when launching threads serve the calls, only one calling kernel may run at a
/// time.
static std::mutex LauncherTurn;

std::unique_lock<std::mutex> ServerTy::takeLauncherTurn() {
  return servesOnLauncher() ? std::unique_lock(LauncherTurn)
                            : std::unique_lock<std::mutex>();
}

Error ServerTy::waitFor(function_ref<Expected<bool>()> IsDone) {
  // Skip IsDone() during a burst of calls, since the kernel is still running.
  constexpr DurationTy BurstGap = std::chrono::microseconds(10);
  if (!servesOnLauncher())
    return pollUntilDone(IsDone);
  for (BackoffTy Backoff;; Backoff.pause()) {
    if (Workers.getGuest().poll()) {
      Backoff = {};
    } else if (Backoff.elapsed() > BurstGap) {
      Expected<bool> Done = IsDone();
      if (!Done || *Done)
        return Done.takeError();
    }
  }
}

Expected<bool> ServerTy::awaitPosts(function_ref<bool()> HasGivenUp) {
  TransportTy::DoorbellsTy Copy;
  Expected<uint32_t *> Rung = Transport->readDoorbells(Copy);
  if (!Rung)
    return Rung.takeError();
  DoorbellsTy::PostBarrierTy Barrier(Doorbells, *Rung);
  if (Barrier.isReached())
    return true;
  if (Error Err = waitFor([&] { return Barrier.isReached() || HasGivenUp(); }))
    return Err;
  return Barrier.isReached();
}

Error ServerTy::finishPosts() {
  return awaitPosts([] { return false; }).takeError();
}

bool ServerTy::finishPostsAtExit(DurationTy Patience) {
  // A thread that holds the launcher lock finishes the posts itself, and exit
  // waits for that thread.
  std::unique_lock Turn(LauncherTurn, std::try_to_lock);
  if (!Turn)
    return true;
  ClockTy::time_point Start = ClockTy::now();
  // An error means that the device is gone, and its posts with it.
  return llvm::expectedToStdOptional(
             awaitPosts([&] { return ClockTy::now() - Start >= Patience; }))
      .value_or(true);
}

} // namespace backhaul::reverse
