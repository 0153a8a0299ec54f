//===- Fiber.h - A stack that code can switch to ----------------*- C++ -*-===//

#ifndef BACKHAUL_TEST_UNIT_DEVICE_RUNTIME_FIBER_H
#define BACKHAUL_TEST_UNIT_DEVICE_RUNTIME_FIBER_H

#include <cstddef>

namespace backhaul::simulator {

/// A coroutine. Unlike swapcontext(), switching makes no system call.
class FiberTy {
public:
  /// \p Entry runs on the first resume(), and must never return.
  explicit FiberTy(void (*Entry)());
  FiberTy(const FiberTy &) = delete;
  /// Runs no destructor of what is still on the fiber's stack.
  ~FiberTy();

  /// Runs the fiber until it calls suspend(). Fibers do not nest.
  void resume();
  void suspend();

  bool owns(const void *Address) const;

private:
  [[noreturn]] static void start();

  void (*Entry)();
  char *Stack;
  /// The stack pointer of the side that is not running.
  void *Saved;
};

} // namespace backhaul::simulator

#endif // BACKHAUL_TEST_UNIT_DEVICE_RUNTIME_FIBER_H
