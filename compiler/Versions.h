//===- Versions.h - Where LLVM's releases differ ----------------*- C++ -*-===//
//
// The plugin is compiled once for each release, and uses these shims wherever
// the releases' APIs differ.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMPILER_VERSIONS_H
#define BACKHAUL_COMPILER_VERSIONS_H

#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Frontend/Offloading/Utility.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

namespace backhaul::plugin {

/// The section in which the host linker collects offload entries.
constexpr const char *EntrySection = LLVM_VERSION_MAJOR >= 21
                                         ? "llvm_offload_entries"
                                         : "omp_offloading_entries";
/// The device runtime's function that starts a parallel region.
constexpr const char *DeviceParallel =
    LLVM_VERSION_MAJOR >= 22 ? "__kmpc_parallel_60" : "__kmpc_parallel_51";
/// Whether the NVPTX back end sometimes emits the kernels that run global
/// constructors and destructors as plain functions.
constexpr bool LosesConstructorKernels = LLVM_VERSION_MAJOR == 19;

/// Returns the initializer of an OpenMP offload entry.
inline llvm::Constant *offloadEntry(llvm::Module &M, llvm::Constant *Address,
                                    llvm::StringRef Name, uint64_t Size,
                                    uint32_t Flags, uint32_t Data) {
#if LLVM_VERSION_MAJOR >= 20
  return llvm::offloading::getOffloadingEntryInitializer(
             M, llvm::object::OFK_OpenMP, Address, Name, Size, Flags, Data,
             /*AuxAddr=*/nullptr)
      .first;
#else
  return llvm::offloading::getOffloadingEntryInitializer(M, Address, Name, Size,
                                                         Flags, Data)
      .first;
#endif
}

/// Removes the bound on a kernel's threads from its PTX.
inline void removeThreadLimit(llvm::Function &Kernel) {
#if LLVM_VERSION_MAJOR >= 21
  Kernel.removeFnAttr("nvvm.maxntid");
#else
  llvm::NamedMDNode &Annotations =
      *Kernel.getParent()->getOrInsertNamedMetadata("nvvm.annotations");
  auto Old = llvm::to_vector(Annotations.operands());
  Annotations.clearOperands();
  for (llvm::MDNode *Node : Old)
    if (llvm::mdconst::dyn_extract_or_null<llvm::Function>(
            Node->getOperand(0)) != &Kernel ||
        !Node->getOperand(1).equalsStr("maxntidx"))
      Annotations.addOperand(Node);
#endif
}

inline llvm::Attribute noCapture(llvm::LLVMContext &Context) {
#if LLVM_VERSION_MAJOR >= 21
  return llvm::Attribute::getWithCaptureInfo(Context,
                                             llvm::CaptureInfo::none());
#else
  return llvm::Attribute::get(Context, llvm::Attribute::NoCapture);
#endif
}

// These arguments make a capture of returning a pointer, and of storing it.
// Since LLVM 21, a store always is one.
#if LLVM_VERSION_MAJOR >= 21
#define BACKHAUL_ALL_CAPTURES true
#else
#define BACKHAUL_ALL_CAPTURES true, true
#endif

inline bool mayBeCaptured(const llvm::Value &Pointer) {
  // LLVM's default would count an array with a hundred accesses as captured.
  constexpr unsigned MaxUsesToExplore = 1 << 16;
  return llvm::PointerMayBeCaptured(&Pointer, BACKHAUL_ALL_CAPTURES,
                                    MaxUsesToExplore);
}

/// Whether \p Pointer may be captured before or by \p User.
inline bool mayBeCapturedBy(const llvm::Value &Pointer,
                            const llvm::Instruction &User,
                            const llvm::DominatorTree &Dominators) {
  return llvm::PointerMayBeCapturedBefore(&Pointer, BACKHAUL_ALL_CAPTURES,
                                          &User, &Dominators,
                                          /*IncludeI=*/true);
}

#undef BACKHAUL_ALL_CAPTURES

/// Returns the insertion point in the type that
/// SplitBlockAndInsertSimpleForLoop takes.
inline auto insertPointOf(llvm::IRBuilder<> &B) {
#if LLVM_VERSION_MAJOR >= 20
  return B.GetInsertPoint();
#else
  return &*B.GetInsertPoint();
#endif
}

/// Calls ASTContext::getVariableArrayType for a type without a source location.
auto variableArrayType(auto &Context, auto... Arguments) {
  if constexpr (LLVM_VERSION_MAJOR >= 21)
    return Context.getVariableArrayType(Arguments...);
  else
    return Context.getVariableArrayType(Arguments..., /*Brackets=*/{});
}

/// Whether a `to` or `from` clause can have an iterator.
constexpr bool MotionsHaveIterators = LLVM_VERSION_MAJOR >= 22;

/// Creates a `to` or `from` clause without an iterator.
template <typename ClauseTy>
ClauseTy *createMotionClause(auto &Context, auto Locations, auto Items,
                             auto Roots, auto Components, auto Mappers,
                             auto... Modifiers) {
  auto Create = [&](auto... Iterator) {
    return ClauseTy::Create(Context, Locations, Items, Roots, Components,
                            Mappers, Iterator..., Modifiers...,
                            /*UDMQualifierLoc=*/{}, /*MapperId=*/{});
  };
  if constexpr (MotionsHaveIterators)
    return Create(nullptr);
  else
    return Create();
}

bool hasIterator(const auto &MotionClause) {
  if constexpr (MotionsHaveIterators)
    return MotionClause.getIteratorModifier();
  else
    return false;
}

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_VERSIONS_H
