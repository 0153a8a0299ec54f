//===- QueueCalls.cpp - Queues and events ---------------------------------===//

#include "api/liboffload/CallProfile.h"
#include "api/liboffload/Calls.h"
#include "api/liboffload/Session.h"
#include "reverse-offload/server/Server.h"

namespace backhaul::liboffload {

static Expected<PropertyTy> makeFlagProperty(Expected<bool> Flag) {
  if (!Flag)
    return Flag.takeError();
  return makeProperty<bool>(*Flag);
}

Error createQueue(SessionTy &Session, ol_device_handle_t Device,
                  ol_queue_handle_t *Queue) {
  if (Error Err = unwrap(Device)->start())
    return Err;
  Expected<QueueTy *> Opened = Session.Queues.open(*unwrap(Device));
  if (Opened)
    *Queue = wrap(*Opened);
  return Opened.takeError();
}

Error destroyQueue(SessionTy &Session, ol_queue_handle_t Queue) {
  if (!Session.Queues.close(unwrap(Queue)))
    return fail(OL_ERRC_INVALID_QUEUE, "there is no such queue");
  return Error::success();
}

/// Waits for the posts of the queue's device. If host functions run on the
/// launching thread, each launch has already done so.
static Error finishPosts(const QueueTy &Queue) {
  reverse::ServerTy *Server = reverse::findServer(Queue.getDevice());
  if (!Server || reverse::ServerTy::servesOnLauncher())
    return Error::success();
  return Server->finishPosts();
}

Error syncQueue(SessionTy &, ol_queue_handle_t Queue) {
  CallPartTy Part(profile::what::Wait);
  if (Error Err = unwrap(Queue)->synchronize())
    return Err;
  return finishPosts(*unwrap(Queue));
}

Error launchHostFunction(SessionTy &, ol_queue_handle_t Queue,
                         ol_host_function_cb_t Callback, void *UserData) {
  return unwrap(Queue)->submit([&](GenericStreamTy &Stream) {
    return Stream.callHost(Callback, UserData);
  });
}

Expected<PropertyTy> describe(SessionTy &, ol_queue_handle_t Queue,
                              ol_queue_info_t Name) {
  switch (Name) {
  case OL_QUEUE_INFO_DEVICE:
    return makeProperty<ol_device_handle_t>(wrap(&unwrap(Queue)->getDevice()));
  case OL_QUEUE_INFO_EMPTY:
    return makeFlagProperty(unwrap(Queue)->isEmpty());
  default:
    return refuseEnumerator(Name, "ol_queue_info_t");
  }
}

Error createEvent(SessionTy &Session, ol_queue_handle_t Queue,
                  ol_event_handle_t *Event) {
  Expected<QueuePointTy> Point = unwrap(Queue)->recordEnd();
  if (!Point)
    return Point.takeError();
  *Event = wrap(Session.Events.add(std::make_unique<EventTy>(
      unwrap(Queue)->shared_from_this(), std::move(*Point))));
  return Error::success();
}

Error destroyEvent(SessionTy &Session, ol_event_handle_t Event) {
  if (!Session.Events.take(unwrap(Event)))
    return fail(OL_ERRC_INVALID_EVENT, "there is no such event");
  return Error::success();
}

Error syncEvent(SessionTy &, ol_event_handle_t Event) {
  auto &[Queue, Point] = *unwrap(Event);
  CallPartTy Part(profile::what::Wait);
  if (Error Err = Queue->waitFor(Point))
    return Err;
  return finishPosts(*Queue);
}

Error waitEvents(SessionTy &, ol_queue_handle_t Handle,
                 ol_event_handle_t *Events, size_t NumEvents) {
  QueueTy &Queue = *unwrap(Handle);
  for (ol_event_handle_t Event : ArrayRef(Events, NumEvents)) {
    if (!Event)
      return fail(OL_ERRC_INVALID_NULL_HANDLE, "one of the events is null");
    if (&unwrap(Event)->Queue->getDevice().getPlugin() !=
        &Queue.getDevice().getPlugin())
      return fail(OL_ERRC_INVALID_EVENT,
                  "one of the events is of another platform than the queue");
  }
  for (ol_event_handle_t Event : ArrayRef(Events, NumEvents)) {
    const EventTy &Awaited = *unwrap(Event);
    if (Awaited.Queue.get() == &Queue ||
        Awaited.Queue->getNumDone() >= Awaited.Point.Count)
      continue;
    if (Error Err = Queue.submit([&](GenericStreamTy &Stream) {
          return Stream.waitFor(*Awaited.Point.Event);
        }))
      return Err;
  }
  return Error::success();
}

Expected<PropertyTy> describe(SessionTy &, ol_event_handle_t Event,
                              ol_event_info_t Name) {
  auto &[Queue, Point] = *unwrap(Event);
  switch (Name) {
  case OL_EVENT_INFO_QUEUE:
    return makeProperty<ol_queue_handle_t>(wrap(Queue.get()));
  case OL_EVENT_INFO_IS_COMPLETE:
    return makeFlagProperty(Queue->isReached(Point));
  default:
    return refuseEnumerator(Name, "ol_event_info_t");
  }
}

} // namespace backhaul::liboffload
