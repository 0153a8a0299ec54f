//===- KernelStack.h - A stack for inline kernels ---------------*- C++ -*-===//

#ifndef BACKHAUL_PLUGIN_HOST_KERNELSTACK_H
#define BACKHAUL_PLUGIN_HOST_KERNELSTACK_H

#include "common/support/Support.h"

#include <memory>

namespace backhaul::host {

/// A stack as large as that of a stream's thread. The program's own threads may
/// have much less room left.
class KernelStackTy {
public:
  /// Returns null if memory has run out.
  static std::unique_ptr<KernelStackTy> create();
  KernelStackTy(const KernelStackTy &) = delete;
  ~KernelStackTy();

  /// Calls \p Work on this stack. Debuggers and unwinders see its caller.
  void call(function_ref<void()> Work) const;

private:
  KernelStackTy(void *Base, size_t Size) : Base(Base), Size(Size) {}

  void *Base;
  size_t Size;
};

} // namespace backhaul::host

#endif // BACKHAUL_PLUGIN_HOST_KERNELSTACK_H
