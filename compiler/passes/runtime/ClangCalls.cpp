//===- ClangCalls.cpp - The calls that clang emits for a GPU --------------===//

#include "compiler/passes/runtime/ClangCalls.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Frontend/OpenMP/OMPDeviceConstants.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace backhaul::plugin {

template <typename CallTy> static SmallVector<CallTy, 4> matchAll(Function &F) {
  SmallVector<CallTy, 4> Found;
  for (Instruction &I : instructions(F))
    if (std::optional<CallTy> Call = CallTy::match(&I))
      Found.push_back(*Call);
  return Found;
}

SmallVector<KernelTy, 4> KernelTy::findAll(Module &M) {
  SmallVector<KernelTy, 4> Kernels;
  if (usesRuntime(M))
    for (CallBase *Init : callsOf(M, "__kmpc_target_init"))
      Kernels.push_back({Init});
  return Kernels;
}

static GlobalVariable &getEnvironment(const KernelTy &Kernel) {
  return *cast<GlobalVariable>(
      Kernel.Init->getArgOperand(0)->stripPointerCasts());
}

int64_t KernelTy::get(FieldTy Field) const {
  Constant *Configuration =
      getEnvironment(*this).getInitializer()->getAggregateElement(0U);
  return cast<ConstantInt>(Configuration->getAggregateElement(Field))
      ->getSExtValue();
}

void KernelTy::set(FieldTy Field, int64_t Value) const {
  GlobalVariable &Environment = getEnvironment(*this);
  Constant *Old = Environment.getInitializer();
  Type *FieldType =
      Old->getAggregateElement(0U)->getAggregateElement(Field)->getType();
  Environment.setInitializer(cast<Constant>(ConstantFolder().FoldInsertValue(
      Old, ConstantInt::getSigned(FieldType, Value), {0, Field})));
}

bool KernelTy::isGeneric() const {
  return get(Mode) == omp::OMP_TGT_EXEC_MODE_GENERIC;
}

void KernelTy::removeThreadLimit() const {
  set(MaxThreads, MaxBlockSize);
  plugin::removeThreadLimit(getFunction());
}

static constexpr unsigned NumDescriptorWords =
    sizeof(KernelDescriptorTy) / sizeof(uint32_t);
using DescriptorWordsTy = std::array<uint32_t, NumDescriptorWords>;

static GlobalVariable *findDescriptor(const Function &Kernel) {
  return Kernel.getParent()->getGlobalVariable(
      (Kernel.getName() + DescriptorSuffix).str());
}

KernelDescriptorTy getDescriptor(const Function &Kernel) {
  DescriptorWordsTy Words = {DescriptorVersion};
  if (GlobalVariable *Global = findDescriptor(Kernel))
    for (auto [Index, Word] : enumerate(Words))
      Word = cast<ConstantDataArray>(Global->getInitializer())
                 ->getElementAsInteger(Index);
  return std::bit_cast<KernelDescriptorTy>(Words);
}

void setDescriptor(Function &Kernel, KernelDescriptorTy Descriptor) {
  auto Words = std::bit_cast<DescriptorWordsTy>(Descriptor);
  Constant *Value = ConstantDataArray::get(Kernel.getContext(), Words);
  if (GlobalVariable *Global = findDescriptor(Kernel))
    Global->setInitializer(Value);
  else
    createHostConstant(*Kernel.getParent(), Kernel.getName() + DescriptorSuffix,
                       Value);
}

SmallVector<ParallelTy, 4> ParallelTy::findAll(Function &F) {
  return matchAll<ParallelTy>(F);
}

bool ParallelTy::distributes() const {
  return any_of(StaticLoopTy::findAll(getOutlined()),
                std::mem_fn(&StaticLoopTy::isDistribute));
}

bool ParallelTy::takesAllThreads() const {
  using namespace PatternMatch;
  return PatternMatch::match(getCondition(), m_One()) &&
         PatternMatch::match(getNumThreads(), m_AllOnes());
}

static constexpr char FlagsAttribute[] = "backhaul-flags";

uint32_t getCallFlags(const CallBase &Call) {
  uint32_t Flags = 0;
  if (Call.hasFnAttr(FlagsAttribute))
    Call.getFnAttr(FlagsAttribute).getValueAsString().getAsInteger(10, Flags);
  return Flags;
}

void addCallFlags(CallBase &Call, uint32_t Flags) {
  Call.addFnAttr(Attribute::get(Call.getContext(), FlagsAttribute,
                                std::to_string(Flags | getCallFlags(Call))));
}

Argument *findCapturingParameter(StoreInst &Store) {
  int64_t Offset = 0;
  Value *Array = GetPointerBaseWithConstantOffset(
      Store.getPointerOperand(), Offset, Store.getDataLayout());
  if (isa<AllocaInst>(Array))
    for (User *Use : Array->users())
      if (std::optional<ParallelTy> Region = ParallelTy::match(Use))
        return Region->getOutlined().getArg(ParallelTy::FirstCapture +
                                            Offset / sizeof(void *));
  return nullptr;
}

std::optional<ReductionTy> ReductionTy::match(Value *V) {
  StringRef Name = getCalleeName(V);
  bool IsAcrossTeams = Name == "__kmpc_nvptx_teams_reduce_nowait_v2";
  if (!IsAcrossTeams && Name != "__kmpc_nvptx_parallel_reduce_nowait_v2")
    return std::nullopt;
  ReductionTy Reduction;
  Reduction.Call = cast<CallBase>(V);
  Reduction.IsAcrossTeams = IsAcrossTeams;
  return Reduction;
}

SmallVector<ReductionTy, 4> ReductionTy::findAll(Function &F) {
  return matchAll<ReductionTy>(F);
}

/// Clang's function for shuffles makes a list of temporaries, one for each
/// item.
SmallVector<Type *> ReductionTy::getItemTypes() const {
  SmallVector<Type *> Types;
  for (StoreInst *Store : plugin::findAll<StoreInst>(getShuffle()))
    if (auto *Item = dyn_cast<AllocaInst>(Store->getValueOperand()))
      Types.push_back(Item->getAllocatedType());
  return Types;
}

Function &ReductionTy::getCombiner() const {
  for (CallBase *Inner : plugin::findAll<CallBase>(getShuffle()))
    if (!Inner->getCalledFunction()->isDeclaration())
      return *Inner->getCalledFunction();
  report_fatal_error("a reduction has no combiner");
}

BranchInst &ReductionTy::getBranch() const {
  return *cast<BranchInst>(Call->user_back()->user_back());
}

SmallPtrSet<BasicBlock *, 4> ReductionTy::getFinalBlocks() const {
  SmallPtrSet<BasicBlock *, 4> Blocks;
  for (SmallVector<BasicBlock *> Work = {getBranch().getSuccessor(0)};
       !Work.empty();)
    if (BasicBlock *Block = Work.pop_back_val();
        Block != getBranch().getSuccessor(1) && Blocks.insert(Block).second)
      append_range(Work, successors(Block));
  return Blocks;
}

bool isStoreIntoReductionList(StoreInst &Store) {
  Value *List = getUnderlyingObject(Store.getPointerOperand());
  return isa<AllocaInst>(List) && any_of(List->users(), [](User *Use) {
           return ReductionTy::match(Use).has_value();
         });
}

void eraseReduction(const ReductionTy &Reduction, Value *Result) {
  SmallVector<Value *> Arguments(Reduction.Call->args());
  replaceCall(*Reduction.Call, Result);
  for (Value *Argument : Arguments)
    if (auto *Callback = dyn_cast<Function>(Argument);
        Callback && Callback->use_empty())
      Callback->eraseFromParent();
}

std::optional<StaticLoopTy> StaticLoopTy::match(Value *V) {
  StringRef Name = getCalleeName(V);
  if (!Name.starts_with("__kmpc_for_static_init_") &&
      !Name.starts_with("__kmpc_distribute_static_init_"))
    return std::nullopt;
  return StaticLoopTy{cast<CallBase>(V)};
}

SmallVector<StaticLoopTy, 4> StaticLoopTy::findAll(Function &F) {
  return matchAll<StaticLoopTy>(F);
}

uint32_t StaticLoopTy::getSchedule() const {
  return withoutModifiers(
      cast<ConstantInt>(Call->getArgOperand(2))->getZExtValue());
}

} // namespace backhaul::plugin
