//===- Driver.h - The state of the driver double ----------------*- C++ -*-===//
//
// A libcuda.so.1 whose devices are threads and pages of this process. It runs
// the x86-64 images that backhaul-fake-cubin has disguised, and is at least as
// strict as NVIDIA's driver. Options.h lists what tests can choose.
//
// One lock guards all state. It is never held across device code or the dynamic
// loader. Contexts and streams are never destroyed, as their threads never end.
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

/// Handles are never reused, so stale and foreign ones are always noticed.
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

/// Runs on its stream's thread, without the lock. An error ruins the context.
using WorkTy = unique_function<CUresult()>;

struct StreamTy {
  explicit StreamTy(ContextTy &Context) : Context(Context) {}

  ContextTy &Context;
  std::deque<WorkTy> Queue;
  uint64_t NumQueued = 0;
  uint64_t NumDone = 0;
  std::condition_variable HasWork;
};

/// A point in a stream's work. An event that was never recorded has no stream.
struct MarkTy {
  static MarkTy endOf(const StreamTy &Stream) {
    return {&Stream, Stream.NumQueued};
  }
  bool isReached() const { return !Stream || Stream->NumDone >= Count; }

  const StreamTy *Stream = nullptr;
  uint64_t Count = 0;
};

/// A launch that has been asked for, by itself or as part of a graph.
struct NodeTy {
  CUlaunchConfig Config;
  CUfunction Function;
  std::string Parameters;

  // A graph's node does not always update these along with its launch.
  size_t StackLimit = 0;
  size_t ClusterWidth = 0;
  /// What a graph records after this node, if anything.
  CUevent End = nullptr;
};
using ChainTy = std::vector<NodeTy>;

struct LinkTy {
  MutableArrayRef<char> ErrorLog;
  std::vector<char> Cubin;
};

/// One life of a primary context, from a retain to a reset.
struct ContextTy {
  ContextTy(CUdevice Device, uint64_t Id) : Device(Device), Id(Id) {}

  /// Success, or what ruined the context first.
  CUresult getError();
  void ruin(CUresult Reason);
  bool isIdle() const;

  const CUdevice Device;
  const uint64_t Id;
  host::FaultSignalTy Signal = 0;
  CUresult StickyError = CUDA_SUCCESS;

  /// The calls that wait for all work, and meanwhile let no new work in.
  unsigned NumDraining = 0;
  size_t UsedMemory = 0;
  size_t StackLimit = KiB;
  /// Held by the running kernel, if each kernel fills the device.
  std::mutex Multiprocessors;
  SmallVector<CUcontext, 2> Peers;

  std::list<StreamTy> AllStreams;
  StreamTy &NullStream = AllStreams.emplace_back(*this);
  HandleTableTy<CUstream, StreamTy *> Streams;
  HandleTableTy<CUevent, MarkTy> Events;
  HandleTableTy<CUgraph, ChainTy> Graphs;
  HandleTableTy<CUgraphExec, ChainTy> Executables;
  HandleTableTy<CUlinkState, LinkTy> Links;
  HandleTableTy<CUmodule, std::shared_ptr<ModuleTy>> Modules;
  HandleTableTy<CUfunction, std::shared_ptr<FunctionTy>> Functions;
};

} // namespace backhaul::cuda_double

/// A device. Its address is its primary context's handle, which a reset keeps.
struct CUctx_st {
  /// Its number before CUDA_VISIBLE_DEVICES applies.
  uint64_t PhysicalIndex = 0;
  unsigned NumRetains = 0;
  backhaul::cuda_double::ContextTy *Context = nullptr;
};

namespace backhaul::cuda_double {

enum class PhaseTy : uint8_t { Loaded, Initialized, ShutDown, Forked };

struct DriverTy {
  /// Needs no lock, which a forked child may find taken for good.
  std::atomic<PhaseTy> Phase = PhaseTy::Loaded;

  std::mutex Lock;
  /// Signalled when work ends, and when a call stops draining.
  std::condition_variable Progress;
  std::deque<CUctx_st> Devices;
  std::deque<ContextTy> Contexts;
  /// Of the one stream that may be capturing a graph, in global mode.
  CUstreamCaptureStatus Capture = CU_STREAM_CAPTURE_STATUS_NONE;
};

inline DriverTy &driver() { return immortal<DriverTy>(); }

inline thread_local CUcontext CurrentContext = nullptr;

} // namespace backhaul::cuda_double

#endif // BACKHAUL_TEST_CUDA_DOUBLE_DRIVER_H
