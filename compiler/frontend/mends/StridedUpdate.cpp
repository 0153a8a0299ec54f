//===- StridedUpdate.cpp - Describe non-contiguous sections exactly -------===//
//
// Clang's own description of a non-contiguous section drops strides, subscripts
// and members, and does not outlive the function that creates a `nowait` task.
// With this mend, the program computes each section's shape and passes it in
// extra list items, because a task keeps copies of those. StridedMarker gives
// their order.
//
// For `int a[4][10]`, the section `a[0:2:2][3:5]` starts at &a[0][3]. Its
// dimensions, as (stride in bytes, count), are (80, 2) and (4, 5), with runs of
// 4 bytes. The inner runs are adjacent, so joinRuns makes that (80, 2) and (4,
// 1), with runs of 20 bytes. The runtime then makes two copies.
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
  /// The distance between consecutive elements, in bytes.
  Expr *Stride;
  Expr *Count;
};

/// A section is a contiguous run of bytes at each point of a grid.
struct SectionShape {
  Expr *First;
  Expr *RunSize;
  SmallVector<Dimension> Dimensions;
};

/// The number of elements that \p Section selects from an array of the type
/// \p Array.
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

/// Emits code that computes the shape of \p Item, evaluating each of its
/// expressions once.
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

/// Merges adjacent runs, so that they are transferred in one copy. A negative
/// count replaces the run size, so that the runtime reports it.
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

    // Name a variable after the section's source text. With -g, clang passes
    // that name to the runtime.
    VarDecl *Namesake = B.createVariable(
        B.Context.CharTy, spellListItem(B.Context, Item.expression()));
    B.declare(Namesake);
    ClauseItem Named = itemForVariable(B.name(Namesake));
    Named.Mapper = Item.Mapper;
    Names.push_back(createUpdateClause(B, Named, /*IsFrom=*/false, Modifiers));
    Operands.append({B.number(Shape.Dimensions.size()), B.number(IsFrom)});
  }

  /// Adds an item that only holds the numbers \p Address and \p Size. The size
  /// goes through a variable because clang puts the array of sizes in read-only
  /// memory if all are constants, and the pass writes to that array.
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
  // Measure the sections only if the `if` clause is true. Otherwise the list
  // items may be invalid.
  auto *If = findClause<OMPIfClause>(Update);
  B.when(If ? hoistCondition(B, *If) : B.number(1), [&] {
    UpdateRewriter(B).rewrite(Update);
    B.add(&Update);
  });
  return B.finish();
}
