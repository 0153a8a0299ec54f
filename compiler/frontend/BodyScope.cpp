//===- BodyScope.cpp - Have clang check a body as host code ---------------===//
//
// A body stands in device code but runs on the host. While clang analyses one,
// this file hides the device context from it.
//
//===----------------------------------------------------------------------===//

#include "compiler/frontend/BodyScope.h"

#include "compiler/Markers.h"
#include "compiler/frontend/Error.h"

#include "clang/Sema/ScopeInfo.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/SemaOpenMP.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace backhaul::plugin;

/// Lasts from just before a carrier's body to just after it.
class backhaul::plugin::BodyScope {
public:
  explicit BodyScope(Sema &S) : S(S), Context(S.CurContext) {
    leaveDeclareTarget();
    if (S.getLangOpts().OpenMPIsTargetDevice)
      markFunctionHostOnly();
    for (sema::FunctionScopeInfo *Scope : llvm::reverse(S.FunctionScopes)) {
      auto *Capturing = dyn_cast<sema::CapturingScopeInfo>(Scope);
      if (!Capturing)
        break;
      Enclosing.emplace_back(Capturing, Capturing->Captures.size());
    }
  }

  DeclContext *context() const { return Context; }

  /// Whether the body has made an enclosing construct capture a variable that
  /// the device could not use.
  bool passesHostVariable() const {
    return llvm::any_of(Enclosing, [](const auto &Scope) {
      return llvm::any_of(llvm::drop_begin(Scope.first->Captures, Scope.second),
                          [](const sema::Capture &C) {
                            return C.isVariableCapture() &&
                                   needsHostFeatures(*C.getVariable());
                          });
    });
  }

  /// \p Captures is the carrier's record, with one field for each capture.
  void finish(const RecordDecl &Captures) {
    if (!Captures.isInvalidDecl())
      for (FieldDecl *Field : Captures.fields())
        releaseHostAggregate(*Field);
    if (HostOnly)
      for (FunctionDecl *Declaration : S.getCurFunctionDecl()->redecls())
        llvm::erase(Declaration->getAttrs(), HostOnly);
    reenterDeclareTarget();
  }

private:
  /// Inside `declare target`, clang refuses host variables and makes each new
  /// static variable a device variable.
  void leaveDeclareTarget() {
    while (S.OpenMP().isInOpenMPDeclareTargetContext())
      DeclareTargets.push_back(
          S.OpenMP().ActOnOpenMPEndDeclareTargetDirective());
  }

  void reenterDeclareTarget() {
    llvm::SaveAndRestore<DeclContext *> AtFileScope(
        S.CurContext, S.Context.getTranslationUnitDecl());
    for (auto &Directive : llvm::reverse(DeclareTargets))
      S.OpenMP().ActOnStartOpenMPDeclareTargetContext(Directive);
  }

  /// Clang drops its complaints about what a device lacks (exceptions,
  /// thread-locals, x86 assembly) in a `device_type(host)` function.
  void markFunctionHostOnly() {
    FunctionDecl *Function = S.getCurFunctionDecl();
    if (!Function)
      return;
    HostOnly = OMPDeclareTargetDeclAttr::CreateImplicit(
        S.Context, OMPDeclareTargetDeclAttr::MT_To,
        OMPDeclareTargetDeclAttr::DT_Host, /*IndirectExpr=*/nullptr,
        /*Indirect=*/false, /*Level=*/~0U);
    for (FunctionDecl *Declaration : Function->redecls())
      Declaration->addAttr(HostOnly);
  }

  /// An enclosing `target` would map a global aggregate that the body names,
  /// and at its end overwrite the body's changes with the stale device copy. So
  /// take back the captures that the body caused. The region then uses the
  /// host's object, which is what the device copy would have resolved to.
  void releaseHostAggregate(FieldDecl &Field) {
    for (auto [Scope, OldSize] : Enclosing) {
      auto *Found =
          std::find_if(Scope->Captures.begin() + OldSize, Scope->Captures.end(),
                       [&](const sema::Capture &C) {
                         return C.isVariableCapture() &&
                                C.getLocation() == Field.getLocation();
                       });
      if (Found == Scope->Captures.end() ||
          !isMappedHostAggregate(*Found->getVariable(), Field))
        continue;
      eraseCapture(*Scope, Found);
      setCaptureKind(Field, llvm::omp::OMPC_shared);
    }
  }

  bool isMappedHostAggregate(ValueDecl &Captured, FieldDecl &Field) {
    auto *Variable = dyn_cast<VarDecl>(&Captured);
    if (!Variable || Variable->hasLocalStorage() ||
        Variable->getType().getNonReferenceType()->isScalarType() ||
        (Variable->isStaticLocal() &&
         isa<CapturedDecl>(Variable->getDeclContext())))
      return false;
    // This asks every enclosing construct, and so notices privatisation.
    Field.dropAttr<OMPCaptureKindAttr>();
    S.OpenMP().setOpenMPCaptureKind(&Field, Variable, /*Level=*/0);
    auto *Kind = Field.getAttr<OMPCaptureKindAttr>();
    return Kind && Kind->getCaptureKind() == llvm::omp::OMPC_map;
  }

  /// Analysis takes `shared` to mean that the capture was released.
  void setCaptureKind(FieldDecl &Field, OpenMPClauseKind Kind) {
    Field.dropAttr<OMPCaptureKindAttr>();
    Field.addAttr(OMPCaptureKindAttr::CreateImplicit(
        S.Context, static_cast<unsigned>(Kind)));
  }

  static void eraseCapture(sema::CapturingScopeInfo &Scope,
                           sema::Capture *Capture) {
    // The scope's indices count from one.
    unsigned Index = Capture - Scope.Captures.begin() + 1;
    Scope.CaptureMap.erase(Capture->getVariable());
    Scope.Captures.erase(Capture);
    for (auto &Entry : Scope.CaptureMap)
      Entry.second -= Entry.second > Index;
    Scope.CXXThisCaptureIndex -= Scope.CXXThisCaptureIndex > Index;
  }

  Sema &S;
  DeclContext *Context;
  SmallVector<SemaOpenMP::DeclareTargetContextInfo, 1> DeclareTargets;
  Attr *HostOnly = nullptr;
  /// Enclosing constructs and lambdas, and how much each had captured before.
  SmallVector<std::pair<sema::CapturingScopeInfo *, size_t>> Enclosing;
};

static bool isInBlock(DeclContext *Scope) {
  while (isa<CapturedDecl>(Scope))
    Scope = Scope->getParent();
  return !isa<FunctionDecl>(Scope);
}

BodyTracker::BodyTracker() = default;
BodyTracker::~BodyTracker() = default;

/// A body begins when BodyTag is defined. It ends, with or without errors, when
/// the next record of captures in the same context is complete.
void BodyTracker::noteDefinition(Sema &S, const TagDecl &Tag) {
  if (Tag.getIdentifier() && Tag.getName() == BodyTag) {
    llvm::SaveAndRestore OutsideTag(
        S.CurContext, const_cast<DeclContext *>(Tag.getLexicalDeclContext()));
    Open.push_back(std::make_unique<BodyScope>(S));
    if (!Features && S.getLangOpts().OpenMPIsTargetDevice)
      Features.emplace(S.Context);
    return;
  }
  const auto *Record = dyn_cast<RecordDecl>(&Tag);
  if (!Record || !Record->isCapturedRecord())
    return;
  if (!Open.empty() && Open.back()->context() == S.CurContext) {
    Open.back()->finish(*Record);
    IsPassingHostVariable |= Open.back()->passesHostVariable();
    Open.pop_back();
    if (isInBlock(S.CurContext))
      error(S.getDiagnostics(), Record->getLocation(),
            "reverse offload is not supported in a block");
  }
  // Clang checks a captured variable again at the end of each construct.
  IsPassingHostVariable &= llvm::any_of(
      S.FunctionScopes, llvm::IsaPred<sema::CapturedRegionScopeInfo>);
  if (Open.empty() && !IsPassingHostVariable)
    Features.reset();
}
