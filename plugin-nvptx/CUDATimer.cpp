//===- CUDATimer.cpp - Timing a kernel with the GPU's clock ---------------===//

#include "plugin-nvptx/CUDATimer.h"

namespace backhaul::nvptx {

Expected<std::unique_ptr<KernelTimerTy>>
CUDATimerTy::create(ContextTy &Context) {
  CUevent Events[2] = {};
  for (CUevent &Event : Events)
    if (Error Err = Context.enter([&] {
          return Context.check(
              CUDA_CALL(cuEventCreate, &Event, CU_EVENT_DEFAULT));
        }))
      return Err;
  return std::unique_ptr<KernelTimerTy>(
      new CUDATimerTy(Context, Events[0], Events[1]));
}

// cuda.h asks that completion be polled with cuEventQuery, and not with
// cuEventElapsedTime.
Expected<std::optional<DurationTy>> CUDATimerTy::read() {
  Expected<bool> HasEnded = End.isReached();
  if (!HasEnded)
    return HasEnded.takeError();
  if (!*HasEnded)
    return std::nullopt;
  float Milliseconds = 0;
  if (Error Err = Context.enter([&] {
        return Context.check(Driver.cuEventElapsedTimeV1(&Milliseconds,
                                                         Begin.getHandle(),
                                                         End.getHandle()),
                             "cuEventElapsedTime");
      }))
    return Err;
  return std::chrono::round<DurationTy>(
      std::chrono::duration<double, std::milli>(Milliseconds));
}

} // namespace backhaul::nvptx
