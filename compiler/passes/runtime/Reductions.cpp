//===- Reductions.cpp - Lower reductions ----------------------------------===//
//
// Clang's callbacks move a reduction's values four bytes at a time, between
// barriers. The runtime gets whole records and one function that combines them.
//
//===----------------------------------------------------------------------===//

#include "compiler/passes/runtime/ClangCalls.h"
#include "compiler/passes/runtime/RuntimePasses.h"

using namespace llvm;

namespace backhaul::plugin {

namespace {

/// A copy of all items of a reduction, which the runtime moves as words.
class RecordTy {
public:
  explicit RecordTy(const ReductionTy &Reduction)
      : Layout(Reduction.Call->getDataLayout()),
        Items(StructType::get(Reduction.Call->getContext(),
                              Reduction.getItemTypes())) {}

  uint64_t getNumWords() const {
    return divideCeil(Layout.getTypeAllocSize(Items), sizeof(uint32_t));
  }

  AllocaInst *create(IRBuilder<> &B) const {
    AllocaInst *Record =
        createVariable(B, ArrayType::get(B.getInt32Ty(), getNumWords()));
    Record->setAlignment(
        std::max(Layout.getABITypeAlign(Items), Record->getAlign()));
    addTag(*Record, PrivateTag);
    return Record;
  }

  /// Copies between \p Record and the variables that \p List points to.
  void copy(IRBuilder<> &B, Value *Record, Value *List, bool IntoRecord) const {
    for (auto [Index, Item] : enumerate(Items->elements())) {
      Value *To = B.CreateLoad(B.getPtrTy(),
                               B.CreateConstGEP1_32(B.getPtrTy(), List, Index));
      Value *From = B.CreateStructGEP(Items, Record, Index);
      if (IntoRecord)
        std::swap(To, From);
      Align Alignment = Layout.getABITypeAlign(Item);
      B.CreateMemCpy(To, Alignment, From, Alignment,
                     Layout.getTypeAllocSize(Item));
    }
  }

  /// Returns `void (Into, From)`, which combines two records.
  Function &createCombiner(Function &ForLists) const {
    Function &F = createFunction(ForLists, "_records", 2);
    F.addFnAttr(Attribute::AlwaysInline);
    IRBuilder<> B(&F.front().back());
    SmallVector<Value *> Lists;
    for (Argument &Record : F.args()) {
      Lists.push_back(createVariable(
          B, ArrayType::get(B.getPtrTy(), Items->getNumElements())));
      for (unsigned Index = 0; Index < Items->getNumElements(); ++Index)
        B.CreateStore(B.CreateStructGEP(Items, &Record, Index),
                      B.CreateConstGEP1_32(B.getPtrTy(), Lists.back(), Index));
    }
    B.CreateCall(&ForLists, Lists);
    return F;
  }

private:
  const DataLayout &Layout;
  StructType *Items;
};

} // namespace

static void lowerReduction(const ReductionTy &Reduction) {
  RecordTy Record(Reduction);
  IRBuilder<> B(Reduction.Call);
  AllocaInst *Own = Record.create(B);
  // A word with undefined padding would be undefined as a whole.
  B.CreateMemSet(Own, B.getInt8(0), getSize(*Own), Own->getAlign());
  Record.copy(B, Own, Reduction.getList(), /*IntoRecord=*/true);
  StringRef Name = Reduction.IsAcrossTeams ? "__backhaul_reduce_across_teams"
                                           : "__backhaul_reduce_in_team";
  SmallVector<Value *> Arguments = {
      Own, Record.create(B), B.getInt32(Record.getNumWords()),
      &Record.createCombiner(Reduction.getCombiner()),
      B.getInt32(getCallFlags(*Reduction.Call))};
  Function *Kernel = Reduction.Call->getFunction();
  if (std::optional<ParallelTy> Region = ParallelTy::findStartOf(*Kernel);
      Region && Reduction.IsAcrossTeams) {
    Kernel = Region->Call->getFunction();
    Name = "__backhaul_reduce_across_regions";
    Arguments.push_back(
        Reduction.Call->getArgOperand(ReductionTy::LaunchOperand));
  }
  Value *HasResult = callRuntime(B, B.getInt1Ty(), Name, Arguments);
  createIf(B, HasResult, [&] {
    Record.copy(B, Own, Reduction.getList(), /*IntoRecord=*/false);
  });
  if (Reduction.IsAcrossTeams) {
    KernelDescriptorTy Descriptor = getDescriptor(*Kernel);
    Descriptor.ReductionRecordSize = getSize(*Own);
    setDescriptor(*Kernel, Descriptor);
  }
  eraseReduction(Reduction, B.CreateZExt(HasResult, B.getInt32Ty()));
}

bool lowerReductions(Module &M) {
  if (!usesRuntime(M))
    return false;
  SmallVector<ReductionTy, 4> Reductions;
  for (Function &F : M)
    append_range(Reductions, ReductionTy::findAll(F));
  for (const ReductionTy &Reduction : Reductions)
    lowerReduction(Reduction);
  for (CallBase *Call : callsOf(M, "__kmpc_reduction_get_fixed_buffer"))
    Call->eraseFromParent();
  return !Reductions.empty();
}

} // namespace backhaul::plugin
