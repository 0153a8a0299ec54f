//===- MendPasses.h - The mends' steps in LLVM's pipeline -------*- C++ -*-===//
//
// Each returns whether it changed the module. Unless noted, they must run
// before anything is optimised, while the calls of the runtime are as the
// compiler made them.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMPILER_PASSES_MENDS_MENDPASSES_H
#define BACKHAUL_COMPILER_PASSES_MENDS_MENDPASSES_H

#include "compiler/passes/Passes.h"

#include "llvm/Frontend/OpenMP/OMPConstants.h"

namespace backhaul::plugin {

/// Reports each RefusalMarker as an error.
bool reportRefusals(llvm::Module &M);

/// Gives each section of a StridedMarker a mapper that lists its runs.
bool expandStridedItems(llvm::Module &M);

/// Puts the addresses of each CopiesMarker among its kernel's items.
bool passTaskCopies(llvm::Module &M);

/// Makes -1 in a `device` clause the host, and ends each `target data` on the
/// device where it began. Must run after the two steps above.
bool mendDeviceNumbers(llvm::Module &M);

/// Registers the static and hidden declare-target variables of a module that
/// has a UnitMarker.
bool registerStaticVariables(llvm::Module &M);

/// NVPTX copies only four bytes of a `long double`, which a target region may
/// hold for a reverse region. This copies integers instead.
bool copyLongDoublesWhole(llvm::Module &M);

/// LLVM 19's back end makes the kernels that run constructors and destructors,
/// but now and then emits one as a plain function: it caches what is a kernel
/// by addresses that deleted functions had. This step, which runs last, makes
/// them in its place.
bool createConstructorKernels(llvm::Module &M);

using MapFlags = llvm::omp::OpenMPOffloadMappingFlags;

/// The top bits of an item's type hold one more than the index of the item that
/// it is a member of.
constexpr unsigned MemberOfShift = 48;

inline bool hasFlag(uint64_t Type, MapFlags Flag) {
  return Type & static_cast<uint64_t>(Flag);
}

/// \p Array is the constant that a construct passes to the runtime.
inline llvm::SmallVector<uint64_t> readMapTypes(llvm::Value *Array) {
  auto *Types = cast<llvm::ConstantDataArray>(
      cast<llvm::GlobalVariable>(Array->stripPointerCasts())->getInitializer());
  llvm::SmallVector<uint64_t> Result;
  for (unsigned I = 0; I < Types->getNumElements(); ++I)
    Result.push_back(Types->getElementAsInteger(I));
  return Result;
}

/// Each of a construct's arrays has elements of 64 bits.
inline llvm::Value *elementOf(llvm::IRBuilder<> &B, llvm::Value *Array,
                              uint64_t Index) {
  return B.CreateConstGEP1_64(B.getInt64Ty(), Array, Index);
}

inline llvm::AllocaInst *allocateInFrame(llvm::Function &F, llvm::Type *Type) {
  return llvm::IRBuilder<>(&F.getEntryBlock().front()).CreateAlloca(Type);
}

/// Passes \p Mend each call of the runtime whose device number comes from
/// \p Marker, and the marker's other operands. Then removes the markers.
inline bool forEachHookedCall(
    llvm::Module &M, llvm::StringRef Marker,
    llvm::function_ref<void(llvm::CallBase &, llvm::ArrayRef<llvm::Value *>)>
        Mend) {
  llvm::SmallVector<llvm::CallBase *> Hooks = callsOf(M, Marker);
  for (llvm::CallBase *Hook : Hooks) {
    // Clang evaluates the number once more, for libomp, when it creates a task.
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
