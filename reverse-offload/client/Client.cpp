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
// Unlike the data cache, the constant cache survives each acquire of a call.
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

[[gnu::noinline]] void __backhaul_reverse_call(uint64_t RegionId,
                                               const ItemTy *Items,
                                               uint64_t NumItems) {
  client::call(*__backhaul_channel.Window, *__backhaul_channel.Control,
               RegionId, __backhaul_channel.Image, Items, NumItems,
               /*IsPost=*/false);
}

void __backhaul_reverse_push(ItemListTy *List, uint64_t Base, uint64_t Begin,
                             uint64_t Size, uint64_t Type) {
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

[[gnu::noinline]] static void callFunction(backhaul_function_t Function,
                                           const void *Payload, size_t Size,
                                           bool IsPost) {
  // Naming the image's channel tells the runtime that its kernels may call.
  client::callFunction(__backhaul_channel.Window, __backhaul_channel.Control,
                       Function.id, Payload, Size, IsPost);
}

void backhaul_call(backhaul_function_t Function,
                   BACKHAUL_NOESCAPE void *Payload, size_t Size) {
  callFunction(Function, Payload, Size, /*IsPost=*/false);
}

void backhaul_post(backhaul_function_t Function,
                   BACKHAUL_NOESCAPE const void *Payload, size_t Size) {
  callFunction(Function, Payload, Size, /*IsPost=*/true);
}

} // extern "C"
