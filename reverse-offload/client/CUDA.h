//===- CUDA.h - The device functions of <backhaul.h> in CUDA ----*- C++ -*-===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_CLIENT_CUDA_H
#define BACKHAUL_REVERSE_OFFLOAD_CLIENT_CUDA_H

#include "Client.h"

#include <string.h>
#include <type_traits>

namespace backhaul::reverse::client {

enum SendFlags : uint32_t {
  SendPost = 1,
  /// The payload's address is in the local address space. A generic address
  /// would take two of the caller's registers throughout the caller's loop.
  SendLocal = 2,
};

BACKHAUL_OUT_OF_LINE void sendPayload(void *Window, void *Control, uint64_t Id,
                                      uint64_t Payload, size_t Size,
                                      uint32_t Flags, void *Scratch,
                                      size_t ScratchSize) {
  platform::limitRegisters();
  // Keep these values on the stack, or they would occupy registers throughout
  // the call.
  ScratchTy Usable = makeScratch(Scratch, ScratchSize);
  volatile uint32_t OnStack[] = {Usable.Address, Usable.Size};
  callFunction(Window, Control, Id,
               Flags & SendLocal ? __cvta_local_to_generic(Payload)
                                 : reinterpret_cast<void *>(Payload),
               Size, Flags & SendPost,
               [&] { return ScratchTy{OnStack[0], OnStack[1]}; });
}

static BACKHAUL_DEVICE void sendInPlace(backhaul_function_t Function,
                                        const void *Payload, size_t Size,
                                        uint32_t Flags, void *Scratch = nullptr,
                                        size_t ScratchSize = 0) {
  sendPayload(Function.window, Function.control, Function.id,
              reinterpret_cast<uint64_t>(Payload), Size, Flags, Scratch,
              ScratchSize);
}

/// A variable whose address is passed to the client has to live in memory, even
/// on paths that make no call. So a small payload is sent through a copy.
template <typename T> using IfSmallTy = std::enable_if_t<sizeof(T) <= 64>;

template <typename T>
static BACKHAUL_DEVICE void sendCopy(backhaul_function_t Function, T *Payload,
                                     uint32_t Flags) {
  struct alignas(T) alignas(CellTy) {
    char Bytes[sizeof(T)];
  } Copy;
  memcpy(&Copy, Payload, sizeof(T));
  sendPayload(Function.window, Function.control, Function.id,
              __cvta_generic_to_local(&Copy), sizeof(T), Flags | SendLocal,
              nullptr, 0);
  if (!(Flags & SendPost))
    memcpy(static_cast<void *>(Payload), &Copy, sizeof(T));
}

} // namespace backhaul::reverse::client

// NOLINTBEGIN(readability-identifier-naming)

static BACKHAUL_DEVICE void backhaul_call(backhaul_function_t function,
                                          void *payload, size_t size) {
  backhaul::reverse::client::sendInPlace(function, payload, size, 0);
}

static BACKHAUL_DEVICE void
backhaul_call_with_scratch(backhaul_function_t function, void *payload,
                           size_t size, void *scratch, size_t scratch_size) {
  backhaul::reverse::client::sendInPlace(function, payload, size, 0, scratch,
                                         scratch_size);
}

static BACKHAUL_DEVICE void backhaul_post(backhaul_function_t function,
                                          const void *payload, size_t size) {
  using namespace backhaul::reverse::client;
  sendInPlace(function, payload, size, SendPost);
}

template <typename T, typename = backhaul::reverse::client::IfSmallTy<T>>
static BACKHAUL_DEVICE void backhaul_call(backhaul_function_t function,
                                          T *payload, size_t size) {
  using namespace backhaul::reverse::client;
  if (size == sizeof(T))
    sendCopy(function, payload, 0);
  else
    sendInPlace(function, payload, size, 0);
}

template <typename T, typename = backhaul::reverse::client::IfSmallTy<T>>
static BACKHAUL_DEVICE void backhaul_post(backhaul_function_t function,
                                          const T *payload, size_t size) {
  using namespace backhaul::reverse::client;
  if (size == sizeof(T))
    sendCopy(function, const_cast<T *>(payload), SendPost);
  else
    sendInPlace(function, payload, size, SendPost);
}

// NOLINTEND(readability-identifier-naming)

#endif // BACKHAUL_REVERSE_OFFLOAD_CLIENT_CUDA_H
