//===- LatestValue.cpp - Keep a variable's sequentially last value --------===//

#include "compiler/frontend/mends/LatestValue.h"

#include "clang/Basic/TargetInfo.h"

using namespace clang;
using namespace backhaul::plugin;

namespace {

Expr *memberOf(CodeBuilder &B, Expr *Object, FieldDecl *Field) {
  return MemberExpr::CreateImplicit(B.Context, Object, /*IsArrow=*/false, Field,
                                    Field->getType(), VK_LValue, OK_Ordinary);
}

void copyScalar(CodeBuilder &B, Expr *To, Expr *From) {
  B.add(B.binary(To, BO_Assign, B.value(From)));
}

/// Calls a function of the OpenMP runtime that takes a location and a thread.
Expr *callWithThread(CodeBuilder &B, QualType Result, StringRef Name,
                     ArrayRef<Expr *> More = {}) {
  Expr *NoLocation = B.bytePointer(B.number(0));
  SmallVector<Expr *> Arguments{
      NoLocation, B.resultOfExternal(B.Context.IntTy,
                                     "__kmpc_global_thread_num", NoLocation)};
  llvm::append_range(Arguments, More);
  return B.resultOfExternal(Result, Name, Arguments);
}

void addBarrier(CodeBuilder &B) {
  B.add(callWithThread(B, B.Context.VoidTy, "__kmpc_barrier"));
}

/// Emits code that gives all threads of the team the address of the same
/// `long`, which is zero.
Expr *shareZero(CodeBuilder &B) {
  ASTContext &Context = B.Context;
  if (Context.getTargetInfo().getTriple().isNVPTX()) {
    // A block runs only one team of several threads at a time, so one variable
    // in shared memory is enough.
    VarDecl *PerBlock = B.createVariable(Context.LongTy);
    PerBlock->setStorageClass(SC_Static);
    PerBlock->addAttr(LoaderUninitializedAttr::CreateImplicit(Context));
    PerBlock->addAttr(OMPAllocateDeclAttr::CreateImplicit(
        Context, OMPAllocateDeclAttr::OMPPTeamMemAlloc, /*Allocator=*/nullptr,
        /*Alignment=*/nullptr));
    B.declare(PerBlock);
    B.assign(B.name(PerBlock), B.number(0));
    addBarrier(B);
    return B.addressOf(B.name(PerBlock));
  }
  // This call is a barrier, and returns thread 0's pointer, the only one that
  // is not null, to every thread.
  Expr *Own = B.addressOf(B.variable(B.number(0)));
  Expr *Offered =
      B.select(B.resultOfExternal(Context.IntTy, "omp_get_thread_num"),
               B.bytePointer(B.number(0)), Own);
  return callWithThread(B, B.bytePointerType(), "__kmpc_copyprivate_light",
                        Offered);
}

/// Emits code for the maximum of \p Number over the team. The result may be on
/// one thread's stack, so the team must pass a barrier before it leaves the
/// enclosing compound statement.
Expr *maximumOfTeam(CodeBuilder &B, Expr *Number) {
  QualType Long = B.Context.LongTy;
  Expr *Shared =
      B.once(B.convert(shareZero(B), B.Context.getPointerType(Long)));
  B.add(new (B.Context)
            AtomicExpr({}, {Shared, B.number(__ATOMIC_RELAXED), Number}, Long,
                       AtomicExpr::AO__atomic_fetch_max, {}));
  addBarrier(B);
  return B.value(B.objectAt(Shared, Long));
}

} // namespace

LatestValue::LatestValue(CodeBuilder &B, QualType Type, const MendSite &Site,
                         bool IsTeamwide)
    : B(B) {
  RecordDecl *Record = B.startRecord("latest_value");
  Iteration = B.addField(Record, B.Context.LongTy);
  Original = B.addField(Record, B.Context.getPointerType(Type));
  Value = B.addField(Record, Type.getUnqualifiedType());
  Record->completeDefinition();

  QualType RecordType = B.Context.getTypeDeclType(cast<TypeDecl>(Record));
  Listed = B.createVariable(RecordType);
  Copy = B.createVariable(RecordType);
  Copy->setInit(new (B.Context) ImplicitValueInitExpr(RecordType));
  // Copy out in a cleanup function. A combined construct has no other place for
  // code that each thread runs after its last iteration.
  Copy->addAttr(
      CleanupAttr::CreateImplicit(B.Context, createCopyOut(Site, IsTeamwide)));
}

OMPClause *LatestValue::clause() {
  SourceLocation Loc = Listed->getLocation();
  return OMPPrivateClause::Create(B.Context, Loc, Loc, Loc, B.name(Listed),
                                  B.name(Copy));
}

/// The iteration numbers are compared because a thread does not always get its
/// iterations in ascending order.
Stmt *LatestValue::record(Expr *Number, Expr *Private, Expr *Destination) {
  Expr *Own = B.name(Listed);
  Expr *Current = B.binary(Number, BO_Add, B.number(1));
  Expr *Latest = memberOf(B, Own, Iteration);
  return B.block([&] {
    B.when(B.binary(Current, BO_GE, B.value(Latest)), [&] {
      B.assign(Latest, Current);
      B.assign(memberOf(B, Own, Original), B.addressOf(Destination));
      copyScalar(B, memberOf(B, Own, Value), Private);
    });
  });
}

FunctionDecl *LatestValue::createCopyOut(const MendSite &Site,
                                         bool IsTeamwide) {
  FunctionDecl *Function =
      B.function("__backhaul_copy_out_" + Twine(Site.Definitions.size()),
                 {B.bytePointerType()}, SC_Static);
  Site.Definitions.push_back(Function);
  // Inlining lets the variable live in registers.
  Function->addAttr(AlwaysInlineAttr::CreateImplicit(B.Context));

  CodeBuilder Body(Function, Function->getLocation());
  Expr *Own = Body.objectAt(Body.value(Body.name(Function->getParamDecl(0))),
                            Listed->getType());
  Expr *Latest = memberOf(Body, Own, Iteration);
  auto StoreIfAssigned = [&] {
    Body.when(Body.value(Latest), [&] {
      copyScalar(Body,
                 Body.objectAt(Body.value(memberOf(Body, Own, Original)),
                               Value->getType()),
                 memberOf(Body, Own, Value));
    });
  };
  if (IsTeamwide) {
    Expr *NumThreads = Body.integer(
        Body.resultOfExternal(B.Context.IntTy, "omp_get_num_threads"));
    Body.when(Body.binary(NumThreads, BO_GT, Body.number(1)), [&] {
      Expr *Maximum = maximumOfTeam(Body, Body.value(Latest));
      Body.when(Body.binary(Maximum, BO_EQ, Body.value(Latest)),
                StoreIfAssigned);
      addBarrier(Body);
      Body.assign(Latest, Body.number(0));
    });
  }
  StoreIfAssigned();
  Function->setBody(Body.finish());
  return Function;
}
