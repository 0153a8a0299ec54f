//===- Mender.cpp - Fix what clang compiles wrongly -----------------------===//

#include "compiler/frontend/mends/Mender.h"

#include "compiler/frontend/Syntax.h"
#include "compiler/frontend/mends/Mends.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/Frontend/CompilerInstance.h"

using namespace clang;
using namespace backhaul::plugin;

/// Whether this is the host compilation of a program with offload targets. No
/// other compilation emits calls of the offload runtime.
static bool isHostOfDevices(const LangOptions &Options) {
  return !Options.OpenMPIsTargetDevice && !Options.OMPTargetTriples.empty();
}

static bool hasDevices(const LangOptions &Options) {
  return Options.OpenMPIsTargetDevice || isHostOfDevices(Options);
}

void Mender::mendFunction(FunctionDecl &Function) {
  if (CI.getLangOpts().OpenMPSimd || Function.isInvalidDecl())
    return;
  MendSite Site{Function, /*IsInTarget=*/false, Definitions};
  forEachChild(*Function.getBody(), [&](Stmt *&Child) { visit(Child, Site); });
}

void Mender::visit(Stmt *&S, MendSite Site) {
  if (isa<LambdaExpr>(S))
    return;
  if (Stmt *Replacement = Replacements.lookup(S)) {
    S = Replacement;
    return;
  }
  Stmt *Original = S;
  Site.IsInTarget |= isTargetRegion(S);
  if (auto *Directive = dyn_cast<OMPExecutableDirective>(S)) {
    S = Replacements[Original] = mend(*Directive, Site);
    Replacements[S] = S;
  } else if (auto *Declarations = dyn_cast<DeclStmt>(S);
             Declarations && hasDevices(CI.getLangOpts())) {
    S = mendStaticLocals(*Declarations, Site);
  }

  auto VisitChildren = [&](Stmt &Parent) {
    forEachChild(Parent, [&](Stmt *&Child) { visit(Child, Site); });
  };
  VisitChildren(*Original);
  if (auto *Block = dyn_cast<BlockExpr>(Original))
    VisitChildren(*Block->getBody());
  if (Stmt *Transformed = transformedLoopOf(Original))
    VisitChildren(*Transformed);
}

Stmt *Mender::mend(OMPExecutableDirective &Directive, const MendSite &Site) {
  bool CallsRuntime = isHostOfDevices(CI.getLangOpts());
  if (auto *Update = dyn_cast<OMPTargetUpdateDirective>(&Directive)) {
    removeDecoy(*Update, Site);
    return CallsRuntime ? mendStridedUpdate(*Update, Site) : Update;
  }
  if (isTargetRegion(&Directive))
    mendFinalValues(Directive, Site);
  if (CallsRuntime && isTargetRegion(&Directive))
    mendTaskCopies(Directive, Site);
  return mendLastprivate(Directive, Site);
}

/// Clang does not notify the plugin of the variables in a precompiled header,
/// so assume that it has some. Modules are excluded, because a module's code
/// may be generated from a file that lacks the definitions which finish() adds.
bool Mender::mayRegisterVariables() const {
  return (HasDeviceVariable || CI.getASTContext().getExternalSource()) &&
         !CI.getLangOpts().isCompilingModule();
}

void Mender::finish() {
  if (hasDevices(CI.getLangOpts()) && mayRegisterVariables())
    if (FunctionDecl *Marker = createUnitMarker(CI))
      Definitions.push_back(Marker);
  for (Decl *Definition : Definitions)
    CI.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(Definition));
}
