//===- SharedVariables.cpp - Move shared variables off the stack ----------===//
//
// No thread can reach another's stack. So a variable whose address may get to
// another thread moves to shared memory or to the heap. This happens after all
// optimisations, when few variables still have an address.
//
//===----------------------------------------------------------------------===//

#include "abi/DeviceHeap.h"
#include "compiler/passes/runtime/Effects.h"
#include "compiler/passes/runtime/RuntimePasses.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace backhaul::plugin {

/// The stack has this size for every thread that the GPU can hold, also if only
/// the main threads use a variable. So larger ones are moved in any case.
static constexpr uint64_t MaxMainThreadVariable = 1024;

bool keepUnsharedVariables(Module &M) {
  if (!usesRuntime(M))
    return false;
  EffectsTy Effects(M);
  for (Function &F : M)
    if (!Effects.has(F, Synchronizes))
      for (AllocaInst *Variable : findAll<AllocaInst>(F))
        Variable->setMetadata(SharedTag, nullptr);
  return true;
}

/// Returns the functions that a generic kernel's main thread may call, as far
/// as that matters because they may fork.
static SetVector<Function *> findForkers(Module &M, const EffectsTy &Effects) {
  SmallVector<Function *> Roots;
  for (Function &F : M)
    if (isKernel(F) ? F.hasFnAttribute(GenericAttribute) : hasUnknownCallers(F))
      Roots.push_back(&F);
  SetVector<Function *> Found = findCallees(Roots);
  Found.remove_if([&](Function *F) { return !Effects.has(*F, Forks); });
  return Found;
}

/// Moves the variable-length arrays of \p F into a list on the heap.
static void moveArrays(Function &F) {
  SmallVector<AllocaInst *> Arrays = findAll<AllocaInst>(F);
  erase_if(Arrays, std::mem_fn(&AllocaInst::isStaticAlloca));
  SmallVector<IntrinsicInst *> Marks = findAll<IntrinsicInst>(F);
  erase_if(Marks, [](IntrinsicInst *Call) {
    return !is_contained({Intrinsic::stacksave, Intrinsic::stackrestore},
                         Call->getIntrinsicID());
  });
  if (Arrays.empty() && Marks.empty())
    return;
  IRBuilder<> B(&F.front().front());
  AllocaInst *Top = createVariable(B, B.getPtrTy());
  addTag(*Top, PrivateTag);
  Constant *Empty = Constant::getNullValue(B.getPtrTy());
  B.CreateStore(Empty, Top);
  auto PopUntil = [&](Value *Mark) {
    callRuntime(B, B.getVoidTy(), "__backhaul_pop_arrays", {Top, Mark});
  };
  for (AllocaInst *Array : Arrays) {
    B.SetInsertPoint(Array);
    Value *Size =
        B.CreateMul(B.CreateZExt(Array->getArraySize(), B.getInt64Ty()),
                    B.getInt64(F.getDataLayout().getTypeAllocSize(
                        Array->getAllocatedType())));
    moveVariable(*Array, callRuntime(B, B.getPtrTy(), "__backhaul_push_array",
                                     {Top, Size,
                                      B.getInt64(Array->getAlign().value())}));
  }
  for (IntrinsicInst *Mark : Marks) {
    B.SetInsertPoint(Mark);
    if (!Mark->arg_empty())
      PopUntil(Mark->getArgOperand(0));
    replaceCall(*Mark,
                Mark->arg_empty() ? B.CreateLoad(B.getPtrTy(), Top) : nullptr);
  }
  for (ReturnInst *Return : findAll<ReturnInst>(F)) {
    B.SetInsertPoint(Return);
    PopUntil(Empty);
  }
}

/// The frame of a reverse call is passed by its address in local memory.
static bool mustStayOnStack(const AllocaInst &Variable) {
  constexpr unsigned LocalSpace = 5;
  return Variable.hasMetadata(PrivateTag) ||
         any_of(Variable.users(), [](const User *Use) {
           auto *Cast = dyn_cast<AddrSpaceCastInst>(Use);
           return Cast && Cast->getDestAddressSpace() == LocalSpace;
         });
}

/// A structure that is passed by value lies on the stack too.
static void copyCapturedParameters(Function &F) {
  for (Argument &Parameter : F.args()) {
    if (!Parameter.hasByValAttr() || !mayBeCaptured(Parameter))
      continue;
    IRBuilder<> B(&F.front(), F.front().getFirstNonPHIOrDbgOrAlloca());
    AllocaInst *Copy = createVariable(B, Parameter.getParamByValType());
    Copy->setAlignment(
        std::max(Copy->getAlign(), Parameter.getParamAlign().valueOrOne()));
    Parameter.replaceAllUsesWith(Copy);
    B.CreateMemCpy(Copy, Copy->getAlign(), &Parameter,
                   Parameter.getParamAlign(), getSize(*Copy));
  }
}

static void moveVariables(Function &F, bool MayFork, HeapNeedTy &Need) {
  if (MayFork)
    copyCapturedParameters(F);
  bool IsMainOnly = F.hasFnAttribute(GenericAttribute);
  uint64_t SharedBytes = IsMainOnly ? countSharedBytes(F) : 0;
  for (AllocaInst *Variable : findAll<AllocaInst>(F)) {
    if (!Variable->isStaticAlloca() || mustStayOnStack(*Variable))
      continue;
    uint64_t Size = getSize(*Variable);
    bool IsTagged = Variable->hasMetadata(SharedTag) && !IsMainOnly;
    if (!((IsTagged || MayFork) && mayBeCaptured(*Variable)) &&
        !(IsMainOnly && Size > MaxMainThreadVariable))
      continue;
    if (IsMainOnly && SharedBytes + Size <= MaxSharedBytes) {
      SharedBytes += Size;
      moveToSharedMemory(*Variable);
      continue;
    }
    (IsTagged ? Need.ThreadBytes : Need.TeamBytes) +=
        alignTo(Size, HeapGranule);
    Need.IsUnbounded |= !F.doesNotRecurse();
    if (IsMainOnly)
      moveToHeap(*Variable, "__backhaul_allocate_for_main",
                 "__backhaul_release_for_main");
    else if (IsTagged)
      moveToHeap(*Variable, "__backhaul_heap_allocate",
                 "__backhaul_heap_release");
    else
      moveToHeap(*Variable, "__backhaul_allocate_if_forking",
                 "__backhaul_release_if_forking", /*MayStay=*/true);
  }
}

void moveSharedVariables(Module &M) {
  EffectsTy Effects(M);
  SetVector<Function *> Forkers = findForkers(M, Effects);
  // What the module allocates already, it does in amounts that are not known.
  GlobalVariable *Heap = M.getNamedGlobal(HeapLinkName);
  HeapNeedTy Need = {
      HeapVersion,
      Heap && any_of(Heap->users(),
                     [](User *Use) { return !isa<ConstantArray>(Use); }),
      0, 0};
  std::string Definitions = M.getSourceFileName();
  for (Function &F : make_early_inc_range(M)) {
    if (F.isDeclaration())
      continue;
    moveVariables(F, Forkers.contains(&F), Need);
    moveArrays(F);
    Definitions += F.getName();
  }
  Need.IsUnbounded |= !callsOf(M, "__backhaul_push_array").empty();
  if (Need.IsUnbounded || Need.ThreadBytes || Need.TeamBytes) {
    auto Words =
        std::bit_cast<std::array<uint64_t, sizeof(Need) / sizeof(uint64_t)>>(
            Need);
    createHostConstant(M, HeapNeedPrefix + utohexstr(xxh3_64bits(Definitions)),
                       ConstantDataArray::get(M.getContext(), Words));
  }
}

} // namespace backhaul::plugin
