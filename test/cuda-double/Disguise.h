//===- Disguise.h - How an x86-64 image passes for a cubin ------*- C++ -*-===//
//
// Tests compile their kernels for x86-64. backhaul-fake-cubin rewrites each
// image's ELF header so that the runtime takes it for a cubin and passes it to
// the driver. The double restores the header and loads the image as host code.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_TEST_CUDA_DOUBLE_DISGUISE_H
#define BACKHAUL_TEST_CUDA_DOUBLE_DISGUISE_H

#include "llvm/ADT/StringRef.h"
#include "llvm/BinaryFormat/ELF.h"

namespace backhaul::cuda_double {

/// This byte in the padding of e_ident distinguishes a disguised image from a
/// real cubin.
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

/// The symbols for running constructors or destructors. A cubin has a global
/// for each such function, from which the loader builds an array for a kernel
/// to walk. A disguised image that has any such functions gets a single global,
/// which spans the image's own .init_array or .fini_array.
struct FunctionListNamesTy {
  /// The C runtime's symbol that is renamed in place to Global, and so must
  /// have the longer name.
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
