//===- RegionIds.h - Agree on ids between host and device -------*- C++ -*-===//
//
// A key tells a region from the others in its translation unit, and comes out
// the same in the host and device compilations. An id must be unique in a whole
// library. The host puts both into the name of the region's function, where the
// device looks the id up as HostUnit.h describes. A region that the host did
// not compile, or compiled with other variables, is not there.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMPILER_FRONTEND_REGIONIDS_H
#define BACKHAUL_COMPILER_FRONTEND_REGIONIDS_H

#include "compiler/frontend/HostUnit.h"
#include "compiler/frontend/Model.h"

#include "clang/AST/Mangle.h"
#include "clang/AST/StmtOpenMP.h"
#include "clang/Frontend/CompilerInstance.h"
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
        IsShared ? Portable : std::to_string(Key) + describeUnit(CI));
    return {Id, nameWithNumbers(Prefix, {Key, Id})};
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
  static constexpr char Prefix[] = "__backhaul_region";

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

  std::map<uint64_t, uint64_t> readHostIds() {
    std::map<uint64_t, uint64_t> Ids;
    for (const std::vector<uint64_t> &Numbers : readHostNumbers(CI, Prefix))
      if (Numbers.size() == 2)
        Ids[Numbers[0]] = Numbers[1];
    return Ids;
  }

  clang::CompilerInstance &CI;
  llvm::StringMap<unsigned> Occurrences;
  std::optional<std::map<uint64_t, uint64_t>> HostIds;
};

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_REGIONIDS_H
