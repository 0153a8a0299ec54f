//===- RegionIds.h - Agree on ids between host and device -------*- C++ -*-===//
//
// Each reverse region has two hashes. Its key distinguishes it within its
// translation unit, and both the host and the device compilation can compute
// it. Its id must be unique in a whole library, and only the host computes it.
//
// The host names the region's function `__backhaul_region_KEY_ID`, and the
// device compilation looks up the id by the key, as HostUnit.h describes. The
// lookup fails if the host did not compile the region, or compiled it with
// other variables.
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

/// Computes or looks up the ids of one translation unit's regions.
class RegionIds {
public:
  explicit RegionIds(clang::CompilerInstance &CI) : CI(CI) {}

  struct HostName {
    uint64_t Id;
    std::string Function;
  };

  HostName nameForHost(const Region &R) {
    auto [Key, Portable] = describe(R);
    // The copies of an inline function or a template in different translation
    // units must give a region the same id.
    clang::GVALinkage Linkage =
        CI.getASTContext().GetGVALinkageForFunction(R.Function);
    bool IsShared =
        Linkage == clang::GVA_DiscardableODR || Linkage == clang::GVA_StrongODR;
    uint64_t Id = llvm::xxh3_64bits(
        IsShared ? Portable : std::to_string(Key) + describeUnit(CI));
    return {Id, nameWithNumbers(Prefix, {Key, Id})};
  }

  /// Returns the id that the host gave \p R, or nothing if the host lacks the
  /// region.
  std::optional<uint64_t> findForDevice(const Region &R) {
    uint64_t Key = describe(R).first;
    // Without a host compilation the code can never run, so any id will do.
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

  /// Returns the key of \p R, and a description that does not depend on paths.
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
    // The printed name includes the locations of unnamed types, and so
    // distinguishes instantiations for them.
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
