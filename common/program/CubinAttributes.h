//===- CubinAttributes.h - The attribute lists in a cubin -------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_PROGRAM_CUBINATTRIBUTES_H
#define BACKHAUL_COMMON_PROGRAM_CUBINATTRIBUTES_H

#include "common/support/Support.h"

#include "llvm/Object/ELF.h"

namespace backhaul {

/// In the file, an attribute is a format byte, a kind byte and a 16-bit value.
/// In one of the formats, the value is the number of bytes that follow.
struct CubinAttributeTy {
  uint8_t Kind;
  uint16_t Value;
  StringRef Payload;
};

/// Returns the attributes in the section \p Name. \p File must be valid, and
/// have the contents \p Bytes.
inline SmallVector<CubinAttributeTy, 0>
readCubinAttributes(const llvm::object::ELF64LEFile &File, StringRef Bytes,
                    StringRef Name) {
  constexpr char SizedFormat = 4;
  SmallVector<CubinAttributeTy, 0> Attributes;
  for (const auto &Section : llvm::cantFail(File.sections())) {
    if (llvm::expectedToOptional(File.getSectionName(Section)) != Name)
      continue;
    for (StringRef Left = Bytes.substr(Section.sh_offset, Section.sh_size);
         Left.size() >= 4;) {
      uint16_t Value = llvm::support::endian::read16le(Left.data() + 2);
      StringRef Payload = Left.substr(4, Left[0] == SizedFormat ? Value : 0);
      Attributes.push_back({static_cast<uint8_t>(Left[1]), Value, Payload});
      Left = Left.substr(4 + Payload.size());
    }
  }
  return Attributes;
}

} // namespace backhaul

#endif // BACKHAUL_COMMON_PROGRAM_CUBINATTRIBUTES_H
