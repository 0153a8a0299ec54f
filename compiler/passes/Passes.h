//===- Passes.h - The plugin's steps in LLVM's pipeline ---------*- C++ -*-===//
//
// Each returns whether it changed the module. None changes a module that does
// not use reverse offload.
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

/// Assumptions that OpenMPOpt knows.
constexpr char SpmdAmenable[] = "ompx_spmd_amenable";
constexpr char NoOpenMP[] = "omp_no_openmp";

/// Metadata on the variables that giveCallsStandIns() has just made. Each
/// serves one call, and lives from just before it to just after.
constexpr char StandInTag[] = "backhaul.stand_in";

/// Turns each function with an EntryMarker into a RegionTy::Entry, and
/// announces it. Must run before anything is inlined.
bool createHostEntries(llvm::Module &M);

/// Tells OpenMPOpt what a CallMarker does and does not do.
bool describeDeviceCalls(llvm::Module &M);

/// Takes back, once OpenMPOpt has run, what was not strictly true of that.
bool exposeDevicePointers(llvm::Module &M);

/// Gives each call to the host copies of the small local variables that it
/// takes along.
bool giveCallsStandIns(llvm::Module &M);

/// Whether \p M is compiled to PTX 8.0 or later, which has bulk copies.
bool hasBulkCopyPTX(const llvm::Module &M);

/// Has the kernels that may move bulk data ask for a loan of shared memory.
bool markBorrowers(llvm::Module &M);

/// Moves each CallMarker of a GPU into a function of its own.
bool outlineDeviceCalls(llvm::Module &M);

/// Turns each CallMarker into an array of items and a call of the client.
bool lowerDeviceCalls(llvm::Module &M);

/// Links in as much of the device client as a device module refers to.
bool linkClient(llvm::Module &M);

/// For the start of a function of a GPU that is never inlined.
inline void createRegisterLimit(llvm::IRBuilder<> &B) {
  B.CreateCall(llvm::InlineAsm::get(
      llvm::FunctionType::get(B.getVoidTy(), false), BACKHAUL_REGISTER_LIMIT,
      "", /*hasSideEffects=*/true));
}

/// The arguments are a region's id, its items and their number.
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

/// Tells the runtime of \p Variable when the host loads its library.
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
