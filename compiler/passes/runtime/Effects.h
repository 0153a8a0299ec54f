//===- Effects.h - What a function may do, with its callees -----*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_PASSES_RUNTIME_EFFECTS_H
#define BACKHAUL_COMPILER_PASSES_RUNTIME_EFFECTS_H

#include "compiler/passes/runtime/Building.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SetVector.h"

namespace backhaul::plugin {

enum EffectTy : uint8_t {
  /// Calls code that is not in the module, or through a pointer. Such a
  /// function has all the other effects too.
  CallsUnknown = 1,
  ReadsThreadState = 2,
  UsesTeamCounters = 4,
  /// May wake the workers of a generic kernel.
  Forks = 8,
  /// Has a barrier, a fence or an atomic access. Without one, a conforming
  /// program cannot pass an address to another thread.
  Synchronizes = 16,
  ObservesGeometry = 32,
  UsesHeap = 64,
  AllEffects = 127,
};

/// The runtime's functions that bindKernels() may remove. They have no effects,
/// or they would keep themselves alive.
constexpr char ServeName[] = "__backhaul_serve_regions";
constexpr char DismissName[] = "__backhaul_dismiss_workers";
constexpr char ResetName[] = "__backhaul_reset_counters";

/// Whether \p F belongs to the driver or to Backhaul, and so calls nothing of
/// the program's.
bool isSystemFunction(const llvm::Function &F);

/// Whether \p F, which is not a kernel, may be called from another module or
/// through a pointer of the program's.
inline bool hasUnknownCallers(const llvm::Function &F) {
  return !F.hasLocalLinkage() ||
         (F.hasAddressTaken() && !F.hasFnAttribute(RegionAttribute));
}

/// Returns \p Roots and all functions that they reach through direct calls.
llvm::SetVector<llvm::Function *>
findCallees(llvm::ArrayRef<llvm::Function *> Roots);

/// The effects of all functions of a module that has the runtime linked in.
class EffectsTy {
public:
  /// \p OfUnknown is what unknown code is assumed to do.
  explicit EffectsTy(llvm::Module &M, uint8_t OfUnknown = AllEffects);

  bool has(const llvm::Function &F, EffectTy Effect) const {
    return Effects.lookup(&F) & Effect;
  }

  /// Whether the functions that \p F calls have the effect, as opposed to its
  /// own instructions.
  bool hasInCallee(const llvm::Function &F, EffectTy Effect) const;

private:
  void add(const llvm::Function &F, uint8_t New);
  void addForUsers(const llvm::Value *Global, EffectTy Effect);

  llvm::DenseMap<const llvm::Function *, uint8_t> Effects;
};

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_PASSES_RUNTIME_EFFECTS_H
