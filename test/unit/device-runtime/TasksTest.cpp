//===- TasksTest.cpp - Tasks, taskloops and their groups ------------------===//

#include "test/unit/device-runtime/Harness.h"

namespace backhaul::device {
namespace {

/// The stack memory of one task, laid out as clang and the plugin do.
struct TaskFrameTy {
  static constexpr uint32_t Tied = TaskHeaderTy::IsTied;
  using TaskBodyTy = std::function<void(TaskFrameTy &)>;

  TaskFrameTy() { std::memset(static_cast<void *>(this), 0xA5, sizeof(*this)); }
  TaskFrameTy(uint32_t Flags, const TaskBodyTy &Body) : TaskFrameTy() {
    __backhaul_create_task(Record, Flags, sizeof(*this) - TaskHeaderSize,
                           const_cast<TaskBodyTy *>(&Body));
    IsLast = false;
    Record.Destroy = [](int32_t, ClangTaskTy *Record) {
      ++*of(Record).NumDestroyed;
      return 0;
    };
  }

  static TaskFrameTy &of(ClangTaskTy *Record) {
    return reinterpret_cast<TaskFrameTy &>(getHeader(*Record));
  }
  static int32_t enter(int32_t, ClangTaskTy *Record) {
    (*static_cast<TaskBodyTy *>(Record->Shared))(of(Record));
    return 0;
  }

  alignas(StorageAlignment) char Header[TaskHeaderSize];
  ClangTaskTy Record;
  int64_t Lower, Upper;
  bool IsLast;
  int *NumDestroyed;
};

/// Runs a task construct. With \p Event, the task is detached.
void task(uint32_t Flags, const BodyTy &Body, bool HasDependences = false,
          uint64_t *Event = nullptr) {
  TaskFrameTy::TaskBodyTy Entry = [&](TaskFrameTy &) { Body(); };
  TaskFrameTy Frame(Flags | TaskFrameTy::Tied, Entry);
  if (Event)
    hardware::store(
        *Event, reinterpret_cast<uint64_t>(__kmpc_task_allow_completion_event(
                    nullptr, 0, Frame.Record)));
  __backhaul_run_task(Frame.Record, Flags | TaskFrameTy::Tied,
                      TaskFrameTy::enter, HasDependences);
}

TEST(Tasks, ANestLockBelongsToOneTask) {
  NestLockTy Global = 0;
  for (bool IsOnStack : {false, true})
    EXPECT_EQ(target({},
                     [&] {
                       NestLockTy Local = 0;
                       NestLockTy &Lock = IsOnStack ? Local : Global;
                       auto IsRefused = [&] {
                         KERNEL_ASSERT(!omp_test_nest_lock(Lock));
                       };
                       task(0, [&] {
                         omp_set_nest_lock(Lock);
                         task(0, IsRefused);
                         KERNEL_ASSERT(omp_test_nest_lock(Lock) == 2);
                         omp_unset_nest_lock(Lock);
                         omp_unset_nest_lock(Lock);
                       });
                       KERNEL_ASSERT(omp_test_nest_lock(Lock) == 1);
                       task(0, IsRefused);
                       omp_unset_nest_lock(Lock);
                     }),
              "");
}

TEST(Tasks, WaitingForAnEnclosingTasksLockIsReported) {
  NestLockTy Lock = 0;
  std::string Failure = target({}, [&] {
    omp_set_nest_lock(Lock);
    task(0, [&] { omp_set_nest_lock(Lock); });
  });
  EXPECT_NE(Failure.find("an enclosing task holds"), std::string::npos);
}

RC_GTEST_PROP(Tasks, TaskloopsFollowGrainsizeAndNumTasks, ()) {
  enum { NoClause, Grainsize, NumTasks };
  constexpr uint64_t MaxTasks = 100;
  int Kind = pick(NoClause, NumTasks);
  bool IsStrict = Kind != NoClause && pickFlag();
  uint64_t Count = pickFlag() ? pick(1, 200) : pickExtreme(1, INT64_MAX);
  uint64_t Amount = Kind == NoClause   ? 0
                    : Kind == NumTasks ? pick(1, MaxTasks)
                    : pickFlag()
                        ? Count / pick(2, MaxTasks) + 1
                        : pickExtreme(Count / MaxTasks + 1, UINT64_MAX);
  uint32_t Flags = TaskFrameTy::Tied | TaskHeaderTy::HasDestructors;
  std::vector<uint64_t> Lengths;
  int NumDestroyed = 0;
  uint64_t Next = 0;
  RC_ASSERT(target({}, [&] {
              TaskFrameTy::TaskBodyTy Body = [&](TaskFrameTy &Frame) {
                KERNEL_ASSERT(omp_in_explicit_task());
                KERNEL_ASSERT(uint64_t(Frame.Lower) == Next &&
                              Frame.Lower <= Frame.Upper);
                Next = uint64_t(Frame.Upper) + 1;
                KERNEL_ASSERT(Frame.IsLast == (Next == Count));
                Lengths.push_back(Next - Frame.Lower);
              };
              TaskFrameTy Pattern(Flags, Body), Copy;
              Pattern.Lower = 0;
              Pattern.Upper = Count - 1;
              Pattern.NumDestroyed = &NumDestroyed;
              __backhaul_run_taskloop(
                  Pattern.Record, Flags, TaskFrameTy::enter, Copy.Record,
                  Pattern.Lower, Pattern.Upper, Kind, Amount, IsStrict,
                  [](ClangTaskTy *To, ClangTaskTy *, int32_t IsLast) {
                    TaskFrameTy::of(To).IsLast = IsLast;
                  });
            }) == "");
  RC_ASSERT(Next == Count);
  RC_ASSERT(size_t(NumDestroyed) == Lengths.size() + 1);
  if (Kind == NumTasks)
    RC_ASSERT(Lengths.size() == std::min(Amount, Count));
  if (Kind != Grainsize)
    return;
  for (const uint64_t &Length : Lengths) {
    if (IsStrict)
      RC_ASSERT(Length == Amount ||
                (&Length == &Lengths.back() && Length < Amount));
    else
      RC_ASSERT(Length >= std::min(Amount, Count) && Length / 2 < Amount);
  }
}

RC_GTEST_PROP(Tasks, NestedTasksInheritAndRestoreTheirState, ()) {
  ShapeTy Shape = ShapeTy::pickAny(1);
  int Depth = pick(1, 5);
  int FinalDepth = pick(1, 6);
  uint32_t NumRun = 0;
  std::function<void(int)> Descend = [&](int Level) {
    omp_set_num_threads(Level + 1);
    if (Level < Depth)
      task(Level + 1 == FinalDepth ? uint32_t{TaskHeaderTy::IsFinal} : 0, [&] {
        KERNEL_ASSERT(omp_get_max_threads() == Level + 1);
        ++NumRun;
        Descend(Level + 1);
      });
    __kmpc_omp_taskwait(nullptr, 0);
    KERNEL_ASSERT(omp_get_max_threads() == Level + 1);
    KERNEL_ASSERT(omp_in_explicit_task() == (Level > 0));
    KERNEL_ASSERT(omp_in_final() == (Level >= FinalDepth));
  };
  RC_ASSERT(targetParallel(Shape, [&] { Descend(0); }) == "");
  RC_ASSERT(NumRun == Depth * Shape.getTeamSize());
}

TEST(Tasks, AnUntiedTaskRunsAllItsParts) {
  std::vector<int> Parts;
  EXPECT_EQ(target({},
                   [&] {
                     TaskFrameTy::TaskBodyTy Body = [&](TaskFrameTy &Frame) {
                       Parts.push_back(Frame.Record.Part);
                       if (++Frame.Record.Part < 3)
                         __kmpc_omp_task(nullptr, 0, Frame.Record);
                     };
                     TaskFrameTy Frame(0, Body);
                     __backhaul_run_task(Frame.Record, 0, TaskFrameTy::enter,
                                         /*HasDependences=*/false);
                   }),
            "");
  EXPECT_EQ(Parts, (std::vector{0, 1, 2}));
}

RC_GTEST_PROP(Tasks, ACancelledGroupSkipsOnlyItsOwnTasks, ()) {
  bool IsEnabled = pick(0, 3);
  CancellationSettingTy Setting(IsEnabled);
  int Depth = pick(1, 4);
  int CancelledDepth = pick(1, Depth);
  // Each group has a task before the group inside it, and one after.
  std::vector<int> Run, Expected;
  std::function<void(int)> Group = [&](int Level) {
    __kmpc_taskgroup(nullptr, 0);
    task(0, [&] {
      Run.push_back(Level);
      if (Level == CancelledDepth)
        __kmpc_cancel(nullptr, 0, CancelTaskgroup);
    });
    if (Level < Depth)
      Group(Level + 1);
    task(0, [&] { Run.push_back(-Level); });
    __kmpc_end_taskgroup(nullptr, 0);
  };
  RC_ASSERT(target({}, [&] { Group(1); }) == "");
  for (int Level = 1; Level <= (IsEnabled ? CancelledDepth : Depth); ++Level)
    Expected.push_back(Level);
  for (int Level = IsEnabled ? CancelledDepth - 1 : Depth; Level; --Level)
    Expected.push_back(-Level);
  RC_ASSERT(Run == Expected);
}

RC_GTEST_PROP(Tasks, DetachedTasksEndWhenAnotherThreadSaysSo, ()) {
  ShapeTy Shape = ShapeTy::pickAny();
  RC_PRE(Shape.getTeamSize() > 1);
  enum { Taskwait, Taskgroup, Dependence, Barrier };
  int Wait = pick(Taskwait, Barrier);
  // Each odd thread fulfils the event of the even thread before it.
  std::vector<uint64_t> Events(Shape.NumBlocks * Shape.BlockSize);
  std::vector<bool> IsFulfilled(Events.size());
  RC_ASSERT(
      targetParallel(Shape, [&] {
        int Rank = omp_get_thread_num();
        size_t Pair = omp_get_team_num() * Shape.BlockSize + Rank / 2;
        bool IsCreator = Rank % 2 == 0 && Rank + 1 < omp_get_num_threads();
        auto Check = [&] { KERNEL_ASSERT(!IsCreator || IsFulfilled[Pair]); };
        if (Wait == Taskgroup)
          __kmpc_taskgroup(nullptr, 0);
        if (IsCreator)
          task(0, [] {}, Wait == Dependence, &Events[Pair]);
        if (Rank % 2) {
          while (!hardware::load(Events[Pair]))
            hardware::sleep(1);
          IsFulfilled[Pair] = true;
          // NOLINTNEXTLINE(performance-no-int-to-ptr)
          omp_fulfill_event(*reinterpret_cast<uint64_t *>(Events[Pair]));
        }
        if (Wait == Taskwait)
          __kmpc_omp_taskwait(nullptr, 0);
        else if (Wait == Taskgroup)
          __kmpc_end_taskgroup(nullptr, 0);
        else if (Wait == Dependence)
          task(0, Check, /*HasDependences=*/true);
        else
          teamBarrier();
        Check();
      }) == "");
  RC_ASSERT(std::ranges::max(__backhaul_event_counters) == 0U);
}

} // namespace
} // namespace backhaul::device
