//===- HostPass.cpp - Finish and register regions' host functions ---------===//
//
// Turns each function with an EntryMarker into a RegionTy::Entry, and emits the
// RegionTy and the offload entry by which the runtime finds it.
// HostLowering.cpp shows the code that this pass starts from.
//
//===----------------------------------------------------------------------===//

#include "compiler/Markers.h"
#include "compiler/passes/Passes.h"
#include "reverse-offload/protocol/Region.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace backhaul::plugin;
using namespace backhaul::reverse;

namespace {

/// __kmpc_fork_call(Location, NumCaptures, Body, Captures...) has each thread
/// call Body(&ThreadId, &BoundId, Captures...).
enum ForkOperand { ForkLocation = 0, ForkBody = 2, ForkFirstCapture = 3 };

SmallVector<CallBase *> callsIn(Function &F,
                                function_ref<bool(StringRef)> IsWanted) {
  SmallVector<CallBase *> Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I);
        Call && IsWanted(Call->getCalledOperand()->getName()))
      Calls.push_back(Call);
  return Calls;
}

/// Whether anything may be read through \p Pointer. Expects unoptimised code,
/// which spills each parameter to a variable and, with -g, passes it on to an
/// inner function.
bool isRead(Value &Pointer) {
  return any_of(Pointer.uses(), [](Use &U) {
    if (auto *Spill = dyn_cast<StoreInst>(U.getUser()))
      return any_of(Spill->getPointerOperand()->users(), [](User *Reload) {
        return isa<LoadInst>(Reload) && isRead(*Reload);
      });
    auto *Call = dyn_cast<CallBase>(U.getUser());
    Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    return !Callee || Callee->isDeclaration() ||
           isRead(*Callee->getArg(U.getOperandNo()));
  });
}

/// Lets an exception propagate out of \p Body. Clang ends the process if an
/// exception reaches the end of a parallel region. At the call that does so,
/// the exception has not been caught yet, so it can be rethrown.
void letExceptionsEscape(Function &Body) {
  Body.removeFnAttr(Attribute::NoUnwind);
  for (CallBase *Terminate : callsIn(Body, [](StringRef Name) {
         return Name == "__clang_call_terminate";
       })) {
    IRBuilder<> B(Terminate);
    B.CreateCall(Body.getParent()->getOrInsertFunction(
                     "_Unwind_Resume_or_Rethrow", B.getInt32Ty(), B.getPtrTy()),
                 Terminate->getArgOperand(0));
  }
  for (CallBase *Call : callsIn(Body, [&](StringRef Name) {
         return Name.contains("omp_outlined_debug__");
       })) {
    Call->removeFnAttr(Attribute::NoUnwind);
    letExceptionsEscape(*Call->getCalledFunction());
  }
}

void callInTeamOfOne(IRBuilder<> &B, Value *Location, Function &Body,
                     ArrayRef<Value *> Arguments) {
  Module &M = *Body.getParent();
  Value *Thread =
      B.CreateCall(M.getOrInsertFunction("__kmpc_global_thread_num",
                                         B.getInt32Ty(), B.getPtrTy()),
                   Location);
  auto CallRuntime = [&](StringRef Name) {
    B.CreateCall(M.getOrInsertFunction(Name, B.getVoidTy(), B.getPtrTy(),
                                       B.getInt32Ty()),
                 {Location, Thread});
  };
  B.CreateStore(Thread, Arguments[0]);
  CallRuntime("__kmpc_serialized_parallel");
  B.CreateCall(&Body, Arguments);
  CallRuntime("__kmpc_end_serialized_parallel");
}

/// Runs the parallel region of \p Entry on the calling thread alone.
void callBodyDirectly(Function &Entry) {
  CallBase *Fork = callsIn(Entry, [](StringRef Name) {
                     return Name == "__kmpc_fork_call";
                   }).front();
  auto &Body = *cast<Function>(Fork->getArgOperand(ForkBody));
  IRBuilder<> B(&Entry.getEntryBlock().front());
  SmallVector<Value *> Arguments{B.CreateAlloca(B.getInt32Ty()),
                                 B.CreateAlloca(B.getInt32Ty())};
  append_range(Arguments, drop_begin(Fork->args(), ForkFirstCapture));

  B.SetInsertPoint(Fork);
  // A body that reads its thread id has OpenMP constructs of its own, which
  // need a team to bind to. Any other body runs without calling libomp.
  if (isRead(*Body.getArg(0)))
    callInTeamOfOne(B, Fork->getArgOperand(ForkLocation), Body, Arguments);
  else
    B.CreateCall(&Body, Arguments);
  Fork->eraseFromParent();
  Entry.removeFnAttr(Attribute::NoUnwind);
  letExceptionsEscape(Body);
}

/// Makes the function that calls \p Entry pass its own parameter, the argument
/// array, in place of the record of captures.
void forwardArguments(Function &Entry) {
  CallBase *Call = callsOf(*Entry.getParent(), Entry.getName()).front();
  Function *Definition = Call->getFunction();
  Call->setArgOperand(0, Definition->getArg(0));
  removeFromUsedLists(*Entry.getParent(),
                      [&](Constant *C) { return C == Definition; });
  // Drop the alias information: the arguments were not stored with the types of
  // that record's fields.
  for (Instruction &I : instructions(Entry))
    I.setMetadata(LLVMContext::MD_tbaa, nullptr);
}

/// Creates the RegionTy and its offload entry. They and \p Entry form a comdat,
/// because several translation units may hold the same region.
void announce(Function &Entry, CallBase &Marker) {
  Module &M = *Entry.getParent();
  auto Operand = [&](unsigned I) {
    return cast<Constant>(Marker.getArgOperand(I));
  };
  auto Number = [&](unsigned I) {
    return cast<ConstantInt>(Operand(I))->getZExtValue();
  };
  std::string Name = "__backhaul_entry_" + utohexstr(Number(IdOperand));
  Comdat *Group = M.getOrInsertComdat(Name);
  auto Share = [&](GlobalObject &Object, StringRef Suffix) {
    Object.setName(Name + Suffix);
    Object.setLinkage(GlobalValue::LinkOnceODRLinkage);
    Object.setVisibility(GlobalValue::HiddenVisibility);
    Object.setComdat(Group);
  };
  auto Define = [&](Constant *Value, StringRef Suffix) {
    auto *Variable =
        new GlobalVariable(M, Value->getType(), /*isConstant=*/true,
                           GlobalValue::PrivateLinkage, Value);
    Share(*Variable, Suffix);
    return Variable;
  };
  Share(Entry, "");

  IRBuilder<> B(M.getContext());
  SmallVector<Constant *> Names;
  for (unsigned I = FirstNameOperand; I < Marker.arg_size(); ++I)
    Names.push_back(Operand(I));
  Constant *NameTable = Define(
      ConstantArray::get(ArrayType::get(B.getPtrTy(), Names.size()), Names),
      ".names");
  GlobalVariable *Region = Define(
      ConstantStruct::getAnon(
          {Operand(IdOperand), &Entry, Operand(LocationOperand), NameTable,
           B.getInt32(Names.size()), B.getInt32(Number(NumArgumentsOperand))}),
      ".region");
  Share(addOffloadEntry(*Region, RegionEntryName, RegionEntryFlag,
                        ProtocolVersion),
        ".offload_entry");
}

} // namespace

bool backhaul::plugin::createHostEntries(Module &M) {
  SmallVector<CallBase *> Markers = callsOf(M, EntryMarker);
  for (CallBase *Marker : Markers) {
    Function &Entry = *Marker->getFunction();
    forwardArguments(Entry);
    callBodyDirectly(Entry);
    if (cast<ConstantInt>(Marker->getArgOperand(IsOffloadedOperand))->isOne())
      announce(Entry, *Marker);
    Marker->eraseFromParent();
  }
  return !Markers.empty();
}
