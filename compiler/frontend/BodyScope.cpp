//===- BodyScope.cpp - Have clang check a body as host code ---------------===//
//
// The body of a reverse region is written inside device code but runs on the
// host. While clang analyses a body, this file changes Sema's state so that the
// rules for device code do not apply.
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

/// The changes to Sema's state for one body. They last from just before a
/// carrier's body to just after it.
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

  /// Restores Sema's state at the end of the body. \p Captures is the carrier's
  /// record, with one field for each capture.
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

  /// Makes the current function `device_type(host)` until the body ends. In
  /// such a function, clang does not report what a device lacks: exceptions,
  /// thread-local variables and x86 assembly.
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

  /// Removes the captures of a global aggregate that the body caused in
  /// enclosing constructs. Otherwise an enclosing `target` would map the
  /// aggregate, and at its end overwrite the body's changes with the stale
  /// device copy. The region then uses the host's object, to which the device
  /// copy would have resolved anyway.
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
    // setOpenMPCaptureKind looks at every enclosing construct, and so notices
    // if one of them privatises the variable.
    Field.dropAttr<OMPCaptureKindAttr>();
    S.OpenMP().setOpenMPCaptureKind(&Field, Variable, /*Level=*/0);
    auto *Kind = Field.getAttr<OMPCaptureKindAttr>();
    return Kind && Kind->getCaptureKind() == llvm::omp::OMPC_map;
  }

  /// Analysis.cpp takes the kind `shared` to mean that releaseHostAggregate has
  /// removed the enclosing captures.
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
  /// The enclosing constructs and lambdas, each with the number of captures
  /// that it had before the body.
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
  // Clang checks a captured variable again at the end of each enclosing
  // construct, so the host's features must stay enabled until the last one
  // ends.
  IsPassingHostVariable &= llvm::any_of(
      S.FunctionScopes, llvm::IsaPred<sema::CapturedRegionScopeInfo>);
  if (Open.empty() && !IsPassingHostVariable)
    Features.reset();
}
