//===- Program.h - The program loader ---------------------------*- C++ -*-===//
//
// OpenMP, liboffload and the plugin for LLVM 16 all load their images here, and
// `backhaul info` makes the same checks. So they agree on what can run.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMMON_PROGRAM_PROGRAM_H
#define BACKHAUL_COMMON_PROGRAM_PROGRAM_H

#include "abi/CompilerABI.h"
#include "common/device/GenericDevice.h"
#include "common/program/JIT.h"

namespace backhaul {

/// As ImageTy::identify(), but also refuses bitcode that the JIT cannot
/// compile. It reads only the image's headers.
Expected<ImageTy> identifyProgram(StringRef Bytes);

/// Fails if the image's code needs a service that Backhaul lacks.
Expected<ImageSymbolsTy> readProgramSymbols(const ImageTy &Image);

/// Fails, with the remedy, unless \p Device can run \p Image, if need be after
/// compiling it. \p Subject stands for the image in the message.
Error checkFit(const ImageTy &Image, const GenericDeviceTy &Device,
               StringRef Subject = "it", bool RequiresSharedMemory = false);

/// An image on one device. It owns all the bytes that it refers to.
class ProgramTy {
public:
  /// Checks the image, and compiles it if it is bitcode or PTX. That may take
  /// seconds, and needs no gate. Without \p Cache, bitcode is compiled anew.
  static Expected<ProgramTy> prepare(GenericDeviceTy &Device,
                                     std::vector<char> Bytes,
                                     jit::CompiledImagesTy *Cache = nullptr);

  /// Loads the image, and runs none of its code. The gate has to be quiet, as
  /// it has for the program's destruction. The members below need this step.
  Error load();

  DeviceImageTy &getImage() const { return *Image; }

  /// Copies the start of a variable's initial value, if the image has that
  /// much.
  bool readInitialValue(StringRef Name, void *Value, size_t Size) const;

  /// Leaves \p Configuration as it is for a bare kernel, which has none.
  Error readConfiguration(const CompilerABITy &ABI, StringRef Kernel,
                          KernelConfigurationTy &Configuration) const;

  /// The device's copy of a variable that has \p HostSize bytes on the host.
  Expected<void *> findVariable(StringRef Name, size_t HostSize) const;

  /// Sets a global whose layout is part of the ABI.
  Error writeGlobal(GenericStreamTy &Stream, StringRef Name, const void *Value,
                    size_t Size) const;

  /// Does nothing for an image without the device runtime. The fields that come
  /// from the settings and the hardware are filled in here.
  Error writeEnvironment(const CompilerABITy &ABI, GenericStreamTy &Stream,
                         DeviceEnvironmentTy Environment) const;

private:
  ProgramTy(GenericDeviceTy &Device, std::vector<char> Bytes, ImageTy Binary,
            ImageSymbolsTy Symbols)
      : Device(&Device), Bytes(std::move(Bytes)), Binary(Binary),
        Symbols(std::move(Symbols)) {}

  GenericDeviceTy *Device;
  /// The fields below point into this, and moving it keeps them valid.
  std::vector<char> Bytes;
  ImageTy Binary;
  ImageSymbolsTy Symbols;
  std::unique_ptr<DeviceImageTy> Image;
};

} // namespace backhaul

#endif // BACKHAUL_COMMON_PROGRAM_PROGRAM_H
