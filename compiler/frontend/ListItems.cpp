//===- ListItems.cpp - Read the list items of map clauses -----------------===//
//
// The list items of a reverse region arrive as ordinary lvalues, with a Section
// marker as the subscript of each array section. The items of a
// `declare mapper` arrive with clang's own ArraySectionExpr nodes.
//
//===----------------------------------------------------------------------===//

#include "compiler/frontend/ListItems.h"

#include "compiler/frontend/Error.h"
#include "compiler/frontend/Syntax.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprOpenMP.h"
#include "clang/AST/RecordLayout.h"

using namespace clang;
using namespace backhaul::plugin;

namespace {

bool isSectionMarker(Stmt *S) {
  return isa<CallExpr>(S) && Marker(cast<Expr>(S)).is(SyntaxKind::Section);
}

/// Builds a ListItem by following an lvalue from its root variable outwards.
class ItemReader {
public:
  ItemReader(ASTContext &Context, bool IsListed)
      : Context(Context), IsListed(IsListed) {}

  std::optional<ListItem> read(Expr *E) {
    if (!readLValue(E) || !checkContiguous(E))
      return std::nullopt;
    if (Item.Type->isIncompleteType() || Item.Type->isFunctionType()) {
      refuse(E, "the size of this list item is unknown");
      return std::nullopt;
    }
    return Item;
  }

private:
  bool refuse(const Expr *E, StringRef Why) {
    return IsListed &&
           error(Context.getDiagnostics(), E->getExprLoc(), "%0", Why);
  }

  bool refuseForm(const Expr *E) {
    return refuse(E,
                  "a list item must start at a variable or 'this', and go on "
                  "only through members, pointers and built-in subscripts");
  }

  std::optional<int64_t> constantOf(const Expr *E) {
    Expr::EvalResult Result;
    if (!E)
      return 0;
    if (!E->EvaluateAsInt(Result, Context))
      return std::nullopt;
    return Result.Val.getInt().getExtValue();
  }

  std::optional<int64_t> extentOf(QualType Array) {
    const ConstantArrayType *Constant =
        Array.isNull() ? nullptr : Context.getAsConstantArrayType(Array);
    if (!Constant)
      return std::nullopt;
    return Constant->getSize().getSExtValue();
  }

  bool readLValue(Expr *E) {
    E = E->IgnoreParens();
    if (VarDecl *Variable = variableUsedBy(E)) {
      Item.Root = Variable;
      Item.RootExpr = E;
      Item.Type = E->getType();
      return true;
    }
    if (auto *Member = dyn_cast<MemberExpr>(E))
      return readMember(*Member);
    if (auto *Element = dyn_cast<ArraySubscriptExpr>(E))
      return readElement(*Element);
    if (auto *Section = dyn_cast<ArraySectionExpr>(E))
      return readSection(*Section);
    if (auto *Unary = dyn_cast<UnaryOperator>(E);
        Unary && Unary->getOpcode() == UO_Deref)
      return readPointer(Unary->getSubExpr());
    if (auto *Cast = dyn_cast<CastExpr>(E))
      return readLValue(Cast->getSubExpr()) && readCast(*Cast, Cast->getType());
    return refuseForm(E);
  }

  /// Reads the pointer expression \p E, and moves the item on to its pointee.
  bool readPointer(Expr *E) {
    E = E->IgnoreParens();
    QualType Pointee = E->getType()->getPointeeType();
    if (isa<CXXThisExpr>(E)) {
      Item.RootExpr = E;
      Item.StartsAtPointee = true;
      Item.Type = Pointee;
      return true;
    }
    if (E->isGLValue())
      return readLValue(E) && enter(E);
    if (auto *Cast = dyn_cast<CastExpr>(E))
      return readPointer(Cast->getSubExpr()) && readCast(*Cast, Pointee);
    if (auto *Unary = dyn_cast<UnaryOperator>(E);
        Unary && Unary->getOpcode() == UO_AddrOf)
      return readLValue(Unary->getSubExpr());
    auto *Sum = dyn_cast<BinaryOperator>(E);
    if (!Sum || !Sum->isAdditiveOp() || Pointee.isNull())
      return refuseForm(E);
    Expr *Pointer = Sum->getLHS(), *Index = Sum->getRHS();
    if (Index->getType()->isPointerType())
      std::swap(Pointer, Index);
    return readPointer(Pointer) &&
           addSubscript(E,
                        {.Element = Pointee,
                         .Lower = Index,
                         .IsNegated = Sum->getOpcode() == BO_Sub},
                        QualType());
  }

  /// Moves the item from an array or a pointer to its first element.
  bool enter(Expr *E) {
    if (const ArrayType *Array = Context.getAsArrayType(Item.Type)) {
      if (Item.Last.Subscripts.empty()) {
        Item.Last.Array.Begin = Item.Last.Offset;
        if (!Array->isIncompleteType() && Array->isConstantSizeType())
          Item.Last.Array.End = Item.Last.Offset + sizeOf(Context, Item.Type);
      }
      Item.Type = Array->getElementType();
      return true;
    }
    if (!Item.Type->isPointerType())
      return refuseForm(E);
    Item.Type = Item.Type->getPointeeType();
    return follow(E);
  }

  bool follow(Expr *E) {
    if (!needsOneElement(E))
      return false;
    Item.followPointer();
    return true;
  }

  bool needsOneElement(Expr *E) {
    return !Item.Last.hasSection() ||
           refuse(E, "only subscripts of the same array may follow an array "
                     "section; use an iterator for the rest");
  }

  bool readCast(CastExpr &Cast, QualType NewType) {
    switch (Cast.getCastKind()) {
    case CK_DerivedToBase:
    case CK_UncheckedDerivedToBase:
      for (const CXXBaseSpecifier *Base : Cast.path()) {
        if (Base->isVirtual())
          return refuse(&Cast,
                        "a list item cannot lie in a virtual base class; "
                        "map the whole object");
        Item.Last.Offset +=
            offsetOfBase(Context, Item.Type->getAsRecordDecl(), *Base);
        Item.Type = Base->getType();
      }
      [[fallthrough]];
    case CK_ArrayToPointerDecay:
    case CK_BitCast:
    case CK_LValueBitCast:
    case CK_LValueToRValue:
    case CK_NoOp:
      Item.Type = NewType;
      return true;
    default:
      return refuseForm(&Cast);
    }
  }

  bool readMember(MemberExpr &Member) {
    auto *Field = dyn_cast<FieldDecl>(Member.getMemberDecl());
    if (!Field)
      return refuseForm(&Member);
    Expr *Base = Member.getBase();
    if (!(Member.isArrow() ? readPointer(Base) : readLValue(Base)) ||
        !needsOneElement(&Member))
      return false;
    uint64_t Bit = Context.getFieldOffset(Field);
    Item.Last.Offset += Bit / 8;
    Item.Type = Member.getType();
    if (Field->isBitField()) {
      uint64_t Width =
          Field->getBitWidth()->EvaluateKnownConstInt(Context).getZExtValue();
      Item.Type = Context.getQualifiedType(
          bytesType(Context, llvm::divideCeil(Bit % 8 + Width, 8)),
          Item.Type.getQualifiers());
    }
    return !Field->getType()->isReferenceType() || follow(&Member);
  }

  bool readElement(ArraySubscriptExpr &Element) {
    Marker Section(Element.getIdx());
    if (!Section.is(SyntaxKind::Section))
      return readSubscript(Element, Element.getBase(), Element.getIdx(),
                           nullptr,
                           /*IsSection=*/false);
    ArrayRef<Expr *> Bounds = Section.operands();
    return readSubscript(Element, Element.getBase(), Bounds[0],
                         Bounds.size() > 1 ? Bounds[1] : nullptr,
                         /*IsSection=*/true);
  }

  bool readSection(ArraySectionExpr &Section) {
    return readSubscript(Section, Section.getBase(), Section.getLowerBound(),
                         Section.getLength(),
                         Section.getColonLocFirst().isValid());
  }

  bool readSubscript(Expr &Whole, Expr *Base, Expr *Lower, Expr *Length,
                     bool IsSection) {
    if (!readPointer(Base))
      return false;
    // For a parameter this is the array type that it was declared with.
    QualType Array = ArraySectionExpr::getBaseOriginalType(Base);
    Subscript New{.Element = Item.Type, .Lower = Lower, .Length = Length};
    if (IsSection && !Length) {
      if (!Array->isConstantArrayType() && !Array->isVariableArrayType())
        return refuse(&Whole, "this array section needs a length");
      New.RestOf = Array;
    }
    // Do not check the bounds of a member or a parameter. Code may legitimately
    // index past the declared size of a structure's last member or of a
    // parameter.
    auto *Name = dyn_cast<DeclRefExpr>(Base->IgnoreParenImpCasts());
    bool IsBounded = Name ? Name->getType()->isArrayType()
                          : !isa<MemberExpr>(Base->IgnoreParenImpCasts());
    return addSubscript(&Whole, New, IsBounded ? Array : QualType());
  }

  bool checkBound(Expr *Bound) {
    return (!contains(Bound, isSectionMarker) &&
            Bound->getType()->isIntegralOrUnscopedEnumerationType()) ||
           refuse(Bound,
                  "a subscript, lower bound or length must be an integer");
  }

  bool addSubscript(Expr *E, const Subscript &New, QualType Array) {
    for (Expr *Bound : {New.Lower, New.Length})
      if (Bound && !checkBound(Bound))
        return false;
    if (New.Element->isIncompleteType())
      return refuse(E, "the size of this list item is unknown");
    int64_t Lower = constantOf(New.Lower).value_or(0);
    int64_t Length = New.isSection() ? constantOf(New.Length).value_or(0) : 1;
    if (Length < 0)
      return refuse(New.Length, "the length of an array section is negative");
    if (std::optional<int64_t> Extent = extentOf(Array);
        Extent && (Lower < 0 || Lower > *Extent - Length))
      return refuse(E, "this list item reaches outside its array");
    Item.Last.Subscripts.push_back(New);
    return true;
  }

  /// Once a dimension selects several elements, all later dimensions must be
  /// whole. Bounds that are known only at run time are assumed to be right.
  bool checkContiguous(Expr *E) {
    bool MustBeWhole = false;
    QualType Array;
    for (const Subscript &S : Item.Last.Subscripts) {
      std::optional<int64_t> Lower = constantOf(S.Lower);
      std::optional<int64_t> Length = S.isSection() ? constantOf(S.Length) : 1;
      if (!S.RestOf.isNull()) {
        Length = extentOf(S.RestOf);
        Length =
            Length && Lower ? std::optional(*Length - *Lower) : std::nullopt;
      }
      std::optional<int64_t> Extent = extentOf(Array);
      if (MustBeWhole &&
          (Lower.value_or(0) != 0 || (Length && Extent && Length != Extent)))
        return refuse(E, "this array section is not contiguous");
      MustBeWhole |= Length.value_or(1) > 1;
      Array = S.Element;
    }
    return true;
  }

  ASTContext &Context;
  /// Whether the user wrote the item in a clause. Errors are reported only
  /// then.
  bool IsListed;
  ListItem Item;
};

/// Prints a Section marker as the `lower:length` that the user wrote.
class SectionPrinter : public PrinterHelper {
public:
  explicit SectionPrinter(const PrintingPolicy &Policy) : Policy(Policy) {}

  bool handledStmt(Stmt *S, raw_ostream &OS) override {
    if (!isSectionMarker(S))
      return false;
    ArrayRef<Expr *> Bounds = Marker(cast<Expr>(S)).operands();
    Bounds[0]->IgnoreParenImpCasts()->printPretty(OS, this, Policy);
    OS << ':';
    if (Bounds.size() > 1)
      Bounds[1]->IgnoreParenImpCasts()->printPretty(OS, this, Policy);
    return true;
  }

private:
  const PrintingPolicy &Policy;
};

} // namespace

int64_t backhaul::plugin::sizeOf(ASTContext &Context, QualType Type) {
  return Context.getTypeSizeInChars(Type).getQuantity();
}

int64_t backhaul::plugin::offsetOfBase(ASTContext &Context,
                                       const RecordDecl *Derived,
                                       const CXXBaseSpecifier &Base) {
  return Context.getASTRecordLayout(Derived)
      .getBaseClassOffset(Base.getType()->getAsCXXRecordDecl())
      .getQuantity();
}

QualType backhaul::plugin::bytesType(ASTContext &Context, int64_t Size) {
  return Context.getConstantArrayType(Context.CharTy, llvm::APInt(64, Size),
                                      nullptr, ArraySizeModifier::Normal, 0);
}

std::optional<ListItem> backhaul::plugin::readListItem(ASTContext &Context,
                                                       Expr *Item) {
  return ItemReader(Context, /*IsListed=*/true).read(Item);
}

std::optional<ListItem> backhaul::plugin::readMemberUse(ASTContext &Context,
                                                        Expr *Use) {
  return ItemReader(Context, /*IsListed=*/false).read(Use);
}

std::string backhaul::plugin::spellListItem(ASTContext &Context, Expr *Item) {
  std::string Text;
  llvm::raw_string_ostream OS(Text);
  SectionPrinter Sections(Context.getPrintingPolicy());
  Item->printPretty(OS, &Sections, Context.getPrintingPolicy());
  return Text;
}

std::vector<ListItem> backhaul::plugin::carveOut(ASTContext &Context,
                                                 const ListItem &Whole,
                                                 std::vector<ByteRange> Holes) {
  int64_t Next = Whole.Last.Offset;
  int64_t End = Next + sizeOf(Context, Whole.Type);
  Holes.push_back({End, End});
  llvm::sort(Holes, [](ByteRange A, ByteRange B) { return A.Begin < B.Begin; });
  std::vector<ListItem> Parts;
  for (ByteRange Hole : Holes) {
    if (int64_t Size = std::min(Hole.Begin, End) - Next; Size > 0) {
      ListItem &Part = Parts.emplace_back(Whole);
      Part.Last.Offset = Next;
      if (Size != sizeOf(Context, Whole.Type))
        Part.Type = Context.getQualifiedType(bytesType(Context, Size),
                                             Whole.Type.getQualifiers());
    }
    Next = std::max(Next, Hole.End);
  }
  return Parts;
}
