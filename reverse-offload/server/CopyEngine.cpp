//===- CopyEngine.cpp - DMA that a request can do without -----------------===//

#include "reverse-offload/server/CopyEngine.h"

#include "common/support/Threads.h"
#include "common/support/Trace.h"

namespace backhaul::reverse {

/// How long a request waits for a copy: several times what a piece takes on a
/// slow bus, and less than a GPU thread needs for it without scratch memory.
static constexpr DurationTy EnginePatience = std::chrono::milliseconds(4);

/// How long the engine's thread spins before it sleeps, which is longer than
/// the pause between two pieces of one transfer. Waking the thread takes half
/// as long as copying a piece.
static constexpr DurationTy EngineSpinTime = std::chrono::microseconds(500);

static void doWithoutEngine(Error Err) {
  std::string Cause = llvm::toString(std::move(Err));
  BACKHAUL_DEBUG("Doing without the copy engine: {0}", Cause);
}

Error CopyEngineTy::start(GenericDeviceTy &Device,
                          SharedMemoryTy::BufferRingTy &Buffers) {
  Owner = &Device;
  HostBuffers = &Buffers;
  if (Error Err = Device.allocate(sizeof(SharedMemoryTy::BufferPairTy))
                      .moveInto(Staging)) {
    doWithoutEngine(std::move(Err));
    return Error::success();
  }
  return startThread("backhaul-dma", [this] { serveOrders(); });
}

bool CopyEngineTy::canDownload(uintptr_t Begin, size_t Size) const {
  uintptr_t End = Owner->getPool(MemoryKindTy::Device).findExtent(Begin).second;
  return Begin < End && Size <= End - Begin;
}

void CopyEngineTy::begin(OrderTy Next) {
  Order = Next;
  State.store(StateTy::Busy, std::memory_order_release);
  State.notify_one();
}

bool CopyEngineTy::await() {
  if (waitUntil([this] { return isIdle(); }, EnginePatience))
    return !hasRefused();
  BACKHAUL_DEBUG("The copy engine is late, so the calling thread copies");
  return false;
}

void CopyEngineTy::serveOrders() {
  for (StateTy Last = StateTy::Done;;) {
    State.wait(Last, std::memory_order_acquire);
    Last = carryOut() ? StateTy::Done : StateTy::Refused;
    State.store(Last, std::memory_order_release);
    waitUntil([this] { return !isIdle(); }, EngineSpinTime);
  }
}

// Errors are only logged: the request goes on without the engine, and the
// thread that launched the kernel reports any fault.
bool CopyEngineTy::carryOut() const {
  process::ActivityTy Activity;
  if (process::getPhase() != process::PhaseTy::Running)
    return false;
  // The pool frees nothing while a calling kernel runs, so the copy registers
  // as one. A late order's memory may already have been freed, so check it
  // again.
  KernelGateTy::CallingKernelTy KeepsMemory(Owner->getGate());
  if (Order.IsDownload && !canDownload(toAddress(Order.From), Order.Size))
    return false;
  Error Err = Owner->runOnStream([this](GenericStreamTy &Stream) {
    return Stream.copy(Order.To, Order.From, Order.Size);
  });
  if (!Err)
    return true;
  doWithoutEngine(std::move(Err));
  return false;
}

} // namespace backhaul::reverse
