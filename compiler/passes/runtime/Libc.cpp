//===- Libc.cpp - Fit a module to the device's C library ------------------===//

#include "compiler/passes/runtime/Libc.h"

#include "llvm/IR/Instruction.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace {

/// Returns the function if \p M uses it, and leaves its definition to others.
Function *findUsedDeclaration(Module &M, StringRef Name) {
  Function *F = M.getFunction(Name);
  return F && F->isDeclarationForLinker() && !F->use_empty() ? F : nullptr;
}

Value *declareLike(Function &Model, StringRef Name) {
  return Model.getParent()
      ->getOrInsertFunction(Name, Model.getFunctionType())
      .getCallee();
}

/// realloc needs to have seen each block that it may get; libc/Heap.cpp says
/// why. It cannot get one from the operator new in clang's headers.
void observeAllocations(Module &M) {
  if (Function *Malloc = findUsedDeclaration(M, "malloc"))
    Malloc->replaceUsesWithIf(
        declareLike(*Malloc, "__backhaul_libc_malloc"), [](Use &U) {
          auto *User = dyn_cast<Instruction>(U.getUser());
          return !User || User->getFunction()->getName() != "_Znwm";
        });
}

/// A destructor costs the image a kernel launch, so only modules that register
/// something to destroy get one.
void addFinalizer(Module &M) {
  constexpr int DefaultPriority = 65535;
  if (!findUsedDeclaration(M, "__cxa_atexit"))
    return;
  FunctionCallee Finalize = M.getOrInsertFunction(
      "__backhaul_libc_finalize", Type::getVoidTy(M.getContext()));
  appendToGlobalDtors(M, cast<Function>(Finalize.getCallee()), DefaultPriority);
}

/// The driver holds printf's output back until the kernel has ended. It would
/// come out after that of a later puts, and exit would lose it. So if the
/// library calls the host for this module anyway, printf does the same.
bool printThroughHost(Module &M) {
  Function *Print = findUsedDeclaration(M, "vprintf");
  if (!Print || !findUsedDeclaration(M, "__backhaul_function_call"))
    return false;
  Print->replaceAllUsesWith(declareLike(*Print, "__backhaul_libc_vprintf"));
  Print->eraseFromParent();
  return true;
}

} // namespace

void backhaul::plugin::linkLibc(Module &M, function_ref<void()> LinkNeeded) {
  observeAllocations(M);
  addFinalizer(M);
  LinkNeeded();
  if (printThroughHost(M))
    LinkNeeded();
}
