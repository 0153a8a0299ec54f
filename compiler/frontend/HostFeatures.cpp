//===- HostFeatures.cpp - Allow a body what NVPTX lacks -------------------===//

#include "compiler/frontend/HostFeatures.h"

#include "compiler/frontend/Error.h"
#include "compiler/frontend/Syntax.h"

#include "clang/Basic/TargetInfo.h"

using namespace clang;
using namespace backhaul::plugin;

namespace {

/// Exposes two protected fields of TargetInfo, which only a subclass can name.
struct FeatureFields : TargetInfo {
  static constexpr auto ThreadLocals = &FeatureFields::TLSSupported;
  static constexpr auto WideFloats = &FeatureFields::HasFloat128;
};

bool isWideFloat(ASTContext &Context, QualType Type) {
  return Type->isRealFloatingType() && Context.getTypeSize(Type) == 128;
}

} // namespace

HostFeatures::HostFeatures(ASTContext &Context)
    : Target(const_cast<TargetInfo &>(Context.getTargetInfo())),
      HadThreadLocals(std::exchange(Target.*FeatureFields::ThreadLocals, true)),
      HadWideFloats(std::exchange(Target.*FeatureFields::WideFloats, true)) {}

HostFeatures::~HostFeatures() {
  Target.*FeatureFields::ThreadLocals = HadThreadLocals;
  Target.*FeatureFields::WideFloats = HadWideFloats;
}

bool backhaul::plugin::needsHostFeatures(const ValueDecl &Variable) {
  const auto *Plain = dyn_cast<VarDecl>(&Variable);
  return (Plain && Plain->getTSCSpec() != TSCS_unspecified) ||
         isWideFloat(Variable.getASTContext(),
                     Variable.getType().getNonReferenceType());
}

void backhaul::plugin::checkDeviceFeatures(OMPExecutableDirective &Target,
                                           ASTContext &Context) {
  if (!Context.getTargetInfo().getTriple().isNVPTX())
    return;
  walk(&Target, [&](Stmt *S) {
    ValueDecl *Used = declarationUsedBy(S);
    if (auto *Call = dyn_cast<CallExpr>(S);
        (Call && isWideFloat(Context, Call->getType())) ||
        (Used && needsHostFeatures(*Used)))
      return error(Context.getDiagnostics(), S->getBeginLoc(),
                   "NVPTX has no thread-local variables and no 'long double'; "
                   "only a reverse-offload region can use this");
    return !asCarrier(S);
  });
}
