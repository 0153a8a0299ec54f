//===- ImplicitNames.cpp - Declare names that no source has ---------------===//

#include "compiler/frontend/ImplicitNames.h"

#include "clang/Sema/Sema.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

static NamedDecl &addAtFileScope(Sema &S, NamedDecl &D) {
  D.setImplicit();
  llvm::SaveAndRestore<DeclContext *> AtFileScope(
      S.CurContext, S.Context.getTranslationUnitDecl());
  S.PushOnScopeChains(&D, S.TUScope);
  return D;
}

NamedDecl *backhaul::plugin::findImplicitName(ASTContext &Context,
                                              StringRef Name) {
  return Context.getTranslationUnitDecl()
      ->lookup(&Context.Idents.get(Name))
      .find_first<NamedDecl>();
}

NamedDecl &backhaul::plugin::declareImplicitFunction(Sema &S, StringRef Name) {
  ASTContext &Context = S.Context;
  if (NamedDecl *Known = findImplicitName(Context, Name))
    return *Known;
  FunctionProtoType::ExtProtoInfo Info;
  Info.Variadic = true;
  return addAtFileScope(
      S, *FunctionDecl::Create(Context, Context.getTranslationUnitDecl(), {},
                               {}, &Context.Idents.get(Name),
                               Context.getFunctionType(Context.IntTy, {}, Info),
                               nullptr, SC_Extern));
}

void backhaul::plugin::declareImplicitConstant(Sema &S, StringRef Name) {
  ASTContext &Context = S.Context;
  if (findImplicitName(Context, Name))
    return;
  auto *Constant = VarDecl::Create(
      Context, Context.getTranslationUnitDecl(), {}, {},
      &Context.Idents.get(Name), Context.IntTy.withConst(), nullptr, SC_Static);
  Constant->setConstexpr(true);
  Constant->setInit(S.ActOnIntegerConstant({}, 0).get());
  addAtFileScope(S, *Constant);
}
