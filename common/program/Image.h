//===- Image.h - Device code as the compiler wrote it -----------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_PROGRAM_IMAGE_H
#define BACKHAUL_COMMON_PROGRAM_IMAGE_H

#include "common/support/Support.h"

#include "llvm/ADT/StringMap.h"

namespace backhaul {

/// A symbol from an image's ELF symbol tables.
struct ImageSymbolTy {
  /// The virtual address in the file.
  uint64_t Address = 0;
  uint64_t Size = 0;
  /// The initial value; empty for a symbol whose bytes are not in the file.
  StringRef Contents;
  bool IsDefined = false;
  /// Whether the symbol is writable data that lasts as long as the image is
  /// loaded.
  bool IsVariable = false;
  /// Whether several symbols have this name, and at least one is a variable.
  bool HidesVariable = false;
  /// False if the image is a cubin and none of its relocations names the
  /// symbol.
  bool IsUsed = true;
  /// Whether the image is a cubin, and marks the symbol as a kernel.
  bool IsEntry = false;
  /// The position in the symbol table, by which a cubin's attributes name it.
  uint32_t Index = 0;
};

using ImageSymbolsTy = llvm::StringMap<ImageSymbolTy>;

/// A validated view of a device image. It does not own the bytes.
class ImageTy {
public:
  enum class KindTy : uint8_t {
    /// An ELF file for one NVIDIA architecture.
    Cubin,
    /// NVIDIA's container of several images. Only the driver can look inside.
    Fatbin,
    /// NVIDIA's assembly text, which the driver compiles.
    PTX,
    /// An x86-64 shared object.
    Host,
    /// LLVM bitcode, which the JIT has to compile first.
    Bitcode,
  };

  /// Fails, saying why, unless the bytes are a whole image of a known kind.
  static Expected<ImageTy> identify(StringRef Bytes);

  KindTy getKind() const { return Kind; }
  StringRef getBytes() const { return Bytes; }

  /// For a cubin or PTX: 90 for sm_90.
  unsigned getComputeCapability() const { return ComputeCapability; }

  /// The letter after the compute capability, or zero. Code for sm_90a runs
  /// only on sm_90, and code for sm_100f only within its family.
  char getSuffix() const { return Suffix; }

  /// Whether a GPU of the compute capability \p Capability can load the image.
  /// Only the driver can tell for a fatbin, which is taken to fit.
  bool runsOn(unsigned Capability) const;

  /// As in --offload-arch: "sm_90" or "x86-64".
  std::string getArchitecture() const;

  /// Empty unless the image is an ELF file.
  Expected<ImageSymbolsTy> readSymbols() const;

private:
  ImageTy(StringRef Bytes, KindTy Kind, unsigned ComputeCapability = 0,
          char Suffix = 0)
      : Bytes(Bytes), Kind(Kind), ComputeCapability(ComputeCapability),
        Suffix(Suffix) {}
  static Expected<ImageTy> identifyELF(StringRef Bytes);
  static Expected<ImageTy> identifyFatbin(StringRef Bytes);
  static Expected<ImageTy> identifyPTX(StringRef Bytes);

  StringRef Bytes;
  KindTy Kind;
  unsigned ComputeCapability;
  char Suffix;
};

} // namespace backhaul

#endif // BACKHAUL_COMMON_PROGRAM_IMAGE_H
