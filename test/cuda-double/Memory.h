//===- Memory.h - The memory that the driver knows --------------*- C++ -*-===//

#ifndef BACKHAUL_TEST_CUDA_DOUBLE_MEMORY_H
#define BACKHAUL_TEST_CUDA_DOUBLE_MEMORY_H

#include "test/cuda-double/Driver.h"

// The caller of each function here must hold the driver's lock.
namespace backhaul::cuda_double {

enum class RangeKindTy : uint8_t { Device, Module, Managed, Host, Registered };

/// An allocation, a registered host range or a loaded module's memory.
struct RangeTy {
  bool holds(CUdeviceptr Address, size_t Length) const {
    return Address - Begin < Size && Length <= Size - (Address - Begin);
  }
  bool isOnDevice() const {
    return Kind == RangeKindTy::Device || Kind == RangeKindTy::Module;
  }

  CUdeviceptr Begin;
  size_t Size;
  RangeKindTy Kind;
  ContextTy *Context;
};

void addRange(const RangeTy &Range);
/// Also frees the memory, if the driver allocated it.
void removeRange(CUdeviceptr Begin);
void removeRangesOf(const ContextTy &Context);

/// These two bracket each piece of a stream's work. While no stream is working,
/// device memory is inaccessible, so that host code which touches it crashes as
/// it would beside a real GPU.
void beginWork();
void endWork();

/// Null for pageable host memory.
const RangeTy *findRange(CUdeviceptr Address);

/// Whether the device of \p Context can use all of the range.
bool isReachable(const ContextTy &Context, CUdeviceptr Begin, size_t Size);

} // namespace backhaul::cuda_double

#endif // BACKHAUL_TEST_CUDA_DOUBLE_MEMORY_H
