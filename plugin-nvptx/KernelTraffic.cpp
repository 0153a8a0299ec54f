//===- KernelTraffic.cpp - When a kernel may stand in for a copy ----------===//

#include "plugin-nvptx/KernelTraffic.h"

#include "plugin-nvptx/OtherCode.h"

namespace backhaul::nvptx {

Error KernelTrafficTy::beginKernels(CUstream Stream) {
  ++NumBusyStreams;
  if (CUstream Writer = WriterStream; !Writer || Writer == Stream)
    return Error::success();
  std::lock_guard Guard(WriterLock);
  Error Err = pollUntilDone([this] { return Context.isReached(WriterEnd); });
  WriterStream = nullptr;
  return Err;
}

Expected<bool> KernelTrafficTy::tryWriter(CUstream Stream,
                                          function_ref<Error()> Launch) {
  if (isBusy() || mayOtherCodeUseDriver())
    return false;
  std::unique_lock Guard(WriterLock, std::try_to_lock);
  if (!Guard)
    return false;
  // There is only one WriterEnd event, so writers must not overlap.
  if (CUstream Writer = WriterStream; Writer && Writer != Stream)
    if (Expected<bool> HasEnded = Context.isReached(WriterEnd);
        !HasEnded || !*HasEnded)
      return HasEnded;
  WriterStream = Stream;
  if (isBusy())
    return false;
  if (Error Err = Launch())
    return Err;
  if (Error Err = Context.check(CUDA_CALL(cuEventRecord, WriterEnd, Stream)))
    return Err;
  return true;
}

} // namespace backhaul::nvptx
