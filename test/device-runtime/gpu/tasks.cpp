// Tasks, task loops and task reductions. No check needs a task to be deferred.
// The version is 5.1, because clang rejects `depobj destroy` under 5.2.
//
// REQUIRES: gpu
// RUN: %cxx %{flags} -fopenmp-version=51 -O0 %s -o %t-O0.exe
// RUN: %cxx %{flags} -fopenmp-version=51 -O2 %s -o %t-O2.exe
// RUN: %{run-each}

#include "Inputs/Teams.h"

DEFINE_TEAM_CHECK(tasksEndAtBarrier) {
  for (int I = 0; I < 3; ++I) {
#pragma omp task shared(Team) untied mergeable priority(1)
    {
      bump(Team.Counter);
#pragma omp taskyield
    }
  }
#pragma omp barrier
  VERIFY_EQ(Team.Counter, 3 * omp_get_num_threads());
}

DEFINE_TEAM_CHECK(firstprivateIsCopied) {
  int Scalar = omp_get_thread_num(), Result = 0;
  long Array[70];
  for (int I = 0; I < 70; ++I)
    Array[I] = Scalar + I;
#pragma omp task firstprivate(Scalar, Array) shared(Result)
  {
    Result = static_cast<int>(Array[69]) + Scalar;
    Scalar = -1;
    Array[69] = -1;
  }
#pragma omp taskwait
  VERIFY_EQ(Scalar, omp_get_thread_num());
  VERIFY_EQ(Array[69], Scalar + 69);
  VERIFY_EQ(Result, 2 * Scalar + 69);
}

struct Counted {
  int *Alive;
  explicit Counted(int *Alive) : Alive(Alive) { bump(*Alive); }
  Counted(const Counted &Other) : Counted(Other.Alive) {}
  ~Counted() { __atomic_fetch_sub(Alive, 1, __ATOMIC_RELAXED); }
};

DEFINE_TEAM_CHECK(copiesAreDestroyed) {
#pragma omp single
  {
    Counted Original(&Team.Counter);
#pragma omp task firstprivate(Original)
    VERIFY(*Original.Alive >= 2);
#pragma omp task firstprivate(Original) if (false)
    VERIFY(*Original.Alive >= 2);
#pragma omp taskwait
#pragma omp taskloop firstprivate(Original) num_tasks(4)
    for (int I = 0; I < 20; ++I)
      VERIFY(*Original.Alive >= 2);
  }
  VERIFY_EQ(Team.Counter, 0);
}

static int fibonacci(int N) {
  if (N < 2)
    return N;
  int Left, Right;
#pragma omp task shared(Left)
  Left = fibonacci(N - 1);
#pragma omp task shared(Right)
  Right = fibonacci(N - 2);
#pragma omp taskwait
  return Left + Right;
}

DEFINE_CHECK(recursiveTasks) {
#pragma omp target parallel num_threads(40)
  VERIFY_EQ(fibonacci(4), 3);
}

DEFINE_TEAM_CHECK(dependences) {
#pragma omp single
  {
    int Value = 1, Other = 0;
#pragma omp task shared(Value) depend(out : Value)
    Value += 2;
#pragma omp task shared(Value, Other) depend(in : Value) depend(out : Other)
    Other = 10 * Value;
#pragma omp task shared(Value) depend(mutexinoutset : Value)
    Value *= 5;
#pragma omp task shared(Value) depend(inout : Value) if (false)
    ++Value;
#pragma omp taskwait depend(in : Value, Other)
    VERIFY_EQ(Value, 16);
    VERIFY_EQ(Other, 30);
  }
}

DEFINE_CHECK(dependenceObject) {
#pragma omp target
  {
    int Value = 1;
    omp_depend_t Object;
#pragma omp depobj(Object) depend(inout : Value)
#pragma omp task shared(Value) depend(depobj : Object)
    Value += 2;
#pragma omp depobj(Object) update(in)
#pragma omp task shared(Value) depend(depobj : Object) affinity(Value)
    VERIFY_EQ(Value, 3);
#pragma omp taskwait
#pragma omp depobj(Object) destroy
  }
}

DEFINE_CHECK(detachedTask) {
#pragma omp target parallel num_threads(2)
#pragma omp single
  {
    int Value = 0;
    omp_event_handle_t Event;
#pragma omp task shared(Value) detach(Event)
    Value = 1;
    omp_fulfill_event(Event);
#pragma omp taskwait
    VERIFY_EQ(Value, 1);
  }
}

DEFINE_TEAM_CHECK(finalAndExplicit) {
#pragma omp task final(true)
  {
    VERIFY(omp_in_final() && omp_in_explicit_task());
#pragma omp task
    VERIFY(omp_in_final());
  }
#pragma omp task
  VERIFY(!omp_in_final() && omp_in_explicit_task());
#pragma omp taskwait
  VERIFY(!omp_in_final() && !omp_in_explicit_task());
}

DEFINE_CHECK(parallelInsideTask) {
#pragma omp target
  {
    int Count = 0;
#pragma omp task shared(Count)
    {
      int Local = 0;
#pragma omp parallel for num_threads(40)
      for (int I = 0; I < 100; ++I)
        bump(Local);
      Count = Local;
    }
#pragma omp taskwait
    VERIFY_EQ(Count, 100);
  }
}

/// Counts tasks too: each has its own copy of `Fresh`.
#define VERIFY_TASKLOOP(Fewest, Most, ...)                                     \
  do {                                                                         \
    int Tasks = 0, Sum = 0, Last = -1;                                         \
    bool Fresh = true;                                                         \
    PRAGMA(omp taskloop shared(Tasks, Sum) firstprivate(Fresh)                 \
               lastprivate(Last) __VA_ARGS__)                                  \
    for (int I = 200; I > 0; I -= 2) {                                         \
      if (Fresh)                                                               \
        bump(Tasks);                                                           \
      Fresh = false;                                                           \
      __atomic_fetch_add(&Sum, I, __ATOMIC_RELAXED);                           \
      Last = I;                                                                \
    }                                                                          \
    PRAGMA(omp taskwait)                                                       \
    VERIFY(Tasks >= (Fewest) && Tasks <= (Most));                              \
    VERIFY_EQ(Sum, 10100);                                                     \
    VERIFY_EQ(Last, 2);                                                        \
  } while (0)

DEFINE_TEAM_CHECK(taskloops) {
#pragma omp single
  {
    VERIFY_TASKLOOP(1, 100);
    VERIFY_TASKLOOP(7, 7, num_tasks(7));
    VERIFY_TASKLOOP(100, 100, num_tasks(500));
    VERIFY_TASKLOOP(6, 10, grainsize(10));
    VERIFY_TASKLOOP(1, 1, grainsize(500));
    VERIFY_TASKLOOP(3, 3, num_tasks(3) nogroup if (false));
  }
}

DEFINE_CHECK(combinedTaskloops) {
  int Runs[600] = {};
#pragma omp target map(Runs)
  {
#pragma omp parallel master taskloop simd collapse(2) shared(Runs)
    for (int Row = 0; Row < 20; ++Row)
      for (unsigned long Column = 0; Column < 30; ++Column)
        ++Runs[Row * 30 + Column];
#pragma omp taskloop shared(Runs)
    for (int I = 5; I < Runs[0]; ++I)
      ++Runs[I];
  }
  for (int Count : Runs)
    VERIFY_EQ(Count, 1);
}

DEFINE_TEAM_CHECK(taskgroupReduction) {
  long Sum = 5;
  int Product = 1, Section[4] = {};
#pragma omp taskgroup task_reduction(+ : Sum, Section[1 : 2])                  \
    task_reduction(* : Product)
  for (int I = 1; I <= 4; ++I) {
#pragma omp task in_reduction(+ : Sum, Section[1 : 2]) in_reduction(* : Product)
    {
      Sum += I;
      Product *= I;
      ++Section[1 + I % 2];
#pragma omp task in_reduction(+ : Sum)
      Sum += 100;
    }
  }
  VERIFY_EQ(Sum, 415);
  VERIFY_EQ(Product, 24);
  VERIFY(!Section[0] && Section[1] == 2 && Section[2] == 2 && !Section[3]);
}

DEFINE_TEAM_CHECK(taskloopReduction) {
  long Sum = 1;
  int Largest = -1;
#pragma omp taskloop reduction(+ : Sum) reduction(max : Largest) num_tasks(3)
  for (int I = 0; I < 50; ++I) {
    Sum += I;
    Largest = I > Largest ? I : Largest;
  }
  VERIFY_EQ(Sum, 1 + sumBelow(50));
  VERIFY_EQ(Largest, 49);
}

DEFINE_CHECK(reductionWithTaskModifier) {
#pragma omp target teams num_teams(2) thread_limit(70)
  {
    int Sum = 0, Size = 0;
#pragma omp parallel reduction(task, + : Sum)
    {
      bump(Size);
      ++Sum;
#pragma omp task in_reduction(+ : Sum)
      Sum += 2;
    }
    VERIFY_EQ(Sum, 3 * Size);
    Sum = 0;
#pragma omp parallel
#pragma omp for reduction(task, + : Sum)
    for (int I = 0; I < 200; ++I) {
#pragma omp task in_reduction(+ : Sum)
      Sum += I;
    }
    VERIFY_EQ(Sum, sumBelow(200));
  }
}

DEFINE_CHECK(tasksOnFullDevice) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < 300000; ++I) {
    int Result = 0;
#pragma omp task shared(Result)
    Result = I + 1;
#pragma omp taskwait
    VERIFY_EQ(Result, I + 1);
  }
}
