//===- Dispatcher.cpp - From a doorbell to a function ---------------------===//

#include "reverse-offload/server/Dispatcher.h"

#include "common/support/Trace.h"
#include "common/support/profile/Profile.h"
#include "reverse-offload/server/LibraryCalls.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/SaveAndRestore.h"

#include <cstring>

namespace backhaul::reverse {

static void prefetchRequest(const SlotTy &Slot) {
  __builtin_prefetch(&Slot.Header);
  for (size_t Line = 0; Line < 2; ++Line)
    __builtin_prefetch(advance(Slot.Cells, Line * CacheLineSize));
}

bool DispatcherTy::poll() {
  // Prefetch the last slot served. A single caller reuses its slot, and its
  // request arrives most of a microsecond before its doorbell.
  prefetchRequest(
      Server.Transport->getView().Window.Slots[(NextSlot - 1) % NumSlots]);
  Expected<uint32_t *> Rung = Server.Transport->readDoorbells(Doorbells);
  if (!Rung)
    Server.Host.fail(Rung.takeError());
  std::optional<DoorbellsTy::ClaimTy> Claim =
      Server.Doorbells.claim(*Rung, NextSlot);
  if (!Claim)
    return false;
  NextSlot = Claim->Slot + 1;
  beginRequest();
  if (Error Err = serve(*Claim))
    Server.Host.fail(std::move(Err));
  endRequest();
  return true;
}

Error DispatcherTy::serve(DoorbellsTy::ClaimTy Claim) {
  SlotTy &Slot = Server.Transport->getView().Window.Slots[Claim.Slot];
  if (Error Err = pullRequest(Slot))
    return Err;
  TargetKey.reset();
  SlotCallerTy Caller(*Server.Transport, Server.BulkJobs, Slot, Claim.Sequence);
  if (!Request.IsPost) {
    Server.Doorbells.noteCall(Claim);
    return serveCalls(Slot, Caller);
  }
  uint64_t Ticket = Server.Doorbells.beginPost(Claim);
  auto End = llvm::make_scope_exit([&] { Server.Doorbells.endPost(Ticket); });
  return servePosts(Slot, Caller);
}

Error DispatcherTy::pullRequest(SlotTy &Slot) {
  // One pull of this many cells covers all lanes' headers, and most requests.
  constexpr size_t FirstCells = 8 * size_t{MaxLanes};
  prefetchRequest(Slot);
  if (Error Err = Server.Transport->pull(&Slot.Header,
                                         toAddress(Slot.Cells + FirstCells) -
                                             toAddress(&Slot.Header)))
    return Err;
  Request = Slot.Header;
  if (Request.NumLanes == 0 || Request.NumLanes > MaxLanes)
    return makeDamagedRequestError("its number of lanes is impossible");

  size_t NumRows = 0;
  for (unsigned Lane = 0; Lane < Request.NumLanes; ++Lane)
    NumRows = std::max<size_t>(
        NumRows, CallTy::readHeader({Slot.Cells + Lane, 0}).NumRows);
  size_t NumCells = std::min<size_t>(NumRows * Request.NumLanes, CellsPerSlot);
  // The device's stores have taken these lines out of this core's cache.
  for (size_t Cell = 0; Cell < NumCells; Cell += CacheLineSize / CellSize)
    __builtin_prefetch(Slot.Cells + Cell);
  if (NumCells <= FirstCells)
    return Error::success();
  return Server.Transport->pull(Slot.Cells + FirstCells,
                                (NumCells - FirstCells) * CellSize);
}

Expected<TargetTy> DispatcherTy::findTarget(uint32_t Image, uint64_t Id) const {
  if (Image == 0 && (Id & libc::HostCallBit)) {
    Expected<libc::HostCallTy> LibraryCall = findLibraryCall(Id);
    if (!LibraryCall)
      return LibraryCall.takeError();
    return TargetTy{.LibraryCall = *LibraryCall};
  }
  if (std::optional<TargetTy> Found = Server.Targets.find(Image, Id))
    return *Found;
  if (Image == 0)
    return makeError("a kernel called a host function that is not registered "
                     "for its device; register it before the launch, and "
                     "unregister it after the kernel's end");
  return makeError("a kernel reached a reverse region that its host code "
                   "does not have (id {0:x}); build all files with "
                   "backhaul-cc, and the same source for host and device",
                   Id);
}

Error DispatcherTy::decodeLane(SlotTy &Slot, unsigned Lane,
                               SlotCallerTy &Caller) {
  Caller.selectLane(Lane);
  if (Error Err = Call.decode({Slot.Cells + Lane, Request.NumLanes}, Caller))
    return Err;
  std::pair Key(Call.getHeader().Image, Call.getHeader().Id);
  if (TargetKey != Key) {
    if (Error Err = findTarget(Key.first, Key.second).moveInto(Target))
      return Err;
    TargetKey = Key;
    setTarget(Target);
  }
  if ((Request.IsPost && !Target.Function) ||
      (!Target.Region && Call.getItems().size() != 1))
    return makeDamagedRequestError("it does not suit its target");
  BACKHAUL_TRACE(ReverseCall, Server.DeviceNumber,
                 "Reverse {0} of {1} with {2} items",
                 Request.IsPost ? "post" : "call", Target.describe(),
                 Call.getItems().size());
  return Error::success();
}

Error DispatcherTy::serveCalls(SlotTy &Slot, SlotCallerTy &Caller) {
  size_t NumReplyRows = 0;
  for (unsigned Lane = 0; Lane < Request.NumLanes; ++Lane) {
    if (Error Err = decodeLane(Slot, Lane, Caller))
      return Err;
    if (Error Err = serveCall(Caller))
      return makeError("in {0}: {1}", Target.describe(),
                       llvm::toString(std::move(Err)));
    NumReplyRows = std::max(NumReplyRows, Call.finishReply());
  }
  if (NumReplyRows)
    if (Error Err = Server.Transport->push(
            Slot.Cells, NumReplyRows * Request.NumLanes * CellSize))
      return Err;
  // Forget the target first: after the answer, the kernel may end and its
  // library be closed.
  setTarget({});
  return Caller.answer();
}

static profile::LabelTy makeLabel(StringRef What, const TargetTy &Target,
                                  int Device, size_t Bytes) {
  std::string Site;
  if (Target.Region)
    Site = trace::SourceLocationTy(Target.Region->Location).str();
  else if (Target.LibraryCall)
    Site = getLibraryCallName(*Target.LibraryCall);
  else
    // describeCall() takes a return address, and describes the byte before it.
    Site = profile::describeCall(
        advance(reinterpret_cast<void *>(Target.Function), 1));
  return {
      .What = What, .Site = std::move(Site), .Device = Device, .Bytes = Bytes};
}

Error DispatcherTy::serveCall(CallerTy &Caller) {
  std::optional<profile::SpanTy> Span;
  if (profile::isOn())
    Span.emplace(makeLabel("reverse call", Target, Server.DeviceNumber, 0));
  const RegionTy *Region = Target.Region;
  ArrayRef<const char *> Names;
  if (Region)
    Names = {Region->ItemNames, Region->NumItemNames};
  if (Error Err = Data.enter(Call, Caller, Names))
    return Err;
  MutableArrayRef<void *> Arguments = Data.getArguments();
  if (Arguments.size() != (Region ? Region->NumArguments : 1))
    return makeDamagedRequestError("it has the wrong number of arguments");
  if (Error Err = run(&Caller, [&]() -> Error {
        if (Target.LibraryCall)
          return serveLibraryCall(
              *Target.LibraryCall,
              {static_cast<char *>(Arguments[0]), Call.getItems()[0].Size},
              Caller);
        if (Region)
          Region->Entry(Arguments.data());
        else
          Target.Function(Arguments[0], Call.getItems()[0].Size,
                          Target.Context);
        return Error::success();
      }))
    return Err;
  Error Err = Data.leave(Call, Caller);
  if (Span)
    Span->setBytes(Data.getCopiedBytes());
  return Err;
}

Error DispatcherTy::servePosts(SlotTy &Slot, SlotCallerTy &Caller) {
  struct PostTy {
    TargetTy Target;
    AllocationTy Payload;
    size_t Size = 0;
  };
  SmallVector<PostTy, MaxLanes> Posts;
  for (unsigned Lane = 0; Lane < Request.NumLanes; ++Lane) {
    if (Error Err = decodeLane(Slot, Lane, Caller))
      return Err;
    const ItemTy &Item = Call.getItems()[0];
    Expected<AllocationTy> Payload = Server.Scratch.allocate(Item.Size);
    if (!Payload)
      return Payload.takeError();
    if ((Item.Type & ItemInline) && (Item.Type & ItemTo))
      std::memcpy(Payload->get(), Call.getInlineData(0), Item.Size);
    else if (Error Err = Caller.read(Payload->get(), Item.Begin, Item.Size))
      return Err;
    if (Error Err = Caller.flush())
      return Err;
    Posts.push_back({Target, std::move(*Payload), Item.Size});
  }
  if (Error Err = Caller.answer())
    return Err;

  for (PostTy &Post : Posts) {
    Target = Post.Target;
    setTarget(Target);
    std::optional<profile::SpanTy> Span;
    if (profile::isOn())
      Span.emplace(
          makeLabel("reverse post", Target, Server.DeviceNumber, Post.Size));
    if (Error Err = run(nullptr, [&] {
          Target.Function(Post.Payload.get(), Post.Size, Target.Context);
          return Error::success();
        }))
      return makeError("in {0}: {1}", Target.describe(),
                       llvm::toString(std::move(Err)));
  }
  return Error::success();
}

Error DispatcherTy::run(CallerTy *Caller, function_ref<Error()> Body) {
  const CurrentCallTy Current{{}, Server, Target, Caller};
  llvm::SaveAndRestore<const process::HostCallTy *> InCall(process::WaitingCall,
                                                           &Current);
  const char *Remedy = "it cannot reach the kernel, so catch it on the host";
  try {
    return Body();
  } catch (const std::exception &Exception) {
    return makeError("an exception escaped ({0}); {1}", Exception.what(),
                     Remedy);
  } catch (...) {
    return makeError("an exception escaped; {0}", Remedy);
  }
}

} // namespace backhaul::reverse
