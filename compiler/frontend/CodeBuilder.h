//===- CodeBuilder.h - Write statements straight into the AST ---*- C++ -*-===//
//
// Lowering runs after Sema has finished with a function, so it creates AST
// nodes directly. The nodes only have to satisfy code generation: reference
// types are fine in C, and one node may be used in several places.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMPILER_FRONTEND_CODEBUILDER_H
#define BACKHAUL_COMPILER_FRONTEND_CODEBUILDER_H

#include "compiler/Versions.h"
#include "compiler/frontend/Model.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclCXX.h"
#include "clang/AST/Expr.h"

#include <optional>

namespace backhaul::plugin {

/// Builds expressions, and collects the statements of one block. All numbers
/// have the type `long`.
class CodeBuilder {
  using Expr = clang::Expr;
  using QualType = clang::QualType;

public:
  CodeBuilder(clang::DeclContext *Owner, clang::SourceLocation Loc)
      : Context(Owner->getParentASTContext()), Owner(Owner), Loc(Loc) {}

  clang::ASTContext &Context;

  //===--- Numbers --------------------------------------------------------===//

  Expr *number(int64_t Value) {
    return clang::IntegerLiteral::Create(
        Context, llvm::APInt(64, Value, /*isSigned=*/true), Context.LongTy,
        Loc);
  }

  static std::optional<int64_t> constantOf(Expr *E) {
    if (auto *Literal = dyn_cast<clang::IntegerLiteral>(E))
      return Literal->getValue().getSExtValue();
    return std::nullopt;
  }

  /// The value of one of the user's integer expressions.
  Expr *integer(Expr *E) {
    clang::Expr::EvalResult Result;
    if (E->EvaluateAsInt(Result, Context))
      return number(Result.Val.getInt().extOrTrunc(64).getSExtValue());
    return convert(value(E), Context.LongTy);
  }

  Expr *binary(Expr *Left, clang::BinaryOperatorKind Operator, Expr *Right) {
    QualType Type = clang::BinaryOperator::isComparisonOp(Operator)
                        ? Context.BoolTy
                        : Left->getType();
    Expr *Result = clang::BinaryOperator::Create(Context, Left, Right, Operator,
                                                 Type, clang::VK_PRValue,
                                                 clang::OK_Ordinary, Loc, {});
    bool IsConstant = constantOf(Left) && constantOf(Right);
    return IsConstant && Type == Context.LongTy ? integer(Result) : Result;
  }

  Expr *select(Expr *Condition, Expr *IfTrue, Expr *IfFalse) {
    return new (Context) clang::ConditionalOperator(
        Condition, Loc, IfTrue, Loc, IfFalse, IfTrue->getType(),
        clang::VK_PRValue, clang::OK_Ordinary);
  }

  /// The size of \p Type in bytes. The bounds of a variable-length array are
  /// not evaluated again, as clang caches each value by its expression.
  Expr *sizeOf(QualType Type) {
    if (Type->isConstantSizeType())
      return number(Context.getTypeSizeInChars(Type).getQuantity());
    return convert(new (Context) clang::UnaryExprOrTypeTraitExpr(
                       clang::UETT_SizeOf,
                       Context.getTrivialTypeSourceInfo(Type, Loc),
                       Context.getSizeType(), Loc, Loc),
                   Context.LongTy);
  }

  //===--- Conversions and memory -----------------------------------------===//

  Expr *cast(Expr *E, clang::CastKind Kind, QualType Type) {
    return clang::ImplicitCastExpr::Create(Context, Type, Kind, E, nullptr,
                                           clang::VK_PRValue, {});
  }

  /// Converts \p E between any integer and pointer types.
  Expr *convert(Expr *E, QualType Type) {
    using namespace clang;
    if (!E->getType()->isPointerType())
      return cast(
          E, Type->isPointerType() ? CK_IntegralToPointer : CK_IntegralCast,
          Type);
    if (!Type->isPointerType())
      return cast(E, CK_PointerToIntegral, Type);
    return cast(E,
                E->getType()->getPointeeType().hasAddressSpace()
                    ? CK_AddressSpaceConversion
                    : CK_BitCast,
                Type);
  }

  Expr *value(Expr *E) {
    return E->isGLValue() ? cast(E, clang::CK_LValueToRValue,
                                 E->getType().getUnqualifiedType())
                          : E;
  }

  QualType bytePointerType() { return Context.getPointerType(Context.CharTy); }
  Expr *bytePointer(Expr *Pointer) {
    return convert(value(Pointer), bytePointerType());
  }

  /// The address of \p LValue as a `char *`. On a GPU, clang moves a variable
  /// to the heap if it sees its address taken, in case another thread uses it.
  /// Only the calling thread uses these addresses, so they are wrapped in an
  /// OpaqueValueExpr, which clang's escape analysis does not look into.
  Expr *addressOf(Expr *LValue) {
    Expr *Address = bytePointer(unary(
        clang::UO_AddrOf, LValue, Context.getPointerType(LValue->getType())));
    auto *Hidden = new (Context)
        clang::OpaqueValueExpr(Loc, Address->getType(), clang::VK_PRValue,
                               clang::OK_Ordinary, Address);
    Hidden->setIsUnique(true);
    return Hidden;
  }

  Expr *objectAt(Expr *Pointer, QualType Type) {
    return unary(clang::UO_Deref,
                 convert(Pointer, Context.getPointerType(Type)), Type);
  }

  /// `Pointer[0 : Length]`, for a clause.
  Expr *section(Expr *Pointer, Expr *Length) {
    return new (Context) clang::ArraySectionExpr(
        Pointer, /*LowerBound=*/nullptr, Length, /*Stride=*/nullptr,
        Context.ArraySectionTy, clang::VK_LValue, clang::OK_Ordinary, Loc,
        /*ColonLocSecond=*/{}, Loc);
  }

  Expr *string(llvm::StringRef Text) {
    QualType Type =
        Context.getStringLiteralArrayType(Context.CharTy, Text.size());
    return cast(clang::StringLiteral::Create(Context, Text,
                                             clang::StringLiteralKind::Ordinary,
                                             /*Pascal=*/false, Type, Loc),
                clang::CK_ArrayToPointerDecay,
                Context.getArrayDecayedType(Type));
  }

  /// The argument that the host would get for \p A if it shared the device's
  /// memory: a number for a literal, and otherwise a pointer.
  Expr *untranslated(const Argument &A) {
    if (A.BoundOf)
      return sizeOf(variableArrayType(
          Context, Context.CharTy, A.BoundOf->getSizeExpr(),
          clang::ArraySizeModifier::Normal, /*Qualifiers=*/0));
    if (A.Kind == Argument::Pointer)
      return bytePointer(A.Source);
    // The source of a privatised bit-field has no address, so it is copied into
    // a variable first.
    Expr *Object = A.Source->isGLValue() && !A.Source->refersToBitField()
                       ? A.Source
                       : variable(value(A.Source));
    if (A.Kind != Argument::Literal)
      return addressOf(Object);
    QualType Bits =
        Context.getIntTypeForBitwidth(Context.getTypeSize(Object->getType()),
                                      /*Signed=*/false);
    return convert(cast(Object, clang::CK_LValueToRValueBitCast, Bits),
                   Context.LongTy);
  }

  //===--- Variables ------------------------------------------------------===//

  Expr *name(clang::ValueDecl *D, bool IsCaptured = false) {
    D->setIsUsed();
    return clang::DeclRefExpr::Create(Context, {}, {}, D, IsCaptured, Loc,
                                      D->getType().getNonReferenceType(),
                                      clang::VK_LValue);
  }

  void declare(clang::VarDecl *Variable) {
    add(new (Context) clang::DeclStmt(clang::DeclGroupRef(Variable), Loc, Loc));
  }

  /// Creates a variable without adding a statement that declares it.
  clang::VarDecl *createVariable(QualType Type,
                                 llvm::StringRef Name = "backhaul") {
    auto *Variable = clang::VarDecl::Create(Context, Owner, Loc, Loc,
                                            &Context.Idents.get(Name), Type,
                                            nullptr, clang::SC_Auto);
    Variable->setImplicit();
    Variable->addAttr(clang::NoDebugAttr::CreateImplicit(Context));
    return Variable;
  }

  Expr *variable(QualType Type, Expr *Init = nullptr) {
    clang::VarDecl *Variable = createVariable(Type);
    Variable->setInit(Init);
    declare(Variable);
    return name(Variable);
  }

  Expr *variable(Expr *Init) { return variable(Init->getType(), Init); }

  /// Evaluates \p E once, at this point, and returns an expression for the
  /// result that may be used any number of times.
  Expr *once(Expr *E) { return constantOf(E) ? E : value(variable(E)); }

  /// Declares an array of \p Count numbers.
  Expr *words(size_t Count) {
    return variable(Context.getConstantArrayType(
        Context.LongTy, llvm::APInt(64, Count), nullptr,
        clang::ArraySizeModifier::Normal, 0));
  }

  Expr *wordAt(Expr *Bytes, size_t Index) {
    return objectAt(
        binary(Bytes, clang::BO_Add, number(Index * sizeof(int64_t))),
        Context.LongTy);
  }

  void assign(Expr *LValue, Expr *Value) {
    add(binary(LValue, clang::BO_Assign, convert(Value, LValue->getType())));
  }

  //===--- Records --------------------------------------------------------===//

  /// The caller adds the fields, and completes the definition.
  clang::RecordDecl *startRecord(llvm::StringRef Name) {
    clang::RecordDecl *Record = Context.buildImplicitRecord(Name);
    Record->startDefinition();
    return Record;
  }

  clang::FieldDecl *addField(clang::RecordDecl *Record, QualType Type) {
    auto *Field = clang::FieldDecl::Create(
        Context, Record, Loc, Loc, nullptr, Type, nullptr, nullptr,
        /*Mutable=*/false, clang::ICIS_NoInit);
    Field->setAccess(clang::AS_public);
    Record->addDecl(Field);
    return Field;
  }

  //===--- Functions ------------------------------------------------------===//

  /// Declares a function: with SC_Extern one of C linkage, and with SC_Static
  /// one to which the caller gives a body. The function is `noexcept` in C++,
  /// and returns void unless \p Result is given.
  clang::FunctionDecl *function(const llvm::Twine &Name,
                                llvm::ArrayRef<QualType> Parameters,
                                clang::StorageClass Storage,
                                bool IsVariadic = false, QualType Result = {}) {
    using namespace clang;
    FunctionProtoType::ExtProtoInfo Info;
    Info.Variadic = IsVariadic;
    DeclContext *Scope = Context.getTranslationUnitDecl();
    if (Context.getLangOpts().CPlusPlus) {
      Info.ExceptionSpec.Type = EST_BasicNoexcept;
      if (Storage == SC_Extern)
        Scope = LinkageSpecDecl::Create(Context, Scope, Loc, Loc,
                                        LinkageSpecLanguageIDs::C,
                                        /*HasBraces=*/false);
    }
    QualType Type = Context.getFunctionType(
        Result.isNull() ? Context.VoidTy : Result, Parameters, Info);
    auto *Function = FunctionDecl::Create(
        Context, Scope, Loc, Loc, &Context.Idents.get(Name.str()), Type,
        Context.getTrivialTypeSourceInfo(Type, Loc), Storage);
    llvm::SmallVector<ParmVarDecl *> Declarations;
    for (QualType Parameter : Parameters)
      Declarations.push_back(ParmVarDecl::Create(Context, Function, Loc, Loc,
                                                 nullptr, Parameter, nullptr,
                                                 SC_None, nullptr));
    Function->setParams(Declarations);
    Function->setImplicit();
    return Function;
  }

  Expr *resultOf(clang::FunctionDecl *Callee,
                 llvm::ArrayRef<Expr *> Arguments) {
    llvm::SmallVector<Expr *> Converted(Arguments);
    for (auto [Value, Parameter] : llvm::zip(Converted, Callee->parameters()))
      Value = convert(Value, Parameter->getType());
    Expr *Pointer = cast(name(Callee), clang::CK_FunctionToPointerDecay,
                         Context.getPointerType(Callee->getType()));
    return clang::CallExpr::Create(Context, Pointer, Converted,
                                   Callee->getReturnType(), clang::VK_PRValue,
                                   Loc, {});
  }

  void call(clang::FunctionDecl *Callee, llvm::ArrayRef<Expr *> Arguments) {
    add(resultOf(Callee, Arguments));
  }

  /// A call of a function of C linkage whose parameters have the arguments'
  /// types.
  Expr *resultOfExternal(QualType Result, llvm::StringRef Name,
                         llvm::ArrayRef<Expr *> Arguments = {}) {
    llvm::SmallVector<QualType> Types;
    for (Expr *E : Arguments)
      Types.push_back(E->getType());
    return resultOf(
        function(Name, Types, clang::SC_Extern, /*IsVariadic=*/false, Result),
        Arguments);
  }

  void callExternal(llvm::StringRef Name, llvm::ArrayRef<Expr *> Arguments) {
    add(resultOfExternal(Context.VoidTy, Name, Arguments));
  }

  Expr *resultOfMarker(QualType Result, llvm::StringRef Name,
                       llvm::ArrayRef<Expr *> Arguments) {
    return resultOf(function(Name, {Context.LongTy}, clang::SC_Extern,
                             /*IsVariadic=*/true, Result),
                    Arguments);
  }

  void callMarker(llvm::StringRef Name, llvm::ArrayRef<Expr *> Arguments) {
    add(resultOfMarker(Context.VoidTy, Name, Arguments));
  }

  //===--- Statements -----------------------------------------------------===//

  void add(clang::Stmt *S) { Statements.push_back(S); }

  /// Calls \p AddBody, and returns the statements that it adds as a separate
  /// block.
  clang::CompoundStmt *block(llvm::function_ref<void()> AddBody) {
    llvm::SmallVector<clang::Stmt *> Outer = std::exchange(Statements, {});
    AddBody();
    clang::CompoundStmt *Body = finish();
    Statements = std::move(Outer);
    return Body;
  }

  /// `if (Condition)`. Calls \p AddBody once.
  void when(Expr *Condition, llvm::function_ref<void()> AddBody) {
    add(clang::IfStmt::Create(Context, Loc, clang::IfStatementKind::Ordinary,
                              /*Init=*/nullptr, /*Var=*/nullptr, Condition, Loc,
                              Loc, block(AddBody)));
  }

  /// `for (Counter = Begin; Counter < End; Counter += Step)`, with `>` if the
  /// step is negative. Calls \p AddBody once.
  void loop(Expr *Counter, Expr *Begin, Expr *End, Expr *Step,
            llvm::function_ref<void()> AddBody) {
    using namespace clang;
    Expr *Next = variable(Begin);
    End = once(End);
    Step = once(Step);
    Expr *Condition =
        select(binary(Step, BO_GT, number(0)), binary(value(Next), BO_LT, End),
               binary(value(Next), BO_GT, End));
    Stmt *Body = block([&] {
      assign(Counter, value(Next));
      AddBody();
      assign(Next, binary(value(Next), BO_Add, Step));
    });
    add(WhileStmt::Create(Context, nullptr, Condition, Body, Loc, Loc, Loc));
  }

  clang::CompoundStmt *finish() {
    return clang::CompoundStmt::Create(Context, Statements, {}, Loc, Loc);
  }

private:
  Expr *unary(clang::UnaryOperatorKind Operator, Expr *Operand, QualType Type) {
    auto Kind =
        Operator == clang::UO_Deref ? clang::VK_LValue : clang::VK_PRValue;
    return clang::UnaryOperator::Create(Context, Operand, Operator, Type, Kind,
                                        clang::OK_Ordinary, Loc,
                                        /*CanOverflow=*/false, {});
  }

  clang::DeclContext *Owner;
  clang::SourceLocation Loc;
  llvm::SmallVector<clang::Stmt *> Statements;
};

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_CODEBUILDER_H
