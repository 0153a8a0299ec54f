//===- RegionLowerer.cpp - Replace the carriers in functions --------------===//

#include "compiler/frontend/RegionLowerer.h"

#include "compiler/frontend/Analysis.h"
#include "compiler/frontend/EnclosingMaps.h"
#include "compiler/frontend/Error.h"
#include "compiler/frontend/HostFeatures.h"
#include "compiler/frontend/Syntax.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclOpenMP.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace backhaul::plugin;

namespace {

void collectDeviceVariables(Stmt *S,
                            llvm::DenseSet<const VarDecl *> &Variables) {
  if (VarDecl *Variable = variableUsedBy(S))
    Variables.insert(Variable);
  Stmt *Body = asCarrier(S) ? asCarrier(S)->getAssociatedStmt() : nullptr;
  forEachChild(*S, [&](Stmt *Child) {
    if (Child != Body)
      collectDeviceVariables(Child, Variables);
  });
}

/// Adjusts the maps of each `target` in \p Function for the host, or checks its
/// code for the device. Must run before any region is lowered, as a `target`
/// may reach a region through a lambda that is defined earlier.
void adaptTargets(FunctionDecl &Function) {
  ASTContext &Context = Function.getASTContext();
  walk(Function.getBody(), [&](Stmt *S) {
    if (!isTargetRegion(S) || isBroken(S))
      return !isa<LambdaExpr>(S);
    auto &Target = *cast<OMPExecutableDirective>(S);
    if (!Context.getLangOpts().OpenMPIsTargetDevice)
      keepWritesOfRegions(Target, Function);
    else if (contains(S, asCarrier))
      checkDeviceFeatures(Target, Context);
    return false;
  });
}

} // namespace

void RegionLowerer::lowerFunction(FunctionDecl &Function) {
  adaptTargets(Function);
  llvm::SaveAndRestore InFunction(Where.Function, &Function);
  if (auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function))
    for (CXXCtorInitializer *Initializer : Constructor->inits())
      visitChildren(*Initializer->getInit());
  visitChildren(*Function.getBody());
}

void RegionLowerer::finish() {
  for (auto [Function, Loc] : MissingOnHost)
    if (isUsed(*Function))
      error(CI.getDiagnostics(), Loc,
            "the host compilation lacks this region, or gives it other "
            "variables; it must be the same code for host and device");
  for (auto [Function, Definition] : HostDefinitions) {
    // The device may call a function that the host never emits.
    if (isUsed(*Function) || Function->isReferenced())
      Definition->addAttr(UsedAttr::CreateImplicit(CI.getASTContext()));
    CI.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(Definition));
  }
}

bool RegionLowerer::isUsed(const FunctionDecl &Function) {
  return Function.isUsed() || CI.getASTContext().DeclMustBeEmitted(&Function) ||
         (Function.isExternallyVisible() && !Function.isInlined());
}

void RegionLowerer::visitLambda(LambdaExpr &Lambda) {
  for (Expr *Init : Lambda.capture_inits())
    if (Init)
      visitChildren(*Init);
  if (!Lambda.isGenericLambda())
    lowerFunction(*Lambda.getCallOperator());
}

void RegionLowerer::visitTarget(OMPExecutableDirective &Target) {
  llvm::SaveAndRestore InTarget(Where.Target, &Target);
  llvm::SaveAndRestore Used(Where.UsedOnDevice, {});
  collectDeviceVariables(&Target, Where.UsedOnDevice);
  forEachChild(Target, [&](Stmt *&Child) { visit(Child); });
}

void RegionLowerer::visitChildren(Stmt &S) {
  if (auto *Lambda = dyn_cast<LambdaExpr>(&S))
    return visitLambda(*Lambda);
  if (isTargetRegion(&S))
    return visitTarget(cast<OMPExecutableDirective>(S));
  size_t NumMappers = Where.Mappers.size();
  forEachChild(S, [&](Stmt *&Child) { visit(Child); });
  if (Stmt *Transformed = transformedLoopOf(&S))
    visitChildren(*Transformed);
  Where.Mappers.resize(NumMappers);
  if (auto *Declarations = dyn_cast<DeclStmt>(&S))
    for (Decl *D : Declarations->decls())
      if (auto *Declared = dyn_cast<OMPDeclareMapperDecl>(D))
        Where.Mappers.push_back(Declared);
}

void RegionLowerer::visit(Stmt *&S) {
  OMPParallelDirective *Carrier = asCarrier(S);
  if (!Carrier)
    return visitChildren(*S);
  // A transformed loop shares its body with the original loop, so one carrier
  // may be visited twice.
  auto [Entry, IsNew] = Replacements.try_emplace(Carrier);
  if (IsNew)
    Entry->second = lower(*Carrier);
  // After an error, drop the region. Clang's later checks would treat its body
  // as device code.
  S = Entry->second ? Entry->second
                    : new (CI.getASTContext()) NullStmt(Carrier->getBeginLoc());
}

Stmt *RegionLowerer::lower(OMPParallelDirective &Carrier) {
  if (isBroken(&Carrier))
    return nullptr;
  if (CI.getLangOpts().OpenMPIRBuilder || CI.getLangOpts().isCompilingModule())
    error(CI.getDiagnostics(), Carrier.getBeginLoc(),
          "reverse offload is not supported in a module, or with "
          "-fopenmp-enable-irbuilder");
  Region R = analyzeRegion(Carrier, Where, Mappers);
  // Skip the lowering: clang generates no code after such an error.
  if (CI.getDiagnostics().hasUnrecoverableErrorOccurred())
    return nullptr;

  if (CI.getLangOpts().OpenMPIsTargetDevice) {
    std::optional<uint64_t> Id = Ids.findForDevice(R);
    if (!Id)
      MissingOnHost.emplace_back(R.Function, Carrier.getBeginLoc());
    return lowerForDevice(R, Id.value_or(0), Expanders);
  }
  auto [Id, Name] = Ids.nameForHost(R);
  HostCode Code = lowerForHost(R, Id, Name);
  HostDefinitions.emplace_back(R.Function, Code.Definition);
  return Code.InPlace;
}
