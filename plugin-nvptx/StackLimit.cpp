//===- StackLimit.cpp - The size of each GPU thread's stack ---------------===//

#include "plugin-nvptx/StackLimit.h"

#include "common/support/Trace.h"

namespace backhaul::nvptx {

Expected<size_t> StackLimitTy::read() {
  size_t Limit = 0;
  if (Error Err =
          Context.check(CUDA_CALL(cuCtxGetLimit, &Limit, CU_LIMIT_STACK_SIZE)))
    return Err;
  return Limit;
}

Error StackLimitTy::raise(size_t Wanted, const DeviceInfoTy &Info) {
  // The driver sets a stack aside for every thread that the GPU can hold.
  // Together, they may take one part in this many of its memory.
  constexpr size_t MemoryShare = 10;
  size_t NumThreads =
      size_t{Info.NumMultiprocessors} * Info.MaxThreadsPerMultiprocessor;
  size_t Affordable = Info.MemorySize / MemoryShare / NumThreads;

  std::lock_guard Guard(Lock);
  Expected<size_t> Current = read();
  if (!Current)
    return Current.takeError();
  // The need is an estimate, so a kernel may well run with less.
  for (size_t Limit = std::min<size_t>(llvm::alignTo(Wanted, KiB),
                                       llvm::alignDown(Affordable, KiB));
       Limit > *Current; Limit = llvm::alignDown(Limit / 2, KiB)) {
    CUresult Result = Driver.cuCtxSetLimit(CU_LIMIT_STACK_SIZE, Limit);
    if (Result == CUDA_ERROR_OUT_OF_MEMORY ||
        Result == CUDA_ERROR_INVALID_VALUE)
      continue;
    if (Error Err = Context.check(Result, "cuCtxSetLimit"))
      return Err;
    Raised.store(Limit, std::memory_order_relaxed);
    BACKHAUL_DEBUG("Raised the stack limit to {0} bytes, for kernels that may "
                   "need {1}",
                   Limit, Wanted);
    break;
  }
  return Error::success();
}

} // namespace backhaul::nvptx
