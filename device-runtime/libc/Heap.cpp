//===- Heap.cpp - calloc and realloc over the driver's heap ---------------===//
//
// The driver has malloc and free, but does not tell a block's size. Keeping the
// size in a header would change the pointers, and then CUDA code and objects
// from plain clang could not free them.
//
// So realloc copies as many bytes as the new block holds, and some of those may
// lie behind the old block. That is harmless while they are inside the heap,
// which is one range of addresses. The highest end of any block so far is known
// to be inside, and the copy stops there. To learn it, the clang plugin sends
// a module's calls of malloc to __backhaul_libc_malloc.
//
//===----------------------------------------------------------------------===//

#include "device-runtime/libc/Libc.h"

namespace backhaul::libc {

BACKHAUL_C_LINKAGE {

  /// Relaxed order is enough: whatever hands a block to another thread also
  /// makes the update for that block visible.
  [[gnu::weak]] uintptr_t __backhaul_libc_heap_end = 0;

  void *__backhaul_libc_malloc(size_t Size) {
    void *Block = malloc(Size);
    if (Block)
      __atomic_fetch_max(&__backhaul_libc_heap_end,
                         reinterpret_cast<uintptr_t>(Block) + Size,
                         __ATOMIC_RELAXED);
    return Block;
  }

  void *calloc(size_t Count, size_t Size) {
    if (__builtin_mul_overflow(Count, Size, &Size))
      return nullptr;
    void *Block = __backhaul_libc_malloc(Size);
    return Block ? __builtin_memset(Block, 0, Size) : nullptr;
  }

  void *realloc(void *Old, size_t Size) {
    if (!Old)
      return __backhaul_libc_malloc(Size);
    if (!Size) {
      free(Old);
      return nullptr;
    }
    auto Begin = reinterpret_cast<uintptr_t>(Old);
    uintptr_t End = __atomic_fetch_max(&__backhaul_libc_heap_end, uintptr_t{0},
                                       __ATOMIC_RELAXED);
    if (Begin > End)
      fail("realloc", "the block was allocated by code that backhaul-cc built "
                      "into the same executable or library");
    void *New = __backhaul_libc_malloc(Size);
    if (!New)
      return nullptr;
    if (New > Old)
      End = smaller(End, reinterpret_cast<uintptr_t>(New));
    __builtin_memcpy(New, Old, smaller(Size, End - Begin));
    free(Old);
    return New;
  }

} // BACKHAUL_C_LINKAGE

} // namespace backhaul::libc
