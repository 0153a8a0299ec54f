//===- KernelStack.cpp - A stack for inline kernels -----------------------===//

#include "plugin-host/KernelStack.h"

#include "common/support/Threads.h"

#include <sys/mman.h>

namespace backhaul::host {

/// An overflow crashes in this inaccessible range below the stack.
static constexpr size_t StackGuardSize = 64 * KiB;

std::unique_ptr<KernelStackTy> KernelStackTy::create() {
  size_t Size =
      StackGuardSize + llvm::alignTo(getUserStackSize(), StackGuardSize);
  void *Base = mmap(nullptr, Size, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (Base == MAP_FAILED)
    return nullptr;
  std::unique_ptr<KernelStackTy> Stack(new KernelStackTy(Base, Size));
  return mprotect(Base, StackGuardSize, PROT_NONE) == 0 ? std::move(Stack)
                                                        : nullptr;
}

KernelStackTy::~KernelStackTy() { munmap(Base, Size); }

// swapcontext() would do this too, but makes a system call each time. The frame
// pointer keeps the old stack, for the return and for unwinders.
[[gnu::naked]] static void callAt(void * /*Argument*/, void (*)(void *),
                                  void * /*Top*/) {
  asm("push %rbp; .cfi_adjust_cfa_offset 8; .cfi_offset %rbp, -16\n"
      "mov %rsp, %rbp; .cfi_def_cfa_register %rbp\n"
      "mov %rdx, %rsp\n"
      "call *%rsi\n"
      "leave; .cfi_def_cfa %rsp, 8\n"
      "ret");
}

void KernelStackTy::call(function_ref<void()> Work) const {
  callAt(
      &Work,
      [](void *Argument) { (*static_cast<decltype(Work) *>(Argument))(); },
      advance(Base, Size));
}

} // namespace backhaul::host
