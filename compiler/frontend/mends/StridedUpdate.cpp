//===- StridedUpdate.cpp - Describe non-contiguous sections exactly -------===//
//
// Clang's own description of a non-contiguous section drops strides, subscripts
// and members, and does not outlive the function that creates a `nowait` task.
// Here the program computes each section's shape, and passes it in list items,
// because those are what a task keeps. StridedMarker has their order.
//
//===----------------------------------------------------------------------===//

#include "compiler/MendMarkers.h"
#include "compiler/frontend/Clauses.h"
#include "compiler/frontend/Error.h"
#include "compiler/frontend/ListItems.h"
#include "compiler/frontend/Syntax.h"
#include "compiler/frontend/mends/Mends.h"

using namespace clang;
using namespace backhaul::plugin;

namespace {

/// The sections that \p Item ends in, from left to right. Clang takes each
/// subscript after a section for a section too.
SmallVector<ArraySectionExpr *> sectionsOf(Expr *Item) {
  SmallVector<ArraySectionExpr *> Sections;
  while (auto *Section =
             dyn_cast<ArraySectionExpr>(Item->IgnoreParenImpCasts())) {
    Sections.insert(Sections.begin(), Section);
    Item = Section->getBase();
  }
  return Sections;
}

bool isConstant(ASTContext &Context, Expr *E, int64_t Value) {
  Expr::EvalResult Result;
  return E->EvaluateAsInt(Result, Context) &&
         Result.Val.getInt().getExtValue() == Value;
}

bool isWholeDimension(ASTContext &Context, ArraySectionExpr *Section) {
  QualType Type = ArraySectionExpr::getBaseOriginalType(Section->getBase());
  if (!Type->isArrayType() || Section->getColonLocFirst().isInvalid() ||
      (Section->getLowerBound() &&
       !isConstant(Context, Section->getLowerBound(), 0)))
    return false;
  const ConstantArrayType *Array = Context.getAsConstantArrayType(Type);
  return !Section->getLength() ||
         (Array &&
          isConstant(Context, Section->getLength(), Array->getSExtSize()));
}

bool mayBeStrided(ASTContext &Context, const ClauseItem &Item) {
  SmallVector<ArraySectionExpr *> Sections = sectionsOf(Item.expression());
  return llvm::any_of(Sections, [&](ArraySectionExpr *Section) {
    return (Section->getStride() &&
            !isConstant(Context, Section->getStride(), 1)) ||
           (Section != Sections.front() && !isWholeDimension(Context, Section));
  });
}

struct Dimension {
  /// In bytes.
  Expr *Stride;
  Expr *Count;
};

/// A section is a contiguous run of bytes at each point of a grid.
struct SectionShape {
  Expr *First;
  Expr *RunSize;
  SmallVector<Dimension> Dimensions;
};

/// \p Array is the type that the section selects from.
Expr *countOf(CodeBuilder &B, ArraySectionExpr &Section, QualType Array,
              Expr *ElementSize, Expr *Lower, Expr *Step) {
  if (Section.getColonLocFirst().isInvalid())
    return B.number(1);
  if (Section.getLength())
    return B.integer(Section.getLength());
  Expr *Extent = B.binary(B.sizeOf(Array), BO_Div, ElementSize);
  Expr *Rest = B.binary(Extent, BO_Sub, Lower);
  Expr *Rounding = B.binary(Step, BO_Sub, B.number(1));
  return B.binary(B.binary(Rest, BO_Add, Rounding), BO_Div, Step);
}

/// Evaluates each expression in \p Item once.
SectionShape measureSection(CodeBuilder &B, Expr *Item) {
  SmallVector<ArraySectionExpr *> Sections = sectionsOf(Item);
  SectionShape Shape{
      B.once(B.bytePointer(Sections.front()->getBase())), {}, {}};
  for (ArraySectionExpr *Section : Sections) {
    QualType Array = ArraySectionExpr::getBaseOriginalType(Section->getBase());
    if (Array->isPointerType() && Section != Sections.front()) {
      if (llvm::any_of(Shape.Dimensions, [](const Dimension &D) {
            return CodeBuilder::constantOf(D.Count) != 1;
          }))
        error(B.Context.getDiagnostics(), Section->getRBracketLoc(),
              "an array section cannot go on through several pointers; update "
              "what each one points at in a loop");
      Shape.First = B.value(B.objectAt(Shape.First, B.bytePointerType()));
    }
    Shape.RunSize = B.once(
        B.sizeOf(Array->isPointerType()
                     ? Array->getPointeeType()
                     : B.Context.getAsArrayType(Array)->getElementType()));
    auto Evaluate = [&](Expr *E, int64_t Default) {
      return E ? B.once(B.integer(E)) : B.number(Default);
    };
    Expr *Lower = Evaluate(Section->getLowerBound(), 0);
    Expr *Step = Evaluate(Section->getStride(), 1);
    Shape.Dimensions.push_back(
        {B.once(B.binary(Step, BO_Mul, Shape.RunSize)),
         B.once(countOf(B, *Section, Array, Shape.RunSize, Lower, Step))});
    Shape.First = B.once(
        B.binary(Shape.First, BO_Add, B.binary(Lower, BO_Mul, Shape.RunSize)));
  }
  return Shape;
}

/// Joins runs that touch, so that each takes one copy. A negative count becomes
/// the size, which the runtime reports.
void joinRuns(CodeBuilder &B, SectionShape &Shape) {
  SmallVector<Dimension> Written = Shape.Dimensions;
  for (Dimension &D : llvm::reverse(Shape.Dimensions)) {
    Expr *Touch = B.once(B.binary(D.Stride, BO_EQ, Shape.RunSize));
    Shape.RunSize = B.once(B.select(
        Touch, B.binary(Shape.RunSize, BO_Mul, D.Count), Shape.RunSize));
    D.Count = B.select(Touch, B.number(1), D.Count);
  }
  for (const Dimension &D : Written)
    Shape.RunSize =
        B.select(B.binary(D.Count, BO_LT, B.number(0)), D.Count, Shape.RunSize);
}

/// Collects the new clauses of one directive.
class UpdateRewriter {
public:
  explicit UpdateRewriter(CodeBuilder &B) : B(B) {}

  void rewrite(OMPTargetUpdateDirective &Update) {
    for (OMPClause *Clause : Update.clauses()) {
      if (auto *To = dyn_cast<OMPToClause>(Clause))
        addClause(*To);
      else if (auto *From = dyn_cast<OMPFromClause>(Clause))
        addClause(*From);
      else
        Others.push_back(Clause);
    }
    // Clang lists the items of `to` clauses first, and keeps their order.
    llvm::append_range(Numbers, Names);
    llvm::append_range(Numbers, Others);
    setClauses(B.Context, Update, Numbers);
    hookDeviceNumber(B, Update, StridedMarker, Operands);
  }

private:
  template <typename ClauseTy> void addClause(ClauseTy &Clause) {
    bool IsFrom = isa<OMPFromClause>(Clause);
    if (hasIterator(Clause)) {
      error(B.Context.getDiagnostics(), Clause.getBeginLoc(),
            "a 'target update' with a non-contiguous section cannot have an "
            "iterator");
      return;
    }
    for (const ClauseItem &Item : itemsOf(Clause)) {
      if (mayBeStrided(B.Context, Item))
        addStrided(Item, IsFrom, Clause.getMotionModifiers());
      else
        Others.push_back(
            createUpdateClause(B, Item, IsFrom, Clause.getMotionModifiers()));
    }
  }

  void addStrided(const ClauseItem &Item, bool IsFrom,
                  ArrayRef<OpenMPMotionModifierKind> Modifiers) {
    SectionShape Shape = measureSection(B, Item.expression());
    joinRuns(B, Shape);
    addNumbers(Shape.First, Shape.RunSize);
    for (auto [Stride, Count] : Shape.Dimensions)
      addNumbers(Stride, Count);

    // With -g, clang passes the name of this variable to the runtime.
    VarDecl *Namesake = B.createVariable(
        B.Context.CharTy, spellListItem(B.Context, Item.expression()));
    B.declare(Namesake);
    ClauseItem Named = itemForVariable(B.name(Namesake));
    Named.Mapper = Item.Mapper;
    Names.push_back(createUpdateClause(B, Named, /*IsFrom=*/false, Modifiers));
    Operands.append({B.number(Shape.Dimensions.size()), B.number(IsFrom)});
  }

  /// Clang puts sizes in read-only memory if they are all constants, so the
  /// size is a variable too.
  void addNumbers(Expr *Address, Expr *Size) {
    ClauseItem Item = itemForSection(B, B.variable(B.bytePointer(Address)),
                                     B.value(B.variable(Size)));
    Numbers.push_back(createUpdateClause(B, Item, /*IsFrom=*/false, {}));
  }

  CodeBuilder &B;
  SmallVector<OMPClause *> Numbers, Names, Others;
  SmallVector<Expr *> Operands;
};

template <typename ClauseTy>
bool hasStridedItem(ASTContext &Context, OMPTargetUpdateDirective &Update) {
  return llvm::any_of(
      Update.getClausesOfKind<ClauseTy>(), [&](const ClauseTy *Clause) {
        return llvm::any_of(itemsOf(*Clause),
                            std::bind_front(mayBeStrided, std::ref(Context)));
      });
}

/// Evaluates the condition of \p If now, and has the clause use the result.
Expr *hoistCondition(CodeBuilder &B, OMPIfClause &If) {
  Stmt **Condition = &*If.children().begin();
  if (auto *Captured = cast_or_null<DeclStmt>(If.getPreInitStmt()))
    Condition = cast<VarDecl>(Captured->getSingleDecl())->getInitAddress();
  Expr *Result = B.once(cast<Expr>(*Condition));
  *Condition = Result;
  return Result;
}

} // namespace

Stmt *backhaul::plugin::mendStridedUpdate(OMPTargetUpdateDirective &Update,
                                          const MendSite &Site) {
  CodeBuilder B(&Site.Function, Update.getBeginLoc());
  if (isBroken(&Update) || (!hasStridedItem<OMPToClause>(B.Context, Update) &&
                            !hasStridedItem<OMPFromClause>(B.Context, Update)))
    return &Update;
  // The list items may be invalid when the condition is false.
  auto *If = findClause<OMPIfClause>(Update);
  B.when(If ? hoistCondition(B, *If) : B.number(1), [&] {
    UpdateRewriter(B).rewrite(Update);
    B.add(&Update);
  });
  return B.finish();
}
