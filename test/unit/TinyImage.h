//===- TinyImage.h - The smallest image that has symbols --------*- C++ -*-===//

#ifndef BACKHAUL_TEST_UNIT_TINYIMAGE_H
#define BACKHAUL_TEST_UNIT_TINYIMAGE_H

#include "common/support/Support.h"

#include "llvm/BinaryFormat/ELF.h"

namespace backhaul {

/// An sm_90 cubin of CUDA 13, laid out as its file is.
struct TinyImageTy {
  enum SectionTy { Null, DataSection, Zeros, SymbolTable, NameTable, Count };
  static constexpr uint64_t DataAddress = 0x1000;

  TinyImageTy() {
    using namespace llvm::ELF;
    auto Place = [this](SectionTy Section, unsigned Type, const auto &Field) {
      Sections[Section].sh_type = Type;
      Sections[Section].sh_offset = toAddress(&Field) - toAddress(this);
      Sections[Section].sh_size = sizeof(Field);
    };
    Place(DataSection, SHT_PROGBITS, Data);
    Place(Zeros, SHT_NOBITS, Data);
    Place(SymbolTable, SHT_SYMTAB, Symbols);
    Place(NameTable, SHT_STRTAB, Names);
    Sections[DataSection].sh_addr = DataAddress;
    Sections[SymbolTable].sh_link = NameTable;
    Sections[SymbolTable].sh_entsize = sizeof(Elf64_Sym);
  }

  StringRef getBytes() const {
    return {reinterpret_cast<const char *>(this), sizeof(*this)};
  }

  llvm::ELF::Elf64_Ehdr Header = {
      .e_ident = {0x7f, 'E', 'L', 'F', 2, 1, 1, 0x41, 8},
      .e_type = llvm::ELF::ET_EXEC,
      .e_machine = llvm::ELF::EM_CUDA,
      .e_version = 1,
      .e_entry = 0,
      .e_phoff = offsetof(TinyImageTy, Segment),
      .e_shoff = offsetof(TinyImageTy, Sections),
      .e_flags = 0x06005a04,
      .e_ehsize = sizeof(Header),
      .e_phentsize = sizeof(Segment),
      .e_phnum = 1,
      .e_shentsize = sizeof(Sections[0]),
      .e_shnum = Count,
      .e_shstrndx = 0};
  llvm::ELF::Elf64_Phdr Segment = {};
  char Data[8] = {'l', 'o', 'c', 'a', 'g', 'l', 'o', 'b'};
  char Names[24] = "\0value\0zeros\0missing";
  static constexpr unsigned char Global = llvm::ELF::STB_GLOBAL << 4;
  llvm::ELF::Elf64_Sym Symbols[5] = {
      {},
      {1, Global, 0, DataSection, DataAddress + 4, 4},
      {1, 0, 0, DataSection, DataAddress, 4},
      {7, Global, 0, Zeros, 0, 8},
      {13, Global, 0, Null, 0, 0}};
  llvm::ELF::Elf64_Shdr Sections[Count] = {};
};

} // namespace backhaul

#endif // BACKHAUL_TEST_UNIT_TINYIMAGE_H
