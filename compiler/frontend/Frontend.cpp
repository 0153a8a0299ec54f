//===- Frontend.cpp - The plugin's entry point for -fplugin= --------------===//
//
// Connects the stages that Markers.h and mends/Mender.h list to clang. Each
// function with OpenMP constructs has the mends applied and its reverse regions
// lowered just before code generation sees it. Carrier.h has a worked example.
//
//===----------------------------------------------------------------------===//

#include "compiler/Markers.h"
#include "compiler/MendMarkers.h"
#include "compiler/frontend/BodyScope.h"
#include "compiler/frontend/Directives.h"
#include "compiler/frontend/ImplicitNames.h"
#include "compiler/frontend/PendingFunctions.h"
#include "compiler/frontend/RegionLowerer.h"
#include "compiler/frontend/mends/Mender.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTMutationListener.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "clang/Sema/Sema.h"

using namespace clang;
using namespace backhaul::plugin;

namespace {

/// Receives each declaration before clang's code generator does, and changes
/// the functions that are complete by then.
class BackhaulConsumer final : public ASTConsumer,
                               ASTMutationListener,
                               DirectiveContext {
public:
  explicit BackhaulConsumer(CompilerInstance &CI)
      : CI(CI), Pending(CI), Mends(CI) {
    rewriteDirectives(CI.getPreprocessor(), *this);
  }

  ASTMutationListener *GetASTMutationListener() override { return this; }

  bool HandleTopLevelDecl(DeclGroupRef) override {
    process(Pending.takeComplete());
    return true;
  }

  void HandleInlineFunctionDefinition(FunctionDecl *) override {
    process(Pending.takeComplete());
  }

  void HandleTranslationUnit(ASTContext &) override {
    process(Pending.takeRest());
    Mends.finish();
    if (Lowerer)
      Lowerer->finish();
  }

private:
  /// Finds the functions to process: clang completes a record of captures for
  /// each construct that the plugin changes.
  void CompletedTagDefinition(const TagDecl *Tag) override {
    if (!CI.hasSema())
      return;
    Bodies.noteDefinition(CI.getSema(), *Tag);
    if (const auto *Record = dyn_cast<RecordDecl>(Tag);
        Record && Record->isCapturedRecord())
      Pending.add(CI.getSema().CurContext);
  }

  void DeclarationMarkedOpenMPDeclareTarget(const Decl *D,
                                            const Attr *) override {
    const auto *Variable = dyn_cast<VarDecl>(D);
    if (!Variable)
      return;
    Mends.noteDeviceVariable();
    if (Variable->isStaticLocal())
      Pending.add(CI.getSema().CurContext);
  }

  void declareSyntaxMarker() override {
    declareImplicitFunction(CI.getSema(), SyntaxMarker);
  }

  bool isRequiredByHeader() override {
    NamedDecl *Marker = findImplicitName(CI.getASTContext(), SyntaxMarker);
    return Marker && Marker->isFromASTFile();
  }

  bool isAtFileScope() override {
    return CI.getSema().CurContext->getRedeclContext()->isFileContext();
  }

  bool declareDecoy() override {
    if (!Mends.mayRegisterVariables())
      return false;
    declareImplicitConstant(CI.getSema(), DecoyVariable);
    return true;
  }

  /// Applies the mends to \p Functions, and then lowers their reverse regions.
  /// The mends come first because they also apply inside the bodies of regions.
  void process(ArrayRef<FunctionDecl *> Functions) {
    for (FunctionDecl *Function : Functions)
      Mends.mendFunction(*Function);
    if (Functions.empty() ||
        !findImplicitName(CI.getASTContext(), SyntaxMarker))
      return;
    if (!Lowerer)
      Lowerer.emplace(CI);
    // A region in a lambda depends on the constructs around the lambda, so it
    // is lowered with the outermost function. The second insertion adds the
    // only lambdas that this misses, those in default arguments.
    llvm::SetVector<FunctionDecl *> Ordered;
    for (FunctionDecl *Function : Functions)
      Ordered.insert(outermostFunctionOf(Function));
    Ordered.insert(Functions.begin(), Functions.end());
    for (FunctionDecl *Function : Ordered)
      if (Function->doesThisDeclarationHaveABody())
        Lowerer->lowerFunction(*Function);
  }

  CompilerInstance &CI;
  BodyTracker Bodies;
  PendingFunctions Pending;
  Mender Mends;
  std::optional<RegionLowerer> Lowerer;
};

/// Installs BackhaulConsumer if OpenMP is enabled.
class BackhaulAction : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &CI,
                                                 StringRef) override {
    if (!CI.getLangOpts().OpenMP)
      return std::make_unique<ASTConsumer>();
    return std::make_unique<BackhaulConsumer>(CI);
  }

  bool ParseArgs(const CompilerInstance &,
                 const std::vector<std::string> &) override {
    return true;
  }

  ActionType getActionType() override { return AddBeforeMainAction; }
};

FrontendPluginRegistry::Add<BackhaulAction>
    Registration("backhaul", "OpenMP reverse offload, and mends for clang");

} // namespace
