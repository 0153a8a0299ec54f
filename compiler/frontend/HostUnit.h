//===- HostUnit.h - What only the host compilation knows --------*- C++ -*-===//
//
// A name that must be unique within a library depends on facts that only the
// host compilation has in full. The host puts a hash of them into the name of a
// function. The device compilation reads that name from the host's bitcode,
// which clang passes to it anyway.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMPILER_FRONTEND_HOSTUNIT_H
#define BACKHAUL_COMPILER_FRONTEND_HOSTUNIT_H

#include "compiler/Markers.h"

#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"

namespace backhaul::plugin {

/// Returns a text that distinguishes this translation unit from the others in
/// its library. The path is not enough: one source file may be compiled several
/// ways for one library, and one path may be reused for several generated
/// files.
inline std::string describeUnit(clang::CompilerInstance &CI) {
  llvm::SmallString<128> Path(CI.getFrontendOpts().Inputs.front().getFile());
  CI.getFileManager().makeAbsolutePath(Path);
  std::string Text = Path.str().str() + CI.getPreprocessor().getPredefines();
  for (const auto &Folder : CI.getHeaderSearchOpts().UserEntries)
    Text += Folder.Path;
  clang::SourceManager &Sources = CI.getSourceManager();
  return Text + Sources.getBufferData(Sources.getMainFileID()).str();
}

/// Returns the numbers of each host function that nameWithNumbers has named
/// with \p Prefix. Returns none if the host's bitcode cannot be read, which
/// clang itself reports.
inline std::vector<std::vector<uint64_t>>
readHostNumbers(clang::CompilerInstance &CI, llvm::StringRef Prefix) {
  auto File = llvm::MemoryBuffer::getFile(CI.getLangOpts().OMPHostIRFile);
  if (!File)
    return {};
  llvm::LLVMContext Context;
  auto Host =
      llvm::expectedToOptional(llvm::getLazyBitcodeModule(**File, Context));
  if (!Host)
    return {};
  std::vector<std::vector<uint64_t>> Found;
  for (const llvm::Function &F : **Host)
    if (auto Numbers = numbersInName(Prefix, F.getName()); !Numbers.empty())
      Found.push_back(std::move(Numbers));
  return Found;
}

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_HOSTUNIT_H
