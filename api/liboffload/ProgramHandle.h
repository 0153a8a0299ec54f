//===- ProgramHandle.h - A loaded image and its symbols ---------*- C++ -*-===//

#ifndef BACKHAUL_API_LIBOFFLOAD_PROGRAMHANDLE_H
#define BACKHAUL_API_LIBOFFLOAD_PROGRAMHANDLE_H

#include "api/liboffload/Device.h"
#include "common/program/Program.h"

#include <variant>

namespace backhaul::liboffload {

struct KernelSymbolTy {
  std::string Name;
  GenericDeviceTy *Device;
  const ProgramTy *Program;
  std::unique_ptr<GenericKernelTy> Code;
  std::optional<KernelDescriptorTy> Descriptor;
};

using SymbolTy = std::variant<KernelSymbolTy, DeviceGlobalTy>;

/// The object behind ol_program_handle_t. Thread-safe.
class ProgramHandleTy {
public:
  /// Loads a copy of \p Bytes, and runs the image's constructors.
  static Expected<std::unique_ptr<ProgramHandleTy>>
  load(GenericDeviceTy &Device, StringRef Bytes);

  /// Runs the image's destructors and unloads it, as soon as the gate allows.
  ~ProgramHandleTy();

  GenericDeviceTy &getDevice() const { return Device; }

  /// Returns the same symbol for the same name and kind each time. The symbol
  /// lives as long as the program.
  Expected<SymbolTy *> getSymbol(StringRef Name, ol_symbol_kind_t Kind);

private:
  ProgramHandleTy(GenericDeviceTy &Device, ProgramTy Code);

  Expected<SymbolTy> loadKernel(StringRef Name);

  GenericDeviceTy &Device;
  /// Each program has a heap of its own, which is freed with it.
  std::unique_ptr<DeviceHeapTy> Heap;
  ProgramTy Code;

  /// Guards Symbols. Not held while a symbol is loaded, which may wait for
  /// kernels.
  std::mutex Lock;
  std::array<llvm::StringMap<SymbolTy>, OL_SYMBOL_KIND_LAST> Symbols;
};

/// Fails, saying why, unless \p Device can run the image in \p Bytes.
Expected<ImageTy> identifyFor(const GenericDeviceTy &Device,
                              ArrayRef<char> Bytes);

DEFINE_SIMPLE_CONVERSION_FUNCTIONS(ProgramHandleTy, ol_program_handle_t)
DEFINE_SIMPLE_CONVERSION_FUNCTIONS(SymbolTy, ol_symbol_handle_t)

} // namespace backhaul::liboffload

#endif // BACKHAUL_API_LIBOFFLOAD_PROGRAMHANDLE_H
