//===- TargetTask.cpp - Running a deferred construct ----------------------===//

#include "api/openmp/launch/TargetTask.h"

#include "api/openmp/Failure.h"

#include <forward_list>
#include <omp.h>

namespace backhaul::omptarget {

/// The most kernels that a GPU can run at once. Beyond this many per device, a
/// task blocks its worker until its kernel ends.
static constexpr unsigned MaxDeferred = 128;
static_assert(MaxDeferred < GenericDeviceTy::NumReservedStreams);

namespace {
struct TasksTy {
  TaskGraphTy Graph;
  /// The task whose worker runs its kernel inline, or null.
  std::atomic<const TargetTaskTy *> InlineTask = nullptr;
  // Each worker registers with libomp before it takes a task. A thread's first
  // call of libomp takes a lock that libomp may hold while it waits for tasks,
  // so registering within a task could deadlock. A worker that starts during
  // exit skips this, since it would initialize libomp again.
  TaskWorkersTy Workers{[] {
    if (process::ActivityTy Activity;
        Activity.findObstacle() != process::ObstacleTy::Exiting)
      __kmpc_global_thread_num(nullptr);
  }};
};
} // namespace

/// The front element is the current one. A child of fork() cannot destroy its
/// parent's element, whose locks other threads may have held, so it adds a new
/// one.
static std::forward_list<TasksTy> &getTasks() {
  static auto *const Tasks = [] {
    pthread_atfork(nullptr, nullptr, [] { getTasks().emplace_front(); });
    return new std::forward_list<TasksTy>(1);
  }();
  return *Tasks;
}

void fulfill(void *Event) {
  omp_fulfill_event(static_cast<omp_event_handle_t>(toAddress(Event)));
}

TaskGraphTy &getTaskGraph() { return getTasks().front().Graph; }
TaskWorkersTy &getTaskWorkers() { return getTasks().front().Workers; }

/// The task whose body this thread is running, until it has launched a region.
static thread_local TargetTaskTy *LaunchingTask = nullptr;

TargetTaskTy::TargetTaskTy(TaskTy &Record, TaskTy::RoutineTy Body)
    : Record(Record), Body(Body),
      CodeAddress(reinterpret_cast<uintptr_t>(Body)), Creator(pthread_self()),
      DefaultDevice(omp_get_default_device()) {}

std::unique_ptr<TargetRegionTy> *
TargetTaskTy::findPlaceFor(const TargetRegionTy &Region) {
  if (Region.needsLauncher() || Region.getDevice().NumDeferred >= MaxDeferred)
    return nullptr;
  TargetTaskTy *Task = std::exchange(LaunchingTask, nullptr);
  if (!Task)
    return nullptr;
  // A worker that runs a CPU kernel itself saves two hand-overs between
  // threads. Only one does so at a time, so that long kernels, or kernels that
  // wait for each other, cannot use up the workers.
  const TargetTaskTy *None = nullptr;
  if (Region.getDevice().getGeneric().runsKernelsInline() &&
      getTasks().front().InlineTask.compare_exchange_strong(None, Task))
    return nullptr;
  return &Task->Region;
}

void TargetTaskTy::leaveOwnConstruct() { LaunchingTask = nullptr; }

void TargetTaskTy::allowStart() {
  if (!IsStartAllowed.exchange(true))
    startIfUnblocked();
}

void TargetTaskTy::startIfUnblocked() {
  if (unblock())
    getTaskWorkers().post([this] { start(); });
}

void TargetTaskTy::start() {
  if (TaskTy::RoutineTy Run = Body.exchange(nullptr)) {
    omp_set_default_device(DefaultDevice);
    LaunchingTask = this;
    Run(__kmpc_global_thread_num(nullptr), &Record);
    LaunchingTask = nullptr;
    const TargetTaskTy *Self = this;
    getTasks().front().InlineTask.compare_exchange_strong(Self, nullptr);
  } else {
    Destructors = nullptr;
  }
  if (!Region)
    return finish();
  ++Region->getDevice().NumDeferred;
  // The first query also flushes any work that the stream has buffered.
  if (isRegionDone())
    return finish();
  getTaskWorkers().endJob();
  getTaskWorkers().postWhen([this] { return isRegionDone(); },
                            [this] { finish(); });
}

bool TargetTaskTy::isRegionDone() {
  Expected<bool> IsDone = Region->query();
  if (!IsDone)
    die(Region->getDevice(), IsDone.takeError());
  return *IsDone;
}

void TargetTaskTy::finish() {
  if (Region) {
    if (Error Err = Region->finish())
      die(Region->getDevice(), std::move(Err));
    --Region->getDevice().NumDeferred;
    Region.reset();
  }
  if (Destructors)
    Destructors(__kmpc_global_thread_num(nullptr), &Record);

  getTaskWorkers().endJob();
  for (TaskNodeTy *Successor : getTaskGraph().finish(*this))
    static_cast<TargetTaskTy *>(Successor)->startIfUnblocked();
  // From here on, libomp may free Record.
  if (void *Event = Completion.exchange(this))
    fulfill(Event);
  getTaskGraph().retire(*this);
}

std::vector<llvm::IntrusiveRefCntPtr<TargetTaskTy>>
TargetTaskTy::listPending() {
  std::vector<llvm::IntrusiveRefCntPtr<TargetTaskTy>> Tasks;
  for (const TaskNodeRefTy &Node : getTaskGraph().listPending())
    Tasks.emplace_back(static_cast<TargetTaskTy *>(Node.get()));
  return Tasks;
}

bool TargetTaskTy::areAnyOfThreadPending() {
  return llvm::any_of(listPending(), [](const auto &Task) {
    return pthread_equal(Task->Creator, pthread_self()) && !Task->isDone();
  });
}

size_t TargetTaskTy::awaitAll(DurationTy Patience) {
  auto Tasks = listPending();
  for (const auto &Task : Tasks)
    if (!waitUntil([&] { return Task->isRetired(); }, Patience))
      break;
  return llvm::count_if(Tasks,
                        [](const auto &Task) { return !Task->isRetired(); });
}

size_t TargetTaskTy::awaitLibrary(uintptr_t Begin, uintptr_t End) {
  size_t NumDropped = 0;
  for (const auto &Task : listPending()) {
    if (Task->CodeAddress < Begin || Task->CodeAddress >= End)
      continue;
    // If the workers are idle, the task must be waiting for a host task, which
    // perhaps only this thread could run. So drop the task's body.
    while (!waitUntil([&] { return Task->isRetired(); },
                      NumDropped ? DurationTy::zero() : process::ExitPatience))
      if (getTaskWorkers().isIdle() && Task->Body.exchange(nullptr)) {
        ++NumDropped;
        break;
      }
  }
  return NumDropped;
}

} // namespace backhaul::omptarget
