//===- Clauses.cpp - Change the clauses of a finished directive -----------===//

#include "compiler/frontend/Clauses.h"

#include "compiler/Markers.h"

using namespace clang;
using namespace backhaul::plugin;

namespace {

using Component = OMPClauseMappableExprCommon::MappableComponent;

/// Gives access to a directive's clause storage. The clauses are in a block of
/// fixed size, which only a subclass can allocate or replace.
struct ClauseStorage : OMPExecutableDirective {
  ClauseStorage()
      : OMPExecutableDirective(NoStmtClass, llvm::omp::OMPD_unknown, {}, {}) {}

  static void replace(ASTContext &Context, OMPExecutableDirective &Directive,
                      ArrayRef<OMPClause *> Clauses) {
    OMPChildren *&Old = Directive.*&ClauseStorage::Data;
    OMPChildren *New = createDirective<ClauseStorage>(Context, Clauses,
                                                      Old->getAssociatedStmt(),
                                                      Old->getNumChildren())
                           ->Data;
    llvm::copy(Old->getChildren(), New->getChildren().begin());
    Old = New;
  }
};

} // namespace

void backhaul::plugin::setClauses(ASTContext &Context,
                                  OMPExecutableDirective &Directive,
                                  ArrayRef<OMPClause *> Clauses) {
  ClauseStorage::replace(Context, Directive, Clauses);
}

void backhaul::plugin::appendClause(ASTContext &Context,
                                    OMPExecutableDirective &Directive,
                                    OMPClause *Clause) {
  SmallVector<OMPClause *> Clauses(Directive.clauses());
  Clauses.push_back(Clause);
  setClauses(Context, Directive, Clauses);
}

void backhaul::plugin::hookDeviceNumber(CodeBuilder &B,
                                        OMPExecutableDirective &Directive,
                                        StringRef Marker,
                                        ArrayRef<Expr *> Operands) {
  SourceLocation Loc = Directive.getBeginLoc();
  if (!findClause<OMPDeviceClause>(Directive))
    appendClause(B.Context, Directive,
                 new (B.Context) OMPDeviceClause(
                     OMPC_DEVICE_unknown, B.number(DefaultDeviceNumber),
                     /*HelperE=*/nullptr, llvm::omp::OMPD_unknown, Loc, Loc,
                     /*ModifierLoc=*/{}, Loc));
  Stmt *&Number = *findClause<OMPDeviceClause>(Directive)->children().begin();
  SmallVector<Expr *> Arguments{B.value(cast<Expr>(Number))};
  llvm::append_range(Arguments, Operands);
  Number = B.resultOfMarker(B.Context.LongTy, Marker, Arguments);
}

ClauseItem backhaul::plugin::itemForVariable(Expr *Name) {
  ValueDecl *Variable = cast<DeclRefExpr>(Name)->getDecl();
  return {Variable, {Component(Name, Variable, /*IsNonContiguous=*/false)}};
}

ClauseItem backhaul::plugin::itemForSection(CodeBuilder &B, Expr *Pointer,
                                            Expr *Length) {
  ClauseItem Item =
      isa<CXXThisExpr>(Pointer) ? ClauseItem() : itemForVariable(Pointer);
  Item.Components.insert(Item.Components.begin(),
                         Component(B.section(B.value(Pointer), Length), nullptr,
                                   /*IsNonContiguous=*/false));
  return Item;
}

static Expr *nameOfMapper(CodeBuilder &B, const ClauseItem &Item) {
  return Item.Mapper ? B.name(Item.Mapper) : nullptr;
}

OMPClause *backhaul::plugin::createUpdateClause(
    CodeBuilder &B, const ClauseItem &Item, bool IsFrom,
    ArrayRef<OpenMPMotionModifierKind> Modifiers) {
  Expr *Whole = Item.expression(), *Mapper = nameOfMapper(B, Item);
  SourceLocation Loc = Whole->getExprLoc();
  SmallVector<SourceLocation> ModifierLocs(Modifiers.size());
  auto Create = [&]<typename ClauseTy>() -> OMPClause * {
    return createMotionClause<ClauseTy>(
        B.Context, OMPVarListLocTy(Loc, Loc, Loc), ArrayRef(Whole),
        ArrayRef(Item.Root), ArrayRef(&Item.Components, 1), ArrayRef(Mapper),
        Modifiers, ArrayRef(ModifierLocs));
  };
  return IsFrom ? Create.operator()<OMPFromClause>()
                : Create.operator()<OMPToClause>();
}

OMPClause *
backhaul::plugin::createImplicitMap(CodeBuilder &B, const ClauseItem &Item,
                                    OpenMPMapClauseKind Type,
                                    ArrayRef<OpenMPMapModifierKind> Modifiers) {
  SmallVector<SourceLocation> ModifierLocs(Modifiers.size());
  return OMPMapClause::Create(
      B.Context, OMPVarListLocTy(), Item.expression(), Item.Root,
      ArrayRef(&Item.Components, 1), nameOfMapper(B, Item),
      /*IteratorModifier=*/nullptr, Modifiers, ModifierLocs,
      /*UDMQualifierLoc=*/{}, /*MapperId=*/{}, Type, /*TypeIsImplicit=*/true,
      /*TypeLoc=*/{});
}
