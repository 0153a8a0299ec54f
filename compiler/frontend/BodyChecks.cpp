//===- BodyChecks.cpp - Refuse what a body cannot do on the host ----------===//

#include "compiler/frontend/BodyChecks.h"

#include "compiler/frontend/Error.h"
#include "compiler/frontend/ListItems.h"
#include "compiler/frontend/Syntax.h"

#include "clang/AST/Attr.h"

using namespace clang;
using namespace backhaul::plugin;

namespace {

bool isDeviceConstruct(Stmt *S) {
  auto *Directive = dyn_cast<OMPExecutableDirective>(S);
  return Directive &&
         (asCarrier(S) || isTargetRegion(S) ||
          isOpenMPTargetDataManagementDirective(Directive->getDirectiveKind()));
}

/// Whether \p Function has a `declare variant` that clang could choose wrongly.
/// Clang chooses as if the body were a `parallel` region inside the device's
/// constructs, which are never `simd` or `dispatch`.
bool hasVariantForConstruct(const FunctionDecl &Function) {
  using llvm::omp::TraitSelector;
  for (const auto *Variant : Function.specific_attrs<OMPDeclareVariantAttr>())
    for (const OMPTraitSet &Set : Variant->getTraitInfos()->Sets)
      for (const OMPTraitSelector &Selector : Set.Selectors)
        if (llvm::is_contained({TraitSelector::construct_target,
                                TraitSelector::construct_teams,
                                TraitSelector::construct_parallel,
                                TraitSelector::construct_for},
                               Selector.Kind))
          return true;
  return false;
}

/// Whether \p Type, or one of its bases or members, has a virtual table. If
/// \p Followed is given, the search also follows pointers and references, and
/// records the visited classes there so that it terminates.
bool hasVirtualTable(QualType Type,
                     llvm::DenseSet<const Decl *> *Followed = nullptr) {
  const clang::Type *Element = Type->getBaseElementTypeUnsafe();
  if (Element->isPointerType() || Element->isReferenceType())
    return Followed && hasVirtualTable(Element->getPointeeType(), Followed);
  const CXXRecordDecl *Class = Element->getAsCXXRecordDecl();
  if (!Class || !Class->hasDefinition() ||
      (Followed && !Followed->insert(Class).second))
    return false;
  auto IsIn = [&](QualType Part) { return hasVirtualTable(Part, Followed); };
  return Class->isDynamicClass() ||
         llvm::any_of(Class->bases(),
                      [&](auto &B) { return IsIn(B.getType()); }) ||
         llvm::any_of(Class->fields(),
                      [&](auto *F) { return IsIn(F->getType()); });
}

bool leadsToVirtualTable(QualType Type) {
  llvm::DenseSet<const Decl *> Followed;
  return hasVirtualTable(Type, &Followed);
}

/// The checks that checkBody runs on one region.
class BodyChecker {
public:
  BodyChecker(const Region &R, const Surroundings &Where)
      : R(R), Where(Where), Context(R.Function->getASTContext()),
        Diags(Context.getDiagnostics()),
        Body(R.Carrier->getInnermostCapturedStmt()) {}

  void checkStatements() {
    if (R.Carrier->hasCancel())
      error(Diags, R.Carrier->getBeginLoc(),
            "a reverse-offload region cannot be cancelled");
    walk(Body, [&](Stmt *S) {
      if (isDeviceConstruct(S))
        return error(Diags, S->getBeginLoc(),
                     "a device construct is not allowed in a reverse-offload "
                     "region");
      auto *Function = dyn_cast_or_null<FunctionDecl>(declarationUsedBy(S));
      if (Function && isDeviceOnly(Function))
        error(Diags, cast<Expr>(S)->getExprLoc(),
              "%0 is 'device_type(nohost)', but this region runs on the host",
              Function);
      if (Function && hasVariantForConstruct(*Function))
        error(Diags, cast<Expr>(S)->getExprLoc(),
              "%0 has a variant that depends on the enclosing constructs; in a "
              "reverse-offload region, call it through another function",
              Function);
      return true;
    });
  }

  /// Reports a body that may use the virtual table of a mapped object.
  /// Temporary host storage is a bitwise copy, and so points to the device's
  /// table.
  void checkVirtualTables() {
    for (const MapClause &Clause : R.Clauses)
      for (const ListItem &Item : Clause.Items) {
        if (!hasVirtualTable(objectTypeOf(Item)) || isSurelyOriginal(Item))
          continue;
        if (Stmt *Use = findUseOfVirtualTable()) {
          error(Diags, Use->getBeginLoc(),
                "a copy of this %0 would have the device's virtual table; name "
                "only its data members, or add 'map(present, alloc: ...)' if "
                "the host has mapped it",
                objectTypeOf(Item));
          return;
        }
      }
  }

  /// Reports a call through a function pointer that may hold a device address.
  /// Function pointers are not translated, so only those that the host created
  /// can be called.
  void checkFunctionPointers() {
    llvm::DenseSet<const Type *> OfDevice;
    collectAddressedFunctions(deviceCode(), OfDevice);
    if (OfDevice.empty())
      return;
    walk(Body, [&](Stmt *S) {
      if (!isa<CallExpr>(S))
        return true;
      for (Stmt *Operand : S->children()) {
        QualType Type = cast<Expr>(Operand)->getType().getCanonicalType();
        if (Type->isFunctionPointerType() &&
            OfDevice.contains(Type->getPointeeType().getTypePtr()) &&
            contains(Operand, [&](Stmt *Part) { return isArgument(Part); }))
          return error(Diags, Operand->getBeginLoc(),
                       "this pointer may lead to the device's version of a "
                       "function; take the function's address in the region");
      }
      return true;
    });
  }

private:
  Stmt *deviceCode() {
    return Where.Target ? Where.Target : R.Function->getBody();
  }

  /// Whether \p S names something that the device passes to the body.
  bool isArgument(Stmt *S) {
    return llvm::any_of(R.Arguments, [&](const Argument &A) {
      return A.isThis() ? isa<CXXThisExpr>(S)
                        : A.Variable && A.Variable == variableUsedBy(S);
    });
  }

  /// The type of the object that \p Item maps. The parts of `*this` around its
  /// listed members are plain byte ranges, so for them this returns the class.
  QualType objectTypeOf(const ListItem &Item) {
    bool IsRestOfThis = !Item.Root && !R.Arguments.empty() &&
                        R.Arguments.front().isThis() && Item.Pointers.empty() &&
                        (Item.Flags & NameBits) == R.Arguments.front().Name;
    return IsRestOfThis ? Item.RootExpr->getType()->getPointeeType()
                        : Item.Type;
  }

  bool isSurelyOriginal(const ListItem &Item) {
    if (Item.Flags & backhaul::reverse::ItemPresent)
      return true;
    VarDecl *Root = Item.Root;
    if (!Item.Pointers.empty() || (Root && Item.StartsAtPointee))
      return false;
    if (Root && !Root->isLocalVarDeclOrParm() &&
        OMPDeclareTargetDeclAttr::getDeviceType(Root))
      return !isDeviceOnly(Root);
    return Where.Target &&
           (!Root || (Where.Target->getCapturedStmt(llvm::omp::OMPD_target)
                          ->capturesVariable(Root) &&
                      !isPrivatised(Root)));
  }

  bool isPrivatised(const VarDecl *Variable) {
    return contains(Where.Target, [&](Stmt *S) {
      auto *Directive = dyn_cast<OMPExecutableDirective>(S);
      return Directive &&
             llvm::any_of(Directive->clauses(), [&](OMPClause *Clause) {
               return isOpenMPPrivate(Clause->getClauseKind()) &&
                      llvm::any_of(Clause->children(), [&](Stmt *Item) {
                        return Item && mentions(Item, Variable);
                      });
             });
    });
  }

  /// Finds the first use of an argument from which a virtual table can be
  /// reached, other than an access to a plain data member. Returns null if
  /// there is none.
  Stmt *findUseOfVirtualTable() {
    Stmt *Found = nullptr;
    walk(Body, [&](Stmt *S) {
      auto *E = dyn_cast<Expr>(S);
      if (Found || !E)
        return !Found;
      if (isa<MemberExpr>(E) && !leadsToVirtualTable(E->getType()) &&
          readMemberUse(Context, E))
        return false;
      if (isArgument(E) && leadsToVirtualTable(E->getType()) && !isCopied(E))
        Found = E;
      return true;
    });
    return Found;
  }

  /// Whether \p Name is a firstprivate argument. Its copy constructor runs on
  /// the host, and so gives the copy the host's virtual table.
  bool isCopied(Expr *Name) {
    return llvm::any_of(R.Arguments, [&](const Argument &A) {
      return A.Kind == Argument::Private && A.Variable == variableUsedBy(Name);
    });
  }

  /// Adds to \p Types the type of each function whose address is taken in the
  /// device code \p Code, including by converting a lambda to a pointer.
  static void collectAddressedFunctions(Stmt *Code,
                                        llvm::DenseSet<const Type *> &Types) {
    llvm::DenseSet<Stmt *> Callees;
    walk(Code, [&](Stmt *S) {
      if (auto *Call = dyn_cast<CallExpr>(S))
        Callees.insert(Call->getCallee()->IgnoreParenImpCasts());
      auto *Function = dyn_cast_or_null<FunctionDecl>(declarationUsedBy(S));
      if (Function && !Callees.contains(S))
        Types.insert(Function->getType().getCanonicalType().getTypePtr());
      else if (isa_and_nonnull<CXXConversionDecl>(Function) &&
               Function->getReturnType()->isFunctionPointerType())
        Types.insert(Function->getReturnType()
                         .getCanonicalType()
                         ->getPointeeType()
                         .getTypePtr());
      return !asCarrier(S);
    });
  }

  const Region &R;
  const Surroundings &Where;
  ASTContext &Context;
  DiagnosticsEngine &Diags;
  Stmt *Body;
};

} // namespace

void backhaul::plugin::checkBody(const Region &R, const Surroundings &Where) {
  BodyChecker Checker(R, Where);
  Checker.checkStatements();
  Checker.checkVirtualTables();
  Checker.checkFunctionPointers();
}
