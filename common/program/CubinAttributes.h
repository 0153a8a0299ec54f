//===- CubinAttributes.h - The attribute lists in a cubin -------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_PROGRAM_CUBINATTRIBUTES_H
#define BACKHAUL_COMMON_PROGRAM_CUBINATTRIBUTES_H

#include "common/support/Support.h"

#include "llvm/Object/ELF.h"

#include <map>

namespace backhaul {

/// In the file, an attribute is a format byte, a kind byte and a 16-bit value.
/// In one of the formats, the value is the number of bytes that follow.
struct CubinAttributeTy {
  uint8_t Kind;
  uint16_t Value;
  StringRef Payload;
};

/// Returns the attributes in a section that has the given \p Contents.
inline SmallVector<CubinAttributeTy, 0>
readCubinAttributes(StringRef Contents) {
  constexpr char SizedFormat = 4;
  SmallVector<CubinAttributeTy, 0> Attributes;
  for (StringRef Left = Contents; Left.size() >= 4;) {
    uint16_t Value = llvm::support::endian::read16le(Left.data() + 2);
    StringRef Payload = Left.substr(4, Left[0] == SizedFormat ? Value : 0);
    Attributes.push_back({static_cast<uint8_t>(Left[1]), Value, Payload});
    Left = Left.substr(4 + Payload.size());
  }
  return Attributes;
}

/// Returns the attributes in the section \p Name. \p File must be valid, and
/// have the contents \p Bytes.
inline SmallVector<CubinAttributeTy, 0>
readCubinAttributes(const llvm::object::ELF64LEFile &File, StringRef Bytes,
                    StringRef Name) {
  SmallVector<CubinAttributeTy, 0> Attributes;
  for (const auto &Section : llvm::cantFail(File.sections()))
    if (llvm::expectedToOptional(File.getSectionName(Section)) == Name)
      Attributes.append(readCubinAttributes(
          Bytes.substr(Section.sh_offset, Section.sh_size)));
  return Attributes;
}

/// The figures that a cubin states for its functions, each by the index of the
/// function's symbol.
struct FunctionFiguresTy {
  static constexpr uint32_t UnknownStackSize = ~uint32_t{0};

  FunctionFiguresTy(const llvm::object::ELF64LEFile &File, StringRef Bytes) {
    using llvm::support::endian::read32le;
    const std::pair<uint8_t, std::map<uint32_t, uint32_t> *> Kinds[] = {
        {0x11, &FrameSizes}, {0x12, &StackSizes}, {0x2f, &Registers}};
    for (auto [Kind, Length, Payload] :
         readCubinAttributes(File, Bytes, ".nv.info"))
      for (auto [Wanted, Figures] : Kinds)
        if (Kind == Wanted && Payload.size() == 8)
          (*Figures)[read32le(Payload.data())] = read32le(Payload.data() + 4);
  }

  std::map<uint32_t, uint32_t> FrameSizes;
  /// Only kernels have a stack size, which includes their callees' frames.
  std::map<uint32_t, uint32_t> StackSizes;
  std::map<uint32_t, uint32_t> Registers;
};

} // namespace backhaul

#endif // BACKHAUL_COMMON_PROGRAM_CUBINATTRIBUTES_H
