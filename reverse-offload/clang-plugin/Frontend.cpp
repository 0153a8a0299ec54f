//===- Frontend.cpp - The plugin's entry point for -fplugin= --------------===//
//
// Connects the stages that Markers.h lists to clang, and lowers each function's
// regions just before code generation can see that function.
//
//===----------------------------------------------------------------------===//

#include "reverse-offload/clang-plugin/Analysis.h"
#include "reverse-offload/clang-plugin/BodyScope.h"
#include "reverse-offload/clang-plugin/Directives.h"
#include "reverse-offload/clang-plugin/Error.h"
#include "reverse-offload/clang-plugin/Lowering.h"
#include "reverse-offload/clang-plugin/RegionIds.h"
#include "reverse-offload/clang-plugin/Syntax.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/ASTMutationListener.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "clang/Sema/Sema.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace backhaul::plugin;

namespace {

/// Null in a block, a class or a namespace.
FunctionDecl *functionOf(DeclContext *Scope) {
  while (isa<CapturedDecl>(Scope))
    Scope = Scope->getParent();
  return dyn_cast<FunctionDecl>(Scope);
}

/// A lambda is part of the function round it, unless it is instantiated on its
/// own.
FunctionDecl *outermostFunctionOf(FunctionDecl *Function) {
  if (!isLambdaCallOperator(Function) ||
      isGenericLambdaCallOperatorSpecialization(Function))
    return Function;
  FunctionDecl *Parent = functionOf(Function->getParent()->getParent());
  return Parent ? outermostFunctionOf(Parent) : Function;
}

void collectDeviceVariables(Stmt *S,
                            llvm::DenseSet<const VarDecl *> &Variables) {
  if (VarDecl *Variable = variableUsedBy(S))
    Variables.insert(Variable);
  Stmt *Body = asCarrier(S) ? asCarrier(S)->getAssociatedStmt() : nullptr;
  forEachChild(*S, [&](Stmt *Child) {
    if (Child != Body)
      collectDeviceVariables(Child, Variables);
  });
}

/// Replaces the carriers in a function.
class RegionLowerer {
public:
  explicit RegionLowerer(CompilerInstance &CI)
      : CI(CI), Mappers(CI.getASTContext()), Ids(CI) {}

  void lowerFunction(FunctionDecl &Function) {
    llvm::SaveAndRestore InFunction(Where.Function, &Function);
    if (auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function))
      for (CXXCtorInitializer *Initializer : Constructor->inits())
        visitChildren(*Initializer->getInit());
    visitChildren(*Function.getBody());
  }

  /// Hands over the functions that lowering has made. Only now is it known
  /// which of the functions with regions are used.
  void finish() {
    for (auto [Function, Loc] : MissingOnHost)
      if (isUsed(*Function))
        error(CI.getDiagnostics(), Loc,
              "the host compilation lacks this region, or gives it other "
              "variables; it must be the same code for host and device");
    for (auto [Function, Definition] : HostDefinitions) {
      // The device may call a function that the host never emits.
      if (isUsed(*Function) || Function->isReferenced())
        Definition->addAttr(UsedAttr::CreateImplicit(CI.getASTContext()));
      CI.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(Definition));
    }
  }

private:
  bool isUsed(const FunctionDecl &Function) {
    return Function.isUsed() ||
           CI.getASTContext().DeclMustBeEmitted(&Function) ||
           (Function.isExternallyVisible() && !Function.isInlined());
  }

  void visitChildren(Stmt &S) {
    if (auto *Lambda = dyn_cast<LambdaExpr>(&S)) {
      for (Expr *Init : Lambda->capture_inits())
        if (Init)
          visitChildren(*Init);
      if (!Lambda->isGenericLambda())
        lowerFunction(*Lambda->getCallOperator());
      return;
    }
    auto *Directive = dyn_cast<OMPExecutableDirective>(&S);
    if (Directive &&
        isOpenMPTargetExecutionDirective(Directive->getDirectiveKind())) {
      llvm::SaveAndRestore InTarget(Where.Target, Directive);
      llvm::SaveAndRestore Used(Where.UsedOnDevice, {});
      collectDeviceVariables(Directive, Where.UsedOnDevice);
      return forEachChild(S, [&](Stmt *&Child) { visit(Child); });
    }
    size_t NumMappers = Where.Mappers.size();
    forEachChild(S, [&](Stmt *&Child) { visit(Child); });
    if (auto *Loops = dyn_cast<OMPLoopTransformationDirective>(&S))
      if (Stmt *Transformed = Loops->getTransformedStmt())
        visitChildren(*Transformed);
    Where.Mappers.resize(NumMappers);
    if (auto *Declarations = dyn_cast<DeclStmt>(&S))
      for (Decl *D : Declarations->decls())
        if (auto *Declared = dyn_cast<OMPDeclareMapperDecl>(D))
          Where.Mappers.push_back(Declared);
  }

  void visit(Stmt *&S) {
    OMPParallelDirective *Carrier = asCarrier(S);
    if (!Carrier)
      return visitChildren(*S);
    // A transformed loop shares its body with the original.
    auto [Entry, IsNew] = Replacements.try_emplace(Carrier);
    if (IsNew)
      Entry->second = lower(*Carrier);
    // After an error, clang's later checks would take the body for device code.
    S = Entry->second ? Entry->second
                      : new (CI.getASTContext())
                            NullStmt(Carrier->getBeginLoc());
  }

  /// Null after an error.
  Stmt *lower(OMPParallelDirective &Carrier) {
    bool IsBroken = false;
    walk(&Carrier, [&](Stmt *S) {
      IsBroken |= isa<Expr>(S) && cast<Expr>(S)->containsErrors();
      return !IsBroken;
    });
    if (IsBroken)
      return nullptr;
    if (CI.getLangOpts().OpenMPIRBuilder ||
        CI.getLangOpts().isCompilingModule())
      error(CI.getDiagnostics(), Carrier.getBeginLoc(),
            "reverse offload is not supported in a module, or with "
            "-fopenmp-enable-irbuilder");
    Region R = analyzeRegion(Carrier, Where, Mappers);
    // Clang generates no code after such an error either.
    if (CI.getDiagnostics().hasUnrecoverableErrorOccurred())
      return nullptr;

    if (CI.getLangOpts().OpenMPIsTargetDevice) {
      std::optional<uint64_t> Id = Ids.findForDevice(R);
      if (!Id)
        MissingOnHost.emplace_back(R.Function, Carrier.getBeginLoc());
      return lowerForDevice(R, Id.value_or(0), Expanders);
    }
    auto [Id, Name] = Ids.nameForHost(R);
    HostCode Code = lowerForHost(R, Id, Name);
    HostDefinitions.emplace_back(R.Function, Code.Definition);
    return Code.InPlace;
  }

  CompilerInstance &CI;
  MapperTable Mappers;
  MapperFunctions Expanders;
  RegionIds Ids;
  Surroundings Where;
  llvm::DenseMap<Stmt *, Stmt *> Replacements;
  std::vector<std::pair<FunctionDecl *, FunctionDecl *>> HostDefinitions;
  std::vector<std::pair<FunctionDecl *, SourceLocation>> MissingOnHost;
};

/// Runs ahead of clang's own consumer.
class ReverseOffloadConsumer final : public ASTConsumer, DirectiveContext {
public:
  explicit ReverseOffloadConsumer(CompilerInstance &CI)
      : CI(CI),
        Listener(createBodyListener(
            [&CI]() -> Sema & { return CI.getSema(); },
            std::bind_front(&ReverseOffloadConsumer::noteRegion, this))) {
    rewriteDirectives(CI.getPreprocessor(), *this);
  }

  ASTMutationListener *GetASTMutationListener() override {
    return Listener.get();
  }

  bool HandleTopLevelDecl(DeclGroupRef) override {
    lowerCompleteFunctions();
    return true;
  }

  void HandleInlineFunctionDefinition(FunctionDecl *) override {
    lowerCompleteFunctions();
  }

  void HandleTranslationUnit(ASTContext &) override {
    readHeader();
    // A lambda in a default argument is not in its function's body.
    Pending.insert(Lambdas.begin(), Lambdas.end());
    lowerCompleteFunctions();
    if (Lowerer)
      Lowerer->finish();
  }

private:
  FunctionDecl *findSyntaxMarker() {
    ASTContext &Context = CI.getASTContext();
    return Context.getTranslationUnitDecl()
        ->lookup(&Context.Idents.get(SyntaxMarker))
        .find_first<FunctionDecl>();
  }

  void declareSyntaxMarker() override {
    if (findSyntaxMarker())
      return;
    ASTContext &Context = CI.getASTContext();
    FunctionProtoType::ExtProtoInfo Info;
    Info.Variadic = true;
    auto *Marker = FunctionDecl::Create(
        Context, Context.getTranslationUnitDecl(), {}, {},
        &Context.Idents.get(SyntaxMarker),
        Context.getFunctionType(Context.IntTy, {}, Info), nullptr, SC_Extern);
    Marker->setImplicit();
    Sema &S = CI.getSema();
    llvm::SaveAndRestore<DeclContext *> AtFileScope(
        S.CurContext, Context.getTranslationUnitDecl());
    S.PushOnScopeChains(Marker, S.TUScope);
  }

  bool isRequiredByHeader() override {
    FunctionDecl *Marker = findSyntaxMarker();
    return Marker && Marker->isFromASTFile();
  }

  bool isAtFileScope() override {
    return CI.getSema().CurContext->getRedeclContext()->isFileContext();
  }

  /// A precompiled header keeps its carriers, and lists their functions in
  /// annotations of the marker for the compilation that uses it.
  void noteRegion(DeclContext *Scope, SourceLocation Loc) {
    if (Scope->isDependentContext())
      return;
    FunctionDecl *Function = functionOf(Scope);
    if (!Function) {
      error(CI.getDiagnostics(), Loc,
            "reverse offload is not supported in a block");
      return;
    }
    if (CI.getSema().TUKind != TU_Prefix)
      return addFunction(Function);
    ASTContext &Context = CI.getASTContext();
    Expr *Name = DeclRefExpr::Create(Context, {}, {}, Function, false,
                                     Function->getLocation(),
                                     Function->getType(), VK_LValue);
    findSyntaxMarker()->addAttr(
        AnnotateAttr::CreateImplicit(Context, SyntaxMarker, &Name, 1));
  }

  void addFunction(FunctionDecl *Function) {
    Pending.insert(outermostFunctionOf(Function));
    if (outermostFunctionOf(Function) != Function)
      Lambdas.push_back(Function);
  }

  void readHeader() {
    if (std::exchange(HasReadHeader, true) || !isRequiredByHeader())
      return;
    for (auto *Annotation : findSyntaxMarker()->specific_attrs<AnnotateAttr>())
      addFunction(cast<FunctionDecl>(
          cast<DeclRefExpr>(*Annotation->args_begin())->getDecl()));
  }

  void lowerCompleteFunctions() {
    readHeader();
    for (FunctionDecl *Function : Pending.takeVector()) {
      if (!Function->doesThisDeclarationHaveABody()) {
        Pending.insert(Function);
        continue;
      }
      if (!Lowerer)
        Lowerer.emplace(CI);
      Lowerer->lowerFunction(*Function);
    }
  }

  CompilerInstance &CI;
  std::unique_ptr<ASTMutationListener> Listener;
  /// Functions with carriers.
  llvm::SetVector<FunctionDecl *> Pending;
  /// Those whose outermost function is pending in their place.
  std::vector<FunctionDecl *> Lambdas;
  std::optional<RegionLowerer> Lowerer;
  bool HasReadHeader = false;
};

class ReverseOffloadAction : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &CI,
                                                 StringRef) override {
    if (!CI.getLangOpts().OpenMP)
      return std::make_unique<ASTConsumer>();
    return std::make_unique<ReverseOffloadConsumer>(CI);
  }

  bool ParseArgs(const CompilerInstance &,
                 const std::vector<std::string> &) override {
    return true;
  }

  ActionType getActionType() override { return AddBeforeMainAction; }
};

FrontendPluginRegistry::Add<ReverseOffloadAction>
    Registration("backhaul", "OpenMP reverse offload");

} // namespace
