//===- Program.h - The program loader ---------------------------*- C++ -*-===//
//
// OpenMP, liboffload and the plugin for LLVM 16 all load their images through
// this file, and `backhaul info` makes the same checks, so they all agree on
// which images can run.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMMON_PROGRAM_PROGRAM_H
#define BACKHAUL_COMMON_PROGRAM_PROGRAM_H

#include "abi/CompilerABI.h"
#include "abi/KernelDescriptor.h"
#include "common/device/GenericDevice.h"
#include "common/program/DeviceHeap.h"
#include "common/program/JIT.h"

namespace backhaul {

/// Like ImageTy::identify(), but also rejects bitcode that the JIT cannot
/// compile. Reads only the image's headers.
Expected<ImageTy> identifyProgram(StringRef Bytes);

/// Like ImageTy::readSymbols(), but fails if the image needs the RPC server of
/// LLVM's libc, which Backhaul lacks.
Expected<ImageSymbolsTy> readProgramSymbols(const ImageTy &Image);

/// Fails, naming the remedy, unless \p Device can run \p Image, possibly after
/// compiling it. \p Subject names the image in the message.
Error checkFit(const ImageTy &Image, const GenericDeviceTy &Device,
               StringRef Subject = "it", bool RequiresSharedMemory = false);

/// One image on one device. The program owns its copy of the image's bytes.
class ProgramTy {
public:
  /// Checks the image, and compiles it if it is bitcode or PTX. Compiling may
  /// take seconds, and the gate need not be quiet for it. Without \p Cache,
  /// bitcode is compiled on every call.
  static Expected<ProgramTy> prepare(GenericDeviceTy &Device,
                                     std::vector<char> Bytes,
                                     jit::CompiledImagesTy *Cache = nullptr);

  /// Loads the image without running any of its code. The gate must be quiet,
  /// both now and when the program is destroyed. The members below need a
  /// loaded program.
  Error load();

  DeviceImageTy &getImage() const { return *Image; }

  /// Copies the first \p Size bytes of a variable's initial value from the
  /// image file. Returns false if the variable is missing or has fewer bytes
  /// there.
  bool readInitialValue(StringRef Name, void *Value, size_t Size) const;

  /// Reads a kernel's launch configuration from the image. A bare kernel has
  /// none, and then \p Configuration is left unchanged.
  Error readConfiguration(const CompilerABITy &ABI, StringRef Kernel,
                          KernelConfigurationTy &Configuration) const;

  /// Returns nothing unless the kernel uses Backhaul's device runtime.
  Expected<std::optional<KernelDescriptorTy>>
  readDescriptor(StringRef Kernel) const;

  /// Returns a variable's device address. Fails if the variable is smaller on
  /// the device than \p HostSize.
  Expected<void *> findVariable(StringRef Name, size_t HostSize) const;

  /// Sets a global whose layout is part of the ABI. Fails unless it has exactly
  /// \p Size bytes.
  Error writeGlobal(GenericStreamTy &Stream, StringRef Name, const void *Value,
                    size_t Size) const;

  /// Uploads the device runtime's environment, after filling in the fields that
  /// come from the settings and the hardware. Does nothing for an image without
  /// the device runtime.
  Error writeEnvironment(const CompilerABITy &ABI, GenericStreamTy &Stream,
                         DeviceEnvironmentTy Environment) const;

  /// Gives Backhaul's device runtime the settings and \p DeviceHeap, if the
  /// image uses them. Call this before any of the image's code runs.
  Error connectRuntime(GenericStreamTy &Stream, DeviceHeapTy &DeviceHeap);

  /// Makes room in the heap for a launch of one of the image's kernels. Does
  /// nothing if the image or, by its \p Descriptor, the kernel has no use for
  /// it.
  Expected<DeviceHeapTy::ReservationTy>
  reserveHeap(const std::optional<KernelDescriptorTy> &Descriptor,
              const LaunchGeometryTy &Geometry) const;

private:
  ProgramTy(GenericDeviceTy &Device, std::vector<char> Bytes, ImageTy Binary,
            ImageSymbolsTy Symbols, std::optional<HeapNeedTy> HeapNeed)
      : Device(&Device), Bytes(std::move(Bytes)), Binary(Binary),
        Symbols(std::move(Symbols)), HeapNeed(HeapNeed) {}

  Error writeSettings(GenericStreamTy &Stream) const;
  /// Fails if the global \p Name does not start with the word \p Version.
  Error checkVersion(StringRef Name, uint32_t Version) const;

  GenericDeviceTy *Device;
  /// The fields below point into this buffer. Moving a vector keeps such
  /// pointers valid.
  std::vector<char> Bytes;
  ImageTy Binary;
  ImageSymbolsTy Symbols;
  std::unique_ptr<DeviceImageTy> Image;
  std::optional<HeapNeedTy> HeapNeed;
  /// Null unless the image uses the heap and has been connected to it.
  DeviceHeapTy *Heap = nullptr;
};

} // namespace backhaul

#endif // BACKHAUL_COMMON_PROGRAM_PROGRAM_H
