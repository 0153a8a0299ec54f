//===- DevicePass.cpp - Lower the device's half of regions ----------------===//
//
// A region stays one opaque call while OpenMPOpt runs. Its operands are not
// captured, so variables that clang put on the device heap return to the stack,
// and it may let a generic kernel become SPMD. Only afterwards are the
// addresses stored into items.
//
//===----------------------------------------------------------------------===//

#include "reverse-offload/clang-plugin/Markers.h"
#include "reverse-offload/clang-plugin/Passes.h"
#include "reverse-offload/protocol/Region.h"

#include "llvm/Frontend/OpenMP/OMPDeviceConstants.h"
#include "llvm/IR/Assumptions.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace backhaul::plugin;
using namespace backhaul::reverse;

namespace {

/// On a call in a kernel's sequential part, names the kernel's environment.
constexpr char SequentialIn[] = "backhaul-sequential-in";

unsigned numItemsOf(const CallBase &Call) {
  return (Call.arg_size() - 1) / OperandsPerItem;
}

unsigned indexOf(unsigned Item, CallOperand Operand) {
  return 1 + Item * OperandsPerItem + Operand;
}

//===--- Kernels that become SPMD -----------------------------------------===//
//
// OpenMPOpt can have every thread of a team run a generic kernel's sequential
// part, each on its own copy of the stack variables. A region there is then
// called by one thread, which passes its new stack values on to the others.

uint64_t executionModeOf(const GlobalVariable &Environment) {
  constexpr unsigned ConfigurationField = 0, ExecModeField = 2;
  Constant *Configuration =
      Environment.getInitializer()->getAggregateElement(ConfigurationField);
  return cast<ConstantInt>(Configuration->getAggregateElement(ExecModeField))
      ->getZExtValue();
}

/// Collects the calls in \p F, and in the functions that only those call.
void collectSequentialCalls(Function &F, SmallVectorImpl<CallBase *> &Calls) {
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallBase>(&I);
    Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    if (!Callee)
      continue;
    Calls.push_back(Call);
    if (Callee->hasLocalLinkage() && Callee->hasOneUse() &&
        !Callee->getName().starts_with("__kmpc_"))
      collectSequentialCalls(*Callee, Calls);
  }
}

void allowSpmdMode(Module &M) {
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
        CallsTo("__kmpc_parallel_51").empty())
      continue;
    for (CallBase *Call : CallsTo(CallMarker)) {
      addAssumptions(*Call, {"ompx_spmd_amenable"});
      Call->addFnAttr(
          Attribute::get(M.getContext(), SequentialIn, Environment.getName()));
    }
  }
}

bool isRunByWholeTeam(CallBase &Call) {
  Attribute Kernel = Call.getFnAttr(SequentialIn);
  return Kernel.isValid() &&
         executionModeOf(*Call.getModule()->getNamedGlobal(
             Kernel.getValueAsString())) != omp::OMP_TGT_EXEC_MODE_GENERIC;
}

void createBarrier(IRBuilder<> &B) {
  B.CreateIntrinsic(Intrinsic::nvvm_barrier0, {}, {});
}

Value *createIsFirstThread(IRBuilder<> &B) {
  return B.CreateIsNull(
      B.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_tid_x, {}, {}));
}

void createIf(IRBuilder<> &B, Value *Condition,
              function_ref<void()> CreateThen) {
  Instruction *Next = &*B.GetInsertPoint();
  DebugLoc Location = B.getCurrentDebugLocation();
  B.SetInsertPoint(
      SplitBlockAndInsertIfThen(Condition, Next, /*Unreachable=*/false));
  B.SetCurrentDebugLocation(Location);
  CreateThen();
  B.SetInsertPoint(Next);
  B.SetCurrentDebugLocation(Location);
}

/// `void (Begin, Size)`, for a whole team to call: if the range is on the
/// stack, copies the first thread's bytes to the others, through shared memory.
Function *getBroadcast(Module &M) {
  constexpr char Name[] = "__backhaul_broadcast";
  if (Function *Known = M.getFunction(Name))
    return Known;
  constexpr unsigned ChunkSize = 256, SharedAddressSpace = 3;
  IRBuilder<> B(M.getContext());
  auto *F = Function::Create(
      FunctionType::get(B.getVoidTy(), {B.getPtrTy(), B.getInt64Ty()}, false),
      GlobalValue::InternalLinkage, Name, M);
  F->setConvergent();
  F->setDoesNotThrow();
  Type *ChunkTy = ArrayType::get(B.getInt8Ty(), ChunkSize);
  auto *Chunk = new GlobalVariable(
      M, ChunkTy, /*isConstant=*/false, GlobalValue::InternalLinkage,
      UndefValue::get(ChunkTy), "__backhaul_broadcast_chunk", nullptr,
      GlobalValue::NotThreadLocal, SharedAddressSpace);
  auto NewBlock = [&] { return BasicBlock::Create(M.getContext(), "", F); };
  BasicBlock *Start = NewBlock(), *Test = NewBlock(), *Copy = NewBlock(),
             *Done = NewBlock();
  Value *Begin = F->getArg(0), *Size = F->getArg(1);

  B.SetInsertPoint(Start);
  B.CreateCondBr(B.CreateIntrinsic(Intrinsic::nvvm_isspacep_local, {}, {Begin}),
                 Test, Done);
  B.SetInsertPoint(Done);
  B.CreateRetVoid();
  B.SetInsertPoint(Test);
  PHINode *Offset = B.CreatePHI(B.getInt64Ty(), 2);
  B.CreateCondBr(B.CreateICmpULT(Offset, Size), Copy, Done);

  B.SetInsertPoint(Copy);
  Offset->addIncoming(B.getInt64(0), Start);
  Offset->addIncoming(B.CreateAdd(Offset, B.getInt64(ChunkSize)), Copy);
  B.SetInsertPoint(B.CreateBr(Test));
  Value *Own = B.CreatePtrAdd(Begin, Offset);
  Value *Length = B.CreateBinaryIntrinsic(
      Intrinsic::umin, B.CreateSub(Size, Offset), B.getInt64(ChunkSize));
  createIf(B, createIsFirstThread(B),
           [&] { B.CreateMemCpy(Chunk, {}, Own, {}, Length); });
  createBarrier(B);
  B.CreateMemCpy(Own, {}, Chunk, {}, Length);
  createBarrier(B);
  return F;
}

//===--- The call ---------------------------------------------------------===//

void createClientCall(IRBuilder<> &B, CallBase &Marker) {
  unsigned NumItems = numItemsOf(Marker);
  Value *Items = ConstantPointerNull::get(B.getPtrTy());
  if (NumItems) {
    IRBuilder<> AtEntry(&Marker.getFunction()->getEntryBlock().front());
    AllocaInst *Array = AtEntry.CreateAlloca(
        ArrayType::get(B.getInt64Ty(), NumItems * OperandsPerItem));
    Array->setAlignment(Align(alignof(ItemTy)));
    B.CreateLifetimeStart(Items = Array);
  }
  // The operands are in the order of ItemTy's members.
  for (auto [Index, Operand] : enumerate(drop_begin(Marker.args()))) {
    // A variable that the body only assigns may have no value yet.
    Value *Word =
        B.CreateFreeze(B.CreateBitOrPointerCast(Operand, B.getInt64Ty()));
    B.CreateAlignedStore(
        Word, B.CreateConstInBoundsGEP1_64(B.getInt64Ty(), Items, Index),
        commonAlignment(Align(alignof(ItemTy)), Index * sizeof(uint64_t)));
  }
  FunctionCallee Client = Marker.getModule()->getOrInsertFunction(
      "__backhaul_reverse_call", B.getVoidTy(), B.getInt64Ty(), B.getPtrTy(),
      B.getInt64Ty());
  CallInst *Call = B.CreateCall(
      Client, {Marker.getArgOperand(0), Items, B.getInt64(NumItems)});
  Call->setDoesNotThrow();
  if (Marker.isConvergent())
    Call->setConvergent();
  if (NumItems)
    B.CreateLifetimeEnd(Items);
}

void createTeamCall(IRBuilder<> &B, CallBase &Marker) {
  // The others may still be reading what the host is about to overwrite.
  createBarrier(B);
  createIf(B, createIsFirstThread(B), [&] { createClientCall(B, Marker); });
  createBarrier(B);
  for (unsigned I = 0; I < numItemsOf(Marker); ++I) {
    auto Operand = [&](CallOperand Which) {
      return Marker.getArgOperand(indexOf(I, Which));
    };
    if (cast<ConstantInt>(Operand(TypeOperand))->getZExtValue() & ItemFrom)
      B.CreateCall(getBroadcast(*Marker.getModule()),
                   {Operand(BeginOperand), Operand(SizeOperand)});
  }
}

} // namespace

bool backhaul::plugin::describeDeviceCalls(Module &M) {
  SmallVector<CallBase *> Calls = callsOf(M, CallMarker);
  if (Calls.empty())
    return false;
  for (CallBase *Call : Calls) {
    addAssumptions(*Call, {"omp_no_openmp"});
    Call->setDoesNotThrow();
    // The lowering reads each call's own constants.
    Call->setCannotMerge();
    for (unsigned I = 1; I < Call->arg_size(); ++I) {
      Call->removeParamAttr(I, Attribute::NoUndef);
      if (Call->getArgOperand(I)->getType()->isPointerTy())
        Call->addParamAttr(I, Attribute::NoCapture);
    }
  }
  if (Triple(M.getTargetTriple()).isNVPTX())
    allowSpmdMode(M);
  return true;
}

/// The host gets a copy of mapped data and never learns its address. But it
/// gets a pointer that leads to nothing mapped as it is, and may keep it.
bool backhaul::plugin::exposeDevicePointers(Module &M) {
  SmallVector<CallBase *> Calls = callsOf(M, CallMarker);
  for (CallBase *Call : Calls)
    for (unsigned I = 0; I < numItemsOf(*Call); ++I) {
      auto *Size =
          dyn_cast<Constant>(Call->getArgOperand(indexOf(I, SizeOperand)));
      if (Size && Size->isNullValue())
        Call->removeParamAttr(indexOf(I, BaseOperand), Attribute::NoCapture);
    }
  return !Calls.empty();
}

bool backhaul::plugin::lowerDeviceCalls(Module &M) {
  SmallVector<CallBase *> Markers = callsOf(M, CallMarker);
  for (CallBase *Marker : Markers) {
    IRBuilder<> B(Marker);
    if (isRunByWholeTeam(*Marker))
      createTeamCall(B, *Marker);
    else
      createClientCall(B, *Marker);
    Marker->eraseFromParent();
  }
  return !Markers.empty();
}
