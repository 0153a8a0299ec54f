//===- Translation.cpp - From flang's code for a GPU to clang's -----------===//

#include "compiler/passes/fortran/Translation.h"

#include "compiler/passes/fortran/FortranPasses.h"
#include "compiler/passes/kernels/Survey.h"
#include "compiler/passes/runtime/Atomics.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace backhaul::plugin::fortran {

bool isFromFlang(const Module &M) {
  NamedMDNode *Producers = M.getNamedMetadata("llvm.ident");
  return Producers && any_of(Producers->operands(), [](const MDNode *Node) {
           return cast<MDString>(Node->getOperand(0))
               ->getString()
               .contains("flang version");
         });
}

bool isFlangGPUModule(const Module &M) {
  return isForOpenMPOnNVPTX(M) && isFromFlang(M);
}

void refuse(const Instruction &Place, const Twine &What) {
  // A kernel's name ends in its procedure and its line. Flang discards the
  // errors that a pass reports to the context, so this one has to be fatal.
  reportFatalUsageError("Backhaul cannot compile " +
                        Place.getFunction()->getName().split("..").first +
                        " for the device, because it has " + What);
}

CallInst *callAsClang(IRBuilder<> &B, Type *Result, const Twine &Name,
                      ArrayRef<Value *> Arguments) {
  SmallVector<Value *> All = {Constant::getNullValue(B.getPtrTy()),
                              B.getInt32(0)};
  append_range(All, Arguments);
  return callRuntime(B, Result, Name, All);
}

/// Flang puts variables of a fixed size anywhere in a function. There they
/// would count as arrays of variable length, which live on the heap. No Fortran
/// variable is used after its statement or block has begun anew, so one place
/// serves all its instances.
static void hoistVariables(Function &F) {
  bool HasArrays = false;
  BasicBlock &Entry = F.getEntryBlock();
  for (AllocaInst *Variable : findAll<AllocaInst>(F))
    if (!isa<Constant>(Variable->getArraySize()))
      HasArrays = true;
    else if (Variable->getParent() != &Entry)
      Variable->moveBefore(Entry, Entry.begin());
  gatherVariables(F);
  if (HasArrays)
    return;
  for (IntrinsicInst *Restore : findAll<IntrinsicInst>(F))
    if (Restore->getIntrinsicID() == Intrinsic::stackrestore)
      Restore->eraseFromParent();
}

/// Flang copies a descriptor before each use, without saying how it is aligned.
/// A GPU would read it byte by byte.
static void alignDescriptorCopies(Function &F) {
  for (MemCpyInst *Copy : findAll<MemCpyInst>(F))
    if (MDNode *Tag = Copy->getMetadata(LLVMContext::MD_tbaa))
      if (auto *Name = dyn_cast<MDString>(
              cast<MDNode>(Tag->getOperand(0))->getOperand(0));
          Name && Name->getString() == "descriptor member") {
        Copy->setDestAlignment(Align(alignof(void *)));
        Copy->setSourceAlignment(Align(alignof(void *)));
      }
}

/// Flang gives array constants no alignment. The optimizer then counts on 16
/// bytes for a large one, but the NVPTX back end aligns it only as its elements
/// need, so a vector load from it would fault.
static void alignGlobals(Module &M) {
  for (GlobalVariable &Global : M.globals())
    if (!Global.isDeclaration() && !Global.getAlign())
      Global.setAlignment(M.getDataLayout().getPreferredAlign(&Global));
}

static void removeDeadCode(Function &F) {
  SmallVector<WeakTrackingVH> All(make_pointer_range(instructions(F)));
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(All);
}

/// Whether nothing that has an effect follows \p I in its function.
static bool isLastEffect(Instruction &I) {
  SmallPtrSet<BasicBlock *, 8> Seen;
  for (Instruction *Next = I.getNextNode(); !isa<ReturnInst>(Next);) {
    BasicBlock *After = Next->getParent()->getSingleSuccessor();
    if (Next->mayHaveSideEffects() ||
        (Next->isTerminator() && (!After || !Seen.insert(After).second)))
      return false;
    Next = Next->isTerminator() ? &After->front() : Next->getNextNode();
  }
  return true;
}

/// A region ends in a barrier of its own wherever any code could tell.
static void removeLastBarriers(Function &Region) {
  SmallVector<CallBase *> Barriers = findCalls(Region, "__kmpc_barrier");
  for (CallBase *Barrier : reverse(Barriers))
    if (isLastEffect(*Barrier))
      Barrier->eraseFromParent();
}

/// A program that declares a routine `external` calls it under Fortran's name.
/// Without arguments, that routine is the same as C's.
static void renameExternalRoutines(Module &M) {
  for (Function &F : make_early_inc_range(M))
    if (StringRef Name = F.getName(); F.isDeclaration() && F.arg_empty() &&
                                      Name.starts_with("omp_") &&
                                      Name.consume_back("_")) {
      F.replaceAllUsesWith(
          M.getOrInsertFunction(Name, F.getFunctionType()).getCallee());
      F.eraseFromParent();
    }
}

/// PTX allows no dots in the name of a critical region's lock. With clang's
/// spelling, regions of one name exclude each other in both languages.
static void renameLocks(Module &M) {
  for (GlobalVariable &Lock : M.globals())
    if (StringRef Name = Lock.getName();
        Name.consume_front(".gomp_critical_user_") && Name.consume_back(".var"))
      Lock.setName(("_gomp_critical_user_" + Name + "$var").str());
}

/// Flang takes array temporaries from malloc, and does not check the result.
/// The driver's heap would soon be full, as it has only a few bytes for each
/// thread that a GPU can hold.
static void useDeviceHeap(Module &M) {
  for (StringRef Name : {"malloc", "free"})
    if (Function *F = M.getFunction(Name); F && F->isDeclaration())
      F->setName("__backhaul_fortran_" + Name);
}

static void refuseUnknownForms(Module &M) {
  for (CallBase *Cancel : callsOf(M, "__kmpc_cancel"))
    refuse(*Cancel, "a cancel construct");
  for (CallBase *Init : callsOf(M, "__kmpc_doacross_wait"))
    refuse(*Init, "a doacross loop");
}

} // namespace backhaul::plugin::fortran

bool backhaul::plugin::translateFortran(Module &M) {
  using namespace fortran;
  if (!isFromFlang(M) || !M.getModuleFlag("openmp-device") || usesRuntime(M))
    return false;
  for (CallBase *Init : callsOf(M, "__kmpc_target_init"))
    privatizeTemporaries(*Init->getFunction());
  if (!isFlangGPUModule(M)) {
    serializeOrderedLoops(M);
    return true;
  }
  for (Function &F : M)
    if (!F.isDeclaration()) {
      // Any procedure may reach a barrier, and none throws.
      F.setConvergent();
      F.setDoesNotThrow();
      hoistVariables(F);
      alignDescriptorCopies(F);
    }
  // The device runtime ignores thread numbers.
  for (CallBase *Call : callsOf(M, "__kmpc_global_thread_num"))
    replaceCall(*Call, ConstantInt::get(Call->getType(), 0));
  alignGlobals(M);
  renameExternalRoutines(M);
  renameLocks(M);
  useDeviceHeap(M);
  joinConstructs(M);
  expandLoops(M);
  unpackRegions(M);
  for (Function &F : M)
    removeDeadCode(F);
  refuseUnknownForms(M);
  translateReductions(M);
  translateTasks(M);
  for (CallBase *Call : callsOf(M, DeviceParallel))
    removeLastBarriers(ParallelTy{Call}.getOutlined());
  for (CallBase *Init : callsOf(M, "__kmpc_target_init"))
    chooseMode({Init});
  return true;
}
