//===- Driver.h - The state of the driver double ----------------*- C++ -*-===//
//
// A test double for libcuda.so.1, whose devices are threads and memory of this
// process. It runs x86-64 images that backhaul-fake-cubin has disguised as
// cubins, and is at least as strict as NVIDIA's driver. Options.h lists what
// tests can configure.
//
// One lock guards all state. It is never held while device code or the dynamic
// loader runs. Contexts and streams are never destroyed, as their threads never
// end.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_TEST_CUDA_DOUBLE_DRIVER_H
#define BACKHAUL_TEST_CUDA_DOUBLE_DRIVER_H

#include "plugin-host/Faults.h"
#include "test/cuda-double/Options.h"

#include <condition_variable>
#include <deque>
#include <list>
#include <map>
#include <mutex>

namespace backhaul::cuda_double {

struct ContextTy;
struct FunctionTy;
struct ModuleTy;

/// Maps opaque handles to objects. Handles are never reused, so a stale handle,
/// or one from another context, is always detected.
template <typename HandleTy, typename T> class HandleTableTy {
public:
  HandleTy add(T Value) {
    auto *Handle = static_cast<HandleTy>(toPointer(++NumHandles << 8));
    Values.emplace(Handle, std::move(Value));
    return Handle;
  }

  T *find(HandleTy Handle) {
    auto Found = Values.find(Handle);
    return Found == Values.end() ? nullptr : &Found->second;
  }

  bool erase(HandleTy Handle) { return Values.erase(Handle); }

private:
  static inline uintptr_t NumHandles = 0;
  std::map<HandleTy, T> Values;
};

/// One operation on a stream. Runs on the stream's thread, without the driver's
/// lock. An error becomes the context's sticky error.
using WorkTy = unique_function<CUresult()>;

/// A queue of work, with a thread that starts on first use and runs it in
/// order.
struct StreamTy {
  explicit StreamTy(ContextTy &Context) : Context(Context) {}

  ContextTy &Context;
  std::deque<WorkTy> Queue;
  uint64_t NumQueued = 0;
  uint64_t NumDone = 0;
  /// The value of NumQueued after the last brief kernel that found room.
  uint64_t LastBriefKernel = 0;
  std::condition_variable HasWork;
};

/// A position in a stream's work, which is reached when Count operations are
/// done. An event that was never recorded has no stream.
struct MarkTy {
  static MarkTy endOf(const StreamTy &Stream) {
    return {&Stream, Stream.NumQueued};
  }
  bool isReached() const { return !Stream || Stream->NumDone >= Count; }

  const StreamTy *Stream = nullptr;
  uint64_t Count = 0;
};

using TimePointTy = std::chrono::steady_clock::time_point;

struct EventTy : MarkTy {
  /// When the stream reached the event. Null with CU_EVENT_DISABLE_TIMING. The
  /// stream's thread writes it, so it may be read only once the mark is
  /// reached.
  std::shared_ptr<TimePointTy> Time;
};

/// A requested kernel launch, either direct or as a node of a graph.
struct NodeTy {
  CUlaunchConfig Config;
  CUfunction Function;
  std::string Parameters;

  // The settings that a graph node runs with. As in NVIDIA's driver, updating a
  // node does not always refresh them; see readNode.
  size_t StackLimit = 0;
  size_t ClusterWidth = 0;
  /// The event that a graph records after this node, or null.
  CUevent End = nullptr;
};
/// A graph. The double supports only linear chains of kernels.
using ChainTy = std::vector<NodeTy>;

/// The state behind a CUlinkState.
struct LinkTy {
  MutableArrayRef<char> ErrorLog;
  std::vector<char> Cubin;
};

/// One lifetime of a primary context, from the retain that creates it until its
/// reset or last release.
struct ContextTy {
  ContextTy(CUdevice Device, uint64_t Id) : Device(Device), Id(Id) {}

  /// Returns the sticky error, which is the first fatal one, or success.
  CUresult getError();
  void ruin(CUresult Reason);
  bool isIdle() const;

  const CUdevice Device;
  const uint64_t Id;
  host::FaultSignalTy Signal = 0;
  CUresult StickyError = CUDA_SUCCESS;

  /// The number of calls that are waiting for all work. No new work is accepted
  /// while there are any.
  unsigned NumDraining = 0;
  size_t UsedMemory = 0;
  size_t StackLimit = KiB;
  /// The limit that the calling thread has read since it last set the limit or
  /// launched a graph, or zero.
  static inline thread_local size_t StackLimitSeen = 0;
  /// Held by the running kernel, if each kernel fills the device.
  std::mutex Multiprocessors;
  SmallVector<CUcontext, 2> Peers;

  std::list<StreamTy> AllStreams;
  StreamTy &NullStream = AllStreams.emplace_back(*this);
  HandleTableTy<CUstream, StreamTy *> Streams;
  HandleTableTy<CUevent, EventTy> Events;
  HandleTableTy<CUgraph, ChainTy> Graphs;
  HandleTableTy<CUgraphExec, ChainTy> Executables;
  HandleTableTy<CUlinkState, LinkTy> Links;
  HandleTableTy<CUmodule, std::shared_ptr<ModuleTy>> Modules;
  HandleTableTy<CUfunction, std::shared_ptr<FunctionTy>> Functions;
};

} // namespace backhaul::cuda_double

/// A device. Its address is its primary context's handle, which a reset keeps.
struct CUctx_st {
  /// The device's number before CUDA_VISIBLE_DEVICES applies.
  uint64_t PhysicalIndex = 0;
  unsigned NumRetains = 0;
  backhaul::cuda_double::ContextTy *Context = nullptr;
};

namespace backhaul::cuda_double {

enum class PhaseTy : uint8_t { Loaded, Initialized, ShutDown, Forked };

/// The double's process-wide state.
struct DriverTy {
  /// Atomic so that it can be read without Lock, which may stay locked for ever
  /// in a forked child.
  std::atomic<PhaseTy> Phase = PhaseTy::Loaded;

  std::mutex Lock;
  /// Signalled when work ends, and when a call stops draining.
  std::condition_variable Progress;
  std::deque<CUctx_st> Devices;
  std::deque<ContextTy> Contexts;
  /// The capture status of the one stream that may be capturing, in global
  /// mode.
  CUstreamCaptureStatus Capture = CU_STREAM_CAPTURE_STATUS_NONE;
};

inline DriverTy &driver() { return immortal<DriverTy>(); }

inline thread_local CUcontext CurrentContext = nullptr;

} // namespace backhaul::cuda_double

#endif // BACKHAUL_TEST_CUDA_DOUBLE_DRIVER_H
