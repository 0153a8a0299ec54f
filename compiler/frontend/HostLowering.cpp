//===- HostLowering.cpp - Give a region's body a function of its own ------===//
//
// The host may never emit the function that contains a reverse region, so the
// body moves into a new one:
//
//   static void Definition(char *Arguments) noexcept {
//     captured(Arguments) {     // clang outlines this: RegionTy::Entry
//       EntryMarker(...);
//       #pragma omp parallel    // with captures that lead to the arguments
//         body
//     }
//   }
//
// The captured statement is needed because only its record can give clang a
// `this` and the bounds of variable-length arrays. HostPass.cpp passes the
// argument array as that record, and turns the parallel region into a plain
// call.
//
//===----------------------------------------------------------------------===//

#include "compiler/frontend/CodeBuilder.h"
#include "compiler/frontend/Lowering.h"
#include "compiler/frontend/Syntax.h"

#include "clang/AST/StmtCXX.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;
using namespace backhaul::plugin;

namespace {

/// Builds the captured statement that the file's header comment shows.
class EntryWriter {
public:
  EntryWriter(const Region &R, FunctionDecl *Definition)
      : R(R), Context(Definition->getASTContext()),
        Loc(R.Carrier->getBeginLoc()),
        Body(*R.Carrier->getInnermostCapturedStmt()),
        Entry(CapturedDecl::Create(Context, Definition, 1)), B(Entry, Loc) {
    auto *Parameter = ImplicitParamDecl::Create(
        Context, Entry, Loc, &Context.Idents.get("arguments"),
        B.bytePointerType(), ImplicitParamKind::CapturedContext);
    Entry->setContextParam(0, Parameter);
    Arguments = B.value(B.name(Parameter));
  }

  Stmt *write(uint64_t Id) {
    describe(Id);
    B.add(OMPParallelDirective::Create(Context, Loc, R.Carrier->getEndLoc(),
                                       keptClauses(), rebindCaptures(),
                                       /*TaskRedRef=*/nullptr,
                                       /*HasCancel=*/false));
    Entry->setBody(B.finish());

    RecordDecl *Record = startRecord();
    for (const Argument &A : R.Arguments)
      addField(Record, A.isThis() ? Context.VoidPtrTy : Context.getSizeType(),
               A.BoundOf);
    Record->completeDefinition();
    SmallVector<CapturedStmt::Capture, 1> Captures;
    SmallVector<Expr *, 1> Inits;
    if (!R.Arguments.empty() && R.Arguments.front().isThis()) {
      Captures.emplace_back(Loc, CapturedStmt::VCK_This);
      Inits.push_back(B.convert(B.number(0), Context.VoidPtrTy));
    }
    return CapturedStmt::Create(Context, Entry->getBody(), CR_Default, Captures,
                                Inits, Entry, Record);
  }

private:
  void describe(uint64_t Id) {
    PresumedLoc Where = Context.getSourceManager().getPresumedLoc(Loc);
    std::string Location =
        (Twine(";") + Where.getFilename() + ";" +
         R.Function->getQualifiedNameAsString() + ";" + Twine(Where.getLine()) +
         ";" + Twine(Where.getColumn()) + ";;")
            .str();
    SmallVector<Expr *> Operands(FirstNameOperand);
    Operands[IdOperand] = B.number(Id);
    Operands[IsOffloadedOperand] =
        B.number(!Context.getLangOpts().OMPTargetTriples.empty());
    Operands[NumArgumentsOperand] = B.number(R.Arguments.size());
    Operands[LocationOperand] = B.string(Location);
    for (const std::string &Name : R.ItemNames)
      Operands.push_back(B.string(Name));
    B.callMarker(EntryMarker, Operands);
  }

  const Argument *argumentFor(const Decl *Variable) {
    auto Found = llvm::find_if(R.Arguments, [&](const Argument &A) {
      return A.Variable == Variable->getCanonicalDecl();
    });
    return Found == R.Arguments.end() ? nullptr : &*Found;
  }

  /// The clauses for the new `parallel`: all `private` clauses, and those
  /// `firstprivate` items that the body itself must copy. The other items are
  /// already copies when the body starts.
  SmallVector<OMPClause *> keptClauses() {
    SmallVector<OMPClause *> Clauses;
    SmallVector<Expr *> Originals, Copies, Inits;
    for (OMPClause *Clause : R.Carrier->clauses()) {
      if (isa<OMPPrivateClause>(Clause))
        Clauses.push_back(Clause);
      auto *Firstprivate = dyn_cast<OMPFirstprivateClause>(Clause);
      if (!Firstprivate)
        continue;
      for (auto [Original, Copy, Init] :
           llvm::zip(llvm::make_range(Firstprivate->varlist_begin(),
                                      Firstprivate->varlist_end()),
                     Firstprivate->private_copies(), Firstprivate->inits())) {
        const Argument *A = argumentFor(cast<DeclRefExpr>(Original)->getDecl());
        if (A && !A->IsCopiedByBody)
          continue;
        Originals.push_back(Original);
        Copies.push_back(Copy);
        Inits.push_back(Init);
      }
    }
    if (!Originals.empty())
      Clauses.push_back(OMPFirstprivateClause::Create(Context, Loc, Loc, Loc,
                                                      Originals, Copies, Inits,
                                                      /*PreInit=*/nullptr));
    return Clauses;
  }

  /// The object to which \p Variable refers inside the body.
  Expr *objectFor(VarDecl *Variable) {
    const Argument *A = argumentFor(Variable);
    if (!A)
      return B.name(Variable);
    Expr *Word = B.wordAt(Arguments, A - R.Arguments.data());
    if (A->Kind == Argument::Mapped || A->Kind == Argument::Private)
      return B.objectAt(B.value(Word), Context.CharTy);
    QualType Type = A->Source->getType().getUnqualifiedType();
    return B.variable(B.cast(Word, CK_LValueToRValueBitCast,
                             Type->isPointerType() ? Context.VoidPtrTy : Type));
  }

  CapturedStmt *rebindCaptures() {
    RecordDecl *Record = startRecord();
    SmallVector<CapturedStmt::Capture> Captures(Body.captures());
    SmallVector<Expr *> Inits;
    for (auto [Capture, Init, Field] :
         llvm::zip(Captures, Body.capture_inits(),
                   Body.getCapturedRecordDecl()->fields())) {
      addField(Record, Field->getType(), Field->getCapturedVLAType());
      bool IsVariable =
          Capture.capturesVariable() || Capture.capturesVariableByCopy();
      Inits.push_back(IsVariable ? objectFor(Capture.getCapturedVar()) : Init);
    }
    for (const Argument &A : R.Arguments) {
      if (!A.Variable || Body.capturesVariable(A.Variable))
        continue;
      addField(Record, Context.getLValueReferenceType(A.Source->getType()));
      Captures.emplace_back(Loc, CapturedStmt::VCK_ByRef, A.Variable);
      Inits.push_back(objectFor(A.Variable));
      redirect(Body, A.Variable);
    }
    Record->completeDefinition();
    return CapturedStmt::Create(Context, unwinding(Body.getCapturedStmt()),
                                CR_OpenMP, Captures, Inits,
                                Body.getCapturedDecl(), Record);
  }

  /// Wraps \p S in `try { S } catch (...) { throw; }`, so that an exception
  /// runs the body's destructors. Clang omits them where it assumes that an
  /// exception ends the process, as in a parallel region.
  Stmt *unwinding(Stmt *S) {
    if (!Context.getLangOpts().CXXExceptions)
      return S;
    Stmt *Handler = new (Context) CXXCatchStmt(
        Loc, nullptr,
        new (Context) CXXThrowExpr(nullptr, Context.VoidTy, Loc, false));
    return CXXTryStmt::Create(
        Context, Loc, CompoundStmt::Create(Context, S, {}, Loc, Loc), Handler);
  }

  /// Makes each use of the global \p Variable in \p S refer to its new capture.
  void redirect(Stmt &S, VarDecl *Variable) {
    forEachChild(S, [&](Stmt *&Child) {
      if (variableUsedBy(Child) == Variable)
        Child = B.name(Variable, /*IsCaptured=*/true);
      else
        redirect(*Child, Variable);
    });
  }

  RecordDecl *startRecord() {
    RecordDecl *Record = B.startRecord("ancestor_captures");
    Record->setCapturedRecord();
    return Record;
  }

  void addField(RecordDecl *Record, QualType Type,
                const VariableArrayType *BoundOf = nullptr) {
    FieldDecl *Field = B.addField(Record, Type);
    if (BoundOf)
      Field->setCapturedVLAType(BoundOf);
  }

  const Region &R;
  ASTContext &Context;
  SourceLocation Loc;
  CapturedStmt &Body;
  CapturedDecl *Entry;
  CodeBuilder B;
  Expr *Arguments;
};

/// The address of a new, bitwise copy of the object at \p Address.
Expr *copyOf(CodeBuilder &B, Expr *Address, QualType Type) {
  Qualifiers Ignored;
  Expr *Copy =
      B.addressOf(B.variable(B.Context.getUnqualifiedArrayType(Type, Ignored)));
  B.callExternal("memcpy", {Copy, Address, B.sizeOf(Type)});
  return Copy;
}

/// The code for a region that the host itself reaches, which calls
/// \p Definition directly. Mapped data is already on the host, so only private
/// data is copied.
Stmt *callInPlace(const Region &R, FunctionDecl *Definition) {
  CodeBuilder B(R.Function, R.Carrier->getBeginLoc());
  if (R.Condition)
    B.add(R.Condition);
  Expr *Words = B.addressOf(B.words(R.Arguments.size()));
  for (auto [Index, A] : llvm::enumerate(R.Arguments)) {
    Expr *Value = B.untranslated(A);
    if (A.Kind == Argument::Private && !A.IsCopiedByBody)
      Value = copyOf(B, Value, A.Source->getType());
    B.assign(B.wordAt(Words, Index), Value);
  }
  B.call(Definition, {Words});
  return B.finish();
}

} // namespace

HostCode backhaul::plugin::lowerForHost(const Region &R, uint64_t Id,
                                        StringRef FunctionName) {
  CodeBuilder B(R.Function, R.Carrier->getBeginLoc());
  FunctionDecl *Definition =
      B.function(FunctionName, {B.bytePointerType()}, SC_Static);
  Stmt *InPlace = callInPlace(R, Definition);
  B.add(EntryWriter(R, Definition).write(Id));
  Definition->setBody(B.finish());
  return {Definition, InPlace};
}
