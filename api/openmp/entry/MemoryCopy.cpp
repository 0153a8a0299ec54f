//===- MemoryCopy.cpp - Copies between any two devices --------------------===//

#include "api/openmp/entry/MemoryCopy.h"

#include "api/openmp/Runtime.h"
#include "api/openmp/entry/Routine.h"
#include "common/support/Trace.h"

#include <cstring>

namespace backhaul::omptarget {

static constexpr size_t BounceBufferSize = 8 * MiB;

Expected<MemoryCopyTy> MemoryCopyTy::ofRange(void *To, int ToDevice,
                                             size_t ToOffset, const void *From,
                                             int FromDevice, size_t FromOffset,
                                             size_t Size) {
  if (Size && (!To || !From))
    return makeError("a pointer is null");
  MemoryCopyTy Copy;
  Copy.To = toAddress(To) + ToOffset;
  Copy.From = toAddress(From) + FromOffset;
  Copy.ToDevice = ToDevice;
  Copy.FromDevice = FromDevice;
  Copy.RowSize = Size;
  return Copy;
}

Expected<MemoryCopyTy> MemoryCopyTy::ofBox(SideTy To, SideTy From,
                                           size_t ElementSize,
                                           int NumDimensions,
                                           const size_t *Volume) {
  if (NumDimensions < 1 || NumDimensions > MaxDimensions || ElementSize == 0)
    return makeError("it takes 1 to {0} dimensions and a positive element size",
                     MaxDimensions);
  if (!Volume || !To.Offsets || !To.Extents || !From.Offsets || !From.Extents)
    return makeError("a pointer is null");
  Expected<MemoryCopyTy> Copy =
      ofRange(const_cast<void *>(To.Array), To.Device, 0, From.Array,
              From.Device, 0, ElementSize);
  if (!Copy)
    return Copy;

  LoopTy Loop = {0, ElementSize, ElementSize};
  for (int Axis = NumDimensions - 1; Axis >= 0; --Axis) {
    Loop.Count = Volume[Axis];
    Copy->To += To.Offsets[Axis] * Loop.ToStride;
    Copy->From += From.Offsets[Axis] * Loop.FromStride;
    // Merge rows that are contiguous in both arrays into one row.
    if (Copy->Loops.empty() && Loop.ToStride == Copy->RowSize &&
        Loop.FromStride == Copy->RowSize)
      Copy->RowSize *= Loop.Count;
    else
      Copy->Loops.push_back(Loop);
    Loop.ToStride *= To.Extents[Axis];
    Loop.FromStride *= From.Extents[Axis];
  }
  return Copy;
}

Error MemoryCopyTy::checkDevices() const {
  if (Error Err = findDevice(ToDevice).takeError())
    return Err;
  return findDevice(FromDevice).takeError();
}

Error MemoryCopyTy::forEachRow(ArrayRef<LoopTy> Left, uintptr_t RowTo,
                               uintptr_t RowFrom, RowCopierTy Copy) const {
  if (RowSize == 0)
    return Error::success();
  if (Left.empty())
    return Copy(toPointer(RowTo), toPointer(RowFrom), RowSize);
  const LoopTy &Loop = Left.back();
  for (size_t Index = 0; Index < Loop.Count; ++Index)
    if (Error Err = forEachRow(Left.drop_back(), RowTo + Index * Loop.ToStride,
                               RowFrom + Index * Loop.FromStride, Copy))
      return Err;
  return Error::success();
}

/// As in LLVM, a copy between devices is reported as a transfer from its source
/// device.
DataOperationTy MemoryCopyTy::observeRow(void *RowTo, const void *RowFrom,
                                         size_t Size) const {
  auto Name = [](int Number) {
    return Number == InitialDevice ||
                   Number == std::ssize(getRuntime().getDevicesSoFar())
               ? DataOperationTy::Host
               : Number;
  };
  int Source = Name(FromDevice);
  return {{Source == DataOperationTy::Host
               ? ompt_target_data_transfer_to_device
               : ompt_target_data_transfer_from_device,
           RowFrom, Source, RowTo, Name(ToDevice), Size}};
}

Error MemoryCopyTy::copyThroughHost(RowCopierTy Read, RowCopierTy Write) const {
  auto Buffer = std::make_unique_for_overwrite<char[]>(
      std::min(RowSize, BounceBufferSize));
  return forEachRow(
      [&](void *RowTo, const void *RowFrom, size_t Size) -> Error {
        DataOperationTy Operation = observeRow(RowTo, RowFrom, Size);
        for (size_t At = 0; At < Size; At += BounceBufferSize) {
          size_t Length = std::min(Size - At, BounceBufferSize);
          if (Error Err = Read(Buffer.get(), advance(RowFrom, At), Length))
            return Err;
          if (Error Err = Write(advance(RowTo, At), Buffer.get(), Length))
            return Err;
        }
        return Error::success();
      });
}

static Error copyOnHost(void *To, const void *From, size_t Size) {
  std::memmove(To, From, Size);
  return Error::success();
}

Error MemoryCopyTy::run() const {
  BACKHAUL_DEBUG("Copying rows of {0} bytes from {1:x} on device {2} to {3:x} "
                 "on device {4}",
                 RowSize, toPointer(From), FromDevice, toPointer(To), ToDevice);
  DeviceTy *Receiver = nullptr;
  DeviceTy *Sender = nullptr;
  if (Error Err = startDevice(ToDevice).moveInto(Receiver))
    return Err;
  if (Error Err = startDevice(FromDevice).moveInto(Sender))
    return Err;
  if (!Receiver && !Sender)
    return forEachRow(copyOnHost);

  using MoveTy = GenericStreamTy::CopierTy;
  auto MoveRows = [this](DeviceTy &Device, MoveTy Move) {
    return Device.getGeneric().runOnStream([&](GenericStreamTy &Stream) {
      return forEachRow([&](void *RowTo, const void *RowFrom, size_t Size) {
        return observeRow(RowTo, RowFrom, Size)
            .copy(Stream, Move, RowTo, RowFrom, Size);
      });
    });
  };
  if (!Sender)
    return MoveRows(*Receiver, &GenericStreamTy::upload);
  if (!Receiver)
    return MoveRows(*Sender, &GenericStreamTy::download);
  if (&Sender->getGeneric().getPlugin() ==
      &Receiver->getGeneric().getPlugin()) {
    Receiver->getGeneric().connectPeer(Sender->getGeneric());
    return MoveRows(*Receiver, &GenericStreamTy::copy);
  }

  auto MoveNow = [](DeviceTy *Device, MoveTy Move, void *To, const void *From,
                    size_t Size) {
    return Device->getGeneric().runOnStream([&](GenericStreamTy &Stream) {
      return (Stream.*Move)(To, From, Size);
    });
  };
  return copyThroughHost(
      std::bind_front(MoveNow, Sender, &GenericStreamTy::download),
      std::bind_front(MoveNow, Receiver, &GenericStreamTy::upload));
}

Error MemoryCopyTy::runThroughCaller(const reverse::CurrentCallTy &Call) const {
  bool IsToDevice = false;
  bool IsFromDevice = false;
  if (Error Err = isCallingDevice(Call, ToDevice).moveInto(IsToDevice))
    return Err;
  if (Error Err = isCallingDevice(Call, FromDevice).moveInto(IsFromDevice))
    return Err;
  if (!IsToDevice && !IsFromDevice)
    return forEachRow(copyOnHost);
  reverse::CallerTy *Caller = Call.Caller;
  if (!Caller)
    return makeError("a posted function has no waiting thread to copy device "
                     "memory; use backhaul_call");
  std::lock_guard Guard(Call.CallerLock);

  auto Read = [Caller](void *To, const void *From, size_t Size) {
    return Caller->read(To, toAddress(From), Size);
  };
  auto Write = [Caller](void *To, const void *From, size_t Size) {
    return Caller->write(toAddress(To), From, Size);
  };
  auto ReadNow = [&](void *To, const void *From, size_t Size) {
    Error Err = Read(To, From, Size);
    return Err ? std::move(Err) : Caller->flush();
  };
  auto MoveRows = [this](RowCopierTy Move) {
    return forEachRow([&](void *RowTo, const void *RowFrom, size_t Size) {
      DataOperationTy Operation = observeRow(RowTo, RowFrom, Size);
      return Move(RowTo, RowFrom, Size);
    });
  };
  Error Err = IsToDevice && IsFromDevice   ? copyThroughHost(ReadNow, Write)
              : IsToDevice                 ? MoveRows(Write)
              : ObservationTy::isWatched() ? MoveRows(ReadNow)
                                           : MoveRows(Read);
  return Err ? std::move(Err) : Caller->flush();
}

} // namespace backhaul::omptarget
