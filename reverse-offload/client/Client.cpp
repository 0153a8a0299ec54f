//===- Client.cpp - The client for OpenMP images --------------------------===//
//
// Compiled to bitcode for each kind of device. The clang plugin links it into
// the modules that use it.
//
//===----------------------------------------------------------------------===//

#include "reverse-offload/client/Client.h"
#include "reverse-offload/backhaul.h"

using namespace backhaul::reverse;

#ifdef __NVPTX__
// Each acquire load in a call invalidates the data cache, but not the constant
// cache.
#define BACKHAUL_CONSTANT [[clang::address_space(4)]]
#else
#define BACKHAUL_CONSTANT
#endif

extern "C" {

void *malloc(size_t) noexcept;
void free(void *) noexcept;
[[noreturn]] void __assertfail(const char *Message, const char *File,
                               unsigned Line, const char *Function,
                               size_t CharacterSize);

[[gnu::weak, gnu::visibility("protected")]] ChannelTy BACKHAUL_CONSTANT
    __backhaul_channel = {ProtocolVersion, 0, nullptr, nullptr};

/// Returns the block's dynamic shared memory, if its size shows that the
/// runtime added it as scratch memory.
[[gnu::always_inline]] static client::ScratchTy findLoan() {
#ifdef __NVPTX__
  uint32_t Size = 0;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(Size));
  if (!isLoan(Size) || Size < client::MinScratchSize ||
      !client::hasBulkInstructions())
    return {};
  // Dynamic shared memory comes last, so count back from the end. An extern
  // array would not work: the linker gives it one address in all kernels that
  // reach it, behind the largest static shared memory of any of them.
  uint32_t Reserved = 0;
  uint32_t Total = 0;
  asm volatile("mov.u32 %0, %%reserved_smem_offset_cap;"
               "mov.u32 %1, %%total_smem_size;"
               : "=r"(Reserved), "=r"(Total));
  Size -= Size % CellSize;
  uint32_t Block = __nvvm_read_ptx_sreg_ctaid_x();
  return {Reserved + Total - Size, Size - SharedMemoryUnit,
          &__backhaul_channel.Control->Locks[Block % NumSlots].Loan};
#else
  return {};
#endif
}

[[gnu::noinline]] void __backhaul_reverse_call(uint64_t RegionId,
                                               const ItemTy *Items,
                                               uint64_t NumItems) {
  platform::limitRegisters();
  client::call(__backhaul_channel.Window, __backhaul_channel.Control, RegionId,
               __backhaul_channel.Image, Items, NumItems,
               /*IsPost=*/false, findLoan);
}

[[gnu::noinline]] void __backhaul_reverse_push(ItemListTy *List, uint64_t Base,
                                               uint64_t Begin, uint64_t Size,
                                               uint64_t Type) {
  platform::limitRegisters();
  if (List->Size == List->Capacity) {
    List->Capacity = List->Capacity ? 2 * List->Capacity : 16;
    auto *Items =
        static_cast<ItemTy *>(malloc(List->Capacity * sizeof(ItemTy)));
    if (!Items) {
#ifdef __NVPTX__
      __assertfail("the device heap has room for a mapper's items; raise "
                   "LIBOMPTARGET_HEAP_SIZE",
                   "", 0, "reverse offload", 1);
#endif
      __builtin_trap();
    }
    for (uint64_t Index = 0; Index < List->Size; ++Index)
      Items[Index] = List->Items[Index];
    free(List->Items);
    List->Items = Items;
  }
  List->Items[List->Size++] = {Base, Begin, Size, Type};
}

void __backhaul_reverse_call_list(uint64_t RegionId, ItemListTy *List) {
  __backhaul_reverse_call(RegionId, List->Items, List->Size);
  free(List->Items);
}

[[gnu::noinline]] void __backhaul_function_call(uint64_t Id,
                                                const void *Payload,
                                                size_t Size, uint32_t IsPost) {
  platform::limitRegisters();
  // Use the image's channel, not the one in the function's handle. The
  // reference to it tells the runtime that the image's kernels may call the
  // host.
  client::callFunction(__backhaul_channel.Window, __backhaul_channel.Control,
                       Id, Payload, Size, IsPost, findLoan);
}

void backhaul_call(backhaul_function_t Function,
                   BACKHAUL_NOESCAPE void *Payload, size_t Size) {
  __backhaul_function_call(Function.id, Payload, Size, /*IsPost=*/false);
}

void backhaul_post(backhaul_function_t Function,
                   BACKHAUL_NOESCAPE const void *Payload, size_t Size) {
  __backhaul_function_call(Function.id, Payload, Size, /*IsPost=*/true);
}

// The Fortran module calls these two.

void __backhaul_fortran_call(const backhaul_function_t *Function,
                             BACKHAUL_NOESCAPE void *Payload, size_t Size) {
  backhaul_call(*Function, Payload, Size);
}

void __backhaul_fortran_post(const backhaul_function_t *Function,
                             BACKHAUL_NOESCAPE const void *Payload,
                             size_t Size) {
  backhaul_post(*Function, Payload, Size);
}

} // extern "C"
