//===- Dispatch.h - Loops whose chunks are handed out -----------*- C++ -*-===//

#ifndef BACKHAUL_DEVICE_RUNTIME_GPU_DISPATCH_H
#define BACKHAUL_DEVICE_RUNTIME_GPU_DISPATCH_H

#include "device-runtime/gpu/State.h"

namespace backhaul::device {

/// Gives up the thread's remaining chunks of its current loop, if it is in one.
void abandonLoop(TaskTy &Task);

} // namespace backhaul::device

#endif // BACKHAUL_DEVICE_RUNTIME_GPU_DISPATCH_H
