//===- Relocations.h - The relocations in an image --------------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_PROGRAM_RELOCATIONS_H
#define BACKHAUL_COMMON_PROGRAM_RELOCATIONS_H

#include "common/support/Support.h"

#include "llvm/Object/ELF.h"

namespace backhaul {

/// Calls \p Visit with the offset and the symbol's index of each relocation in
/// \p Section. A damaged section has none, like a section of another type.
inline void
forEachRelocation(const llvm::object::ELF64LEFile &File,
                  const llvm::object::ELF64LE::Shdr &Section,
                  function_ref<void(uint64_t Offset, uint32_t Symbol)> Visit) {
  auto VisitAll = [&](auto Relocations) {
    if (auto Valid = llvm::expectedToOptional(std::move(Relocations)))
      for (const auto &Relocation : *Valid)
        Visit(Relocation.r_offset, Relocation.getSymbol(/*isMips64EL=*/false));
  };
  if (Section.sh_type == llvm::ELF::SHT_RELA)
    VisitAll(File.relas(Section));
  else if (Section.sh_type == llvm::ELF::SHT_REL)
    VisitAll(File.rels(Section));
}

} // namespace backhaul

#endif // BACKHAUL_COMMON_PROGRAM_RELOCATIONS_H
