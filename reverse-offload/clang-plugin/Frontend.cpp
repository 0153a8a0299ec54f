//===- Frontend.cpp - The plugin's entry point for -fplugin= --------------===//
//
// Connects the stages that Markers.h lists to clang, and lowers each function's
// regions just before code generation can see that function.
//
//===----------------------------------------------------------------------===//

#include "reverse-offload/clang-plugin/BodyScope.h"
#include "reverse-offload/clang-plugin/Directives.h"
#include "reverse-offload/clang-plugin/Error.h"
#include "reverse-offload/clang-plugin/Markers.h"
#include "reverse-offload/clang-plugin/RegionLowerer.h"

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
