//===- Syntax.h - Recognise carriers and walk what users wrote --*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_FRONTEND_SYNTAX_H
#define BACKHAUL_COMPILER_FRONTEND_SYNTAX_H

#include "compiler/Markers.h"

#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtOpenMP.h"

namespace backhaul::plugin {

/// Views an expression as a call of SyntaxMarker. For any other expression,
/// is() returns false.
class Marker {
public:
  explicit Marker(clang::Expr *E) {
    E = E->IgnoreParens()->IgnoreImplicit();
    // An iterator is declared in a statement expression that ends with its
    // marker.
    if (auto *Block = dyn_cast<clang::StmtExpr>(E))
      E = dyn_cast_or_null<clang::Expr>(Block->getSubStmt()->body_back());
    auto *Candidate =
        E ? dyn_cast<clang::CallExpr>(E->IgnoreImplicit()) : nullptr;
    clang::FunctionDecl *Callee =
        Candidate ? Candidate->getDirectCallee() : nullptr;
    if (Callee && Callee->getIdentifier() && Callee->getName() == SyntaxMarker)
      Call = Candidate;
  }

  bool is(SyntaxKind Kind) const {
    return Call && literal(Call->getArg(0)) == static_cast<uint64_t>(Kind);
  }
  llvm::ArrayRef<clang::Expr *> operands() const {
    return llvm::ArrayRef(Call->getArgs(), Call->getNumArgs()).drop_front();
  }
  uint64_t number(unsigned Operand) const {
    return literal(operands()[Operand]);
  }

private:
  static uint64_t literal(clang::Expr *E) {
    return cast<clang::IntegerLiteral>(E->IgnoreImpCasts())
        ->getValue()
        .getZExtValue();
  }

  clang::CallExpr *Call = nullptr;
};

inline Marker markerOf(clang::OMPParallelDirective &Carrier) {
  return Marker(
      Carrier.getSingleClause<clang::OMPNumThreadsClause>()->getNumThreads());
}

inline clang::OMPParallelDirective *asCarrier(clang::Stmt *S) {
  auto *Parallel = dyn_cast<clang::OMPParallelDirective>(S);
  return Parallel && Parallel->hasClausesOfKind<clang::OMPNumThreadsClause>() &&
                 markerOf(*Parallel).is(SyntaxKind::Region)
             ? Parallel
             : nullptr;
}

inline bool isTargetRegion(clang::Stmt *S) {
  auto *Directive = dyn_cast<clang::OMPExecutableDirective>(S);
  return Directive &&
         clang::isOpenMPTargetExecutionDirective(Directive->getDirectiveKind());
}

inline bool isDeviceOnly(const clang::ValueDecl *D) {
  using DeclareTarget = clang::OMPDeclareTargetDeclAttr;
  return DeclareTarget::getDeviceType(D) == DeclareTarget::DT_NoHost;
}

inline clang::CXXRecordDecl *asClosure(clang::QualType Type) {
  clang::CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  return Class && Class->isLambda() ? Class : nullptr;
}

/// For a loop transformation such as `tile`, returns the loops that clang
/// actually generates code for, which are not among the directive's children.
/// Returns null for any other statement.
inline clang::Stmt *transformedLoopOf(clang::Stmt *S) {
  auto *Loops = dyn_cast<clang::OMPLoopTransformationDirective>(S);
  return Loops ? Loops->getTransformedStmt() : nullptr;
}

/// The pointer in which \p Captured stores its body. CapturedStmt has no setter
/// for it, but keeps it right after the captures' initialisers.
inline clang::Stmt *&bodySlotOf(clang::CapturedStmt &Captured) {
  return *reinterpret_cast<clang::Stmt **>(Captured.capture_init_end());
}

/// Calls \p Visit with a replaceable reference to each child of \p S that the
/// user wrote. Unlike Stmt::children, this includes clauses and the bodies of
/// constructs, and leaves out captures that merely make a variable reachable.
inline void forEachChild(clang::Stmt &S,
                         llvm::function_ref<void(clang::Stmt *&)> Visit) {
  using namespace clang;
  auto VisitAll = [&](Stmt::child_range Children) {
    for (Stmt *&Child : Children)
      if (Child)
        Visit(Child);
  };
  if (auto *Captured = dyn_cast<CapturedStmt>(&S)) {
    Visit(bodySlotOf(*Captured));
    Captured->getCapturedDecl()->setBody(Captured->getCapturedStmt());
    return;
  }
  if (auto *Lambda = dyn_cast<LambdaExpr>(&S)) {
    // The initialisers come first, and the body last.
    const LambdaCapture *Capture = Lambda->capture_begin();
    for (Stmt *&Child : Lambda->children()) {
      bool IsBody = Capture == Lambda->capture_end();
      if (Child && (IsBody || Lambda->isInitCapture(Capture) ||
                    Capture->getCaptureKind() == LCK_StarThis))
        Visit(Child);
      Capture += !IsBody;
    }
    return;
  }
  if (auto *Directive = dyn_cast<OMPExecutableDirective>(&S))
    for (OMPClause *Clause : Directive->clauses())
      if (!Clause->isImplicit())
        VisitAll(Clause->children());
  VisitAll(S.children());
}

/// Visits \p S and its descendants in pre-order, skipping the children of each
/// statement for which \p Visit returns false.
inline void walk(clang::Stmt *S,
                 llvm::function_ref<bool(clang::Stmt *)> Visit) {
  if (Visit(S))
    forEachChild(*S, [&](clang::Stmt *Child) { walk(Child, Visit); });
}

/// Whether \p IsWanted holds for \p S or any part of it.
inline bool contains(clang::Stmt *S,
                     llvm::function_ref<bool(clang::Stmt *)> IsWanted) {
  bool Found = false;
  walk(S, [&](clang::Stmt *Part) {
    Found = Found || IsWanted(Part);
    return !Found;
  });
  return Found;
}

/// Whether clang has reported an error in \p S, and left a placeholder there.
inline bool isBroken(clang::Stmt *S) {
  return contains(S, [](clang::Stmt *Part) {
    return isa<clang::Expr>(Part) && cast<clang::Expr>(Part)->containsErrors();
  });
}

/// Returns the declaration that \p S names, if \p S is an odr-use, and
/// otherwise null.
inline clang::ValueDecl *declarationUsedBy(clang::Stmt *S) {
  if (auto *Name = dyn_cast<clang::DeclRefExpr>(S);
      Name && !Name->isNonOdrUse())
    return Name->getDecl();
  if (auto *Member = dyn_cast<clang::MemberExpr>(S);
      Member && !Member->isNonOdrUse())
    return Member->getMemberDecl();
  return nullptr;
}

inline clang::VarDecl *variableUsedBy(clang::Stmt *S) {
  auto *Variable = dyn_cast_or_null<clang::VarDecl>(declarationUsedBy(S));
  return Variable ? Variable->getCanonicalDecl() : nullptr;
}

inline bool mentions(clang::Stmt *S, const clang::VarDecl *Variable) {
  return contains(
      S, [&](clang::Stmt *Part) { return variableUsedBy(Part) == Variable; });
}

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_SYNTAX_H
