//===- Allocators.cpp - omp_alloc and its kin -----------------------------===//
//
// Every memory space is the device heap, since that is the only memory that all
// threads can reach and that outlives a kernel. So the predefined allocators
// behave alike, and of an allocator's traits only the alignment, the pool size
// and the fallback have an effect.
//
//===----------------------------------------------------------------------===//

#include "device-runtime/gpu/Heap.h"
#include "device-runtime/gpu/State.h"

namespace backhaul::device {

/// omp_alloctrait_t.
struct AllocatorTraitTy {
  enum KeyTy : uint32_t { Alignment = 2, PoolSize = 4, Fallback, FallbackData };
  static constexpr uintptr_t Default = ~uintptr_t{0};

  uint32_t Key;
  uintptr_t Value;
};

extern "C" {
[[gnu::weak]] uint32_t __backhaul_heap_failures = 0;
}

namespace {

/// Values of omp_allocator_handle_t. Any value above the last predefined one is
/// the address of an AllocatorTy.
constexpr uintptr_t NullAllocator = 0;
constexpr uintptr_t DefaultMemoryAllocator = 1;
constexpr uintptr_t LastPredefinedAllocator = 1024;

/// What omp_init_allocator() creates, on the heap.
struct AllocatorTy {
  /// The values of omp_alloctrait_value_t.
  enum FallbackTy : uint8_t { DefaultMemory = 11, Null, Abort, OtherAllocator };
  static constexpr uint64_t NoPool = ~uint64_t{0};

  /// Returns null for a predefined allocator.
  static AllocatorTy *find(uintptr_t Handle) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    auto *Allocator = reinterpret_cast<AllocatorTy *>(Handle);
    return Handle > LastPredefinedAllocator ? Allocator : nullptr;
  }

  /// Returns false if the trait's value is not valid.
  bool setTrait(AllocatorTraitTy Trait) {
    switch (Trait.Key) {
    case AllocatorTraitTy::Alignment:
      Alignment = Trait.Value;
      return __builtin_popcountll(Alignment) == 1;
    case AllocatorTraitTy::PoolSize:
      PoolSize = Trait.Value;
      return true;
    case AllocatorTraitTy::Fallback:
      Fallback = Trait.Value;
      return Fallback >= DefaultMemory && Fallback <= OtherAllocator;
    case AllocatorTraitTy::FallbackData:
      FallbackAllocator = Trait.Value;
      return true;
    default:
      return true;
    }
  }

  /// Counts \p Size against the pool, unless that has too little left.
  bool takeFromPool(uint64_t Size) {
    if (PoolSize == NoPool)
      return true;
    // With a compare-and-swap loop, the time would grow with the square of the
    // number of threads. An addition may overshoot for a moment, and so make
    // the pool refuse another request. The first test keeps that rare.
    auto Fits = [&](uint64_t Used) {
      return Size <= PoolSize && Used <= PoolSize - Size;
    };
    if (!Fits(hardware::load(PoolUsed)))
      return false;
    if (Fits(hardware::add(PoolUsed, Size)))
      return true;
    returnToPool(Size);
    return false;
  }

  void returnToPool(uint64_t Size) {
    if (PoolSize != NoPool)
      hardware::add(PoolUsed, -Size);
  }

  size_t Alignment = 1;
  uint64_t PoolSize = NoPool;
  uint64_t PoolUsed = 0;
  uintptr_t Fallback = DefaultMemory;
  uintptr_t FallbackAllocator = NullAllocator;
};

/// Lies just before the memory that the program gets.
struct BlockHeaderTy {
  static BlockHeaderTy &of(void *Memory) {
    return static_cast<BlockHeaderTy *>(Memory)[-1];
  }

  /// The allocator that the program named, and the one that had room.
  uintptr_t Requested;
  uintptr_t Provider;
  size_t Size;
  /// The distance from the start of the heap's block to the program's memory.
  size_t Offset;
};
static_assert(sizeof(BlockHeaderTy) <= HeapGranule);

/// The heap's blocks are whole granules, so they can be cleared and copied in
/// pieces of this size.
struct alignas(16) WideWordTy {
  uint64_t Halves[2];
};

} // namespace

static void *allocateWithHeader(BlockHeaderTy Header) {
  size_t Total = 0;
  if (__builtin_add_overflow(Header.Size, Header.Offset, &Total))
    return nullptr;
  auto *Block = static_cast<char *>(tryAllocateOnHeap(Total, Header.Offset));
  if (!Block)
    return nullptr;
  BlockHeaderTy::of(Block + Header.Offset) = Header;
  return Block + Header.Offset;
}

/// Tries \p Handle and then its fallbacks. If none has room and
/// \p MustSucceed is set, ends the kernel.
[[gnu::noinline]] static void *allocateFrom(uintptr_t Handle, size_t Size,
                                            size_t Alignment,
                                            bool MustSucceed) {
  if (__builtin_popcountll(Alignment) != 1)
    fail("the alignment of an allocation must be a power of two");
  BlockHeaderTy Header = {Handle, Handle, Size,
                          max<size_t>(Alignment, HeapGranule)};
  bool IsHeapFull = false;
  while (true) {
    AllocatorTy *Allocator = AllocatorTy::find(Header.Provider);
    if (Allocator)
      Header.Offset = max(Header.Offset, Allocator->Alignment);
    if (!IsHeapFull && (!Allocator || Allocator->takeFromPool(Size))) {
      if (void *Memory = allocateWithHeader(Header))
        return Memory;
      if (Allocator)
        Allocator->returnToPool(Size);
      IsHeapFull = true;
    }
    if (!Allocator || Allocator->Fallback == AllocatorTy::Null)
      break;
    if (Allocator->Fallback == AllocatorTy::Abort) {
      MustSucceed = true;
      break;
    }
    Header.Provider = Allocator->Fallback == AllocatorTy::OtherAllocator
                          ? Allocator->FallbackAllocator
                          : DefaultMemoryAllocator;
  }

  if (MustSucceed)
    fail(IsHeapFull ? explainFullHeap()
                    : "an allocator's pool is used up; raise its pool_size "
                      "trait, or give it another fallback");
  // OpenMP demands a null pointer here. Many programs do not check for one, so
  // say why before they fault.
  if (IsHeapFull && !hardware::load(__backhaul_heap_failures) &&
      !hardware::add(__backhaul_heap_failures, 1))
    hardware::print("omptarget warning: an allocation returns null, as ",
                    explainFullHeap());
  return nullptr;
}

BACKHAUL_ENTRY uintptr_t omp_get_default_allocator() {
  uintptr_t Handle = currentTask().Controls.DefaultAllocator;
  return Handle == NullAllocator ? DefaultMemoryAllocator : Handle;
}

BACKHAUL_ENTRY void omp_set_default_allocator(uintptr_t Handle) {
  currentTask().Controls.DefaultAllocator = Handle;
}

BACKHAUL_INLINE uintptr_t resolveAllocator(uintptr_t Handle) {
  return Handle == NullAllocator ? omp_get_default_allocator() : Handle;
}

BACKHAUL_OUTLINED_ENTRY uintptr_t omp_init_allocator(
    uintptr_t /*MemorySpace*/, int NumTraits, const AllocatorTraitTy *Traits) {
  AllocatorTy Allocator;
  for (int Index = 0; Index < NumTraits; ++Index)
    if (Traits[Index].Value != AllocatorTraitTy::Default &&
        !Allocator.setTrait(Traits[Index]))
      return NullAllocator;
  if (Allocator.Fallback == AllocatorTy::OtherAllocator &&
      Allocator.FallbackAllocator == NullAllocator)
    return NullAllocator;
  auto *Copy = static_cast<AllocatorTy *>(
      __backhaul_heap_allocate(sizeof(AllocatorTy), alignof(AllocatorTy)));
  *Copy = Allocator;
  return reinterpret_cast<uintptr_t>(Copy);
}

BACKHAUL_ENTRY void omp_destroy_allocator(uintptr_t Handle) {
  if (AllocatorTy *Allocator = AllocatorTy::find(Handle))
    __backhaul_heap_release(Allocator, sizeof(AllocatorTy));
}

BACKHAUL_ENTRY void *omp_aligned_alloc(size_t Alignment, size_t Size,
                                       uintptr_t Handle) {
  return Size ? allocateFrom(resolveAllocator(Handle), Size, Alignment,
                             /*MustSucceed=*/false)
              : nullptr;
}

BACKHAUL_ENTRY void *omp_alloc(size_t Size, uintptr_t Handle) {
  return omp_aligned_alloc(1, Size, Handle);
}

BACKHAUL_ENTRY void *omp_aligned_calloc(size_t Alignment, size_t Count,
                                        size_t ElementSize, uintptr_t Handle) {
  size_t Size = 0;
  if (__builtin_mul_overflow(Count, ElementSize, &Size))
    Size = ~size_t{0};
  auto *Words =
      static_cast<WideWordTy *>(omp_aligned_alloc(Alignment, Size, Handle));
  for (size_t Index = 0; Words && Index * sizeof(WideWordTy) < Size; ++Index)
    Words[Index] = {};
  return Words;
}

BACKHAUL_ENTRY void *omp_calloc(size_t Count, size_t ElementSize,
                                uintptr_t Handle) {
  return omp_aligned_calloc(1, Count, ElementSize, Handle);
}

BACKHAUL_OUTLINED_ENTRY void omp_free(void *Memory, uintptr_t /*Handle*/) {
  if (!Memory)
    return;
  BlockHeaderTy Header = BlockHeaderTy::of(Memory);
  __backhaul_heap_release(static_cast<char *>(Memory) - Header.Offset,
                          Header.Offset + Header.Size);
  if (AllocatorTy *Allocator = AllocatorTy::find(Header.Provider))
    Allocator->returnToPool(Header.Size);
}

BACKHAUL_ENTRY void *omp_realloc(void *Memory, size_t Size, uintptr_t Handle,
                                 uintptr_t OldHandle) {
  if (!Memory)
    return omp_alloc(Size, Handle);
  const BlockHeaderTy &Old = BlockHeaderTy::of(Memory);
  auto *Words = static_cast<WideWordTy *>(
      omp_alloc(Size, Handle == NullAllocator ? Old.Requested : Handle));
  if (Size && !Words)
    return nullptr;
  size_t Kept = min(Size, Old.Size);
  for (size_t Index = 0; Index * sizeof(WideWordTy) < Kept; ++Index)
    Words[Index] = static_cast<WideWordTy *>(Memory)[Index];
  omp_free(Memory, OldHandle);
  return Words;
}

// Clang calls the functions below for the allocate directive and clause, and
// for uses_allocators. It passes handles as pointers, and never checks for
// null.

BACKHAUL_ENTRY void *__kmpc_aligned_alloc(int32_t /*Thread*/, size_t Alignment,
                                          size_t Size, void *Handle) {
  return allocateFrom(resolveAllocator(reinterpret_cast<uintptr_t>(Handle)),
                      Size, Alignment, /*MustSucceed=*/true);
}

BACKHAUL_ENTRY void *__kmpc_alloc(int32_t Thread, size_t Size, void *Handle) {
  return __kmpc_aligned_alloc(Thread, 1, Size, Handle);
}

BACKHAUL_ENTRY void __kmpc_free(int32_t /*Thread*/, void *Memory,
                                void *Handle) {
  omp_free(Memory, reinterpret_cast<uintptr_t>(Handle));
}

BACKHAUL_ENTRY void *__kmpc_init_allocator(int32_t /*Thread*/,
                                           void *MemorySpace, int32_t NumTraits,
                                           const AllocatorTraitTy *Traits) {
  uintptr_t Handle = omp_init_allocator(
      reinterpret_cast<uintptr_t>(MemorySpace), NumTraits, Traits);
  if (Handle == NullAllocator)
    fail("an allocator in a uses_allocators clause has a trait that is not "
         "valid");
  return AllocatorTy::find(Handle);
}

BACKHAUL_ENTRY void __kmpc_destroy_allocator(int32_t /*Thread*/, void *Handle) {
  omp_destroy_allocator(reinterpret_cast<uintptr_t>(Handle));
}

} // namespace backhaul::device
