//===- KernelReach.cpp - Which memory a kernel can access -----------------===//
//
// The host may load and store while a chained kernel runs, so the kernel must
// not touch the host's memory. The runtime can check where a parameter points,
// but not a pointer that the kernel loads or computes from an integer: that may
// lead to pinned or managed memory, or on some machines to any host address.
//
//===----------------------------------------------------------------------===//

#include "compiler/passes/kernels/Chains.h"
#include "compiler/passes/kernels/Options.h"
#include "compiler/passes/runtime/Building.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/MemoryLocation.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace backhaul::plugin {

namespace {
/// Follows the accesses of one kernel, and of its callees, to their origins.
class ReachFinderTy {
public:
  explicit ReachFinderTy(const Function &Kernel) : Kernel(Kernel) {}

  /// Returns KernelReachTy::Parameters, or nothing if the kernel may do more
  /// than a KernelReachTy allows.
  std::optional<uint64_t> find() {
    Functions.insert(&Kernel);
    // The list grows while it is being read.
    for (size_t Next = 0; Next < Functions.size(); ++Next)
      for (const Instruction &I : instructions(*Functions[Next]))
        if (!noteInstruction(I))
          return std::nullopt;
    return Parameters;
  }

private:
  bool noteAccess(const Value &Pointer);
  bool noteCall(const CallBase &Call);
  bool noteInstruction(const Instruction &I);

  const Function &Kernel;
  SmallSetVector<const Function *, 8> Functions;
  uint64_t Parameters = 0;
};
} // namespace

/// On the CPU device, a variable that the image does not define may be one of a
/// library that the host uses too.
static bool isDeviceVariable(const Value &Origin) {
  const auto *Variable = dyn_cast<GlobalVariable>(&Origin);
  return Variable &&
         (!Variable->isDeclaration() ||
          Triple(Variable->getParent()->getTargetTriple()).isNVPTX());
}

bool ReachFinderTy::noteAccess(const Value &Pointer) {
  // NVPTX's other address spaces, such as shared memory, lie on the GPU.
  constexpr unsigned GlobalSpace = 1;
  if (!Pointer.getType()->isPointerTy())
    return false;
  if (Pointer.getType()->getPointerAddressSpace() > GlobalSpace)
    return true;
  return all_of(objectsBehind(&Pointer), [&](const Value *Origin) {
    const auto *Parameter = dyn_cast<Argument>(Origin);
    if (!Parameter)
      return isa<AllocaInst, ConstantPointerNull, UndefValue>(Origin) ||
             isDeviceVariable(*Origin);
    // What a callee is given has been noted at its call.
    if (Parameter->getParent() != &Kernel)
      return true;
    if (Parameter->getArgNo() >= KernelReachTy::MaxParameters)
      return false;
    Parameters |= uint64_t{1} << Parameter->getArgNo();
    return true;
  });
}

bool ReachFinderTy::noteCall(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  bool IsIntrinsic = Callee && Callee->isIntrinsic();
  if (IsIntrinsic && Call.doesNotAccessMemory())
    return true;
  // Assembly and the hardware's intrinsics may take an address as an integer.
  if ((Call.isInlineAsm() || (IsIntrinsic && Callee->isTargetIntrinsic())) &&
      any_of(Call.args(),
             [](Value *V) { return V->getType()->isIntegerTy(64); }))
    return false;
  if (!IsIntrinsic && !Call.isInlineAsm()) {
    if (!Callee || Callee->isDeclaration() || Callee->isInterposable())
      return false;
    Functions.insert(Callee);
  }
  return all_of(Call.args(), [&](const Value *Operand) {
    return !Operand->getType()->isPtrOrPtrVectorTy() || noteAccess(*Operand);
  });
}

bool ReachFinderTy::noteInstruction(const Instruction &I) {
  if (const auto *Call = dyn_cast<CallBase>(&I))
    return noteCall(*Call);
  if (!I.mayReadOrWriteMemory() || isa<FenceInst>(I))
    return true;
  std::optional<MemoryLocation> Location = MemoryLocation::getOrNone(&I);
  return Location && !isa<VAArgInst>(I) && noteAccess(*Location->Ptr);
}

bool describeKernelReach(Module &M) {
  if (!OptimizeKernels || !M.getModuleFlag("openmp-device"))
    return false;
  bool IsChanged = false;
  for (Function &F : M) {
    std::string Name = (F.getName() + ReachSuffix).str();
    if (!F.getName().starts_with("__omp_offloading_") || F.isDeclaration() ||
        F.hasLocalLinkage() || M.getNamedGlobal(Name))
      continue;
    if (std::optional<uint64_t> Parameters = ReachFinderTy(F).find()) {
      const uint64_t Words[] = {ChainVersion, *Parameters};
      createHostConstant(M, Name,
                         ConstantDataArray::get(M.getContext(), Words));
      IsChanged = true;
    }
  }
  return IsChanged;
}

} // namespace backhaul::plugin
