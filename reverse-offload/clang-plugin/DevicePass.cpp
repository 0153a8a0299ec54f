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
#include "reverse-offload/clang-plugin/Versions.h"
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

/// Assumptions that OpenMPOpt knows.
constexpr char SpmdAmenable[] = "ompx_spmd_amenable";
constexpr char NoOpenMP[] = "omp_no_openmp";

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
    if (Callee->hasLocalLinkage() && Callee->hasOneUse())
      collectSequentialCalls(*Callee, Calls);
  }
}

/// OpenMPOpt lets each thread read the clock for itself. They might then
/// disagree on whether a region is due, and wait at different barriers.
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
        CallsTo(DeviceParallel).empty())
      continue;
    for (CallBase *Call : CallsTo(CallMarker)) {
      addAssumptions(*Call, {SpmdAmenable});
      Call->addFnAttr(
          Attribute::get(M.getContext(), SequentialIn, Environment.getName()));
    }
  }
}

/// An `i1`: whether the kernel round \p Marker runs in SPMD mode.
Value *createIsRunByTeam(IRBuilder<> &B, CallBase &Marker) {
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

void callClient(IRBuilder<> &B, ArrayRef<Value *> Arguments) {
  Module &M = *B.GetInsertBlock()->getModule();
  CallInst *Call = B.CreateCall(
      M.getOrInsertFunction("__backhaul_reverse_call", B.getVoidTy(),
                            B.getInt64Ty(), B.getPtrTy(), B.getInt64Ty()),
      Arguments);
  Call->setDoesNotThrow();
  Call->setConvergent();
}

/// Calls the function \p Name, first having \p Define give it a body if it is
/// new. It stays out of line, so that OpenMPOpt takes its word that a whole
/// team may call it.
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
    Define(Body, *F);
  }
  B.CreateCall(F, Arguments);
}

/// `void (IsRunByTeam, RegionId, Items, NumItems)`
void defineTeamCall(IRBuilder<> &B, Function &F) {
  Value *IsRunByTeam = F.getArg(0);
  // The others may still be reading what the host is about to overwrite.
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

//===--- The call ---------------------------------------------------------===//

/// The operands are in the order of ItemTy's members.
Value *storeItems(IRBuilder<> &B, CallBase &Marker) {
  IRBuilder<> AtEntry(&Marker.getFunction()->getEntryBlock().front());
  AllocaInst *Items = AtEntry.CreateAlloca(
      ArrayType::get(B.getInt64Ty(), Marker.arg_size() - 1));
  Items->setAlignment(Align(alignof(ItemTy)));
  B.CreateLifetimeStart(Items);
  for (auto [Index, Operand] : enumerate(drop_begin(Marker.args()))) {
    // A variable that the body only assigns may have no value yet.
    Value *Word =
        B.CreateFreeze(B.CreateBitOrPointerCast(Operand, B.getInt64Ty()));
    B.CreateAlignedStore(
        Word, B.CreateConstInBoundsGEP1_64(B.getInt64Ty(), Items, Index),
        commonAlignment(Items->getAlign(), Index * sizeof(uint64_t)));
  }
  return Items;
}

void lowerCall(CallBase &Marker) {
  IRBuilder<> B(&Marker);
  unsigned NumItems = numItemsOf(Marker);
  Value *Id = Marker.getArgOperand(0);
  Value *Items =
      NumItems ? storeItems(B, Marker) : ConstantPointerNull::get(B.getPtrTy());
  Value *IsRunByTeam = createIsRunByTeam(B, Marker);
  if (IsRunByTeam == B.getFalse()) {
    callClient(B, {Id, Items, B.getInt64(NumItems)});
  } else {
    callTeamFunction(B, "__backhaul_team_call",
                     {IsRunByTeam, Id, Items, B.getInt64(NumItems)},
                     defineTeamCall);
    for (unsigned I = 0; I < NumItems; ++I) {
      auto Operand = [&](CallOperand Which) {
        return Marker.getArgOperand(indexOf(I, Which));
      };
      if (cast<ConstantInt>(Operand(TypeOperand))->getZExtValue() & ItemFrom)
        callTeamFunction(
            B, "__backhaul_broadcast",
            {IsRunByTeam, Operand(BeginOperand), Operand(SizeOperand)},
            defineBroadcast);
    }
  }
  if (NumItems)
    B.CreateLifetimeEnd(Items);
  Marker.eraseFromParent();
}

} // namespace

bool backhaul::plugin::describeDeviceCalls(Module &M) {
  SmallVector<CallBase *> Calls = callsOf(M, CallMarker);
  if (Calls.empty())
    return false;
  for (CallBase *Call : Calls) {
    addAssumptions(*Call, {NoOpenMP});
    Call->setDoesNotThrow();
    // The lowering reads each call's own constants.
    Call->setCannotMerge();
    for (unsigned I = 1; I < Call->arg_size(); ++I) {
      Call->removeParamAttr(I, Attribute::NoUndef);
      if (Call->getArgOperand(I)->getType()->isPointerTy())
        Call->addParamAttr(I, noCapture(M.getContext()));
    }
  }
  if (Triple(M.getTargetTriple()).isNVPTX() && !readsClock(M))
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
        Call->removeParamAttr(indexOf(I, BaseOperand),
                              noCapture(M.getContext()).getKindAsEnum());
    }
  return !Calls.empty();
}

bool backhaul::plugin::lowerDeviceCalls(Module &M) {
  SmallVector<CallBase *> Markers = callsOf(M, CallMarker);
  for (CallBase *Marker : Markers)
    lowerCall(*Marker);
  return !Markers.empty();
}
