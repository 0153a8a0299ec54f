#include "Kernel.h"

#include <backhaul.h>

#ifndef __CUDACC__
// The driver double runs x86-64 code, for which only the clang plugin would
// link the client in.
#include <backhaul/client/Client.h>

#define SEND(Function, Payload, Size, IsPost)                                  \
  backhaul::reverse::client::callFunction(                                     \
      (Function).window, (Function).control, (Function).id, Payload, Size,     \
      IsPost, [] { return backhaul::reverse::client::ScratchTy(); })
#define backhaul_call(...) SEND(__VA_ARGS__, false)
#define backhaul_post(...) SEND(__VA_ARGS__, true)
#endif

KERNEL(call, 16)(const backhaul_function_t *Function, long *Value) {
  long Payload = *Value;
  backhaul_call(*Function, &Payload, sizeof Payload);
  *Value = Payload;
}

KERNEL(post, 16)(const backhaul_function_t *Function, long Count) {
  for (long I = 1; I <= Count; ++I)
    backhaul_post(*Function, &I, sizeof I);
}
