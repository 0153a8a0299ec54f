//===- GenericStream.h - A device's queue of work ---------------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_DEVICE_GENERICSTREAM_H
#define BACKHAUL_COMMON_DEVICE_GENERICSTREAM_H

#include "common/support/Support.h"

#include <array>
#include <atomic>

namespace backhaul {

class GenericKernelTy;

struct LaunchGeometryTy {
  std::array<uint32_t, 3> Blocks = {1, 1, 1};
  std::array<uint32_t, 3> Threads = {1, 1, 1};
  uint32_t DynamicSharedMemory = 0;
  /// For a CPU kernel, which does the work of one team: how many teams to run,
  /// and the most threads that each may start (zero for no limit).
  uint32_t CPUTeams = 1;
  uint32_t CPUThreadLimit = 0;
  /// Calls a CPU kernel under CPUThreadLimit. It is null if the kernel needs no
  /// help with that.
  void (*CPUCallWithLimit)(uint32_t Limit, function_ref<void()> Call) = nullptr;
  /// Whether a CPU kernel may run on the thread that waits for it. Its fault
  /// then ends the process, instead of being returned as an error.
  bool CPUMayRunInline = false;

  bool operator==(const LaunchGeometryTy &) const = default;
};

template <typename T> StringRef asBytes(ArrayRef<T> Values) {
  return {reinterpret_cast<const char *>(Values.data()),
          Values.size() * sizeof(T)};
}

/// Spins and then sleeps until \p IsDone returns true or fails.
Error pollUntilDone(function_ref<Expected<bool>()> IsDone);

/// A point in a stream's work. Any thread may query it at any time.
class GenericEventTy {
public:
  virtual ~GenericEventTy() = default;

  /// Whether the work that preceded the event's latest recording is done.
  virtual Expected<bool> isReached() = 0;

  /// Waits until isReached() would return true.
  Error synchronize();

  /// Flushes what the kernels before the event have printed. The event must
  /// have been reached.
  virtual Error printOutput() { return Error::success(); }
};

/// An in-order queue of device work. A stream may defer work until flush(),
/// record(), query() or synchronize() in order to batch it. Only one thread may
/// use a stream at a time.
class GenericStreamTy {
public:
  /// Uploads up to this size have read their source when they return.
  static constexpr size_t SnapshotLimit = 32 * KiB;

  /// Points to upload(), download() or copy().
  using CopierTy = Error (GenericStreamTy::*)(void *To, const void *From,
                                              size_t Size);

  virtual ~GenericStreamTy() = default;

  /// A source larger than SnapshotLimit may be read until the work is done.
  virtual Error upload(void *Device, const void *Host, size_t Size) = 0;

  /// \p Host is complete once query() or synchronize() has found the work done.
  /// A large download may wait for the work before it.
  virtual Error download(void *Host, const void *Device, size_t Size) = 0;

  /// Copies between memory of this plugin's devices or pinned host memory. Both
  /// ranges are in use until the work is done.
  virtual Error copy(void *Destination, const void *Source, size_t Size) = 0;

  /// \p Pattern must not be empty, and its size must divide \p Size. The caller
  /// may free it on return.
  virtual Error fillWithPattern(void *Device, StringRef Pattern,
                                size_t Size) = 0;
  /// Like a copy, this makes progress even while kernels occupy the whole
  /// device. The call may block.
  virtual Error fill(void *Device, uint8_t Value, size_t Size) {
    return fillWithPattern(Device, asBytes(ArrayRef(Value)), Size);
  }

  /// \p Parameters are laid out as in a structure. The caller may free them on
  /// return.
  virtual Error launchFlat(GenericKernelTy &Kernel,
                           const LaunchGeometryTy &Geometry,
                           StringRef Parameters) = 0;

  /// Launches a kernel whose parameters are all pointer-sized.
  Error launch(GenericKernelTy &Kernel, const LaunchGeometryTy &Geometry,
               ArrayRef<void *> Arguments) {
    return launchFlat(Kernel, Geometry, asBytes(Arguments));
  }

  /// Enqueues \p Function, which runs on another thread and must not use any
  /// device. It does not run after a device fault.
  virtual Error callHost(void (*Function)(void *), void *Argument) = 0;

  virtual Error record(GenericEventTy &Event) = 0;

  /// Makes later work wait for the most recent recording of \p Event, which may
  /// belong to any device of this stream's plugin.
  virtual Error waitFor(GenericEventTy &Event) = 0;

  /// Starts any deferred work.
  virtual Error flush() { return Error::success(); }

  /// Whether all work is done, including what other code has enqueued through
  /// the native handle.
  virtual Expected<bool> query() = 0;

  /// Spins and then sleeps until query() would return true.
  virtual Error synchronize();

  /// The driver's stream, on which other code may enqueue work. May be null.
  virtual void *getNativeHandle() = 0;

  /// The name and source location of the kernel in flight, for fault reports.
  /// They are atomic because the thread that detects a fault reads them from
  /// every stream.
  std::atomic<const char *> KernelName = nullptr;
  std::atomic<const char *> KernelLocation = nullptr;
};

} // namespace backhaul

#endif // BACKHAUL_COMMON_DEVICE_GENERICSTREAM_H
