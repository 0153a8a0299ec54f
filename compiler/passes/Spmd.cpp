//===- Spmd.cpp - Regions in kernels that become SPMD ---------------------===//

#include "compiler/passes/Spmd.h"

#include "compiler/Markers.h"
#include "compiler/Versions.h"
#include "compiler/passes/Passes.h"

#include "llvm/Frontend/OpenMP/OMPDeviceConstants.h"
#include "llvm/IR/Assumptions.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace backhaul::plugin;

namespace {

/// An attribute of a call in a kernel's sequential part. Its value is the name
/// of the kernel environment, the global that holds the execution mode.
constexpr char SequentialIn[] = "backhaul-sequential-in";

uint64_t executionModeOf(const GlobalVariable &Environment) {
  constexpr unsigned ConfigurationField = 0, ExecModeField = 2;
  Constant *Configuration =
      Environment.getInitializer()->getAggregateElement(ConfigurationField);
  return cast<ConstantInt>(Configuration->getAggregateElement(ExecModeField))
      ->getZExtValue();
}

/// Collects the calls in \p F and, recursively, in the local functions that are
/// used only by one of those calls.
void collectSequentialCalls(Function &F, SmallVectorImpl<CallBase *> &Calls) {
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallBase>(&I);
    Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    if (!Callee)
      continue;
    Calls.push_back(Call);
    if (Callee->hasLocalLinkage() && Callee->hasOneUse())
      collectSequentialCalls(*Callee, Calls);
  }
}

/// Whether \p M reads a clock. In SPMD mode, OpenMPOpt lets each thread read
/// the clock for itself. The threads might then disagree on whether to enter a
/// reverse region, and wait at different barriers.
bool readsClock(const Module &M) {
  return any_of(M, [](const Function &F) {
    StringRef Name = F.getName();
    return !F.use_empty() &&
           (Name == "omp_get_wtime" ||
            Name.starts_with("llvm.nvvm.read.ptx.sreg.clock") ||
            Name.starts_with("llvm.nvvm.read.ptx.sreg.globaltimer") ||
            Name.starts_with("llvm.readcyclecounter") ||
            Name.starts_with("llvm.readsteadycounter"));
  });
}

Value *createIsFirstThread(IRBuilder<> &B) {
  return B.CreateIsNull(B.CreateIntrinsic(
      B.getInt32Ty(), Intrinsic::nvvm_read_ptx_sreg_tid_x, {}));
}

void createIf(IRBuilder<> &B, Value *Condition,
              function_ref<void()> CreateThen) {
  Instruction *Next = &*B.GetInsertPoint();
  B.SetInsertPoint(
      SplitBlockAndInsertIfThen(Condition, Next, /*Unreachable=*/false));
  CreateThen();
  B.SetInsertPoint(Next);
}

/// Calls the function \p Name, first using \p Define to give it a body if it is
/// new. The function is never inlined, so that OpenMPOpt trusts its assumption
/// that a whole team may call it.
void callTeamFunction(IRBuilder<> &B, StringRef Name,
                      ArrayRef<Value *> Arguments,
                      function_ref<void(IRBuilder<> &, Function &)> Define) {
  Module &M = *B.GetInsertBlock()->getModule();
  Function *F = M.getFunction(Name);
  if (!F) {
    auto Types = to_vector(map_range(Arguments, std::mem_fn(&Value::getType)));
    F = Function::Create(FunctionType::get(B.getVoidTy(), Types, false),
                         GlobalValue::InternalLinkage, Name, M);
    for (auto Kind :
         {Attribute::Convergent, Attribute::NoUnwind, Attribute::NoInline})
      F->addFnAttr(Kind);
    addAssumptions(*F, {SpmdAmenable, NoOpenMP});
    IRBuilder<> Body(ReturnInst::Create(
        M.getContext(), BasicBlock::Create(M.getContext(), "", F)));
    createRegisterLimit(Body);
    Define(Body, *F);
  }
  B.CreateCall(F, Arguments);
}

/// Defines `void (IsRunByTeam, RegionId, Items, NumItems)`. If the whole team
/// runs it, only the first thread makes the reverse call, between two barriers.
void defineTeamCall(IRBuilder<> &B, Function &F) {
  Value *IsRunByTeam = F.getArg(0);
  // Other threads may still be reading what the host is about to overwrite.
  createIf(B, IsRunByTeam, [&] { createBarrier(B); });
  createIf(B, B.CreateOr(B.CreateNot(IsRunByTeam), createIsFirstThread(B)),
           [&] { callClient(B, {F.getArg(1), F.getArg(2), F.getArg(3)}); });
  createIf(B, IsRunByTeam, [&] { createBarrier(B); });
}

/// `void (IsRunByTeam, Begin, Size)`: if the range is on the stack, copies the
/// first thread's bytes to the others, through shared memory.
void defineBroadcast(IRBuilder<> &B, Function &F) {
  constexpr unsigned ChunkSize = 256, SharedAddressSpace = 3;
  Type *ChunkTy = ArrayType::get(B.getInt8Ty(), ChunkSize);
  auto *Chunk =
      new GlobalVariable(*F.getParent(), ChunkTy, /*isConstant=*/false,
                         GlobalValue::InternalLinkage, UndefValue::get(ChunkTy),
                         "__backhaul_broadcast_chunk", nullptr,
                         GlobalValue::NotThreadLocal, SharedAddressSpace);
  Value *Begin = F.getArg(1), *Size = F.getArg(2),
        *Step = B.getInt64(ChunkSize);
  Value *IsOnStack =
      B.CreateIntrinsic(Intrinsic::nvvm_isspacep_local, {}, {Begin});
  createIf(
      B, B.CreateAnd({F.getArg(0), IsOnStack, B.CreateIsNotNull(Size)}), [&] {
        Value *NumChunks =
            B.CreateUDiv(B.CreateAdd(Size, B.getInt64(ChunkSize - 1)), Step);
        auto [InLoop, Index] =
            SplitBlockAndInsertSimpleForLoop(NumChunks, insertPointOf(B));
        B.SetInsertPoint(InLoop);
        Value *Offset = B.CreateMul(Index, Step);
        Value *Own = B.CreatePtrAdd(Begin, Offset);
        Value *Length = B.CreateBinaryIntrinsic(
            Intrinsic::umin, B.CreateSub(Size, Offset), Step);
        createIf(B, createIsFirstThread(B),
                 [&] { B.CreateMemCpy(Chunk, {}, Own, {}, Length); });
        createBarrier(B);
        B.CreateMemCpy(Own, {}, Chunk, {}, Length);
        createBarrier(B);
      });
}

} // namespace

void backhaul::plugin::allowSpmdMode(Module &M) {
  if (!Triple(M.getTargetTriple()).isNVPTX() || readsClock(M))
    return;
  for (CallBase *Init : callsOf(M, "__kmpc_target_init")) {
    auto &Environment =
        *cast<GlobalVariable>(Init->getArgOperand(0)->stripPointerCasts());
    SmallVector<CallBase *> Calls;
    collectSequentialCalls(*Init->getFunction(), Calls);
    auto CallsTo = [&](StringRef Name) {
      return make_filter_range(Calls, [Name](CallBase *Call) {
        return Call->getCalledFunction()->getName() == Name;
      });
    };
    // A kernel without parallel regions gains nothing.
    if (executionModeOf(Environment) != omp::OMP_TGT_EXEC_MODE_GENERIC ||
        CallsTo(DeviceParallel).empty())
      continue;
    for (CallBase *Call : CallsTo(CallMarker)) {
      addAssumptions(*Call, {SpmdAmenable});
      Call->addFnAttr(
          Attribute::get(M.getContext(), SequentialIn, Environment.getName()));
    }
  }
}

bool backhaul::plugin::mayBeRunByTeam(const CallBase &Marker) {
  return Marker.hasFnAttr(SequentialIn);
}

Value *backhaul::plugin::createIsRunByTeam(IRBuilder<> &B, CallBase &Marker) {
  Module &M = *Marker.getModule();
  Attribute Kernel = Marker.getFnAttr(SequentialIn);
  GlobalVariable *Environment =
      Kernel.isValid() ? M.getNamedGlobal(Kernel.getValueAsString()) : nullptr;
  if (!Environment)
    return B.getFalse();
  if (executionModeOf(*Environment) != omp::OMP_TGT_EXEC_MODE_GENERIC)
    return B.getTrue();
  // With LTO, the device runtime comes later and OpenMPOpt tries again.
  Function *Init = M.getFunction("__kmpc_target_init");
  if (!Init || !Init->isDeclaration())
    return B.getFalse();
  return B.CreateIsNotNull(B.CreateCall(
      M.getOrInsertFunction("__kmpc_is_spmd_exec_mode", B.getInt8Ty())));
}

void backhaul::plugin::callClientForTeam(IRBuilder<> &B, Value *IsRunByTeam,
                                         ArrayRef<Value *> Arguments) {
  callTeamFunction(B, "__backhaul_team_call",
                   {IsRunByTeam, Arguments[0], Arguments[1], Arguments[2]},
                   defineTeamCall);
}

void backhaul::plugin::shareWithTeam(IRBuilder<> &B, Value *IsRunByTeam,
                                     Value *Begin, Value *Size) {
  callTeamFunction(B, "__backhaul_broadcast", {IsRunByTeam, Begin, Size},
                   defineBroadcast);
}
