//===- FinalValues.cpp - Map lastprivate and linear variables back --------===//
//
// Since OpenMP 5.0, a combined `target` construct maps the items of its
// lastprivate and linear clauses `tofrom`. Clang passes a scalar by value
// instead, and a firstprivate item as a private copy, so the host never gets
// their final values.
//
//===----------------------------------------------------------------------===//

#include "compiler/frontend/Clauses.h"
#include "compiler/frontend/Syntax.h"
#include "compiler/frontend/mends/Mends.h"

#include "clang/AST/DeclOpenMP.h"

using namespace clang;
using namespace backhaul::plugin;

namespace {

template <typename... ClauseTys>
bool isRootIn(const OMPExecutableDirective &Target, const VarDecl *Variable) {
  auto HasRoot = [&](const auto *Clause) {
    return llvm::is_contained(Clause->all_decls(),
                              Variable->getCanonicalDecl());
  };
  return (llvm::any_of(Target.getClausesOfKind<ClauseTys>(), HasRoot) || ...);
}

bool needsMap(const OMPExecutableDirective &Target,
              const CapturedStmt::Capture &Capture) {
  if (!Capture.capturesVariable() && !Capture.capturesVariableByCopy())
    return false;
  const VarDecl *Variable = Capture.getCapturedVar();
  if (Capture.capturesVariable() &&
      !isListedIn<OMPFirstprivateClause>(Target, Variable))
    return false;
  if (!isListedIn<OMPLastprivateClause, OMPLinearClause>(Target, Variable) ||
      isRootIn<OMPMapClause, OMPIsDevicePtrClause>(Target, Variable))
    return false;
  // Clang stands in for a member with a reference, but for a bit-field with a
  // copy, which it writes back by itself.
  QualType Type = Variable->getType();
  if (isa<OMPCapturedExprDecl>(Variable) && !Type->isReferenceType())
    return false;
  // The loop starts from such a pointer's value. Passing it by value turns it
  // into a device address, which programs rely on, and a map would not.
  return !Type.getNonReferenceType()->isPointerType() ||
         !isListedIn<OMPLinearClause, OMPFirstprivateClause>(Target, Variable);
}

/// A combined construct has a nested region for each of its parts, and each
/// region captures the variable again.
void captureByReference(ASTContext &Context, OMPExecutableDirective &Target,
                        VarDecl *Variable) {
  SmallVector<OpenMPDirectiveKind> Parts;
  getOpenMPCaptureRegions(Parts, Target.getDirectiveKind());
  for (OpenMPDirectiveKind Part : Parts) {
    auto &Region = *const_cast<CapturedStmt *>(Target.getCapturedStmt(Part));
    for (auto [Capture, Field] :
         llvm::zip(Region.captures(), Region.getCapturedRecordDecl()->fields()))
      if (Capture.capturesVariableByCopy() &&
          Capture.getCapturedVar() == Variable) {
        Capture = {Capture.getLocation(), CapturedStmt::VCK_ByRef, Variable};
        Field->setType(Context.getLValueReferenceType(Field->getType()));
      }
  }
}

} // namespace

void backhaul::plugin::mendFinalValues(OMPExecutableDirective &Target,
                                       const MendSite &Site) {
  ASTContext &Context = Site.Function.getASTContext();
  if (Context.getLangOpts().OpenMP < 50)
    return;
  const CapturedStmt &Region = *Target.getCapturedStmt(llvm::omp::OMPD_target);
  for (auto [Capture, Name] :
       llvm::zip(Region.captures(), Region.capture_inits())) {
    if (!needsMap(Target, Capture) || isBroken(&Target))
      continue;
    captureByReference(Context, Target, Capture.getCapturedVar());
    CodeBuilder B(&Site.Function, Target.getBeginLoc());
    appendClause(Context, Target,
                 createImplicitMap(B, itemForVariable(Name->IgnoreImpCasts()),
                                   OMPC_MAP_tofrom));
  }
}
