//===- StaticVariables.cpp - Prepare variables for registration -----------===//
//
// Clang does not register a declare-target variable with the runtime if it is
// static or has hidden visibility. StaticVariablesPass.cpp registers such
// variables, and this file prepares the syntax tree for that pass.
//
//===----------------------------------------------------------------------===//

#include "compiler/MendMarkers.h"
#include "compiler/frontend/Clauses.h"
#include "compiler/frontend/Error.h"
#include "compiler/frontend/HostUnit.h"
#include "compiler/frontend/mends/Mends.h"

#include "clang/AST/Mangle.h"
#include "llvm/Support/xxhash.h"

using namespace clang;
using namespace backhaul::plugin;

namespace {

/// The level of the attribute for a variable that a directive names, as opposed
/// to one between `begin declare target` and its end.
constexpr unsigned NamedLevel = ~0U;

/// Whether \p D is a static local that a `declare target` names. Clang emits
/// such a variable with its function. The device has no code for a host
/// function, and so would lack the variable's initial value too.
bool isNamedStaticLocal(const Decl *D) {
  const auto *Variable = dyn_cast<VarDecl>(D);
  if (!Variable || !Variable->isStaticLocal())
    return false;
  auto Attribute = OMPDeclareTargetDeclAttr::getActiveAttr(Variable);
  return Attribute && (*Attribute)->getLevel() == NamedLevel;
}

/// Whether \p Variable behaves the same as a static variable at file scope.
bool canLeaveFunction(ASTContext &Context, VarDecl &Variable,
                      const FunctionDecl &Function) {
  GVALinkage Linkage = Context.GetGVALinkageForFunction(&Function);
  return (Linkage == GVA_Internal || Linkage == GVA_StrongExternal) &&
         !Context.getLangOpts().isCompilingModule() &&
         !Variable.needsDestruction(Context) &&
         (!Variable.hasInit() ||
          Variable.getInit()->isConstantInitializer(Context, /*ForRef=*/false));
}

/// Clears a declaration's cached linkage, which only a subclass of Decl can do.
struct LinkageCache : Decl {
  static void clear(const Decl &D) {
    (D.*&LinkageCache::setCachedLinkage)(Linkage::Invalid);
  }
};

/// Moves \p Variable to file scope, under a unique name that is the same in the
/// host and device compilations.
void moveToFileScope(ASTContext &Context, VarDecl &Variable,
                     const MendSite &Site) {
  std::string Name = (Variable.getName() + "_in_" +
                      ASTNameGenerator(Context).getName(&Site.Function) + "_" +
                      Twine(Context.getSourceManager().getPresumedLineNumber(
                          Variable.getLocation())))
                         .str();
  while (llvm::any_of(Site.Definitions, [&](Decl *Earlier) {
    return cast<NamedDecl>(Earlier)->getName() == Name;
  }))
    Name += '_';
  // At file scope, C would take a variable without an initializer for a
  // tentative definition, which clang does not emit on request.
  if (!Variable.hasInit())
    Variable.setInit(new (Context) ImplicitValueInitExpr(Variable.getType()));
  Variable.setDeclName(&Context.Idents.get(Name));
  Variable.setDeclContext(Context.getTranslationUnitDecl());
  LinkageCache::clear(Variable);
  Site.Definitions.push_back(&Variable);
}

} // namespace

Stmt *backhaul::plugin::mendStaticLocals(DeclStmt &Declarations,
                                         const MendSite &Site) {
  if (llvm::none_of(Declarations.decls(), isNamedStaticLocal))
    return &Declarations;
  ASTContext &Context = Site.Function.getASTContext();
  SmallVector<Decl *> Kept;
  for (Decl *D : Declarations.decls()) {
    if (!isNamedStaticLocal(D))
      Kept.push_back(D);
    else if (canLeaveFunction(Context, *cast<VarDecl>(D), Site.Function))
      moveToFileScope(Context, *cast<VarDecl>(D), Site);
    else
      error(Context.getDiagnostics(), D->getLocation(),
            "a static local in 'declare target' needs a constant initializer, "
            "and a function that is neither inline nor a template; move %0 out "
            "of the function",
            cast<VarDecl>(D));
  }
  return new (Context)
      DeclStmt(DeclGroupRef::Create(Context, Kept.data(), Kept.size()),
               Declarations.getBeginLoc(), Declarations.getEndLoc());
}

void backhaul::plugin::removeDecoy(OMPTargetUpdateDirective &Update,
                                   const MendSite &Site) {
  auto *First = dyn_cast<OMPToClause>(Update.clauses().front());
  auto *Name = First ? dyn_cast<DeclRefExpr>(*First->varlist_begin()) : nullptr;
  if (Name && Name->getDecl()->getName() == DecoyVariable)
    setClauses(Site.Function.getASTContext(), Update,
               Update.clauses().drop_front());
}

FunctionDecl *backhaul::plugin::createUnitMarker(CompilerInstance &CI) {
  std::vector<std::vector<uint64_t>> Units;
  if (CI.getLangOpts().OpenMPIsTargetDevice)
    Units = readHostNumbers(CI, UnitMarker);
  else
    Units.push_back({llvm::xxh3_64bits(describeUnit(CI))});
  if (Units.empty())
    return nullptr;
  ASTContext &Context = CI.getASTContext();
  CodeBuilder B(Context.getTranslationUnitDecl(), {});
  FunctionDecl *Marker =
      B.function(nameWithNumbers(UnitMarker, Units.front()), {}, SC_Static);
  Marker->setBody(B.finish());
  Marker->addAttr(UsedAttr::CreateImplicit(Context));
  Marker->addAttr(NoDebugAttr::CreateImplicit(Context));
  Marker->addAttr(OMPDeclareTargetDeclAttr::CreateImplicit(
      Context, OMPDeclareTargetDeclAttr::MT_To,
      OMPDeclareTargetDeclAttr::DT_Any,
      /*IndirectExpr=*/nullptr, /*Indirect=*/false, NamedLevel));
  return Marker;
}
