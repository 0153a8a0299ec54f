//===- HostUnit.h - What only the host compilation knows --------*- C++ -*-===//
//
// A name that must be unique in a library needs facts that the device
// compilation does not have in full. The host puts their hash into the name of
// a function, and the device reads it from the host's bitcode, which clang
// gives it anyway.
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

/// Tells this translation unit from the others in its library. One source file
/// may be compiled several ways for one library, and one path may be reused
/// for several generated files.
inline std::string describeUnit(clang::CompilerInstance &CI) {
  llvm::SmallString<128> Path(CI.getFrontendOpts().Inputs.front().getFile());
  CI.getFileManager().makeAbsolutePath(Path);
  std::string Text = Path.str().str() + CI.getPreprocessor().getPredefines();
  for (const auto &Folder : CI.getHeaderSearchOpts().UserEntries)
    Text += Folder.Path;
  clang::SourceManager &Sources = CI.getSourceManager();
  return Text + Sources.getBufferData(Sources.getMainFileID()).str();
}

/// The numbers of each host function that nameWithNumbers has named with
/// \p Prefix. Clang itself reports a host file that cannot be read.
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
