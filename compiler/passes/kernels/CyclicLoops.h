//===- CyclicLoops.h - Loops that deal out single iterations ----*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_PASSES_KERNELS_CYCLICLOOPS_H
#define BACKHAUL_COMPILER_PASSES_KERNELS_CYCLICLOOPS_H

#include "compiler/passes/kernels/Survey.h"

namespace backhaul::plugin {

/// A rewritten loop starts with a call of this, whose arguments are its
/// LoopScopeTy and its number of iterations less one.
constexpr char LoopRankName[] = "__backhaul_loop_rank";
/// The call that follows it. Its argument is the scope.
constexpr char LoopSizeName[] = "__backhaul_loop_size";

/// A kernel whose fused loop has a lastprivate variable calls this.
constexpr char HasLastName[] = "__backhaul_has_last_iteration";

/// Whether \p Branch goes on in \p Loop if its condition holds, and else
/// leaves.
bool isTestOf(const llvm::BranchInst *Branch, const llvm::Loop &Loop);

/// Returns the rewritten loop that starts with \p Rank, once it is in SSA form.
llvm::Loop *findLoopOf(llvm::CallBase &Rank, const LoopsTy &Loops);

/// One of clang's worksharing or distribute loops, whose variables are still in
/// memory:
///
///   init(&Lower, &Upper, &Stride)
///   [for each chunk]                 // only with some schedules
///     for (Index = Lower; Index <= Upper; Index += 1 or Stride)
///       body
class ClangLoopTy {
public:
  /// \p Init is a call of a static or a dispatch `init` function.
  static std::optional<ClangLoopTy> match(llvm::CallBase &Init,
                                          const LoopsTy &Loops);

  /// Whether the schedule gives one iteration to each thread in turn.
  bool isCyclic() const;
  /// Whether it may do that if there are no more iterations than threads.
  bool isCyclicWhenShort() const;
  bool hasUnitStep() const;
  /// Whether the program asks which thread has the last iteration.
  bool needsLast() const;

  /// Makes this one loop that deals its iterations out in turn among the
  /// members of \p Scope. A counted loop costs a division, but can be unrolled.
  void makeCyclic(LoopScopeTy Scope, bool IsCounted);

  llvm::CallBase *Init;
  uint32_t Schedule;
  llvm::Loop *Body;
  llvm::AllocaInst *Index;
  /// The store that moves Index on.
  llvm::StoreInst *Step;
  llvm::Value *Lower;
  llvm::Value *Upper;

private:
  bool matchLoops(const LoopsTy &Loops);
  void removeChunkLoop();

  llvm::Value *IsLast;
  llvm::Value *Chunk;
  /// The store that gives Index its first value.
  llvm::StoreInst *Seed;
  /// The call that asks for the next chunk, in a loop that is not static.
  llvm::CallBase *Next;
  /// The loop over chunks and its test, if there is one.
  llvm::Loop *Chunks;
  llvm::BranchInst *ChunkTest;
};

/// Returns the loops of \p F that have the expected form.
llvm::SmallVector<ClangLoopTy, 2> findClangLoops(llvm::Function &F,
                                                 const LoopsTy &Loops);

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_PASSES_KERNELS_CYCLICLOOPS_H
