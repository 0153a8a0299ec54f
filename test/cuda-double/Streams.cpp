//===- Streams.cpp - Streams and events -----------------------------------===//

#include "test/cuda-double/Streams.h"

#include "common/support/Threads.h"
#include "test/cuda-double/Memory.h"

#include <thread>

using namespace backhaul;
using namespace backhaul::cuda_double;

static void runWork(StreamTy &Stream) {
  ContextTy &Context = Stream.Context;
  host::watchThread(Context.Signal);
  std::unique_lock Guard(driver().Lock);
  for (;;) {
    Stream.HasWork.wait(
        Guard, [&] { return !Stream.Queue.empty() && !Context.getError(); });
    WorkTy &Work = Stream.Queue.front();
    beginWork();
    Guard.unlock();
    std::this_thread::sleep_for(
        std::chrono::microseconds(options().DelayMicroseconds));
    CUresult Result = Work();
    Guard.lock();
    endWork();
    Context.ruin(Result);
    Stream.Queue.pop_front();
    ++Stream.NumDone;
    driver().Progress.notify_all();
  }
}

static StreamTy *findStream(ContextTy &Context, CUstream Handle) {
  if (!Handle)
    return &Context.NullStream;
  StreamTy **Found = Context.Streams.find(Handle);
  return Found ? *Found : nullptr;
}

static CUresult synchronize(CallTy &Call, MarkTy Mark) {
  return Call.await([Mark] { return Mark.isReached(); });
}

static CUresult query(CallTy &, MarkTy Mark) {
  return Mark.isReached() ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

/// A GPU that has room runs a brief kernel within microseconds of the event
/// before it, and the runtime takes a longer gap for a full GPU. A stream's
/// thread can be held up for any time, so the query waits for such a kernel.
static CUresult queryEvent(CallTy &Call, MarkTy Mark) {
  if (Mark.Stream && Mark.isReached() &&
      Mark.Stream->LastBriefKernel == Mark.Count + 1)
    return synchronize(Call, {Mark.Stream, Mark.Count + 1});
  return query(Call, Mark);
}

CUresult cuda_double::submit(CallTy &Call, CUstream Handle, WorkTy Work,
                             WaitTy Wait) {
  StreamTy *Stream = findStream(*Call.Context, Handle);
  if (!Stream)
    return CUDA_ERROR_INVALID_HANDLE;
  if (CUresult Result = Call.await([&] { return !Call.Context->NumDraining; }))
    return Result;
  if (!Stream->NumQueued && llvm::errorToBool(startThread(
                                "cuda-stream", [Stream] { runWork(*Stream); })))
    return CUDA_ERROR_OPERATING_SYSTEM;
  Stream->Queue.push_back(std::move(Work));
  ++Stream->NumQueued;
  Stream->HasWork.notify_one();
  return Wait == WaitTy::No ? CUDA_SUCCESS
                            : synchronize(Call, MarkTy::endOf(*Stream));
}

CUresult cuda_double::submitKernel(CallTy &Call, CUstream Handle, WorkTy Work,
                                   bool IsBrief) {
  if (options().DoKernelsFillDevice)
    return submit(Call, Handle,
                  [Context = Call.Context, Work = std::move(Work)]() mutable {
                    std::lock_guard Guard(Context->Multiprocessors);
                    return Work();
                  });
  if (CUresult Result = submit(Call, Handle, std::move(Work)))
    return Result;
  if (StreamTy *Stream = IsBrief ? findStream(*Call.Context, Handle) : nullptr)
    Stream->LastBriefKernel = Stream->NumQueued;
  return CUDA_SUCCESS;
}

CUresult cuda_double::record(CallTy &Call, CUevent Handle, CUstream Stream) {
  EventTy *Event = Call.Context->Events.find(Handle);
  StreamTy *Recorded = findStream(*Call.Context, Stream);
  if (!Event || !Recorded)
    return CUDA_ERROR_INVALID_HANDLE;
  auto Time = Event->Time ? std::make_shared<TimePointTy>() : nullptr;
  if (Time)
    if (CUresult Result = submit(Call, Stream, [Time] {
          *Time = TimePointTy::clock::now();
          return CUDA_SUCCESS;
        }))
      return Result;
  *Event = {MarkTy::endOf(*Recorded), Time};
  return CUDA_SUCCESS;
}

// Streams that wait for the null stream are not modelled.
CUresult cuStreamCreate(CUstream *Result, unsigned Flags) {
  return serve(__func__, [&](CallTy &Call) {
    if (Flags != CU_STREAM_NON_BLOCKING)
      return CUDA_ERROR_NOT_SUPPORTED;
    ContextTy &Context = *Call.Context;
    *Result = Context.Streams.add(&Context.AllStreams.emplace_back(Context));
    tally("live-streams");
    return CUDA_SUCCESS;
  });
}

CUresult cuStreamDestroy(CUstream Handle) {
  return serve(__func__, [&](CallTy &Call) {
    if (!Call.Context->Streams.erase(Handle))
      return CUDA_ERROR_INVALID_HANDLE;
    tally("live-streams", -1);
    return CUDA_SUCCESS;
  });
}

using MarkActionTy = function_ref<CUresult(CallTy &, MarkTy)>;

static CUresult serveMark(StringRef Name, CUstream Handle,
                          MarkActionTy Action) {
  return serve(Name, [&](CallTy &Call) {
    StreamTy *Stream = findStream(*Call.Context, Handle);
    return Stream ? Action(Call, MarkTy::endOf(*Stream))
                  : CUDA_ERROR_INVALID_HANDLE;
  });
}

static CUresult serveMark(StringRef Name, CUevent Handle, MarkActionTy Action) {
  return serve(Name, [&](CallTy &Call) {
    MarkTy *Mark = Call.Context->Events.find(Handle);
    return Mark ? Action(Call, *Mark) : CUDA_ERROR_INVALID_HANDLE;
  });
}

CUresult cuStreamQuery(CUstream Handle) {
  return serveMark(__func__, Handle, query);
}

CUresult cuStreamSynchronize(CUstream Handle) {
  return serveMark(__func__, Handle, synchronize);
}

// In NVIDIA's driver, an event with CU_EVENT_BLOCKING_SYNC holds up unrelated
// streams while it waits behind a kernel. The double refuses such events
// instead of modelling that.
CUresult cuEventCreate(CUevent *Result, unsigned Flags) {
  return serve(__func__, [&](CallTy &Call) {
    if (Flags & CU_EVENT_BLOCKING_SYNC)
      return CUDA_ERROR_NOT_SUPPORTED;
    *Result = Call.Context->Events.add({{},
                                        Flags & CU_EVENT_DISABLE_TIMING
                                            ? nullptr
                                            : std::make_shared<TimePointTy>()});
    tally("live-events");
    return CUDA_SUCCESS;
  });
}

CUresult cuEventRecord(CUevent Handle, CUstream Stream) {
  return serve(__func__,
               [&](CallTy &Call) { return record(Call, Handle, Stream); });
}

CUresult cuStreamWaitEvent(CUstream Stream, CUevent Handle, unsigned Flags) {
  return serve(__func__, [&](CallTy &Call) {
    for (ContextTy &Context : driver().Contexts)
      if (MarkTy *Event = Flags ? nullptr : Context.Events.find(Handle))
        return submit(Call, Stream, [&Context, Mark = *Event] {
          CallTy Wait;
          Wait.Context = &Context;
          return synchronize(Wait, Mark);
        });
    return CUDA_ERROR_INVALID_HANDLE;
  });
}

CUresult cuLaunchHostFunc(CUstream Stream, CUhostFn Function, void *Argument) {
  return serve(__func__, [&](CallTy &Call) {
    return submit(Call, Stream, [=] {
      Function(Argument);
      return CUDA_SUCCESS;
    });
  });
}

CUresult cuEventQuery(CUevent Handle) {
  return serveMark(__func__, Handle, queryEvent);
}

// The runtime calls the first version, which cuda.h may hide behind a macro.
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float *Milliseconds, CUevent Begin,
                                       CUevent End) {
  return serve(__func__, [&](CallTy &Call) {
    EventTy *Events[] = {Call.Context->Events.find(Begin),
                         Call.Context->Events.find(End)};
    for (const EventTy *Event : Events)
      if (!Event || !Event->Stream || !Event->Time)
        return CUDA_ERROR_INVALID_HANDLE;
    if (!Events[0]->isReached() || !Events[1]->isReached())
      return CUDA_ERROR_NOT_READY;
    *Milliseconds = std::chrono::duration<float, std::milli>(*Events[1]->Time -
                                                             *Events[0]->Time)
                        .count();
    return CUDA_SUCCESS;
  });
}

CUresult cuEventSynchronize(CUevent Handle) {
  return serveMark(__func__, Handle, synchronize);
}
