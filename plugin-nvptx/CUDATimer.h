//===- CUDATimer.h - Timing a kernel with the GPU's clock -------*- C++ -*-===//

#ifndef BACKHAUL_PLUGIN_NVPTX_CUDATIMER_H
#define BACKHAUL_PLUGIN_NVPTX_CUDATIMER_H

#include "plugin-nvptx/CUDAEvent.h"

namespace backhaul::nvptx {

/// A pair of events that record the time. Timers are pooled, as events are.
class CUDATimerTy final : public KernelTimerTy {
public:
  static Expected<std::unique_ptr<KernelTimerTy>> create(ContextTy &Context);

  Error start(GenericStreamTy &Stream) override { return Stream.record(Begin); }
  Error stop(GenericStreamTy &Stream) override { return Stream.record(End); }
  Expected<std::optional<DurationTy>> read() override;

private:
  CUDATimerTy(ContextTy &Context, CUevent Begin, CUevent End)
      : Context(Context), Begin(Context, Begin), End(Context, End) {}

  ContextTy &Context;
  CUDAEventTy Begin;
  CUDAEventTy End;
};

} // namespace backhaul::nvptx

#endif // BACKHAUL_PLUGIN_NVPTX_CUDATIMER_H
