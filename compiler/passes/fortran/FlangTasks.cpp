//===- FlangTasks.cpp - Where flang's tasks differ ------------------------===//

#include "compiler/passes/fortran/Translation.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace backhaul::plugin::fortran {

/// Flang's function for a task returns nothing, and lacks the parameter for the
/// task's record if it does not use that. On a GPU a call must match exactly.
static void adaptEntry(CallBase &Allocate) {
  constexpr unsigned EntryOperand = 5;
  auto &Body = *cast<Function>(Allocate.getArgOperand(EntryOperand));
  IRBuilder<> B(Allocate.getContext());
  Function *Entry = Function::Create(
      FunctionType::get(B.getInt32Ty(), {B.getInt32Ty(), B.getPtrTy()}, false),
      GlobalValue::InternalLinkage, Body.getName() + "_entry",
      Body.getParent());
  Entry->addFnAttrs(
      AttrBuilder(B.getContext(), Body.getAttributes().getFnAttrs()));
  B.SetInsertPoint(BasicBlock::Create(B.getContext(), "", Entry));
  SmallVector<Value *> Arguments(make_pointer_range(Entry->args()));
  B.CreateCall(&Body, ArrayRef(Arguments).take_front(Body.arg_size()));
  B.CreateRet(B.getInt32(0));
  Allocate.setArgOperand(EntryOperand, Entry);
}

/// Flang keeps a taskloop's bounds where the runtime cannot change them for
/// each task. But the thread that creates a task runs it at once, so one task
/// for all iterations differs from several only in its private variables.
static void runAsOneTask(CallBase &Loop) {
  using namespace PatternMatch;
  enum { Record = 2, Lower = 4, Upper, Step, Kind = 8, Duplicate = 10 };
  auto Get = [&](unsigned Index) { return Loop.getArgOperand(Index); };
  if (!match(Get(Kind), m_Zero()) && !match(Get(Duplicate), m_Zero()))
    refuse(Loop, "a taskloop with private variables and a grainsize or "
                 "num_tasks clause");
  IRBuilder<> B(&Loop);
  Value *First = B.CreateLoad(B.getInt64Ty(), Get(Lower));
  Value *Last = B.CreateLoad(B.getInt64Ty(), Get(Upper));
  Value *IsAscending = B.CreateIsNotNeg(Get(Step));
  Value *Ascends = B.CreateICmpSLE(First, Last);
  Value *Descends = B.CreateICmpSGE(First, Last);
  createIf(B, B.CreateSelect(IsAscending, Ascends, Descends), [&] {
    callAsClang(B, B.getInt32Ty(), "__kmpc_omp_task", Get(Record));
  });
  Loop.eraseFromParent();
}

void translateTasks(Module &M) {
  for (CallBase *Allocate : callsOf(M, "__kmpc_omp_task_alloc"))
    adaptEntry(*Allocate);
  for (CallBase *Loop : callsOf(M, "__kmpc_taskloop"))
    runAsOneTask(*Loop);
}

} // namespace backhaul::plugin::fortran
