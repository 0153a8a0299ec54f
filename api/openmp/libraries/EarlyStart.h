//===- EarlyStart.h - Starting the GPU before main --------------*- C++ -*-===//
//
// Starting the driver and a GPU takes some hundreds of milliseconds. LLVM's
// runtime spends them before main, so programs do not expect them inside their
// own timers. But once the driver has started, a forked child cannot use it,
// and CUDA_VISIBLE_DEVICES and the runtime's settings have been read. So the
// GPU starts early only if no loaded object imports a function that would let
// the program notice, or if BACKHAUL_EARLY_START asks for it.
//
// The start is the one that the first construct would make, on the registering
// thread. A background thread would gain little, since it would hold the
// loader's lock, which both libomp's start-up and exit need. Devices get their
// numbers and images on first use, as they do otherwise.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_API_OPENMP_LIBRARIES_EARLYSTART_H
#define BACKHAUL_API_OPENMP_LIBRARIES_EARLYSTART_H

namespace backhaul::omptarget {

/// Call this after registering a library. It decides once, at the first library
/// that has kernels for a GPU. A failure is reported when a device is needed.
void startGPUEarly();

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_LIBRARIES_EARLYSTART_H
