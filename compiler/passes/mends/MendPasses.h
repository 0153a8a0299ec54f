//===- MendPasses.h - The mends' steps in LLVM's pipeline -------*- C++ -*-===//
//
// Each step returns whether it changed the module. Unless noted, the steps must
// run before any optimisation, while the runtime calls are still as the
// compiler emitted them.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMPILER_PASSES_MENDS_MENDPASSES_H
#define BACKHAUL_COMPILER_PASSES_MENDS_MENDPASSES_H

#include "compiler/passes/Passes.h"

#include "llvm/Frontend/OpenMP/OMPConstants.h"

namespace backhaul::plugin {

/// Reports each RefusalMarker as an error.
bool reportRefusals(llvm::Module &M);

/// Gives each strided section of a StridedMarker a mapper that lists its
/// contiguous runs.
bool expandStridedItems(llvm::Module &M);

/// Makes the kernel launch of each CopiesMarker use its task's copies of
/// firstprivate variables.
bool passTaskCopies(llvm::Module &M);

/// Makes -1 in a `device` clause mean the host, and ends each `target data` on
/// the device where it began. Must run after the two steps above.
bool mendDeviceNumbers(llvm::Module &M);

/// Registers the declare-target variables that are static or have hidden
/// visibility, if the module has a UnitMarker.
bool registerStaticVariables(llvm::Module &M);

/// Copies each `long double` as an integer, because the NVPTX back end copies
/// only four bytes of one. A target region may hold such a value for a reverse
/// region.
bool copyLongDoublesWhole(llvm::Module &M);

/// Turns each long memmove into loops. The NVPTX back end silently drops one
/// whose two pointers it finds to be in different address spaces.
bool expandMemoryMoves(llvm::Module &M);

/// Creates the kernels that run global constructors and destructors. LLVM 19's
/// back end would create them, but sometimes emits one as a plain function: it
/// caches by address which functions are kernels, and keeps the entries of
/// deleted functions. This step runs last.
bool createConstructorKernels(llvm::Module &M);

using MapFlags = llvm::omp::OpenMPOffloadMappingFlags;

/// The top bits of an item's type hold one more than the index of the item that
/// it is a member of.
constexpr unsigned MemberOfShift = 48;

inline bool hasFlag(uint64_t Type, MapFlags Flag) {
  return Type & static_cast<uint64_t>(Flag);
}

/// Returns the map types in \p Array, the constant that a construct passes to
/// the runtime.
inline llvm::SmallVector<uint64_t> readMapTypes(llvm::Value *Array) {
  auto *Types = cast<llvm::ConstantDataArray>(
      cast<llvm::GlobalVariable>(Array->stripPointerCasts())->getInitializer());
  llvm::SmallVector<uint64_t> Result;
  for (unsigned I = 0; I < Types->getNumElements(); ++I)
    Result.push_back(Types->getElementAsInteger(I));
  return Result;
}

/// The address of an element of one of the arrays that a construct passes to
/// the runtime. All of them have 64-bit elements.
inline llvm::Value *elementOf(llvm::IRBuilder<> &B, llvm::Value *Array,
                              uint64_t Index) {
  return B.CreateConstGEP1_64(B.getInt64Ty(), Array, Index);
}

inline llvm::AllocaInst *allocateInFrame(llvm::Function &F, llvm::Type *Type) {
  return llvm::IRBuilder<>(&F.getEntryBlock().front()).CreateAlloca(Type);
}

/// Calls \p Mend for each runtime call whose device number comes from
/// \p Marker, passing the call and the marker's other operands. Then removes
/// the markers.
inline bool forEachHookedCall(
    llvm::Module &M, llvm::StringRef Marker,
    llvm::function_ref<void(llvm::CallBase &, llvm::ArrayRef<llvm::Value *>)>
        Mend) {
  llvm::SmallVector<llvm::CallBase *> Hooks = callsOf(M, Marker);
  for (llvm::CallBase *Hook : Hooks) {
    // Skip calls of libomp, for which clang evaluates the number once more when
    // it creates a task.
    for (llvm::User *User : llvm::to_vector(Hook->users()))
      if (auto *Call = dyn_cast<llvm::CallBase>(User);
          Call && Call->getCalledOperand()->getName().starts_with("__tgt_"))
        Mend(*Call,
             llvm::SmallVector<llvm::Value *>(llvm::drop_begin(Hook->args())));
    Hook->replaceAllUsesWith(Hook->getArgOperand(0));
    Hook->eraseFromParent();
  }
  return !Hooks.empty();
}

inline uint64_t numberIn(llvm::Value *Constant) {
  return cast<llvm::ConstantInt>(Constant)->getZExtValue();
}

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_PASSES_MENDS_MENDPASSES_H
