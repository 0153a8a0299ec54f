//===- Analysis.cpp - Apply OpenMP's data rules to a carrier --------------===//
//
// Decides, for each variable that a reverse region names, whether the body
// means the device's object or the host's, and how each device object is passed
// to the body. docs/reverse-offload-language.md states the rules.
//
//===----------------------------------------------------------------------===//

#include "compiler/frontend/Analysis.h"

#include "compiler/frontend/BodyChecks.h"
#include "compiler/frontend/Error.h"
#include "compiler/frontend/ListItems.h"
#include "compiler/frontend/Syntax.h"
#include "reverse-offload/protocol/Region.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclOpenMP.h"
#include "llvm/ADT/MapVector.h"

#include <array>
#include <functional>

using namespace clang;
using namespace backhaul::plugin;
using namespace backhaul::reverse;

namespace {

using DeclareTarget = OMPDeclareTargetDeclAttr;

Category categoryOf(QualType Type) {
  if (Type->isPointerType())
    return Category::Pointer;
  return Type->isScalarType() ? Category::Scalar : Category::Aggregate;
}

/// Returns the operand of \p Address, a call of `__builtin_addressof`.
Expr *objectOf(Expr *Address) {
  return cast<CallExpr>(Address->IgnoreImplicit())->getArg(0);
}

/// Checks the iterator that the \p Operands of an Iterator marker describe, and
/// adds it to \p Clause.
void addIterator(ASTContext &Context, MapClause &Clause,
                 ArrayRef<Expr *> Operands) {
  DiagnosticsEngine &Diags = Context.getDiagnostics();
  Expr *Name = objectOf(Operands[0]);
  if (!variableUsedBy(Name)) {
    error(Diags, Name->getExprLoc(), "expected the type of the iterator");
    return;
  }
  for (Expr *E : {Name, Operands[1], Operands[2], Operands[3]}) {
    if (!E->getType()->isIntegralOrUnscopedEnumerationType())
      error(Diags, E->getExprLoc(),
            "an iterator and its range must be integers");
    for (const Iterator &Earlier : Clause.Iterators)
      if (mentions(E, Earlier.Variable))
        error(Diags, E->getExprLoc(),
              "the range of an iterator cannot depend on another iterator");
  }
  Expr::EvalResult Step;
  if (Operands[3]->getType()->isIntegerType() &&
      Operands[3]->EvaluateAsInt(Step, Context) && Step.Val.getInt() == 0)
    error(Diags, Operands[3]->getExprLoc(), "the step of an iterator is zero");
  Clause.Iterators.push_back(
      {variableUsedBy(Name), Operands[1], Operands[2], Operands[3]});
}

/// Where a variable's storage is.
enum class Home {
  Device,
  Host,
  /// A declare-target variable, whose device copy resolves to the host's
  /// object, or a constant that has the same value on both sides.
  Both,
};

/// Builds the Region for one carrier.
class RegionAnalyzer {
public:
  RegionAnalyzer(OMPParallelDirective &Carrier, const Surroundings &Where,
                 MapperTable &Mappers)
      : Context(Where.Function->getASTContext()),
        Diags(Context.getDiagnostics()), Carrier(Carrier),
        Captured(*Carrier.getInnermostCapturedStmt()), Where(Where),
        Mappers(Mappers) {}

  Region analyze() {
    Result.Carrier = &Carrier;
    Result.Function = Where.Function;
    readCaptures();
    readPrivateClauses<OMPPrivateClause>(Private);
    readPrivateClauses<OMPFirstprivateClause>(Firstprivate);
    readMarker();

    addThis();
    for (FieldDecl *Field : Captured.getCapturedRecordDecl()->fields())
      if (Field->hasCapturedVLAType())
        Result.Arguments.push_back({.Kind = Argument::Literal,
                                    .BoundOf = Field->getCapturedVLAType()});
    for (auto [Variable, Source] : Captures)
      addCapturedVariable(Variable, Source);
    addUncapturedGlobals();
    Result.Clauses.push_back(std::move(Implied));
    startAtPointees();
    checkBody(Result, Where);
    return std::move(Result);
  }

private:
  //===--- Variables ------------------------------------------------------===//

  void readCaptures() {
    for (auto [Capture, Init, Field] :
         llvm::zip(Captured.captures(), Captured.capture_inits(),
                   Captured.getCapturedRecordDecl()->fields())) {
      if (Capture.capturesThis()) {
        This = Init;
      } else if (!Capture.capturesVariableArrayType()) {
        VarDecl *Variable = Capture.getCapturedVar()->getCanonicalDecl();
        Captures[Variable] = Init;
        auto *Kind = Field->getAttr<OMPCaptureKindAttr>();
        if (Kind && Kind->getCaptureKind() == llvm::omp::OMPC_shared)
          Released.insert(Variable);
      }
    }
  }

  bool isDeclaredIn(const VarDecl *Variable, const CapturedStmt &Scope) {
    for (const DeclContext *DC = Variable->getDeclContext(); DC;
         DC = DC->getParent())
      if (DC == Scope.getCapturedDecl())
        return true;
    return false;
  }

  Home homeOf(VarDecl *Variable) {
    if (Variable->hasLocalStorage())
      return Home::Device;
    if (Variable->getTLSKind() ||
        Variable->hasAttr<OMPThreadPrivateDeclAttr>() ||
        isDeclaredIn(Variable, Captured))
      return Home::Host;
    auto DeviceType = DeclareTarget::getDeviceType(Variable);
    if (DeviceType == DeclareTarget::DT_Host)
      return Home::Host;
    if (Variable->isStaticLocal() && !Where.Target &&
        !isDeviceOnly(Where.Function) && isReadOnly(Variable->getType()) &&
        Variable->hasConstantInitialization())
      return Home::Both;
    if (Variable->isStaticLocal() &&
        (!Where.Target || DeviceType ||
         isDeclaredIn(Variable, *Where.Target->getInnermostCapturedStmt())))
      return Home::Device;
    // Clang captures a declare-target variable only if it is privatised.
    if (DeviceType)
      return isDeviceOnly(Variable) || Captures.count(Variable) ? Home::Device
                                                                : Home::Both;
    if (Where.Target)
      return Where.UsedOnDevice.contains(Variable) ? Home::Device : Home::Host;
    return Captures.count(Variable) && !Firstprivate.contains(Variable)
               ? Home::Device
               : Home::Host;
  }

  //===--- Clauses --------------------------------------------------------===//

  template <typename ClauseTy>
  void readPrivateClauses(llvm::DenseSet<const VarDecl *> &Variables) {
    for (const ClauseTy *Clause : Carrier.getClausesOfKind<ClauseTy>()) {
      for (const Expr *E : Clause->getVarRefs())
        Variables.insert(
            cast<VarDecl>(cast<DeclRefExpr>(E)->getDecl()->getCanonicalDecl()));
      // Clang represents each privatised member by an artificial variable,
      // whose initialiser names the member.
      const auto *PreInit = OMPClauseWithPreInit::get(Clause);
      if (PreInit && PreInit->getPreInitStmt())
        for (Decl *D : cast<DeclStmt>(PreInit->getPreInitStmt())->decls())
          if (auto *Member = cast<VarDecl>(D); Captures.count(Member))
            Captures[Member] = Member->getInit();
    }
  }

  void readMarker() {
    ArrayRef<Expr *> Operands = markerOf(Carrier).operands();
    Expr::EvalResult Number;
    if (!Operands.front()->getType()->isIntegralOrEnumerationType() ||
        !Operands.front()->EvaluateAsInt(Number, Context) ||
        Number.Val.getInt() != 1)
      error(Diags, Operands.front()->getExprLoc(),
            "the ancestor must be the constant 1, which is the host");
    for (Expr *Operand : Operands.drop_front().drop_back()) {
      Marker Clause(Operand);
      if (Clause.is(SyntaxKind::If))
        Result.Condition = Clause.operands()[0];
      else if (Clause.is(SyntaxKind::Defaultmap))
        readDefaultmap(Clause);
      else
        readMap(Clause);
    }
  }

  void readDefaultmap(Marker Clause) {
    if (static_cast<Category>(Clause.number(1)) == Category::All)
      Rules.fill(Clause.number(0));
    else
      Rules[Clause.number(1)] = Clause.number(0);
  }

  void readMap(Marker Map) {
    MapClause Clause;
    for (; Map.is(SyntaxKind::Iterator); Map = Marker(Map.operands().back()))
      addIterator(Context, Clause, Map.operands());
    // If clang found an error in an iterator, it has dropped the statement that
    // holds the Map marker.
    if (!Map.is(SyntaxKind::Map))
      return;
    StringRef MapperName =
        cast<StringLiteral>(Map.operands()[1]->IgnoreImpCasts())->getString();
    for (Expr *Address : Map.operands().drop_front(2)) {
      Expr *E = objectOf(Address);
      Clause.Written.push_back(E);
      std::optional<ListItem> Item = readListItem(Context, E);
      if (!Item || !checkRoot(*Item, Clause))
        continue;
      Item->Flags = Map.number(0) | addName(spellListItem(Context, E));
      addItem(Clause, *Item, E->getExprLoc(), MapperName);
    }
    Result.Clauses.push_back(std::move(Clause));
  }

  bool checkRoot(const ListItem &Item, const MapClause &Clause) {
    VarDecl *Root = Item.Root;
    SourceLocation Loc = Item.RootExpr->getExprLoc();
    if (!Root)
      return true;
    if (llvm::any_of(Clause.Iterators,
                     [&](const Iterator &I) { return I.Variable == Root; }))
      return error(Diags, Loc, "an iterator cannot be mapped");
    // A private pointer may still lead to mapped storage.
    bool NamesPointee =
        Root->getType().getNonReferenceType()->isPointerType() &&
        !Item.Pointers.empty();
    if (Private.contains(Root) ||
        (Firstprivate.contains(Root) && !NamesPointee))
      return error(Diags, Loc, "%0 cannot be both mapped and private", Root);
    if (homeOf(Root) == Home::Host)
      return error(
          Diags, Loc,
          "%0 has no device storage to map; the region uses the host's "
          "variable without a clause",
          Root);
    return true;
  }

  //===--- Items ----------------------------------------------------------===//

  uint64_t addName(std::string Name) {
    if (Result.ItemNames.size() == NameBits >> ItemNameShift)
      return 0;
    Result.ItemNames.push_back(std::move(Name));
    return uint64_t(Result.ItemNames.size()) << ItemNameShift;
  }

  bool isReadOnly(QualType Type) {
    const CXXRecordDecl *Class =
        Context.getBaseElementType(Type)->getAsCXXRecordDecl();
    return Type.isConstant(Context) && !(Class && Class->hasMutableFields());
  }

  /// Adds \p Item to \p Clause with its mapper, if any. For a closure, also
  /// adds items for its captures.
  void addItem(MapClause &Clause, ListItem Item, SourceLocation Loc,
               StringRef MapperName = "") {
    if (!Mappers.apply(Item, MapperName, Where, Loc))
      return;
    // Constant data is not copied back: it cannot have changed, and may lie in
    // read-only memory.
    if (!Item.Expansion && !(Item.Flags & ItemAlways) && isReadOnly(Item.Type))
      Item.Flags &= ~uint64_t(ItemFrom);
    Clause.Items.push_back(Item);
    CXXRecordDecl *Closure = asClosure(Item.Type);
    if (Closure && !Item.Last.hasSection())
      for (auto [Capture, Field] :
           llvm::zip(Closure->captures(), Closure->fields()))
        addCapture(Clause, Item, Capture, *Field, Loc);
  }

  /// Adds a zero-length item for the pointee of the mapped \p Pointer, so that
  /// the pointer is attached if its pointee is available on the host.
  void addPointee(MapClause &Clause, ListItem Pointer) {
    if (!Pointer.Type->isObjectPointerType())
      return;
    Pointer.followPointer();
    Pointer.Type = bytesType(Context, 0);
    Pointer.Flags &= NameBits;
    Clause.Items.push_back(Pointer);
  }

  /// Adds the items for one capture of the closure \p Item. Whatever a closure
  /// captures by reference is mapped along with it.
  void addCapture(MapClause &Clause, ListItem Item,
                  const LambdaCapture &Capture, const FieldDecl &Field,
                  SourceLocation Loc) {
    if (Capture.capturesVLAType()) {
      error(
          Diags, Loc,
          "a lambda that captures a variable-length array cannot be passed to "
          "the host");
      return;
    }
    Item.Last.Offset += Context.getFieldOffset(&Field) / 8;
    Item.Type = Field.getType();
    if (Item.Type->isReferenceType() || Capture.getCaptureKind() == LCK_This) {
      Item.followPointer();
      Item.Type = Item.Type->getPointeeType();
      if (Item.Type->isIncompleteType() || Item.Type->isFunctionType())
        return;
      Item.Flags =
          (Item.Flags & NameBits) | ItemImplicit | implicitTypeOf(Item.Type);
      addItem(Clause, Item, Loc);
    } else if (asClosure(Item.Type)) {
      addItem(Clause, Item, Loc);
    }
    addPointee(Clause, Item);
  }

  static uint64_t implicitTypeOf(QualType Type) {
    return asClosure(Type) ? uint64_t(ItemTo) : ItemToFrom;
  }

  void addWhole(const Argument &A, uint64_t Flags) {
    ListItem Item;
    Item.Root = A.Variable;
    Item.RootExpr = A.Source;
    Item.Type = A.Source->getType();
    Item.Flags = Flags | A.Name;
    if (Item.Type->isIncompleteType())
      error(Diags, A.Source->getExprLoc(),
            "the size of %0 is unknown; map an array section of it",
            A.Variable);
    else
      addItem(Implied, Item, A.Source->getExprLoc());
  }

  std::vector<const ListItem *> listedItemsOf(const VarDecl *Root) {
    std::vector<const ListItem *> Items;
    for (const MapClause &Clause : Result.Clauses)
      for (const ListItem &Item : Clause.Items)
        if (Item.Root == Root)
          Items.push_back(&Item);
    return Items;
  }

  //===--- Members that only the body names -------------------------------===//

  /// The number of pointers between the root of \p A and the object whose
  /// members are mapped: one for a pointer variable, and otherwise zero.
  static size_t depthOf(const Argument &A) {
    return A.Variable && A.Kind == Argument::Pointer;
  }

  /// The bytes that \p Item uses in the object \p Depth pointers from its root:
  /// the item itself, the pointer that leads to it, or the array that holds
  /// either.
  ByteRange partOf(const ListItem &Item, size_t Depth) {
    bool IsLast = Depth >= Item.Pointers.size();
    const Place &P = IsLast ? Item.Last : Item.Pointers[Depth];
    if (!P.Subscripts.empty())
      return P.Array;
    QualType Type = IsLast ? Item.Type : Context.VoidPtrTy;
    return {P.Offset, P.Offset + sizeOf(Context, Type)};
  }

  struct MemberUse {
    ListItem Item;
    ByteRange Part;
    Expr *Text;
  };

  /// Returns the longest member accesses, such as `s.a.b`, that the body
  /// applies to \p A, ordered by decreasing size. Sets \p UsesThisWhole if \p A
  /// is `this` and the body also uses it in some other way.
  std::vector<MemberUse> findMemberUses(const Argument &A,
                                        bool &UsesThisWhole) {
    std::vector<MemberUse> Uses;
    walk(&Captured, [&](Stmt *S) {
      UsesThisWhole |= A.isThis() && isa<CXXThisExpr>(S);
      auto *Member = dyn_cast<MemberExpr>(S);
      std::optional<ListItem> Item =
          Member ? readMemberUse(Context, Member) : std::nullopt;
      if (!Item || Item->Root != A.Variable)
        return true;
      bool IsReference = Member->getMemberDecl()->getType()->isReferenceType();
      if (Item->Pointers.size() != depthOf(A) + IsReference ||
          !(IsReference ? Item->Pointers.back() : Item->Last)
               .Subscripts.empty())
        return true;
      Item->RootExpr = A.Source;
      MemberUse Use{*Item, partOf(*Item, depthOf(A)), Member};
      if (llvm::none_of(Uses, [&](const MemberUse &Earlier) {
            return Earlier.Part == Use.Part && Earlier.Item.Type == Item->Type;
          }))
        Uses.insert(llvm::partition_point(Uses,
                                          [&](const MemberUse &Earlier) {
                                            return Earlier.Part.size() >=
                                                   Use.Part.size();
                                          }),
                    Use);
      return false;
    });
    return Uses;
  }

  /// Maps the members of \p A that the body names and no clause lists. \p A is
  /// `this`, or a structure that clauses map at least in part.
  void addMembers(const Argument &A) {
    std::vector<ByteRange> Listed, Followed, Added;
    for (const ListItem *Item : listedItemsOf(A.Variable)) {
      Listed.push_back(partOf(*Item, depthOf(A)));
      if (Item->Pointers.size() > depthOf(A))
        Followed.push_back(Listed.back());
    }
    bool UsesThisWhole = false;
    std::vector<MemberUse> Uses = findMemberUses(A, UsesThisWhole);
    if (UsesThisWhole) {
      addRestOfThis(A, Listed);
      Listed = {ByteRange::everything()};
    }
    for (auto &[Item, Part, Text] : Uses) {
      if (llvm::is_contained(Followed, Part))
        continue;
      Item.Flags = implicitTypeOf(Item.Type) | ItemImplicit |
                   addName(spellListItem(Context, Text));
      bool IsCovered =
          llvm::any_of(Listed, std::bind_front(&ByteRange::overlaps, Part)) ||
          llvm::any_of(Added, std::bind_front(&ByteRange::isIn, Part));
      if (!IsCovered || Item.Pointers.size() > depthOf(A)) {
        addItem(Implied, Item, Text->getExprLoc());
        Added.push_back(Part);
      }
      if (A.isThis())
        addPointee(Implied, Item);
    }
  }

  void addRestOfThis(const Argument &A, const std::vector<ByteRange> &Listed) {
    ListItem Whole;
    Whole.RootExpr = A.Source;
    Whole.StartsAtPointee = true;
    Whole.Type = A.Source->getType()->getPointeeType();
    Whole.Flags = ItemToFrom | ItemImplicit | A.Name;
    for (const ListItem &Part : carveOut(Context, Whole, Listed))
      addItem(Implied, Part, A.Source->getExprLoc());
  }

  //===--- Arguments ------------------------------------------------------===//

  void addThis() {
    if (!This)
      return;
    Argument A{
        .Kind = Argument::Pointer, .Source = This, .Name = addName("*this")};
    addMembers(A);
    Result.Arguments.push_back(A);
  }

  uint64_t ruleFor(QualType Type) {
    return Rules[static_cast<int>(categoryOf(Type))];
  }

  void addCapturedVariable(VarDecl *Variable, Expr *Source) {
    if (homeOf(Variable) != Home::Device)
      return;
    if (!Released.contains(Variable))
      addVariable(Variable, Source);
    else if (ruleFor(Source->getType()) == RuleFirstprivate)
      error(Diags, Source->getExprLoc(),
            "%0 is a global variable; name it in a 'firstprivate' clause",
            Variable);
  }

  void addVariable(VarDecl *Variable, Expr *Source) {
    Argument A{.Kind = Argument::Mapped,
               .Variable = Variable,
               .Source = Source,
               .Name = addName(Variable->getNameAsString())};
    QualType Type = Source->getType();
    if (!listedItemsOf(Variable).empty()) {
      if (isOnlyBasePointer(Variable)) {
        A.Kind = Argument::Pointer;
        Type = Type->getPointeeType();
      }
      if (Type->isRecordType())
        addMembers(A);
    } else if (Firstprivate.contains(Variable)) {
      passCopy(A, /*IsListed=*/true);
    } else {
      passImplicitly(A);
    }
    Result.Arguments.push_back(A);
  }

  void passImplicitly(Argument &A) {
    QualType Type = A.Source->getType();
    uint64_t Rule = ruleFor(Type);
    if (Rule == RuleNone)
      error(Diags, A.Source->getExprLoc(),
            "%0 needs a clause, because of 'defaultmap(none)'", A.Variable);
    else if (Rule == RuleDefault && Type->isObjectPointerType())
      A.Kind = Argument::Pointer;
    else if (Rule == RuleFirstprivate ||
             (Rule == RuleDefault && Type->isScalarType()))
      passCopy(A, /*IsListed=*/false);
    else
      addWhole(A, (Rule == RuleDefault ? implicitTypeOf(Type) : Rule) |
                      ItemImplicit);
  }

  void passCopy(Argument &A, bool IsListed) {
    QualType Type = A.Source->getType();
    if (Type->isScalarType() && Context.getTypeSize(Type) <= 64) {
      A.Kind = Argument::Literal;
    } else if (asClosure(Type)) {
      // A closure's captures have to be attached, which needs mapped storage
      // instead of a private copy.
      addWhole(A, ItemTo);
      A.IsCopiedByBody = IsListed;
    } else {
      A.Kind = Argument::Private;
      A.IsCopiedByBody =
          !Context.getBaseElementType(Type).isTriviallyCopyableType(Context);
      if (Type->isIncompleteType() || (A.IsCopiedByBody && !IsListed))
        error(Diags, A.Source->getExprLoc(),
              "%0 is not trivially copyable; name it in a clause", A.Variable);
    }
  }

  /// Whether the body must reach \p Variable through an argument, although
  /// clang did not capture it.
  bool needsRedirection(VarDecl *Variable) {
    if (Variable->hasLocalStorage() || Captures.count(Variable) ||
        Private.contains(Variable))
      return false;
    // The runtime has no mapping for a static local, so one that a clause lists
    // gets temporary storage, which the body must use.
    Home Storage = homeOf(Variable);
    return Storage == Home::Device ||
           (Storage == Home::Both && Variable->isStaticLocal() &&
            !listedItemsOf(Variable).empty());
  }

  void addUncapturedGlobals() {
    llvm::DenseSet<VarDecl *> Seen;
    walk(Captured.getCapturedStmt(), [&](Stmt *S) {
      if (isa<LambdaExpr, CapturedStmt>(S)) {
        refuseRedirection(S);
        return false;
      }
      VarDecl *Variable = variableUsedBy(S);
      if (Variable && needsRedirection(Variable) &&
          Seen.insert(Variable).second)
        addVariable(Variable, cast<Expr>(S));
      return true;
    });
  }

  void refuseRedirection(Stmt *Nested) {
    walk(Nested, [&](Stmt *S) {
      if (VarDecl *Variable = variableUsedBy(S);
          Variable && needsRedirection(Variable))
        error(Diags, S->getBeginLoc(),
              "device variable %0 cannot be named in a lambda or construct "
              "inside the region; use a pointer or a reference to it there",
              Variable);
      return true;
    });
  }

  /// Whether \p Variable is a pointer that clauses use only to reach its
  /// pointee, as in `map(p[0:n])`.
  bool isOnlyBasePointer(const VarDecl *Variable) {
    return Variable->getType().getNonReferenceType()->isPointerType() &&
           llvm::none_of(listedItemsOf(Variable), [](const ListItem *Item) {
             return Item->Pointers.empty();
           });
  }

  /// Makes the items of each pointer that is passed by value start at the
  /// pointee. Such a pointer needs no host storage and no attachment. A
  /// declare-target pointer already has host storage, so its items stay as they
  /// are.
  void startAtPointees() {
    llvm::DenseMap<const VarDecl *, bool> IsByValue;
    for (const Argument &A : Result.Arguments)
      IsByValue[A.Variable] = A.Variable && A.Kind == Argument::Pointer;
    for (MapClause &Clause : Result.Clauses)
      for (ListItem &Item : Clause.Items) {
        auto [Entry, IsNew] = IsByValue.try_emplace(Item.Root);
        if (IsNew && Item.Root)
          Entry->second =
              isOnlyBasePointer(Item.Root) && homeOf(Item.Root) != Home::Both;
        if (!Entry->second)
          continue;
        Item.Pointers.erase(Item.Pointers.begin());
        Item.StartsAtPointee = true;
      }
  }

  ASTContext &Context;
  DiagnosticsEngine &Diags;
  OMPParallelDirective &Carrier;
  CapturedStmt &Captured;
  const Surroundings &Where;
  MapperTable &Mappers;

  Expr *This = nullptr;
  /// Each captured variable, with the expression that names it outside the
  /// body.
  llvm::MapVector<VarDecl *, Expr *> Captures;
  /// Global aggregates whose captures BodyScope removed from the enclosing
  /// constructs. The body uses the host's objects.
  llvm::DenseSet<const VarDecl *> Released;
  llvm::DenseSet<const VarDecl *> Private;
  llvm::DenseSet<const VarDecl *> Firstprivate;
  /// Indexed by Category.
  std::array<uint64_t, 3> Rules = {RuleDefault, RuleDefault, RuleDefault};
  /// The items that no clause lists.
  MapClause Implied;
  Region Result;
};

} // namespace

Region backhaul::plugin::analyzeRegion(OMPParallelDirective &Carrier,
                                       const Surroundings &Where,
                                       MapperTable &Mappers) {
  return RegionAnalyzer(Carrier, Where, Mappers).analyze();
}
