//===- Variables.cpp - Variables that cannot stay on the stack ------------===//

#include "device-runtime/gpu/State.h"
#include "device-runtime/gpu/TeamMemory.h"

namespace backhaul::device {

/// For a variable of an SPMD kernel that is too large for shared memory.
BACKHAUL_ENTRY void *__backhaul_allocate_for_team(size_t Size,
                                                  size_t Alignment) {
  return allocateFor(TeamTy::wholeBlock(), Size, Alignment);
}
BACKHAUL_ENTRY void __backhaul_release_for_team(void *Memory, size_t Size) {
  releaseFor(TeamTy::wholeBlock(), Memory, Size);
}

/// For a variable of a generic kernel that is too large for shared memory.
BACKHAUL_ENTRY void *__backhaul_allocate_for_main(size_t Size,
                                                  size_t Alignment) {
  return hardware::threadId() ? nullptr
                              : __backhaul_heap_allocate(Size, Alignment);
}
BACKHAUL_ENTRY void __backhaul_release_for_main(void *Memory, size_t Size) {
  if (!hardware::threadId())
    __backhaul_heap_release(Memory, Size);
}

/// For a variable that only needs to leave the stack if its thread may fork.
BACKHAUL_ENTRY void *__backhaul_allocate_if_forking(void *Stack, size_t Size,
                                                    size_t Alignment) {
  return mayFork() ? __backhaul_heap_allocate(Size, Alignment) : Stack;
}
BACKHAUL_ENTRY void __backhaul_release_if_forking(void *Memory, size_t Size) {
  if (mayFork())
    __backhaul_heap_release(Memory, Size);
}

/// Precedes each variable-length array of a function. A GPU's stack has a fixed
/// size, so these arrays form a list on the heap instead.
struct ArrayHeaderTy {
  ArrayHeaderTy *Previous;
  size_t Size;
};

BACKHAUL_ENTRY void *__backhaul_push_array(ArrayHeaderTy *&Top, size_t Size,
                                           size_t Alignment) {
  Alignment = max<size_t>(Alignment, 32);
  static_assert(sizeof(ArrayHeaderTy) <= 32);
  auto *Header = static_cast<ArrayHeaderTy *>(
      __backhaul_heap_allocate(Alignment + Size, Alignment));
  *Header = {Top, Alignment + Size};
  Top = Header;
  return reinterpret_cast<char *>(Header) + Alignment;
}

BACKHAUL_ENTRY void __backhaul_pop_arrays(ArrayHeaderTy *&Top,
                                          const ArrayHeaderTy *Until) {
  while (Top != Until) {
    ArrayHeaderTy *Header = Top;
    Top = Header->Previous;
    __backhaul_heap_release(Header, Header->Size);
  }
}

} // namespace backhaul::device
