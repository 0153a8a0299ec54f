//===- ImageReport.cpp - Showing what is in a device image ----------------===//

#include "utils/tools/backhaul/ImageReport.h"

#include "common/program/KernelCatalog.h"
#include "common/support/KernelName.h"
#include "utils/tools/backhaul/Commands.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace backhaul {

void printKernels(const ImageTy &Image) {
  // The image's own line has reported any damage.
  KernelCatalogTy Kernels = listKernels(
      Image,
      llvm::expectedToOptional(Image.readSymbols()).value_or(ImageSymbolsTy()));
  std::vector<std::pair<std::string, KernelFactsTy>> Rows;
  for (const auto &[Symbol, Facts] : Kernels)
    Rows.emplace_back(getSourceName(Symbol), Facts);
  llvm::sort(Rows, [](const auto &A, const auto &B) {
    return StringRef(A.first).compare_numeric(B.first) < 0;
  });

  if (Image.getKind() != ImageTy::KindTy::Cubin) {
    for (const auto &[Name, Facts] : Rows)
      printLine("    kernel {0}", Name);
    return;
  }
  constexpr const char *Format = "    {0,9} {1,7} {2,7} {3,7}  {4,-12}  {5}";
  if (!Rows.empty())
    printLine(Format, "registers", "spills", "stack", "shared", "mode",
              "kernel");
  bool HasStockKernels = false;
  for (const auto &[Name, Facts] : Rows) {
    printLine(Format, describeFigure(Facts.Registers),
              describeFigure(Facts.SpillBytes),
              describeFigure(Facts.StackBytes),
              describeFigure(Facts.SharedBytes), Facts.Mode, Name);
    HasStockKernels |= Facts.Build == KernelFactsTy::BuildTy::Stock;
  }
  if (HasStockKernels)
    printLine("    They use LLVM's device runtime. Build them with backhaul-cc "
              "or backhaul-c++ to have them optimised.");
}

/// Returns the end of the name of an image's file, such as "sm_90.cubin".
static std::string getFileSuffix(StringRef Bytes) {
  std::optional<ImageTy> Image =
      llvm::expectedToStdOptional(ImageTy::identify(Bytes));
  if (!Image)
    return "image";
  switch (Image->getKind()) {
  case ImageTy::KindTy::Cubin:
    return Image->getArchitecture() + ".cubin";
  case ImageTy::KindTy::Fatbin:
    return "fatbin";
  case ImageTy::KindTy::PTX:
    return "ptx";
  case ImageTy::KindTy::Host:
    return Image->getArchitecture() + ".so";
  case ImageTy::KindTy::Bitcode:
    return "bc";
  }
  llvm_unreachable("unknown image kind");
}

Error ImageExtractorTy::extract(StringRef Origin, StringRef Bytes) {
  if (Folder.empty())
    return Error::success();
  std::string Stem = llvm::sys::path::filename(Origin).str();
  std::string Suffix = getFileSuffix(Bytes);
  if (unsigned Count = ++NameCounts[Stem + '.' + Suffix]; Count > 1)
    Stem += formatText("-{0}", Count);
  llvm::SmallString<128> Path = Folder;
  llvm::sys::path::append(Path, Stem + '.' + Suffix);

  if (std::error_code Code = llvm::sys::fs::create_directories(Folder))
    return llvm::createFileError(Folder, Code);
  if (Error Err = llvm::writeToOutput(Path, [&](llvm::raw_ostream &File) {
        File << Bytes;
        return Error::success();
      }))
    return Err;
  printLine("    extracted to {0}", Path);
  return Error::success();
}

} // namespace backhaul
