//===- KernelTimer.cpp - Timing a kernel on its device --------------------===//

#include "common/device/KernelTimer.h"

#include "common/device/GenericStream.h"

namespace backhaul {
namespace {

class HostTimerTy final : public KernelTimerTy {
public:
  Error start(GenericStreamTy &Stream) override {
    End = TimePointTy();
    return Stream.callHost(readClock, &Begin);
  }
  Error stop(GenericStreamTy &Stream) override {
    return Stream.callHost(readClock, &End);
  }
  Expected<std::optional<DurationTy>> read() override {
    if (End.load() == TimePointTy())
      return std::nullopt;
    return End.load() - Begin.load();
  }

private:
  using TimePointTy = ClockTy::time_point;

  static void readClock(void *Point) {
    *static_cast<std::atomic<TimePointTy> *>(Point) = ClockTy::now();
  }

  std::atomic<TimePointTy> Begin;
  std::atomic<TimePointTy> End;
};

} // namespace

Expected<TimerLoanTy> acquireHostTimer() {
  return immortal<ResourcePoolTy<KernelTimerTy>>().acquire(
      [] { return std::make_unique<HostTimerTy>(); });
}

} // namespace backhaul
