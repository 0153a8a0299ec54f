//===- LocksTest.cpp - Locks and critical regions -------------------------===//

#include "test/unit/device-runtime/Harness.h"

namespace backhaul::device {
namespace {

/// What a lock protects. Fails if two threads are in it at once.
struct GuardedTy {
  void visit() {
    KERNEL_ASSERT(!std::exchange(IsOccupied, true));
    preempt();
    preempt();
    IsOccupied = false;
    ++NumVisits;
  }

  bool IsOccupied = false;
  uint32_t NumVisits = 0;
};

/// Each release wakes all waiters, so the time grows with their square.
ShapeTy pickContenders() {
  ShapeTy Shape = ShapeTy::pickAny(4);
  Shape.BlockSize = (Shape.BlockSize - 1) % 40 + 1;
  return Shape;
}

RC_GTEST_PROP(Locks, LocksAndCriticalRegionsExcludeAllTeams, ()) {
  ShapeTy Shape = pickContenders();
  // The lock has been used so often that its counters may wrap around.
  uint64_t Uses = pickFlag() ? 0 : UINT32_MAX - pick(0, 20);
  LockTy Lock = {Uses << 32 | Uses};
  LockTy Name = Lock;
  GuardedTy ByLock, ByName;
  RC_ASSERT(targetParallel(Shape, [&] {
              if (omp_get_thread_num() % 4)
                omp_set_lock(Lock);
              else
                while (!omp_test_lock(Lock)) {
                }
              ByLock.visit();
              omp_unset_lock(Lock);

              __kmpc_critical(nullptr, 0, Name);
              ByName.visit();
              __kmpc_end_critical(nullptr, 0, Name);
            }) == "");
  RC_ASSERT(ByLock.NumVisits == Shape.NumBlocks * Shape.getTeamSize());
  RC_ASSERT(ByName.NumVisits == ByLock.NumVisits);
  RC_ASSERT(target({}, [&] { KERNEL_ASSERT(omp_test_lock(Lock)); }) == "");
}

RC_GTEST_PROP(Locks, NestLocksCountTheirOwnersDepth, ()) {
  ShapeTy Shape = pickContenders();
  int Depth = pick(1, 3);
  NestLockTy Lock = 1;
  omp_init_nest_lock(Lock);
  GuardedTy Guarded;
  RC_ASSERT(targetParallel(Shape, [&] {
              omp_set_nest_lock(Lock);
              for (int Level = 2; Level <= Depth; ++Level)
                KERNEL_ASSERT(omp_test_nest_lock(Lock) == Level);
              for (int Level = 0; Level < Depth; ++Level) {
                Guarded.visit();
                omp_unset_nest_lock(Lock);
              }
            }) == "");
  RC_ASSERT(Guarded.NumVisits == Depth * Shape.NumBlocks * Shape.getTeamSize());
}

// The simulator fails on an atomic operation on the stack, as a GPU does.
TEST(Locks, LocksOnTheStackWork) {
  EXPECT_EQ(target({},
                   [] {
                     LockTy Lock;
                     omp_init_lock(Lock);
                     omp_set_lock(Lock);
                     KERNEL_ASSERT(!omp_test_lock(Lock));
                     omp_unset_lock(Lock);
                     KERNEL_ASSERT(omp_test_lock(Lock));

                     NestLockTy Nest;
                     omp_init_nest_lock(Nest);
                     omp_set_nest_lock(Nest);
                     KERNEL_ASSERT(omp_test_nest_lock(Nest) == 2);
                     omp_unset_nest_lock(Nest);
                     KERNEL_ASSERT(omp_test_nest_lock(Nest) == 2);
                   }),
            "");
}

} // namespace
} // namespace backhaul::device
