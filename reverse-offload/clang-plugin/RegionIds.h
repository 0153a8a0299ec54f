//===- RegionIds.h - Agree on ids between host and device -------*- C++ -*-===//
//
// A key tells a region from the others in its translation unit, and comes out
// the same in the host and device compilations. An id must be unique in a whole
// library, which takes facts that only the host compilation has in full. So the
// host puts both into the name of the region's function, and the device looks
// the id up in the host's bitcode, which clang gives it anyway. A region that
// the host did not compile, or compiled with other variables, is not there.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_CLANG_PLUGIN_REGIONIDS_H
#define BACKHAUL_REVERSE_OFFLOAD_CLANG_PLUGIN_REGIONIDS_H

#include "reverse-offload/clang-plugin/Model.h"

#include "clang/AST/Mangle.h"
#include "clang/AST/StmtOpenMP.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/xxhash.h"

#include <map>
#include <optional>

namespace backhaul::plugin {

class RegionIds {
public:
  explicit RegionIds(clang::CompilerInstance &CI) : CI(CI) {}

  struct HostName {
    uint64_t Id;
    std::string Function;
  };

  HostName nameForHost(const Region &R) {
    auto [Key, Portable] = describe(R);
    // Copies of an inline function or a template share their regions.
    clang::GVALinkage Linkage =
        CI.getASTContext().GetGVALinkageForFunction(R.Function);
    bool IsShared =
        Linkage == clang::GVA_DiscardableODR || Linkage == clang::GVA_StrongODR;
    uint64_t Id = llvm::xxh3_64bits(
        IsShared ? Portable : std::to_string(Key) + describeUnit());
    return {Id, Prefix + llvm::utohexstr(Key) + "_" + llvm::utohexstr(Id)};
  }

  /// Nothing if the host lacks the region.
  std::optional<uint64_t> findForDevice(const Region &R) {
    uint64_t Key = describe(R).first;
    // Without a host compilation, nothing will run.
    if (CI.getLangOpts().OMPHostIRFile.empty())
      return Key;
    if (!HostIds)
      HostIds = readHostIds();
    auto Found = HostIds->find(Key);
    return Found == HostIds->end() ? std::nullopt
                                   : std::optional(Found->second);
  }

private:
  static constexpr char Prefix[] = "__backhaul_region_";

  /// The key, and a description that does not depend on paths.
  std::pair<uint64_t, std::string> describe(const Region &R) {
    clang::ASTContext &Context = CI.getASTContext();
    std::string Portable, Printed;
    llvm::raw_string_ostream OS(Portable), PrintedOS(Printed);
    // A mangler numbers unnamed types as it meets them, so use a fresh one.
    OS << clang::ASTNameGenerator(Context).getName(R.Function) << ':'
       << CI.getSourceManager().getPresumedLineNumber(R.Carrier->getBeginLoc());
    for (const Argument &A : R.Arguments) {
      OS << ',' << A.Kind << (A.Variable ? A.Variable->getName() : "");
      clang::QualType Type = A.Source ? A.Source->getType() : Context.VoidTy;
      if (!Type->isIncompleteType() && Type->isConstantSizeType())
        OS << Context.getTypeSize(Type);
    }
    OS << ',' << R.ItemNames.size();
    // This tells apart instantiations for unnamed types, by their locations.
    R.Function->getNameForDiagnostic(PrintedOS, Context.getPrintingPolicy(),
                                     /*Qualified=*/true);
    OS << '#' << Occurrences[Portable + Printed]++;
    return {llvm::xxh3_64bits(Portable + Printed), Portable};
  }

  /// One source file may be compiled several ways for one library.
  std::string describeUnit() {
    llvm::SmallString<128> Path(CI.getFrontendOpts().Inputs.front().getFile());
    CI.getFileManager().makeAbsolutePath(Path);
    std::string Text = Path.str().str() + CI.getPreprocessor().getPredefines();
    for (const auto &Folder : CI.getHeaderSearchOpts().UserEntries)
      Text += Folder.Path;
    return Text;
  }

  /// Clang itself reports a host file that cannot be read.
  std::map<uint64_t, uint64_t> readHostIds() {
    std::map<uint64_t, uint64_t> Ids;
    auto File = llvm::MemoryBuffer::getFile(CI.getLangOpts().OMPHostIRFile);
    if (!File)
      return Ids;
    llvm::LLVMContext Context;
    auto Host =
        llvm::expectedToOptional(llvm::getLazyBitcodeModule(**File, Context));
    if (!Host)
      return Ids;
    for (const llvm::Function &F : **Host) {
      // In C++ the name is mangled, with `P` right after the id.
      llvm::StringRef Rest = F.getName().split(Prefix).second;
      auto [KeyText, IdText] = Rest.split('_');
      uint64_t Key, Id;
      if (!KeyText.getAsInteger(16, Key) &&
          !IdText.take_while(llvm::isHexDigit).getAsInteger(16, Id))
        Ids[Key] = Id;
    }
    return Ids;
  }

  clang::CompilerInstance &CI;
  llvm::StringMap<unsigned> Occurrences;
  std::optional<std::map<uint64_t, uint64_t>> HostIds;
};

} // namespace backhaul::plugin

#endif // BACKHAUL_REVERSE_OFFLOAD_CLANG_PLUGIN_REGIONIDS_H
