//===- HostImage.h - An x86-64 image, loaded by dlopen ----------*- C++ -*-===//

#ifndef BACKHAUL_PLUGIN_HOST_HOSTIMAGE_H
#define BACKHAUL_PLUGIN_HOST_HOSTIMAGE_H

#include "common/device/GenericKernel.h"
#include "common/device/GenericStream.h"
#include "plugin-host/Faults.h"

namespace backhaul::host {

/// How much of the OpenMP runtime's per-thread state an image's code can reach.
enum class OpenMPUseTy : uint8_t {
  None,
  /// The code starts teams, and reads or sets control variables.
  Teams,
  /// It also uses tasks, allocators or cancellation.
  Any,
};

/// A function of an x86-64 image, called through libffi.
class HostKernelTy final : public GenericKernelTy {
public:
  /// __backhaul_run_league, of device-runtime/flang/CPURuntime.cpp.
  using RunLeagueTy = void (*)(uint32_t NumTeams, uint32_t ThreadLimit,
                               void (*RunKernel)(void *Context), void *Context);

  explicit HostKernelTy(void *Function,
                        OpenMPUseTy OpenMPUse = OpenMPUseTy::Any,
                        RunLeagueTy RunLeague = nullptr)
      : GenericKernelTy(/*MaxThreads=*/1), Function(Function),
        OpenMPUse(OpenMPUse), RunLeague(RunLeague) {}

  OpenMPUseTy getOpenMPUse() const { return OpenMPUse; }

  /// Splits \p Parameters into pointer-sized words, one for each argument.
  static SmallVector<void *> toWords(StringRef Parameters);
  void call(MutableArrayRef<void *> Arguments) const;
  void run(const LaunchGeometryTy &Geometry,
           MutableArrayRef<void *> Arguments) const;

private:
  void *Function;
  OpenMPUseTy OpenMPUse;
  /// Null if the kernel asks libomp for its teams by itself, as clang's do.
  RunLeagueTy RunLeague;
};

/// An x86-64 image, loaded as a shared object. Each load maps a private copy,
/// so each device has its own globals.
class HostImageTy final : public DeviceImageTy {
public:
  /// An array of constructors or destructors.
  struct FunctionArrayTy {
    uint64_t FileAddress = 0;
    uint64_t Size = 0;
  };

  static Expected<std::unique_ptr<DeviceImageTy>>
  load(const ImageTy &Image, ImageSymbolsTy Symbols, FaultSignalTy &Signal);
  ~HostImageTy() override;

  Expected<DeviceGlobalTy> getGlobal(StringRef Name) override;
  Expected<std::unique_ptr<GenericKernelTy>> getKernel(StringRef Name) override;
  Error setDeviceNumber(int Number) override;
  Error launchConstructors(GenericStreamTy &Stream) override;
  Error launchDestructors(GenericStreamTy &Stream) override;
  bool hasDestructors() const override { return Destructors.Size; }

private:
  explicit HostImageTy(ImageSymbolsTy Symbols)
      : DeviceImageTy(std::move(Symbols)) {}

  Error takeFunctionArrays(MutableArrayRef<char> Copy);
  Error open(StringRef Copy);
  ArrayRef<void (*)()> locate(FunctionArrayTy Array) const;
  LoadedObjectTy getObject() const { return LoadedObjectTy::ofHandle(Handle); }

  /// The in-memory file of the image. It stays open, unless descriptors are
  /// scarce, so that debuggers can read the image.
  int File = -1;
  void *Handle = nullptr;
  OpenMPUseTy OpenMPUse = OpenMPUseTy::None;
  FunctionArrayTy Constructors;
  FunctionArrayTy Destructors;
};

} // namespace backhaul::host

#endif // BACKHAUL_PLUGIN_HOST_HOSTIMAGE_H
