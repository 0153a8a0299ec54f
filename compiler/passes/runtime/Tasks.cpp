//===- Tasks.cpp - Lower explicit tasks -----------------------------------===//
//
// A task ends before the function that creates it goes on, so its record can be
// on that function's stack, and its code can be called directly.
//
//===----------------------------------------------------------------------===//

#include "compiler/passes/runtime/Building.h"
#include "compiler/passes/runtime/RuntimePasses.h"

using namespace llvm;

namespace backhaul::plugin {

static uint64_t getConstant(const CallBase &Call, unsigned Index) {
  return cast<ConstantInt>(Call.getArgOperand(Index))->getZExtValue();
}

/// Returns the place of clang's record in new storage for a task.
static Value *createTaskRecord(IRBuilder<> &B, uint64_t Size) {
  return B.CreateConstInBoundsGEP1_64(
      B.getInt8Ty(), createStorage(B, TaskHeaderSize + Size), TaskHeaderSize);
}

static void lowerTask(CallBase &Allocate) {
  Value *Flags = Allocate.getArgOperand(2);
  uint64_t Size = getConstant(Allocate, 3);
  Value *Entry = Allocate.getArgOperand(5);
  IRBuilder<> B(&Allocate);
  Value *Record = createTaskRecord(B, Size);
  callRuntime(B, B.getVoidTy(), "__backhaul_create_task",
              {Record, Flags, B.getInt32(Size),
               createStorage(B, getConstant(Allocate, 4))});

  for (User *Use : make_early_inc_range(Allocate.users())) {
    StringRef Name = getCalleeName(Use);
    auto *Call = dyn_cast<CallBase>(Use);
    B.SetInsertPoint(cast<Instruction>(Use));
    if (Name == "__kmpc_omp_task" || Name == "__kmpc_omp_task_with_deps") {
      callRuntime(B, B.getVoidTy(), "__backhaul_run_task",
                  {Record, Flags, Entry, B.getInt1(Name.ends_with("deps"))});
    } else if (Name == "__kmpc_omp_task_complete_if0") {
      callRuntime(B, B.getVoidTy(), "__backhaul_finish_task",
                  {Record, Flags, Entry});
    } else if (Name.starts_with("__kmpc_taskloop")) {
      auto Get = [&](unsigned Index) { return Call->getArgOperand(Index); };
      bool IsStrict = Name == "__kmpc_taskloop_5" && getConstant(*Call, 10);
      callRuntime(B, B.getVoidTy(), "__backhaul_run_taskloop",
                  {Record, Flags, Entry, createTaskRecord(B, Size),
                   /*Lower=*/Get(4), /*Upper=*/Get(5),
                   /*Kind=*/Get(8), /*Amount=*/Get(9), B.getInt1(IsStrict),
                   /*Duplicate=*/Get(Call->arg_size() - 1)});
    } else {
      continue;
    }
    replaceCall(*Call, B.getInt32(0));
  }
  replaceCall(Allocate, Record);
}

bool lowerTasks(Module &M) {
  if (!usesRuntime(M))
    return false;
  SmallVector<CallBase *> Calls = callsOf(M, "__kmpc_omp_task_alloc");
  append_range(Calls, callsOf(M, "__kmpc_omp_target_task_alloc"));
  for (CallBase *Allocate : Calls)
    lowerTask(*Allocate);
  return !Calls.empty();
}

} // namespace backhaul::plugin
