//===- FakeDevice.h - A device that only counts -----------------*- C++ -*-===//

#ifndef BACKHAUL_TEST_UNIT_FAKEDEVICE_H
#define BACKHAUL_TEST_UNIT_FAKEDEVICE_H

#include "api/openmp/mapping/DeviceData.h"
#include "common/device/GenericPlugin.h"

#include "test/unit/Testing.h"

#include <cstring>

namespace backhaul {

/// What a fake device has been asked to do.
struct TalliesTy {
  std::atomic<unsigned> Uploads = 0, Downloads = 0, Loads = 0, Images = 0;
  std::atomic<bool> FailsUploads = false, FailsLoads = false;
  std::atomic<size_t> LargestAllocation = SIZE_MAX;
};

class FakeStreamTy final : public GenericStreamTy {
public:
  explicit FakeStreamTy(TalliesTy &Tallies) : Tallies(Tallies) {}

  Error upload(void *To, const void *From, size_t Size) override {
    ++Tallies.Uploads;
    return Tallies.FailsUploads ? makeError("the bus is down")
                                : copy(To, From, Size);
  }
  Error download(void *To, const void *From, size_t Size) override {
    ++Tallies.Downloads;
    return copy(To, From, Size);
  }
  Error copy(void *To, const void *From, size_t Size) override {
    std::memcpy(To, From, Size);
    return Error::success();
  }
  Error fill(void *To, uint8_t Value, size_t Size) override {
    std::memset(To, Value, Size);
    return Error::success();
  }
  Error record(GenericEventTy &) override { return Error::success(); }
  Expected<bool> query() override { return true; }
  void *getNativeHandle() override { return nullptr; }

  Error fillWithPattern(void *, StringRef, size_t) override { return refuse(); }
  Error launchFlat(GenericKernelTy &, const LaunchGeometryTy &,
                   StringRef) override {
    return refuse();
  }
  Error callHost(void (*)(void *), void *) override { return refuse(); }
  Error waitFor(GenericEventTy &) override { return refuse(); }

private:
  static Error refuse() { return makeError("a fake stream only copies"); }

  TalliesTy &Tallies;
};

struct FakeEventTy final : GenericEventTy {
  Expected<bool> isReached() override { return true; }
};

/// Each symbol is a kernel that cannot be launched.
class FakeImageTy final : public DeviceImageTy {
public:
  FakeImageTy(TalliesTy &Tallies, ImageSymbolsTy Symbols)
      : DeviceImageTy(std::move(Symbols)), Tallies(Tallies) {
    ++Tallies.Images;
  }
  ~FakeImageTy() override { --Tallies.Images; }

  Expected<DeviceGlobalTy> getGlobal(StringRef) override {
    return makeError("a fake image has no variables");
  }
  Expected<std::unique_ptr<GenericKernelTy>> getKernel(StringRef) override {
    struct FakeKernelTy : GenericKernelTy {
      FakeKernelTy() : GenericKernelTy(/*MaxThreads=*/1) {}
    };
    return std::make_unique<FakeKernelTy>();
  }
  Error launchConstructors(GenericStreamTy &) override {
    return Error::success();
  }
  Error launchDestructors(GenericStreamTy &) override {
    return Error::success();
  }
  bool hasDestructors() const override { return false; }

private:
  TalliesTy &Tallies;
};

struct FakePluginTy final : GenericPluginTy {
  StringRef getName() const override { return "fake"; }
  bool isOwnKind(const ImageTy &) const override { return true; }
  std::string getDriverVersion() const override { return "none"; }
  Expected<DeviceListTy> findDevicesImpl() override { return DeviceListTy(); }
};

/// Its memory is the host's heap, and its work is done as soon as it is given.
class FakeDeviceTy final : public GenericDeviceTy {
public:
  explicit FakeDeviceTy(TalliesTy &Tallies, DeviceInfoTy Info = {})
      : GenericDeviceTy(immortal<FakePluginTy>(), std::move(Info)),
        Tallies(Tallies) {
    llvm::cantFail(start());
  }

  bool canRun(const ImageTy &) const override { return true; }
  bool isPageLocked(const void *, size_t) const override { return false; }
  Expected<void *> lockHostMemory(void *Begin, size_t) override {
    return Begin;
  }
  Error unlockHostMemory(void *) override { return Error::success(); }
  Expected<bool> queryNativeStream(void *) override { return true; }

  Expected<std::unique_ptr<DeviceImageTy>>
  loadImage(const ImageTy &, ImageSymbolsTy Symbols) override {
    ++Tallies.Loads;
    if (Tallies.FailsLoads)
      return makeError("the driver says no");
    return std::make_unique<FakeImageTy>(Tallies, std::move(Symbols));
  }

  ~FakeDeviceTy() override { releaseIdleMemory(); }

private:
  Error startImpl() override { return Error::success(); }
  Expected<void *> allocateImpl(size_t Size, MemoryKindTy) override {
    if (Size > Tallies.LargestAllocation)
      return nullptr;
    return std::aligned_alloc(MemoryPoolTy::Alignment, Size);
  }
  void releaseImpl(void *Block, size_t, MemoryKindTy) override {
    std::free(Block);
  }
  Expected<std::unique_ptr<GenericStreamTy>> createStreamImpl() override {
    return std::make_unique<FakeStreamTy>(Tallies);
  }
  Expected<std::unique_ptr<GenericEventTy>> createEventImpl() override {
    return std::make_unique<FakeEventTy>();
  }

  TalliesTy &Tallies;
};

/// A fixture with one fake device, as OpenMP sees it.
struct FakeDeviceTestTy : testing::Test {
  TalliesTy Tallies;
  FakeDeviceTy Generic{Tallies};
  omptarget::ProcessStateTy Process;
  omptarget::DeviceDataTy Device{Generic, /*Number=*/0, Process};
};

} // namespace backhaul

#endif // BACKHAUL_TEST_UNIT_FAKEDEVICE_H
