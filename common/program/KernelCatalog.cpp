//===- KernelCatalog.cpp - The kernels in an image ------------------------===//
//
// NVIDIA does not document the attributes in a cubin. The test info-kernels
// compares what this file reads with what ptxas reports.
//
//===----------------------------------------------------------------------===//

#include "common/program/KernelCatalog.h"

#include "abi/CompilerABI.h"
#include "abi/KernelDescriptor.h"
#include "common/program/CubinAttributes.h"
#include "common/support/KernelName.h"

#include "llvm/Frontend/OpenMP/OMPDeviceConstants.h"

using namespace llvm::omp;
using llvm::support::endian::read32le;

namespace backhaul {

StringRef describeExecutionMode(uint8_t Mode) {
  switch (Mode) {
  case OMP_TGT_EXEC_MODE_GENERIC:
    return "Generic";
  case OMP_TGT_EXEC_MODE_SPMD:
    return "SPMD";
  case OMP_TGT_EXEC_MODE_GENERIC_SPMD:
    return "Generic-SPMD";
  case NoLoopMode:
    return "SPMD-No-Loop";
  default:
    return "BARE";
  }
}

/// Returns zero if the kernel has no configuration.
static uint8_t readMode(const ImageSymbolsTy &Symbols, StringRef Kernel) {
  for (const CompilerABITy &ABI : {Clang19ABI, Clang16ABI})
    if (StringRef Mode =
            Symbols.lookup(Kernel.str() + ABI.ConfigurationSuffix)
                .Contents.substr(offsetof(KernelConfigurationTy, Mode) -
                                 ABI.ConfigurationOffset);
        !Mode.empty())
      return Mode.front();
  return 0;
}

static KernelFactsTy::BuildTy readBuild(const ImageSymbolsTy &Symbols,
                                        StringRef Kernel) {
  StringRef Bytes = Symbols.lookup(Kernel.str() + DescriptorSuffix).Contents;
  KernelDescriptorTy Descriptor = {};
  if (Bytes.size() < sizeof(Descriptor))
    return KernelFactsTy::BuildTy::Stock;
  std::memcpy(&Descriptor, Bytes.data(), sizeof(Descriptor));
  return Descriptor.has(KernelDescriptorTy::HidesGeometry) &&
                 !Descriptor.has(KernelDescriptorTy::WasLeftAlone)
             ? KernelFactsTy::BuildTy::Optimized
             : KernelFactsTy::BuildTy::LeftAlone;
}

/// Adds up the sizes of the stores and loads in \p Code that \p Attributes mark
/// as spills.
static uint32_t sumSpills(ArrayRef<CubinAttributeTy> Attributes,
                          StringRef Code) {
  // An annotation is a word for its kind, and then an instruction's offset.
  constexpr uint8_t Annotations = 0x55;
  constexpr uint32_t SpillOrRefill = 1;
  // Since sm_70, bits 73 to 75 of an instruction select the size of an access.
  constexpr uint8_t Sizes[] = {1, 1, 2, 2, 4, 8, 16, 16};
  uint32_t Sum = 0;
  for (auto [Kind, Length, Payload] : Attributes)
    for (; Kind == Annotations && Payload.size() >= 8 &&
           read32le(Payload.data()) == SpillOrRefill;
         Payload = Payload.drop_front(8))
      if (StringRef Instruction = Code.substr(read32le(Payload.data() + 4));
          Instruction.size() >= 16)
        Sum += Sizes[(Instruction.bytes_begin()[9] >> 1) & 7];
  return Sum;
}

static void readResources(const ImageTy &Image, const ImageSymbolsTy &Symbols,
                          KernelCatalogTy &Kernels) {
  StringRef Bytes = Image.getBytes();
  auto File = llvm::cantFail(llvm::object::ELF64LEFile::create(Bytes));
  llvm::StringMap<const llvm::object::ELF64LE::Shdr *> Sections;
  for (const auto &Section : llvm::cantFail(File.sections()))
    if (auto Name = llvm::expectedToOptional(File.getSectionName(Section)))
      Sections[*Name] = &Section;
  FunctionFiguresTy Figures(File, Bytes);
  // The ptxas of CUDA 12, which writes version 7, does not mark spills.
  bool MarksSpills = File.getHeader().e_ident[llvm::ELF::EI_ABIVERSION] >= 8;

  for (auto &Kernel : Kernels) {
    StringRef Name = Kernel.getKey();
    KernelFactsTy &Facts = Kernel.getValue();
    ImageSymbolTy Symbol = Symbols.lookup(Name);
    if (!Figures.Registers.contains(Symbol.Index))
      continue;
    Facts.Registers = Figures.Registers[Symbol.Index];
    if (uint32_t Stack = Figures.StackSizes[Symbol.Index];
        Stack != FunctionFiguresTy::UnknownStackSize)
      Facts.StackBytes = Stack;
    const auto *Shared = Sections.lookup(".nv.shared." + Name.str());
    Facts.SharedBytes = Shared ? uint64_t{Shared->sh_size} : 0;
    const auto *Info = Sections.lookup(".nv.info." + Name.str());
    if (MarksSpills && Info)
      Facts.SpillBytes = sumSpills(
          readCubinAttributes(Bytes.substr(Info->sh_offset, Info->sh_size)),
          Symbol.Contents);
    else if (Figures.FrameSizes[Symbol.Index] == 0)
      Facts.SpillBytes = 0;
  }
}

KernelCatalogTy listKernels(const ImageTy &Image,
                            const ImageSymbolsTy &Symbols) {
  KernelCatalogTy Kernels;
  for (const auto &[Name, Symbol] : Symbols) {
    if (!Symbol.IsDefined || (!Symbol.IsEntry && !RegionNameTy::parse(Name)))
      continue;
    KernelFactsTy &Facts = Kernels[Name];
    uint8_t Mode = readMode(Symbols, Name);
    if (!Mode)
      continue;
    Facts.Mode = describeExecutionMode(Mode);
    Facts.IsGeneric = Mode == OMP_TGT_EXEC_MODE_GENERIC;
    Facts.Build = readBuild(Symbols, Name);
  }
  if (Image.getKind() == ImageTy::KindTy::Cubin)
    readResources(Image, Symbols, Kernels);
  return Kernels;
}

} // namespace backhaul
