//===- Fiber.cpp - A stack that code can switch to ------------------------===//

#include "test/unit/device-runtime/Fiber.h"

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <sys/mman.h>
#include <vector>

#if __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#define WITH_ASAN(Call) Call
#else
#define WITH_ASAN(Call)
#endif

namespace backhaul::simulator {

static constexpr size_t StackSize = 256 * 1024;
static constexpr size_t GuardSize = 4096;
static constexpr size_t NumSavedRegisters = 6;

static std::vector<char *> IdleStacks;
static FiberTy *Resumed = nullptr;
/// The stack that resume() was called on, for AddressSanitizer.
[[maybe_unused]] static const void *OuterStack = nullptr;
[[maybe_unused]] static size_t OuterStackSize = 0;

/// Saves the registers that x86-64 preserves across calls, exchanges the stack
/// pointer with \p Other, and returns on that stack.
[[gnu::naked, gnu::noinline]] static void exchangeStack(void ** /*Other*/) {
  asm("push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15;"
      "mov (%rdi), %rax; mov %rsp, (%rdi); mov %rax, %rsp;"
      "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret");
}

static char *takeStack() {
  if (!IdleStacks.empty()) {
    char *Stack = IdleStacks.back();
    IdleStacks.pop_back();
    return Stack;
  }
  void *Pages = mmap(nullptr, GuardSize + StackSize, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (Pages == MAP_FAILED || mprotect(Pages, GuardSize, PROT_NONE)) {
    std::perror("cannot map a fiber's stack");
    std::abort();
  }
  return static_cast<char *>(Pages) + GuardSize;
}

FiberTy::FiberTy(void (*Entry)()) : Entry(Entry), Stack(takeStack()) {
  // The first switch pops the registers, and then returns into start(), whose
  // own return address is null.
  auto **Top = reinterpret_cast<void **>(Stack + StackSize);
  Top[-1] = nullptr;
  Top[-2] = reinterpret_cast<void *>(&start);
  Saved = static_cast<void *>(Top - 2 - NumSavedRegisters);
}

FiberTy::~FiberTy() {
  WITH_ASAN(__asan_unpoison_memory_region(
      Saved, Stack + StackSize - static_cast<char *>(Saved)));
  IdleStacks.push_back(Stack);
}

void FiberTy::start() {
  WITH_ASAN(
      __sanitizer_finish_switch_fiber(nullptr, &OuterStack, &OuterStackSize));
  Resumed->Entry();
  std::abort();
}

void FiberTy::resume() {
  Resumed = this;
  [[maybe_unused]] void *FakeStack = nullptr;
  WITH_ASAN(__sanitizer_start_switch_fiber(&FakeStack, Stack, StackSize));
  exchangeStack(&Saved);
  WITH_ASAN(__sanitizer_finish_switch_fiber(FakeStack, nullptr, nullptr));
}

void FiberTy::suspend() {
  [[maybe_unused]] void *FakeStack = nullptr;
  WITH_ASAN(
      __sanitizer_start_switch_fiber(&FakeStack, OuterStack, OuterStackSize));
  exchangeStack(&Saved);
  WITH_ASAN(__sanitizer_finish_switch_fiber(FakeStack, nullptr, nullptr));
}

bool FiberTy::owns(const void *Address) const {
  return reinterpret_cast<uintptr_t>(Address) -
             reinterpret_cast<uintptr_t>(Stack) <
         StackSize;
}

} // namespace backhaul::simulator
