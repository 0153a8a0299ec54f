//===- Program.h - A loaded image and its symbols ---------------*- C++ -*-===//

#ifndef BACKHAUL_API_LIBOFFLOAD_PROGRAM_H
#define BACKHAUL_API_LIBOFFLOAD_PROGRAM_H

#include "api/liboffload/Device.h"

#include <variant>

namespace backhaul::liboffload {

struct KernelTy {
  GenericDeviceTy *Device;
  std::unique_ptr<GenericKernelTy> Code;
  /// Unknown on the CPU, and with drivers before CUDA 12.4.
  std::optional<size_t> ParameterSize;
};

using SymbolTy = std::variant<KernelTy, DeviceGlobalTy>;

/// Safe from any thread.
class ProgramTy {
public:
  /// Copies \p Bytes, and runs the image's constructors.
  static Expected<std::unique_ptr<ProgramTy>> load(GenericDeviceTy &Device,
                                                   StringRef Bytes);

  /// Runs the image's destructors and unloads it, as soon as the gate allows.
  ~ProgramTy();

  GenericDeviceTy &getDevice() const { return Device; }

  /// Gives the same symbol each time, which lives as long as the program.
  Expected<SymbolTy *> getSymbol(StringRef Name, ol_symbol_kind_t Kind);

private:
  ProgramTy(GenericDeviceTy &Device, StringRef Bytes)
      : Device(Device), Bytes(Bytes.begin(), Bytes.end()) {}

  Error loadImage();
  Expected<SymbolTy> loadKernel(StringRef Name);
  Expected<SymbolTy> loadGlobal(StringRef Name);

  GenericDeviceTy &Device;
  std::vector<char> Bytes;
  std::unique_ptr<DeviceImageTy> Image;

  /// Guards Symbols, and is not held while one is loaded.
  std::mutex Lock;
  std::array<llvm::StringMap<SymbolTy>, OL_SYMBOL_KIND_LAST> Symbols;
};

/// Fails, saying why, unless \p Device can run the image in \p Bytes, at
/// least after compiling it.
Expected<ImageTy> identifyFor(const GenericDeviceTy &Device,
                              ArrayRef<char> Bytes);

DEFINE_SIMPLE_CONVERSION_FUNCTIONS(ProgramTy, ol_program_handle_t)
DEFINE_SIMPLE_CONVERSION_FUNCTIONS(SymbolTy, ol_symbol_handle_t)

} // namespace backhaul::liboffload

#endif // BACKHAUL_API_LIBOFFLOAD_PROGRAM_H
