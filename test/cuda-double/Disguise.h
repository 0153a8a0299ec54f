//===- Disguise.h - How an x86-64 image passes for a cubin ------*- C++ -*-===//

#ifndef BACKHAUL_TEST_CUDA_DOUBLE_DISGUISE_H
#define BACKHAUL_TEST_CUDA_DOUBLE_DISGUISE_H

#include "llvm/ADT/StringRef.h"
#include "llvm/BinaryFormat/ELF.h"

namespace backhaul::cuda_double {

/// In the padding of e_ident, this tells a disguised image from a true cubin.
constexpr unsigned char DisguiseMark = 'D';

inline bool isDisguised(const llvm::ELF::Elf64_Ehdr &Header) {
  return Header.e_ident[llvm::ELF::EI_PAD] == DisguiseMark;
}

inline void disguise(llvm::ELF::Elf64_Ehdr &Header, unsigned ABIVersion,
                     unsigned Capability) {
  using namespace llvm::ELF;
  bool IsCUDA12 = ABIVersion == 7;
  Header.e_ident[EI_OSABI] = IsCUDA12 ? 0x33 : 0x41;
  Header.e_ident[EI_ABIVERSION] = ABIVersion;
  Header.e_ident[EI_PAD] = DisguiseMark;
  Header.e_machine = EM_CUDA;
  Header.e_flags = IsCUDA12 ? Capability << 16 | 0x500 | Capability
                            : 0x06000004 | Capability << 8;
}

inline void undoDisguise(llvm::ELF::Elf64_Ehdr &Header) {
  using namespace llvm::ELF;
  std::fill(&Header.e_ident[EI_OSABI], std::end(Header.e_ident), 0);
  Header.e_machine = EM_X86_64;
  Header.e_flags = 0;
}

/// A cubin has a global for each constructor or destructor, from which the
/// loader makes an array for a kernel to walk. A disguised image that has any
/// such functions gets one such global, which spans its own array of them.
struct FunctionListNamesTy {
  /// The symbol of the C runtime that gives up its place, and its longer name.
  llvm::StringLiteral Replaced;
  llvm::StringLiteral Global;
  llvm::StringLiteral Bounds[2];
  llvm::StringLiteral Kernel;
  bool RunsBackwards;
};

constexpr FunctionListNamesTy FunctionLists[] = {
    {"__frame_dummy_init_array_entry",
     "__init_array_object_0",
     {"__init_array_start", "__init_array_end"},
     "nvptx$device$init",
     false},
    {"__do_global_dtors_aux_fini_array_entry",
     "__fini_array_object_0",
     {"__fini_array_start", "__fini_array_end"},
     "nvptx$device$fini",
     true}};

} // namespace backhaul::cuda_double

#endif // BACKHAUL_TEST_CUDA_DOUBLE_DISGUISE_H
