//===- Assignments.cpp - Find the assignments to a list item --------------===//

#include "compiler/frontend/mends/Assignments.h"

#include "compiler/frontend/Syntax.h"

#include "clang/AST/DeclOpenMP.h"

using namespace clang;
using namespace backhaul::plugin;

namespace {

/// The variable or member of `*this` that \p E names, or null. Looks through
/// the artificial variable by which clang represents a privatised member, and
/// through the further one that it adds in each nested construct.
const Decl *itemNamedBy(const Expr *E) {
  E = E->IgnoreParenImpCasts();
  if (const auto *Member = dyn_cast<MemberExpr>(E))
    return isa<CXXThisExpr>(Member->getBase()->IgnoreParenImpCasts())
               ? Member->getMemberDecl()
               : nullptr;
  const auto *Name = dyn_cast<DeclRefExpr>(E);
  if (!Name)
    return nullptr;
  const auto *StandIn = dyn_cast<OMPCapturedExprDecl>(Name->getDecl());
  return StandIn ? itemNamedBy(StandIn->getInit())
                 : Name->getDecl()->getCanonicalDecl();
}

/// The object that \p S changes, if it is an assignment, `++` or `--`.
Expr *targetOf(Stmt *S) {
  Expr *Left = nullptr;
  if (auto *Binary = dyn_cast<BinaryOperator>(S);
      Binary && Binary->isAssignmentOp())
    Left = Binary->getLHS()->IgnoreParens();
  if (auto *Unary = dyn_cast<UnaryOperator>(S);
      Unary && Unary->isIncrementDecrementOp())
    Left = Unary->getSubExpr()->IgnoreParens();
  // In C++, the result of an assignment can be assigned to.
  Expr *Inner = Left ? targetOf(Left) : nullptr;
  return Inner ? Inner : Left;
}

Expr *withoutComplexPart(Expr *E) {
  auto *Part = dyn_cast<UnaryOperator>(E);
  return Part && (Part->getOpcode() == UO_Real || Part->getOpcode() == UO_Imag)
             ? Part->getSubExpr()->IgnoreParens()
             : E;
}

/// Whether clang moves the body of \p S into another function.
bool isOutlined(Stmt *S) {
  auto *Directive = dyn_cast<OMPExecutableDirective>(S);
  if (!Directive)
    return isa<LambdaExpr>(S);
  OpenMPDirectiveKind Kind = Directive->getDirectiveKind();
  return isOpenMPParallelDirective(Kind) || isOpenMPTaskingDirective(Kind) ||
         isOpenMPTeamsDirective(Kind) || isTargetRegion(S) ||
         Directive->hasClausesOfKind<OMPSIMDClause>();
}

/// The traversal behind findAssignments.
class AssignmentFinder {
public:
  explicit AssignmentFinder(const Expr *Item) : Item(Item) {}

  /// Searches \p S. If no code can be added there, \p Obstacle describes the
  /// enclosing construct that prevents it; otherwise it is empty.
  void visit(Stmt *&S, StringRef Obstacle) {
    if (auto *Directive = dyn_cast<OMPExecutableDirective>(S)) {
      if (auto *Atomic = dyn_cast<OMPAtomicDirective>(S);
          Atomic && Atomic->hasClausesOfKind<OMPCompareClause>())
        Obstacle = "an 'atomic compare'";
      else if (Expr *Name = findAssignedAtEnd(*Directive))
        return add({&S, Name}, Obstacle);
      else if (findIn<OMPPrivateClause, OMPFirstprivateClause>(*Directive) &&
               !findIn<OMPLastprivateClause>(*Directive))
        return;
    }
    StringRef Inner = isOutlined(S) ? "a lambda, or a construct that runs in "
                                      "another task or thread"
                                    : Obstacle;
    Stmt *Transformed = transformedLoopOf(S);
    forEachChild(Transformed ? *Transformed : *S,
                 [&](Stmt *&Child) { visit(Child, Inner); });
    if (Expr *Target = targetOf(S);
        Target && isSameItem(withoutComplexPart(Target), Item))
      add({&S, withoutComplexPart(Target), Target}, Obstacle);
  }

  Assignments Result;

private:
  void add(const Assignment &New, StringRef Obstacle) {
    if (Obstacle.empty()) {
      Result.Found.push_back(New);
    } else if (Result.Obstacle.empty()) {
      Result.OutOfReach = (*New.Slot)->getBeginLoc();
      Result.Obstacle = Obstacle;
    }
  }

  Expr *findAmong(auto &&Names) {
    for (Stmt *Name : Names)
      if (Name && isSameItem(cast<Expr>(Name), Item))
        return cast<Expr>(Name);
    return nullptr;
  }

  template <typename... ClauseTys>
  Expr *findIn(OMPExecutableDirective &Directive) {
    for (OMPClause *Clause : Directive.clauses())
      if (Expr *Name = isa<ClauseTys...>(Clause) ? findAmong(Clause->children())
                                                 : nullptr)
        return Name;
    return nullptr;
  }

  /// Returns the name of the item in \p Directive if the construct as a whole
  /// assigns to it, and otherwise null. A conditional lastprivate does not
  /// count, as it assigns only if its body does.
  Expr *findAssignedAtEnd(OMPExecutableDirective &Directive) {
    if (auto *Atomic = dyn_cast<OMPAtomicDirective>(&Directive))
      return findAmong(
          std::array{Atomic->getV(), Atomic->hasClausesOfKind<OMPReadClause>()
                                         ? nullptr
                                         : Atomic->getX()});
    for (OMPClause *Clause : Directive.clauses())
      if (auto *Last = dyn_cast<OMPLastprivateClause>(Clause);
          Last && Last->getKind() != OMPC_LASTPRIVATE_conditional)
        if (Expr *Name = findAmong(Last->children()))
          return Name;
    return findIn<OMPReductionClause, OMPLinearClause>(Directive);
  }

  const Expr *Item;
};

} // namespace

bool backhaul::plugin::isSameItem(const Expr *First, const Expr *Second) {
  return itemNamedBy(First) && itemNamedBy(First) == itemNamedBy(Second);
}

Assignments backhaul::plugin::findAssignments(Stmt *&Code, const Expr *Item) {
  AssignmentFinder Finder(Item);
  Finder.visit(Code, /*Obstacle=*/"");
  return std::move(Finder.Result);
}
