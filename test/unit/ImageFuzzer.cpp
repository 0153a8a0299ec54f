//===- ImageFuzzer.cpp - Any bytes as a device image ----------------------===//

#include "common/program/KernelCatalog.h"
#include "common/program/StackNeed.h"

using namespace backhaul;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  StringRef Bytes(reinterpret_cast<const char *>(Data), Size);
  std::optional<ImageTy> Image =
      llvm::expectedToOptional(ImageTy::identify(Bytes));
  if (!Image)
    return 0;
  estimateStackNeed(*Image);
  if (auto Symbols = llvm::expectedToOptional(Image->readSymbols())) {
    listKernels(*Image, *Symbols);
    for (const auto &[Name, Symbol] : *Symbols) {
      StringRef Contents = Symbol.Contents;
      if (Contents.size() > Symbol.Size ||
          (!Contents.empty() &&
           (Contents.begin() < Bytes.begin() || Contents.end() > Bytes.end())))
        llvm::report_fatal_error("a symbol's contents are out of bounds");
    }
  }
  return 0;
}
