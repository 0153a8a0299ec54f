//===- CUDAEvent.cpp - A point in a CUDA stream ---------------------------===//

#include "plugin-nvptx/CUDAEvent.h"

namespace backhaul::nvptx {

Expected<std::unique_ptr<GenericEventTy>>
CUDAEventTy::create(ContextTy &Context) {
  CUevent Handle = nullptr;
  if (Error Err = Context.enter([&] { return Context.createEvent(Handle); }))
    return Err;
  return std::make_unique<CUDAEventTy>(Context, Handle);
}

Error CUDAEventTy::record(CUstream Stream, bool FollowsPrinting) {
  MayHaveOutput.store(FollowsPrinting, std::memory_order_relaxed);
  return Context.check(CUDA_CALL(cuEventRecord, Handle, Stream));
}

Expected<bool> CUDAEventTy::isReached() {
  return Context.enter([this] { return Context.isReached(Handle); });
}

// The driver flushes device printf output only in a synchronizing call.
Error CUDAEventTy::printOutput() {
  if (!MayHaveOutput.load(std::memory_order_relaxed))
    return Error::success();
  return Context.enter(
      [this] { return Context.check(CUDA_CALL(cuEventSynchronize, Handle)); });
}

} // namespace backhaul::nvptx
