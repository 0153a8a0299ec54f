//===- Caller.h - Copies made by a waiting lane -----------------*- C++ -*-===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_SERVER_CALLER_H
#define BACKHAUL_REVERSE_OFFLOAD_SERVER_CALLER_H

#include "reverse-offload/server/BulkJobs.h"
#include "reverse-offload/server/Transport.h"

namespace backhaul::reverse {

/// Access to the device memory that one waiting device thread can reach.
class CallerTy {
public:
  /// Copies happen in order, and are complete after flush().
  virtual Error read(void *Host, uintptr_t Device, size_t Size) = 0;
  virtual Error write(uintptr_t Device, const void *Host, size_t Size) = 0;
  virtual Error flush() = 0;

protected:
  ~CallerTy() = default;
};

/// Copies data through the warp that holds a slot, during one request.
class SlotCallerTy final : public CallerTy {
public:
  SlotCallerTy(TransportTy &Transport, BulkJobsTy &BulkJobs, SlotTy &Slot,
               uint32_t Sequence)
      : Transport(Transport), BulkJobs(BulkJobs), Slot(Slot),
        Last{Sequence, 0, 0, 0} {}

  /// Chooses the lane that makes the copies from now on; nothing may be queued.
  void selectLane(unsigned Lane) { Last.Lane = Lane; }

  Error read(void *Host, uintptr_t Device, size_t Size) override {
    return transfer({Host, Device, Size, /*IsRead=*/true});
  }
  Error write(uintptr_t Device, const void *Host, size_t Size) override {
    return transfer({const_cast<void *>(Host), Device, Size, /*IsRead=*/false});
  }
  Error flush() override {
    return Queued.empty() ? Error::success() : exchangeQueued();
  }

  /// Lets the warp continue. The server must not touch the slot afterwards.
  Error answer();

private:
  struct TransferTy {
    /// Splits off the first bytes, as many as fit a buffer of \p Room bytes.
    TransferTy takeFront(size_t Room);

    void *Host;
    uintptr_t Device;
    size_t Size;
    bool IsRead;
    /// The staging buffer, in SharedMemoryTy, that the bytes pass through.
    char *Buffer = nullptr;
  };

  Error transfer(TransferTy Transfer);
  Error transferBulk(TransferTy Transfer, unsigned Job);
  Error exchangeQueued();

  // These three functions remove what they have copied from the front of the
  // transfer. The first two stop early if the engine times out or refuses.
  static void readByEngine(TransferTy &Transfer, CopyEngineTy &Engine);
  Error writeByEngine(TransferTy &Transfer, CopyEngineTy &Engine, unsigned Job);
  Error transferByLane(TransferTy &Transfer, unsigned Job,
                       function_ref<bool()> ShouldPause);

  Error fillBuffer(const TransferTy &Transfer);
  Error emptyBuffer(const TransferTy &Transfer);
  CopyTy describe(const TransferTy &Transfer, unsigned BulkJob = 0) const;
  Error beginStep(ArrayRef<CopyTy> Copies);
  Error endStep();
  Error publish(AnswerTy Answer);

  TransportTy &Transport;
  BulkJobsTy &BulkJobs;
  SlotTy &Slot;
  AnswerTy Last;
  SmallVector<TransferTy, 4> Queued;
  size_t ExchangeUsed = 0;
};

} // namespace backhaul::reverse

#endif // BACKHAUL_REVERSE_OFFLOAD_SERVER_CALLER_H
