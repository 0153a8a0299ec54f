//===- ClangCalls.h - The calls that clang emits for a GPU ------*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_PASSES_RUNTIME_CLANGCALLS_H
#define BACKHAUL_COMPILER_PASSES_RUNTIME_CLANGCALLS_H

#include "abi/KernelDescriptor.h"
#include "compiler/passes/runtime/Building.h"

#include "llvm/ADT/SetOperations.h"

namespace backhaul::plugin {

/// A kernel that is not bare, before lowerKernels().
class KernelTy {
public:
  /// The members of KernelConfigurationTy.
  enum FieldTy : uint8_t {
    Mode = 2,
    MinThreads,
    MaxThreads,
    MinTeams,
    MaxTeams
  };

  static llvm::SmallVector<KernelTy, 4> findAll(llvm::Module &M);

  llvm::Function &getFunction() const { return *Init->getFunction(); }
  int64_t get(FieldTy Field) const;
  void set(FieldTy Field, int64_t Value) const;
  bool isGeneric() const;
  /// Lets the host choose any block size.
  void removeThreadLimit() const;

  /// The call of __kmpc_target_init.
  llvm::CallBase *Init;
};

KernelDescriptorTy getDescriptor(const llvm::Function &Kernel);
void setDescriptor(llvm::Function &Kernel, KernelDescriptorTy Descriptor);

/// Steps collect the RegionFlagTy or ReductionFlagTy of a call on it, until it
/// is lowered.
uint32_t getCallFlags(const llvm::CallBase &Call);
void addCallFlags(llvm::CallBase &Call, uint32_t Flags);

/// A call that starts a parallel region. Clang has moved the region's code into
/// a function, whose parameters after the first two are the captured values.
class ParallelTy {
public:
  static constexpr unsigned FirstCapture = 2;

  static std::optional<ParallelTy> match(llvm::Value *V) {
    if (getCalleeName(V) != DeviceParallel)
      return std::nullopt;
    return ParallelTy{cast<llvm::CallBase>(V)};
  }
  static llvm::SmallVector<ParallelTy, 4> findAll(llvm::Function &F);
  /// Returns the call that starts \p Outlined, if that is the code of one
  /// region.
  static std::optional<ParallelTy> findStartOf(llvm::Function &Outlined) {
    return Outlined.hasOneUse() ? match(Outlined.user_back()) : std::nullopt;
  }

  llvm::Value *getCondition() const { return Call->getArgOperand(2); }
  /// This is -1 without a num_threads clause.
  llvm::Value *getNumThreads() const { return Call->getArgOperand(3); }
  llvm::Function &getOutlined() const {
    return *cast<llvm::Function>(Call->getArgOperand(5));
  }
  /// The array of the captured values, each of which is cast to a pointer.
  llvm::Value *getCaptures() const { return Call->getArgOperand(7); }
  unsigned getNumCaptures() const {
    return getOutlined().arg_size() - FirstCapture;
  }

  /// Whether the region has a distribute loop, as flang's combined loops do.
  bool distributes() const;

  /// Whether the region has neither an `if` nor a num_threads clause.
  bool takesAllThreads() const;

  /// Returns the number of threads that the two clauses ask for, or -1.
  llvm::Value *createRequest(llvm::IRBuilder<> &B) const {
    return B.CreateSelect(B.CreateIsNull(getCondition()), B.getInt32(1),
                          getNumThreads());
  }

  llvm::CallBase *Call;
};

/// If \p Store fills a slot of a region's captures, returns the parameter that
/// receives the value.
llvm::Argument *findCapturingParameter(llvm::StoreInst &Store);

/// A call that reduces a list of the thread's private variables. Where it
/// returns 1, clang's code then adds those to the original variables.
class ReductionTy {
public:
  /// Flang may reduce across teams inside a parallel region. This operand of
  /// such a call is the launch's environment.
  static constexpr unsigned LaunchOperand = 1;

  static std::optional<ReductionTy> match(llvm::Value *V);
  static llvm::SmallVector<ReductionTy, 4> findAll(llvm::Function &F);

  llvm::Value *getList() const {
    return Call->getArgOperand(IsAcrossTeams ? 4 : 2);
  }
  llvm::SmallVector<llvm::Type *> getItemTypes() const;
  /// Returns `void (List, List)`, which adds the second list to the first.
  llvm::Function &getCombiner() const;
  /// The branch on the call's result. Its first successor does the adding, and
  /// ends in the second.
  llvm::BranchInst &getBranch() const;
  /// The blocks that do the adding.
  llvm::SmallPtrSet<llvm::BasicBlock *, 4> getFinalBlocks() const;

  llvm::CallBase *Call;
  bool IsAcrossTeams;

private:
  llvm::Function &getShuffle() const {
    return *cast<llvm::Function>(Call->getArgOperand(IsAcrossTeams ? 5 : 3));
  }
};

/// Returns the blocks that do the adding for any of \p Reductions.
inline llvm::SmallPtrSet<llvm::BasicBlock *, 4>
getFinalBlocks(llvm::ArrayRef<ReductionTy> Reductions) {
  llvm::SmallPtrSet<llvm::BasicBlock *, 4> Blocks;
  for (const ReductionTy &Reduction : Reductions)
    set_union(Blocks, Reduction.getFinalBlocks());
  return Blocks;
}

/// Whether \p Store puts an address into the list of a reduction.
bool isStoreIntoReductionList(llvm::StoreInst &Store);

/// Replaces the call with \p Result, and erases the callbacks that it was
/// given.
void eraseReduction(const ReductionTy &Reduction, llvm::Value *Result);

/// A call that divides a loop in advance. The bounds and the stride are passed
/// by address.
class StaticLoopTy {
public:
  static std::optional<StaticLoopTy> match(llvm::Value *V);
  static llvm::SmallVector<StaticLoopTy, 4> findAll(llvm::Function &F);

  /// The schedule without its modifiers.
  uint32_t getSchedule() const;
  llvm::Value *getIsLast() const { return Call->getArgOperand(3); }
  llvm::Value *getLower() const { return Call->getArgOperand(4); }
  llvm::Value *getUpper() const { return Call->getArgOperand(5); }
  llvm::Value *getStride() const { return Call->getArgOperand(6); }
  llvm::Value *getChunk() const { return Call->getArgOperand(8); }
  llvm::Type *getIndexType() const { return getChunk()->getType(); }
  bool isSigned() const { return !getCalleeName(Call).ends_with("u"); }
  bool isDistribute() const {
    return getCalleeName(Call).contains("distribute");
  }

  llvm::CallBase *Call;
};

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_PASSES_RUNTIME_CLANGCALLS_H
