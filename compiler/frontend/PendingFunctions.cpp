//===- PendingFunctions.cpp - Functions that are yet to be changed --------===//

#include "compiler/frontend/PendingFunctions.h"

#include "compiler/frontend/ImplicitNames.h"

#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Sema/Sema.h"

using namespace clang;
using namespace backhaul::plugin;

/// Functions are stored unchanged in a precompiled header. The header lists the
/// pending ones in annotations on a function of this name, so that the
/// compilation that uses the header can process them.
static constexpr char PendingList[] = "__backhaul_pending_functions";

/// The function that contains \p Scope, or null in a class or a namespace.
static FunctionDecl *functionOf(DeclContext *Scope) {
  while (isa<CapturedDecl, BlockDecl>(Scope))
    Scope = Scope->getParent();
  return dyn_cast<FunctionDecl>(Scope);
}

FunctionDecl *backhaul::plugin::outermostFunctionOf(FunctionDecl *Function) {
  if (!isLambdaCallOperator(Function) ||
      isGenericLambdaCallOperatorSpecialization(Function))
    return Function;
  FunctionDecl *Parent = functionOf(Function->getParent()->getParent());
  return Parent ? outermostFunctionOf(Parent) : Function;
}

void PendingFunctions::add(DeclContext *Scope) {
  FunctionDecl *Function = functionOf(Scope);
  if (!Function || Function->isDependentContext() ||
      !Functions.insert(Function) || CI.getSema().TUKind != TU_Prefix)
    return;
  ASTContext &Context = CI.getASTContext();
  Expr *Name = DeclRefExpr::Create(Context, {}, {}, Function, false,
                                   Function->getLocation(), Function->getType(),
                                   VK_LValue);
  declareImplicitFunction(CI.getSema(), PendingList)
      .addAttr(AnnotateAttr::CreateImplicit(Context, PendingList, &Name, 1));
}

void PendingFunctions::readHeader() {
  ASTContext &Context = CI.getASTContext();
  if (std::exchange(HasReadHeader, true) || !Context.getExternalSource())
    return;
  if (NamedDecl *List = findImplicitName(Context, PendingList))
    for (auto *Annotation : List->specific_attrs<AnnotateAttr>())
      Functions.insert(cast<FunctionDecl>(
          cast<DeclRefExpr>(*Annotation->args_begin())->getDecl()));
}

std::vector<FunctionDecl *> PendingFunctions::takeComplete() {
  if (CI.getSema().TUKind == TU_Prefix)
    return {};
  readHeader();
  std::vector<FunctionDecl *> Complete;
  for (FunctionDecl *Function : Functions.takeVector()) {
    if (outermostFunctionOf(Function)->doesThisDeclarationHaveABody() &&
        Function->doesThisDeclarationHaveABody())
      Complete.push_back(Function);
    else
      Functions.insert(Function);
  }
  return Complete;
}

std::vector<FunctionDecl *> PendingFunctions::takeRest() {
  if (CI.getSema().TUKind == TU_Prefix)
    return {};
  readHeader();
  std::vector<FunctionDecl *> Rest;
  llvm::copy_if(Functions.takeVector(), std::back_inserter(Rest),
                std::mem_fn(&FunctionDecl::doesThisDeclarationHaveABody));
  return Rest;
}
