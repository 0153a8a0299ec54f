//===- DeviceLowering.cpp - Compute a region's items on the device --------===//
//
// A region's list items form trees of objects. Each root is a variable, and an
// object's children are the pointees of those of its pointers that some item
// follows. If an object has several ranges, an extra item spans them, so that
// the host keeps them in one piece. Each pointee gets an item that attaches it.
//
// For `struct { long n; int *p; } s` and `map(to: s.n) map(from: s.p[2:3])`:
//
//   Base  Begin    Size  Type
//   s.p   s.p + 2  12    From          the pointee's only range
//   s.p   &s.p     8     Attach        Size is the offset of s.p[2]
//   &s    &s.n     8     To
//   &s    &s.p     8     To, Implicit  storage for the attached pointer
//   &s    &s       16    Parameter,    spans the two ranges of s
//                        Implicit
//
// Positions are computed as integer offsets from an object's base. Comparing or
// subtracting addresses would stop LLVM from moving a variable that clang put
// on the device heap back to the stack.
//
//===----------------------------------------------------------------------===//

#include "compiler/frontend/CodeBuilder.h"
#include "compiler/frontend/Lowering.h"
#include "compiler/frontend/Syntax.h"
#include "reverse-offload/protocol/Region.h"

#include <deque>
#include <list>

using namespace clang;
using namespace backhaul::plugin;
using namespace backhaul::reverse;

namespace {

/// The expressions for the members of one ItemTy.
struct Item {
  Expr *Base;
  Expr *Begin;
  Expr *Size;
  Expr *Type;
};

/// Bytes to map, at an offset from the base of their Object.
struct Range {
  Expr *Offset;
  Expr *Size;
  Expr *Type;
  /// Whether the range is only there to hold a pointer that is attached.
  bool IsSlot = false;

  std::optional<ByteRange> constantBytes() const {
    auto Begin = CodeBuilder::constantOf(Offset);
    auto Length = CodeBuilder::constantOf(Size);
    if (!Begin || !Length)
      return std::nullopt;
    return ByteRange{*Begin, *Begin + *Length};
  }
  bool has(uint64_t Flag) const {
    return CodeBuilder::constantOf(Type).value_or(0) & Flag;
  }
};

/// A variable or a pointee in the tree of objects, with its mapped ranges.
struct Object {
  Expr *Base = nullptr;
  /// Identifies the pointer in the parent object that points to this one.
  llvm::FoldingSetNodeID Key;
  /// The offset of that pointer in the parent.
  Expr *Slot = nullptr;
  std::list<Object> Pointees;
  std::vector<Range> Ranges;
  /// Variables that hold the lowest and highest offset of the ranges that have
  /// been sent already, for example from inside an iterator loop.
  Expr *Low = nullptr;
  Expr *High = nullptr;
  /// How many iterator loops enclose the computation of Base.
  unsigned LoopDepth = 0;
  /// The name bits and ItemImplicit flag of the item that spans the ranges.
  uint64_t SpanFlags = 0;
};

FunctionDecl *getMapperFunction(const Mapper &M, SourceLocation Loc,
                                MapperFunctions &Functions);

/// Writes the code for the clauses of one region or of one mapper.
class ItemWriter {
public:
  /// If \p List is not null, each item is pushed onto that ItemListTy at run
  /// time. In a mapper, \p Outer is the ItemTy::Type of the item being
  /// expanded.
  ItemWriter(CodeBuilder &B, SourceLocation Loc, MapperFunctions &Functions,
             Expr *List, Expr *Outer = nullptr)
      : B(B), Loc(Loc), Functions(Functions), List(List), Outer(Outer) {}

  Object &addRoot(const VarDecl *Variable, Expr *Base) {
    Object &Root = Roots.emplace_back(Variable, Object()).second;
    Root.Base = B.once(Base);
    return Root;
  }

  void addClause(const MapClause &Clause) {
    if (Clause.Iterators.empty()) {
      for (const ListItem &I : Clause.Items)
        addListItem(I);
      return;
    }

    for (const ListItem &I : Clause.Items)
      hoistInvariantObjects(I, Clause.Iterators);
    addLoops(Clause, Clause.Iterators);
  }

  /// Sends the items of \p O and of its pointees, except for the item that
  /// spans \p O, which is returned.
  Item close(Object &O) {
    closePointees(O);
    Range Whole = spanOf(O);
    return {O.Base, at(O, Whole.Offset), Whole.Size, Whole.Type};
  }

  /// As close, but without a spanning item. In a mapper, the item being
  /// expanded already spans the structure.
  void closeWithoutSpan(Object &O) {
    closePointees(O);
    for (const Range &R : O.Ranges)
      send(O, R);
  }

  void send(const Item &I) {
    if (!List) {
      Collected.push_back(I);
      return;
    }
    auto AsNumber = [&](Expr *E) { return B.convert(E, B.Context.LongTy); };
    B.callExternal("__backhaul_reverse_push",
                   {List, AsNumber(I.Base), AsNumber(I.Begin), I.Size, I.Type});
  }

  std::deque<std::pair<const VarDecl *, Object>> Roots;
  /// The items that have been sent, if there is no run-time list.
  std::vector<Item> Collected;

private:
  Expr *at(const Object &O, Expr *Offset) {
    return B.binary(O.Base, BO_Add, Offset);
  }

  void send(const Object &O, const Range &R) {
    send({O.Base, at(O, R.Offset), R.Size, R.Type});
  }

  /// The ItemTy::Type for \p Flags. In a mapper, OpenMP's map-type decay
  /// applies: To and From remain only if the item being expanded has them too.
  /// That item's name and modifiers are inherited.
  Expr *typeOf(uint64_t Flags) {
    if (!Outer)
      return B.number(Flags);
    uint64_t Inherited =
        NameBits | ItemAlways | ItemPresent | (Flags & ItemToFrom);
    return B.binary(B.binary(Outer, BO_And, B.number(Inherited)), BO_Or,
                    B.number(Flags & ~ItemToFrom));
  }

  Object &rootOf(const ListItem &I) {
    for (auto &[Variable, Root] : Roots)
      if (Outer || Variable == I.Root)
        return Root;
    return addRoot(I.Root, I.StartsAtPointee ? B.bytePointer(I.RootExpr)
                                             : B.addressOf(I.RootExpr));
  }

  /// Returns the offset of \p P, and the size in bytes from the first element
  /// that it selects to the end of the last.
  std::pair<Expr *, Expr *> measure(const Place &P, QualType Type) {
    Expr *Offset = B.number(P.Offset);
    Expr *Size = B.sizeOf(Type);
    // Go from the innermost subscript outwards. Each section repeats the extent
    // that the subscripts after it select.
    for (const Subscript &S : llvm::reverse(P.Subscripts)) {
      Expr *Stride = B.sizeOf(S.Element);
      Expr *Skipped = B.once(
          B.binary(S.Lower ? B.integer(S.Lower) : B.number(0), BO_Mul, Stride));
      Offset = B.binary(Offset, S.IsNegated ? BO_Sub : BO_Add, Skipped);
      if (!S.isSection())
        continue;
      Expr *Taken =
          B.once(S.Length ? B.binary(B.integer(S.Length), BO_Mul, Stride)
                          : B.binary(B.sizeOf(S.RestOf), BO_Sub, Skipped));
      bool IsInnermost = &S == &P.Subscripts.back();
      Size = IsInnermost ? Taken : B.once(repeat(Size, Taken, Stride));
    }
    return {B.once(Offset), B.once(Size)};
  }

  /// The extent of a section that covers \p Taken bytes in rows of \p Stride
  /// bytes. Only the first \p Inner bytes of the last row count.
  Expr *repeat(Expr *Inner, Expr *Taken, Expr *Stride) {
    Expr *Zero = B.number(0);
    Expr *Size = B.binary(B.binary(Taken, BO_Sub, Stride), BO_Add, Inner);
    return B.select(B.binary(Taken, BO_GT, Zero),
                    B.select(B.binary(Inner, BO_GT, Zero), Size, Zero), Zero);
  }

  llvm::FoldingSetNodeID keyOf(const Place &P) {
    llvm::FoldingSetNodeID Key;
    Key.AddInteger(P.Offset);
    for (const Subscript &S : P.Subscripts) {
      S.Element.getCanonicalType().getUnqualifiedType().Profile(Key);
      Key.AddBoolean(S.IsNegated);
      if (S.Lower)
        S.Lower->Profile(Key, B.Context, /*Canonical=*/true);
    }
    return Key;
  }

  Object &pointeeAt(Object &Parent, const Place &P, uint64_t Flags) {
    llvm::FoldingSetNodeID Key = keyOf(P);
    for (Object &Known : Parent.Pointees)
      if (Known.Key == Key)
        return Known;
    auto [Slot, Size] = measure(P, B.Context.VoidPtrTy);
    // ItemTo keeps the pointer's value on the host if nothing gets attached.
    uint64_t SlotFlags = ItemTo | ItemImplicit | (Flags & NameBits);
    addRange(Parent, {Slot, Size, B.number(SlotFlags), /*IsSlot=*/true},
             SlotFlags);
    Object &New = Parent.Pointees.emplace_back();
    New.Base = B.once(
        B.bytePointer(B.objectAt(at(Parent, Slot), B.Context.VoidPtrTy)));
    New.Key = Key;
    New.Slot = Slot;
    New.LoopDepth = LoopDepth;
    return New;
  }

  void addListItem(const ListItem &I) {
    Object *O = &rootOf(I);
    for (const Place &P : I.Pointers)
      O = &pointeeAt(*O, P, I.Flags);
    auto [Offset, Size] = measure(I.Last, I.Type);
    if (!I.Expansion)
      return addRange(*O, {Offset, Size, typeOf(I.Flags)}, I.Flags);
    B.call(getMapperFunction(*I.Expansion, Loc, Functions),
           {List, at(*O, Offset), Size, typeOf(I.Flags)});
    // Add a range without To or From for the whole item. It is implicit, and so
    // may be mapped in part, since the mapper may also have left out members
    // when the host mapped this object.
    uint64_t Storage = (I.Flags & NameBits) | ItemImplicit;
    addRange(*O, {Offset, Size, B.number(Storage)}, Storage);
  }

  void addRange(Object &O, const Range &R, uint64_t Flags) {
    if (!(O.SpanFlags & NameBits))
      O.SpanFlags |= Flags & NameBits;
    O.SpanFlags |= Flags & ItemImplicit;
    if (O.LoopDepth == LoopDepth)
      return O.Ranges.push_back(R);
    widenBounds(O, R);
    send(O, R);
  }

  //===--- Iterators ------------------------------------------------------===//

  /// Computes, ahead of the iterator loops, the objects on the path of \p I
  /// that are the same in every iteration.
  void hoistInvariantObjects(const ListItem &I, ArrayRef<Iterator> Iterators) {
    auto Varies = [&](const Subscript &S) {
      return S.Lower && llvm::any_of(Iterators, [&](const Iterator &It) {
               return mentions(S.Lower, It.Variable);
             });
    };
    Object *O = &rootOf(I);
    for (const Place &P : I.Pointers) {
      if (llvm::any_of(P.Subscripts, Varies))
        break;
      O = &pointeeAt(*O, P, I.Flags);
    }
    declareBounds(*O);
  }

  /// Declares a local counter for \p It, and makes the list items of \p Clause
  /// use it. Clang's own variable for a mapper's iterator is a global.
  Expr *declareCounter(const MapClause &Clause, const Iterator &It) {
    auto *Counter = cast<DeclRefExpr>(B.variable(It.Variable->getType()));
    for (Expr *Written : Clause.Written)
      walk(Written, [&](Stmt *S) {
        if (variableUsedBy(S) == It.Variable)
          cast<DeclRefExpr>(S)->setDecl(Counter->getDecl());
        return true;
      });
    return Counter;
  }

  void addLoops(const MapClause &Clause, ArrayRef<Iterator> Iterators) {
    if (Iterators.empty()) {
      for (const ListItem &I : Clause.Items)
        addListItem(I);
      for (auto &[Variable, Root] : Roots)
        closeIteration(Root);
      return;
    }
    const Iterator &It = Iterators.front();
    ++LoopDepth;
    B.loop(declareCounter(Clause, It), B.integer(It.Begin), B.integer(It.End),
           It.Step ? B.integer(It.Step) : B.number(1),
           [&] { addLoops(Clause, Iterators.drop_front()); });
    --LoopDepth;
  }

  void closeIteration(Object &O) {
    O.Pointees.remove_if([&](Object &Pointee) {
      if (Pointee.LoopDepth)
        attach(O, Pointee);
      else
        closeIteration(Pointee);
      return Pointee.LoopDepth != 0;
    });
  }

  //===--- Closing an object ----------------------------------------------===//

  void declareBounds(Object &O) {
    if (O.Low)
      return;
    O.Low = B.variable(B.number(INT64_MAX));
    O.High = B.variable(B.number(INT64_MIN));
  }

  void widenBounds(Object &O, const Range &R) {
    auto Widen = [&](Expr *Bound, BinaryOperatorKind IsBeyond, Expr *New) {
      B.assign(Bound, B.select(B.binary(New, IsBeyond, B.value(Bound)), New,
                               B.value(Bound)));
    };
    Widen(O.Low, BO_LT, R.Offset);
    Widen(O.High, BO_GT, B.binary(R.Offset, BO_Add, R.Size));
  }

  void attach(Object &Parent, Object &Pointee) {
    closePointees(Pointee);
    Range Whole = spanOf(Pointee);
    if (CodeBuilder::constantOf(Whole.Size) != 0 || Whole.has(ItemPresent))
      send(Pointee, Whole);
    send({Pointee.Base, at(Parent, Pointee.Slot), Whole.Offset,
          B.number(ItemAttach | (Pointee.SpanFlags & NameBits))});
  }

  void closePointees(Object &O) {
    for (Object &Pointee : O.Pointees)
      attach(O, Pointee);
    std::vector<Range> All = O.Ranges;
    llvm::erase_if(O.Ranges, [&](const Range &Slot) {
      return Slot.IsSlot && llvm::any_of(All, [&](const Range &R) {
               auto Inner = Slot.constantBytes(), Around = R.constantBytes();
               return !R.IsSlot && R.has(ItemTo) && Inner && Around &&
                      Inner->isIn(*Around);
             });
    });
  }

  /// Returns one range that covers all the ranges of \p O. Sends the individual
  /// ranges, unless there is only one and it is the result.
  Range spanOf(Object &O) {
    Expr *Zero = B.number(0);
    if (!O.Low && O.Ranges.empty())
      return {Zero, Zero, B.number(O.SpanFlags)};
    if (!O.Low && O.Ranges.size() == 1)
      return O.Ranges.front();
    declareBounds(O);
    for (const Range &R : O.Ranges) {
      widenBounds(O, R);
      send(O, R);
    }
    // A loop may have run no iterations.
    Expr *Low = B.value(O.Low), *High = B.value(O.High);
    Expr *IsEmpty = B.binary(Low, BO_GT, High);
    return {B.once(B.select(IsEmpty, Zero, Low)),
            B.once(B.select(IsEmpty, Zero, B.binary(High, BO_Sub, Low))),
            B.number(O.SpanFlags)};
  }

  CodeBuilder &B;
  SourceLocation Loc;
  MapperFunctions &Functions;
  Expr *List;
  Expr *Outer;
  unsigned LoopDepth = 0;
};

/// Returns the device function for \p M, creating it if needed. The function is
/// `void (List, Begin, Size, Type)`, and pushes the items of each structure in
/// the Size bytes at Begin.
FunctionDecl *getMapperFunction(const Mapper &M, SourceLocation Loc,
                                MapperFunctions &Functions) {
  if (FunctionDecl *Known = Functions.lookup(&M))
    return Known;
  ASTContext &Context = M.Type->getAsRecordDecl()->getASTContext();
  CodeBuilder Declarer(Context.getTranslationUnitDecl(), Loc);
  QualType Pointer = Declarer.bytePointerType();
  FunctionDecl *Function = Declarer.function(
      "__backhaul_mapper_" + Twine(Functions.size()),
      {Pointer, Pointer, Context.LongTy, Context.LongTy}, SC_Static);
  Functions[&M] = Function;

  CodeBuilder B(Function, Loc);
  auto Parameter = [&](unsigned I) {
    return B.value(B.name(Function->getParamDecl(I)));
  };
  Expr *Offset = B.variable(Context.LongTy);
  B.loop(Offset, B.number(0), Parameter(2), B.sizeOf(M.Type), [&] {
    ItemWriter Writer(B, Loc, Functions, Parameter(0), Parameter(3));
    Object &Structure = Writer.addRoot(
        nullptr, B.binary(Parameter(1), BO_Add, B.value(Offset)));
    if (M.Variable) {
      // Make the mapper's variable a reference to the current structure, so
      // that bounds in the clauses, such as `v.size`, can be evaluated.
      M.Variable->setType(Context.getLValueReferenceType(M.Type));
      M.Variable->setInit(B.objectAt(Structure.Base, M.Type));
      B.declare(M.Variable);
    }
    for (const MapClause &Clause : M.Clauses)
      Writer.addClause(Clause);
    Writer.closeWithoutSpan(Structure);
  });
  Function->setBody(B.finish());
  return Function;
}

Item itemForCopy(CodeBuilder &B, const Argument &A) {
  Expr *Value = B.untranslated(A);
  if (A.Kind == Argument::Literal)
    return {Value, B.number(0), B.number(0), B.number(ItemLiteral | A.Name)};
  return {Value, Value, B.sizeOf(A.Source->getType()),
          B.number(ItemPrivate | ItemTo | A.Name)};
}

bool needsList(const Region &R) {
  return llvm::any_of(R.Clauses, [](const MapClause &Clause) {
    return !Clause.Iterators.empty() ||
           llvm::any_of(Clause.Items, [](auto &I) { return I.Expansion; });
  });
}

/// Declares an empty ItemListTy, and returns its address.
Expr *declareList(CodeBuilder &B) {
  constexpr size_t NumWords = sizeof(ItemListTy) / sizeof(uint64_t);
  Expr *List = B.once(B.addressOf(B.words(NumWords)));
  for (size_t I = 0; I < NumWords; ++I)
    B.assign(B.wordAt(List, I), B.number(0));
  return List;
}

} // namespace

Stmt *backhaul::plugin::lowerForDevice(const Region &R, uint64_t Id,
                                       MapperFunctions &Functions) {
  SourceLocation Loc = R.Carrier->getBeginLoc();
  CodeBuilder B(R.Function, Loc);
  if (R.Condition)
    B.add(R.Condition);
  Expr *List = needsList(R) ? declareList(B) : nullptr;
  ItemWriter Writer(B, Loc, Functions, List);

  // The first roots are those of the translated arguments, in argument order.
  // The loop over the arguments below relies on that.
  for (const Argument &A : R.Arguments)
    if (A.isTranslated())
      Writer.addRoot(A.Variable, B.untranslated(A)).SpanFlags = A.Name;
  for (const MapClause &Clause : R.Clauses)
    Writer.addClause(Clause);

  auto Root = Writer.Roots.begin();
  for (const Argument &A : R.Arguments) {
    Item I =
        A.isTranslated() ? Writer.close(Root++->second) : itemForCopy(B, A);
    I.Type = B.binary(I.Type, BO_Or, B.number(ItemParameter));
    Writer.send(I);
  }
  for (; Root != Writer.Roots.end(); ++Root)
    Writer.send(Writer.close(Root->second));

  if (List) {
    B.callExternal("__backhaul_reverse_call_list", {B.number(Id), List});
    return B.finish();
  }
  SmallVector<Expr *> Operands{B.number(Id)};
  for (const Item &I : Writer.Collected)
    Operands.append({I.Base, I.Begin, I.Size, I.Type});
  B.callMarker(CallMarker, Operands);
  return B.finish();
}
