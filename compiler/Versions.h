//===- Versions.h - Where LLVM's releases differ -----------------*- C++
//-*-===//
//
// The plugin is compiled once for each release, and uses these shims wherever
// the releases' APIs differ. The first section documents them.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMPILER_VERSIONS_H
#define BACKHAUL_COMPILER_VERSIONS_H

#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Frontend/Offloading/Utility.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

namespace backhaul::plugin {
/// LLVM's default would count an array with a hundred accesses as captured.
constexpr unsigned MaxUsesToExplore = 1 << 16;
} // namespace backhaul::plugin

#if LLVM_VERSION_MAJOR == 19

#include "llvm/Passes/PassPlugin.h"

namespace backhaul::plugin {

/// The section in which the host linker collects offload entries.
constexpr char EntrySection[] = "omp_offloading_entries";
/// The device runtime's function that starts a parallel region.
constexpr char DeviceParallel[] = "__kmpc_parallel_51";
/// Whether the NVPTX back end sometimes emits the kernels that run global
/// constructors and destructors as plain functions.
constexpr bool LosesConstructorKernels = true;

/// Returns the initializer of an OpenMP offload entry.
inline llvm::Constant *offloadEntry(llvm::Module &M, llvm::Constant *Address,
                                    llvm::StringRef Name, uint64_t Size,
                                    uint32_t Flags, uint32_t Data) {
  return llvm::offloading::getOffloadingEntryInitializer(M, Address, Name, Size,
                                                         Flags, Data)
      .first;
}

inline llvm::Attribute noCapture(llvm::LLVMContext &Context) {
  return llvm::Attribute::get(Context, llvm::Attribute::NoCapture);
}

/// Removes the bound on a kernel's threads from its PTX.
inline void removeThreadLimit(llvm::Function &Kernel) {
  llvm::NamedMDNode &Annotations =
      *Kernel.getParent()->getOrInsertNamedMetadata("nvvm.annotations");
  auto Old = llvm::to_vector(Annotations.operands());
  Annotations.clearOperands();
  for (llvm::MDNode *Node : Old)
    if (llvm::mdconst::dyn_extract_or_null<llvm::Function>(
            Node->getOperand(0)) != &Kernel ||
        !Node->getOperand(1).equalsStr("maxntidx"))
      Annotations.addOperand(Node);
}

inline bool mayBeCaptured(const llvm::Value &Pointer) {
  return llvm::PointerMayBeCaptured(&Pointer, /*ReturnCaptures=*/true,
                                    /*StoreCaptures=*/true, MaxUsesToExplore);
}

/// Whether \p Pointer may be captured before or by \p User.
inline bool mayBeCapturedBy(const llvm::Value &Pointer,
                            const llvm::Instruction &User,
                            const llvm::DominatorTree &Dominators) {
  return llvm::PointerMayBeCapturedBefore(&Pointer, /*ReturnCaptures=*/true,
                                          /*StoreCaptures=*/true, &User,
                                          &Dominators, /*IncludeI=*/true);
}

/// Returns the insertion point in the type that
/// SplitBlockAndInsertSimpleForLoop takes.
inline auto insertPointOf(llvm::IRBuilder<> &B) { return &*B.GetInsertPoint(); }

/// Calls ASTContext::getVariableArrayType for a type without a source location.
auto variableArrayType(auto &Context, auto... Arguments) {
  return Context.getVariableArrayType(Arguments..., /*Brackets=*/{});
}

/// Creates a `to` or `from` clause without an iterator.
template <typename ClauseTy>
ClauseTy *createMotionClause(auto &Context, auto Locations, auto Items,
                             auto Roots, auto Components, auto Mappers,
                             auto... Modifiers) {
  return ClauseTy::Create(Context, Locations, Items, Roots, Components, Mappers,
                          Modifiers..., /*UDMQualifierLoc=*/{},
                          /*MapperId=*/{});
}

bool hasIterator(const auto & /*MotionClause*/) { return false; }

} // namespace backhaul::plugin

#elif LLVM_VERSION_MAJOR == 22

#include "llvm/Plugins/PassPlugin.h"

namespace backhaul::plugin {

constexpr char EntrySection[] = "llvm_offload_entries";
constexpr char DeviceParallel[] = "__kmpc_parallel_60";
constexpr bool LosesConstructorKernels = false;

inline llvm::Constant *offloadEntry(llvm::Module &M, llvm::Constant *Address,
                                    llvm::StringRef Name, uint64_t Size,
                                    uint32_t Flags, uint32_t Data) {
  return llvm::offloading::getOffloadingEntryInitializer(
             M, llvm::object::OFK_OpenMP, Address, Name, Size, Flags, Data,
             /*AuxAddr=*/nullptr)
      .first;
}

inline llvm::Attribute noCapture(llvm::LLVMContext &Context) {
  return llvm::Attribute::getWithCaptureInfo(Context,
                                             llvm::CaptureInfo::none());
}

inline void removeThreadLimit(llvm::Function &Kernel) {
  Kernel.removeFnAttr("nvvm.maxntid");
}

inline bool mayBeCaptured(const llvm::Value &Pointer) {
  return llvm::PointerMayBeCaptured(&Pointer, /*ReturnCaptures=*/true,
                                    MaxUsesToExplore);
}

inline bool mayBeCapturedBy(const llvm::Value &Pointer,
                            const llvm::Instruction &User,
                            const llvm::DominatorTree &Dominators) {
  return llvm::PointerMayBeCapturedBefore(&Pointer, /*ReturnCaptures=*/true,
                                          &User, &Dominators,
                                          /*IncludeI=*/true);
}

inline auto insertPointOf(llvm::IRBuilder<> &B) { return B.GetInsertPoint(); }

auto variableArrayType(auto &Context, auto... Arguments) {
  return Context.getVariableArrayType(Arguments...);
}

template <typename ClauseTy>
ClauseTy *createMotionClause(auto &Context, auto Locations, auto Items,
                             auto Roots, auto Components, auto Mappers,
                             auto... Modifiers) {
  return ClauseTy::Create(Context, Locations, Items, Roots, Components, Mappers,
                          /*IteratorModifier=*/nullptr, Modifiers...,
                          /*UDMQualifierLoc=*/{}, /*MapperId=*/{});
}

bool hasIterator(const auto &MotionClause) {
  return MotionClause.getIteratorModifier();
}

} // namespace backhaul::plugin

#else
#error "add the shims for this release of LLVM"
#endif

#endif // BACKHAUL_COMPILER_VERSIONS_H
