//===- EnclosingMaps.cpp - Preserve regions' writes to host data ----------===//

#include "compiler/frontend/EnclosingMaps.h"

#include "compiler/frontend/Clauses.h"
#include "compiler/frontend/Syntax.h"

using namespace clang;
using namespace backhaul::plugin;

namespace {

/// Records which variables and members of `*this` a `target` names in its
/// device code, and which in its reverse regions. Null stands for all of
/// `*this`.
class NamesBySide {
public:
  explicit NamesBySide(OMPExecutableDirective &Target) {
    collect(&Target, OnDevice);
  }

  bool isOnlyInRegions(const ValueDecl *Root) const {
    if (isa_and_nonnull<VarDecl>(Root))
      return InRegions.contains(Root) && !OnDevice.contains(Root);
    if (Root)
      return InRegions.contains(Root) && !OnDevice.contains(Root) &&
             !OnDevice.contains(nullptr);
    return llvm::any_of(InRegions, isOfThis) &&
           llvm::none_of(OnDevice, isOfThis);
  }

private:
  static bool isOfThis(const ValueDecl *Root) {
    return !Root || isa<FieldDecl>(Root);
  }

  using NameSet = llvm::DenseSet<const ValueDecl *>;

  void collect(Stmt *Code, NameSet &Names) {
    walk(Code, [&](Stmt *S) {
      if (asCarrier(S) && &Names != &InRegions) {
        collect(S, InRegions);
        return false;
      }
      if (auto *Member = dyn_cast<MemberExpr>(S);
          Member && isa<FieldDecl>(Member->getMemberDecl()) &&
          isa<CXXThisExpr>(Member->getBase()->IgnoreParenImpCasts())) {
        Names.insert(Member->getMemberDecl());
        return false;
      }
      if (isa<CXXThisExpr>(S))
        Names.insert(nullptr);
      // The target also maps what a closure has captured by reference.
      if (VarDecl *Variable = variableUsedBy(S);
          Variable && Names.insert(Variable).second)
        if (CXXRecordDecl *Closure =
                asClosure(Variable->getType().getNonReferenceType()))
          if (Stmt *Body = Closure->getLambdaCallOperator()->getBody())
            collect(Body, Names);
      return true;
    });
  }

  NameSet OnDevice, InRegions;
};

OpenMPMapClauseKind withoutCopyBack(OpenMPMapClauseKind Type) {
  if (Type == OMPC_MAP_tofrom)
    return OMPC_MAP_to;
  return Type == OMPC_MAP_from ? OMPC_MAP_alloc : Type;
}

/// Returns what \p Target captures by reference without a clause. Clang maps
/// such items `tofrom`.
std::vector<ClauseItem> findUnlisted(CodeBuilder &B,
                                     OMPExecutableDirective &Target) {
  llvm::DenseSet<const ValueDecl *> Listed;
  for (const auto *Map : Target.getClausesOfKind<OMPMapClause>())
    Listed.insert(Map->all_decls().begin(), Map->all_decls().end());
  for (const auto *Clause : Target.getClausesOfKind<OMPFirstprivateClause>())
    for (const Expr *Item : Clause->getVarRefs())
      Listed.insert(variableUsedBy(const_cast<Expr *>(Item)));

  std::vector<ClauseItem> Items;
  const CapturedStmt &Captured =
      *Target.getCapturedStmt(llvm::omp::OMPD_target);
  for (auto [Capture, Init] :
       llvm::zip(Captured.captures(), Captured.capture_inits())) {
    if (Capture.capturesThis() && !Listed.contains(nullptr))
      Items.push_back(itemForSection(B, Init->IgnoreImpCasts(), B.number(1)));
    else if (Capture.capturesVariable() &&
             !Listed.contains(Capture.getCapturedVar()))
      Items.push_back(itemForVariable(Init));
  }
  return Items;
}

} // namespace

void backhaul::plugin::keepWritesOfRegions(OMPExecutableDirective &Target,
                                           FunctionDecl &Function) {
  NamesBySide Names(Target);
  auto IsAffected = [&](const ClauseItem &Item) {
    return Names.isOnlyInRegions(
        Item.Components.back().getAssociatedDeclaration());
  };
  CodeBuilder B(&Function, Target.getBeginLoc());
  SmallVector<OMPClause *> Clauses;
  for (OMPClause *Clause : Target.clauses()) {
    auto *Map = dyn_cast<OMPMapClause>(Clause);
    if (!Map || !Map->isImplicit() ||
        llvm::none_of(itemsOf(*Map), IsAffected)) {
      Clauses.push_back(Clause);
      continue;
    }
    for (const ClauseItem &Item : itemsOf(*Map))
      Clauses.push_back(createImplicitMap(
          B, Item,
          IsAffected(Item) ? withoutCopyBack(Map->getMapType())
                           : Map->getMapType(),
          Map->getMapTypeModifiers()));
  }
  for (const ClauseItem &Item : findUnlisted(B, Target))
    if (IsAffected(Item))
      Clauses.push_back(createImplicitMap(B, Item, OMPC_MAP_to));
  setClauses(B.Context, Target, Clauses);
}
