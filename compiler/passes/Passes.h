//===- Passes.h - The plugin's steps in LLVM's pipeline ---------*- C++ -*-===//
//
// Each step returns whether it changed the module. None changes a module that
// does not use reverse offload. Passes.cpp gives the order of the steps.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMPILER_PASSES_PASSES_H
#define BACKHAUL_COMPILER_PASSES_PASSES_H

#include "compiler/Versions.h"
#include "reverse-offload/client/RegisterLimit.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

namespace backhaul::plugin {

/// Metadata on the temporaries that giveCallsStandIns() has just created. Each
/// is used by one call, and is live only from just before that call to just
/// after it.
constexpr char StandInTag[] = "backhaul.stand_in";

/// Turns each function with an EntryMarker into a RegionTy::Entry, and emits
/// its offload entry. Must run before anything is inlined.
bool createHostEntries(llvm::Module &M);

/// Tells OpenMPOpt what a CallMarker does and does not do.
bool describeDeviceCalls(llvm::Module &M);

/// Once OpenMPOpt has run, removes the `nocapture` attributes from
/// describeDeviceCalls that are not strictly true.
bool exposeDevicePointers(llvm::Module &M);

/// Makes each reverse call use temporary copies of the small local variables
/// that it passes, so that the originals can stay in registers.
bool giveCallsStandIns(llvm::Module &M);

/// Whether \p M is compiled to PTX 8.0 or later, which has bulk copies.
bool hasBulkCopyPTX(const llvm::Module &M);

/// Makes the kernels that may copy large items in a reverse call request
/// scratch memory.
bool markBorrowers(llvm::Module &M);

/// On NVPTX, moves CallMarkers into functions of their own, to save registers
/// in their callers.
bool outlineDeviceCalls(llvm::Module &M);

/// Turns each CallMarker into an array of items and a call of the client.
bool lowerDeviceCalls(llvm::Module &M);

/// Links in as much of the bitcode file \p Name as \p M refers to.
bool linkLibrary(llvm::Module &M, llvm::StringRef Name);

/// Links in as much of the device client as a device module refers to.
bool linkClient(llvm::Module &M);

/// Limits the registers of the current NVPTX function, which must never be
/// inlined. RegisterLimit.h says why.
inline void createRegisterLimit(llvm::IRBuilder<> &B) {
  B.CreateCall(llvm::InlineAsm::get(
      llvm::FunctionType::get(B.getVoidTy(), false), BACKHAUL_REGISTER_LIMIT,
      "", /*hasSideEffects=*/true));
}

/// Emits a call of the client's entry point. \p Arguments are the region's id,
/// its items and their number.
inline void callClient(llvm::IRBuilder<> &B,
                       llvm::ArrayRef<llvm::Value *> Arguments) {
  llvm::Module &M = *B.GetInsertBlock()->getModule();
  llvm::CallInst *Call = B.CreateCall(
      M.getOrInsertFunction("__backhaul_reverse_call", B.getVoidTy(),
                            B.getInt64Ty(), B.getPtrTy(), B.getInt64Ty()),
      Arguments);
  Call->setDoesNotThrow();
  Call->addFnAttr(llvm::Attribute::Cold);
}

/// Creates an offload entry, which registers \p Variable with the runtime when
/// its library is loaded.
inline llvm::GlobalVariable &addOffloadEntry(llvm::GlobalVariable &Variable,
                                             llvm::StringRef Name,
                                             uint32_t Flags = 0,
                                             uint32_t Data = 0) {
  llvm::Module &M = *Variable.getParent();
  llvm::Constant *Value = offloadEntry(
      M, &Variable, Name,
      M.getDataLayout().getTypeAllocSize(Variable.getValueType()), Flags, Data);
  auto *Entry =
      new llvm::GlobalVariable(M, Value->getType(), /*isConstant=*/true,
                               llvm::GlobalValue::PrivateLinkage, Value);
  Entry->setSection(EntrySection);
  // The linker joins the entries into one array, which must have no gaps.
  Entry->setAlignment(llvm::Align(1));
  llvm::appendToCompilerUsed(M, Entry);
  return *Entry;
}

/// Creates a constant that the host looks up by name in the image.
inline void createHostConstant(llvm::Module &M, const llvm::Twine &Name,
                               llvm::Constant *Value) {
  auto *Global =
      new llvm::GlobalVariable(M, Value->getType(), /*isConstant=*/true,
                               llvm::GlobalValue::WeakAnyLinkage, Value, Name);
  Global->setVisibility(llvm::GlobalValue::ProtectedVisibility);
  llvm::appendToCompilerUsed(M, Global);
}

inline llvm::SmallVector<llvm::CallBase *> callsOf(llvm::Module &M,
                                                   llvm::StringRef Name) {
  llvm::SmallVector<llvm::CallBase *> Calls;
  if (llvm::Function *Callee = M.getFunction(Name))
    for (llvm::Use &U : Callee->uses())
      if (auto *Call = llvm::dyn_cast<llvm::CallBase>(U.getUser());
          Call && Call->isCallee(&U))
        Calls.push_back(Call);
  return Calls;
}

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_PASSES_PASSES_H
