//===- Records.cpp - The arguments of flang's outlined functions ----------===//
//
// Flang moves the body of each construct into a function, and passes what that
// uses in one record. Addresses that pass through memory hide from every later
// step what a construct does with a variable. So each field of such a record
// becomes a parameter here.
//
//===----------------------------------------------------------------------===//

#include "compiler/passes/fortran/Translation.h"

#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace backhaul::plugin::fortran {

/// Returns the stores that fill \p Record for \p Call, by their offsets.
static SmallDenseMap<int64_t, StoreInst *> findFields(Value &Record,
                                                      CallBase &Call) {
  SmallDenseMap<int64_t, StoreInst *> Fields;
  for (Instruction &I :
       make_range(Call.getParent()->begin(), Call.getIterator()))
    if (auto *Store = dyn_cast<StoreInst>(&I)) {
      int64_t Offset = 0;
      if (GetPointerBaseWithConstantOffset(Store->getPointerOperand(), Offset,
                                           Call.getDataLayout()) == &Record)
        Fields[Offset] = Store;
    }
  return Fields;
}

/// Returns the body of the construct that gets \p Record. On a device, a
/// parallel region gets it in an array.
static Function *findBody(Value &Record) {
  for (User *Use : Record.users()) {
    if (auto *Store = dyn_cast<StoreInst>(Use);
        Store && Store->getValueOperand() == &Record)
      return findBody(*getUnderlyingObject(Store->getPointerOperand()));
    for (Value *Operand : Use->operand_values())
      if (auto *Body = dyn_cast<Function>(Operand);
          Body && Body->getName().contains("..omp_par"))
        return Body;
  }
  return nullptr;
}

LoadInst *findFieldLoad(StoreInst &Store) {
  auto Split = [&](Value *Field) {
    int64_t Offset = 0;
    Value *Record =
        GetPointerBaseWithConstantOffset(Field, Offset, Store.getDataLayout());
    return std::pair(Record, Offset);
  };
  auto [Record, Offset] = Split(Store.getPointerOperand());
  auto *Variable = dyn_cast<AllocaInst>(Record);
  Function *Body = Variable && Variable->getName().starts_with("structArg")
                       ? findBody(*Record)
                       : nullptr;
  if (!Body || Body->arg_empty())
    return nullptr;
  std::pair<Value *, int64_t> Field(std::prev(Body->arg_end()), Offset);
  for (LoadInst *Load : findAll<LoadInst>(*Body))
    if (Split(Load->getPointerOperand()) == Field)
      return Load;
  return nullptr;
}

/// Moves the body of \p Old into a function that has the first \p NumKept of
/// its parameters, and then \p Added. The caller erases \p Old.
static Function &changeParameters(Function &Old, unsigned NumKept,
                                  ArrayRef<Type *> Added) {
  SmallVector<Type *> Types(
      Old.getFunctionType()->params().take_front(NumKept));
  append_range(Types, Added);
  Function &New =
      *Function::Create(FunctionType::get(Old.getReturnType(), Types, false),
                        Old.getLinkage(), "", Old.getParent());
  New.addFnAttrs(
      AttrBuilder(Old.getContext(), Old.getAttributes().getFnAttrs()));
  New.takeName(&Old);
  New.copyMetadata(&Old, 0);
  Old.clearMetadata();
  New.splice(New.begin(), &Old);
  for (unsigned Index = 0; Index < NumKept; ++Index)
    Old.getArg(Index)->replaceAllUsesWith(New.getArg(Index));
  Old.replaceAllUsesWith(&New);
  return New;
}

static bool isRecord(const Argument &Parameter) {
  return Parameter.getType()->isPointerTy() &&
         all_of(Parameter.users(), [](const User *Use) {
           auto *Field = dyn_cast<GetElementPtrInst>(Use);
           return Field && Field->getSourceElementType()->isStructTy();
         });
}

/// Replaces the last parameter of \p Outlined, which gets \p Record in \p Call,
/// with the record's fields, and appends their values to \p Arguments. Returns
/// the function that takes the place of \p Outlined.
static Function &unpackRecord(Function &Outlined, Value &Record, CallBase &Call,
                              SmallVectorImpl<Value *> &Arguments) {
  Argument &Parameter = *std::prev(Outlined.arg_end());
  if (!Outlined.hasOneUse() || !isRecord(Parameter))
    refuse(Call, "a construct whose body is called in an unknown way");
  SmallDenseMap<int64_t, StoreInst *> Fields = findFields(Record, Call);
  SmallVector<LoadInst *> Loads;
  SmallVector<Type *> Types;
  SmallVector<Instruction *> Addresses;
  for (User *Address : Parameter.users()) {
    int64_t Offset = 0;
    GetPointerBaseWithConstantOffset(Address, Offset, Call.getDataLayout());
    StoreInst *Store = Fields.lookup(Offset);
    auto *Load = Address->hasOneUse() ? dyn_cast<LoadInst>(Address->user_back())
                                      : nullptr;
    if (!Store || !Load ||
        Load->getType() != Store->getValueOperand()->getType())
      refuse(Call,
             "a construct whose body gets its variables in an unknown way");
    Addresses.push_back(cast<Instruction>(Address));
    Loads.push_back(Load);
    Types.push_back(Load->getType());
    Arguments.push_back(Store->getValueOperand());
  }
  unsigned NumKept = Parameter.getArgNo();
  Function &New = changeParameters(Outlined, NumKept, Types);
  for (auto [Load, Address, Field] :
       zip_equal(Loads, Addresses, drop_begin(New.args(), NumKept))) {
    Load->replaceAllUsesWith(&Field);
    Load->eraseFromParent();
    Address->eraseFromParent();
  }
  for (StoreInst *Store : make_second_range(Fields))
    Store->eraseFromParent();
  Outlined.eraseFromParent();
  return New;
}

void inlineOutlined(Function &Outlined, ArrayRef<Value *> Given,
                    CallBase &Place) {
  Function *Body = &Outlined;
  // A body that uses nothing of its surroundings has no record.
  SmallVector<Value *> Arguments(Given.take_front(Body->arg_size()));
  if (!Arguments.empty() && isRecord(*std::prev(Body->arg_end()))) {
    Value *Record = Arguments.pop_back_val();
    Body = &unpackRecord(*Body, *Record, Place, Arguments);
  }
  IRBuilder<> B(&Place);
  CallInst *Call = callRuntime(B, B.getVoidTy(), Body->getName(), Arguments);
  Place.eraseFromParent();
  InlineFunctionInfo Info;
  if (!InlineFunction(*Call, Info, /*MergeAttributes=*/false, nullptr,
                      /*InsertLifetime=*/false)
           .isSuccess())
    refuse(*Call, "a construct whose body cannot be inlined");
  Body->eraseFromParent();
}

void joinConstructs(Module &M) {
  SmallVector<Function *> Bodies;
  for (Function &F : M)
    if (auto *Call =
            F.hasOneUse() ? dyn_cast<CallBase>(F.user_back()) : nullptr;
        Call && Call->getCalledFunction() == &F && F.hasLocalLinkage() &&
        F.getName().contains("..omp_par"))
      Bodies.push_back(&F);
  for (Function *Body : Bodies) {
    auto &Call = *cast<CallBase>(Body->user_back());
    inlineOutlined(*Body, SmallVector<Value *>(Call.args()), Call);
  }
}

/// Gives \p Region a new array with the values \p Captures.
static void setCaptures(const ParallelTy &Region, ArrayRef<Value *> Captures) {
  IRBuilder<> B(Region.Call);
  for (auto [Offset, Old] : findFields(*Region.getCaptures(), *Region.Call))
    Old->eraseFromParent();
  Value *Array =
      createVariable(B, ArrayType::get(B.getPtrTy(), Captures.size()));
  for (auto [Index, Capture] : enumerate(Captures)) {
    if (!Capture->getType()->isPointerTy())
      refuse(*Region.Call, "a parallel region that gets a value directly");
    B.CreateStore(Capture, B.CreateConstGEP1_32(B.getPtrTy(), Array, Index));
  }
  Region.Call->setArgOperand(7, Array);
  Region.Call->setArgOperand(8, B.getInt64(Captures.size()));
}

static SmallVector<Value *> getCapturedValues(const ParallelTy &Region) {
  SmallDenseMap<int64_t, StoreInst *> Slots =
      findFields(*Region.getCaptures(), *Region.Call);
  SmallVector<Value *> Captures;
  for (unsigned Index = 0; Index < Region.getNumCaptures(); ++Index) {
    StoreInst *Store = Slots.lookup(Index * sizeof(void *));
    if (!Store)
      refuse(*Region.Call, "a parallel region that starts in an unknown way");
    Captures.push_back(Store->getValueOperand());
  }
  return Captures;
}

void unpackRegions(Module &M) {
  for (CallBase *Call : callsOf(M, DeviceParallel)) {
    ParallelTy Region{Call};
    SmallVector<Value *> Records = getCapturedValues(Region), Captures;
    if (!Records.empty())
      unpackRecord(Region.getOutlined(), *Records.back(), *Call, Captures);
    setCaptures(Region, Captures);
  }
}

Argument &addCapture(const ParallelTy &Region, Value &Address) {
  SmallVector<Value *> Captures = getCapturedValues(Region);
  Captures.push_back(&Address);
  setCaptures(Region, Captures);
  Function &Old = Region.getOutlined();
  Function &New = changeParameters(Old, Old.arg_size(), Address.getType());
  Old.eraseFromParent();
  return *std::prev(New.arg_end());
}

} // namespace backhaul::plugin::fortran
