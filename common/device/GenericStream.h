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
  /// For a CPU kernel that is the work of one team: how many teams to run, and
  /// the most threads that each may start, or zero for any number.
  uint32_t CPUTeams = 1;
  uint32_t CPUThreadLimit = 0;

  bool operator==(const LaunchGeometryTy &) const = default;
};

template <typename T> StringRef asBytes(ArrayRef<T> Values) {
  return {reinterpret_cast<const char *>(Values.data()),
          Values.size() * sizeof(T)};
}

/// Spins and then sleeps until \p IsDone returns true or fails.
Error pollUntilDone(function_ref<Expected<bool>()> IsDone);

/// A point in a stream's work. Any thread may ask about it at any time.
class GenericEventTy {
public:
  virtual ~GenericEventTy() = default;

  /// Whether the work before the latest recording is done.
  virtual Expected<bool> isReached() = 0;

  /// Waits until isReached() would return true.
  Error synchronize();

  /// Once it is reached, writes out what the kernels before it have printed.
  virtual Error printOutput() { return Error::success(); }
};

/// Work runs in the order in which it was given, but a stream may hold it back
/// until flush(), record(), query() or synchronize() so as to combine it. One
/// thread uses a stream at a time.
class GenericStreamTy {
public:
  /// Uploads up to this size have read their source when they return.
  static constexpr size_t SnapshotLimit = 32 * KiB;

  /// upload, download or copy.
  using CopierTy = Error (GenericStreamTy::*)(void *To, const void *From,
                                              size_t Size);

  virtual ~GenericStreamTy() = default;

  /// A source larger than SnapshotLimit may be read until the work is done.
  virtual Error upload(void *Device, const void *Host, size_t Size) = 0;

  /// \p Host is complete once query() or synchronize() has found the work done.
  /// A large download may wait for the work before it.
  virtual Error download(void *Host, const void *Device, size_t Size) = 0;

  /// Between devices of this stream's plugin, or memory that is page-locked.
  /// Both ranges are in use until the work is done.
  virtual Error copy(void *Destination, const void *Source, size_t Size) = 0;

  /// \p Pattern is not empty, divides \p Size, and has been read on return.
  virtual Error fillWithPattern(void *Device, StringRef Pattern,
                                size_t Size) = 0;
  /// Like a copy, this gets past kernels that fill the device. It may wait.
  virtual Error fill(void *Device, uint8_t Value, size_t Size) {
    return fillWithPattern(Device, asBytes(ArrayRef(Value)), Size);
  }

  /// \p Parameters are laid out as in a structure, and have been read on
  /// return.
  virtual Error launchFlat(GenericKernelTy &Kernel,
                           const LaunchGeometryTy &Geometry,
                           StringRef Parameters) = 0;

  /// Every parameter of \p Kernel is pointer-sized.
  Error launch(GenericKernelTy &Kernel, const LaunchGeometryTy &Geometry,
               ArrayRef<void *> Arguments) {
    return launchFlat(Kernel, Geometry, asBytes(Arguments));
  }

  /// \p Function runs on another thread, and must use no device. After a fault
  /// it does not run.
  virtual Error callHost(void (*Function)(void *), void *Argument) = 0;

  virtual Error record(GenericEventTy &Event) = 0;

  /// Has later work wait for the latest recording so far of \p Event, which is
  /// of any device of this stream's plugin.
  virtual Error waitFor(GenericEventTy &Event) = 0;

  /// Starts the work that is held back.
  virtual Error flush() { return Error::success(); }

  /// Whether all work is done, that of others on the native handle included.
  virtual Expected<bool> query() = 0;

  /// Spins and then sleeps until query() would return true.
  virtual Error synchronize();

  /// The driver's own stream, for foreign code to queue work on; may be null.
  virtual void *getNativeHandle() = 0;

  /// What the user calls the kernel in flight, for the report of a fault. The
  /// thread that meets the fault reads it from every stream.
  std::atomic<const char *> KernelName = nullptr;
  std::atomic<const char *> KernelLocation = nullptr;
};

} // namespace backhaul

#endif // BACKHAUL_COMMON_DEVICE_GENERICSTREAM_H
