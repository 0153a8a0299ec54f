// A `nowait` region gets the values that its firstprivate variables had when
// its task was created.
//
// RUN: %cxx %s -Wall -Wextra -Werror -o %t
// RUN: %t
// RUN: %cxx %s -O0 -g -o %t.O0
// RUN: %t.O0

#include "Inputs/Tasks.h"

#include <initializer_list>

#define NOINLINE __attribute__((noinline))

constexpr int NumTasks = 4;
static int Results[NumTasks];

NOINLINE static void array() {
  int Values[100] = {};
  for (int I = 0; I < NumTasks; ++I) {
    Values[99] = 10 * I;
#pragma omp target nowait depend(in : Barred) firstprivate(Values)             \
    map(from : Results[I : 1])
    Results[I] = Values[99]++;
  }
}

struct Pair {
  int First, Second;
};

/// The mapped members lie between the firstprivate items.
NOINLINE static void severalKinds() {
  static Pair Mapped = {0, 0};
  int Device = omp_get_default_device();
  for (int I = 0; I < NumTasks; ++I) {
    Pair Storage = {0, I}, &Reference = Storage;
    const int Constant[2] = {0, 2 * I};
    __extension__ _Complex double Wide = 3 * I;
    alignas(64) int Aligned = 4 * I;
#pragma omp target teams distribute parallel for nowait depend(in : Barred)    \
    device(Device) firstprivate(Reference, Constant, Aligned)                  \
    map(to : Mapped.First, Mapped.Second) map(from : Results[I : 1])
    for (int J = 0; J < 1; ++J)
      Results[I] = Reference.Second + Mapped.First + Mapped.Second +
                   Constant[1] + static_cast<int>(__real__ Wide) + Aligned;
  }
}

template <typename FunctionTy> static void launch(int I, FunctionTy Function) {
#pragma omp target nowait depend(in : Barred) map(from : Results[I : 1])
  Results[I] = Function();
}

/// A closure is firstprivate without a clause, and its references are attached.
NOINLINE static void closuresWith(Pair &Factor) {
  for (int I = 0; I < NumTasks; ++I)
    launch(I, [Twice = 2 * I, &Factor] { return Twice * Factor.Second; });
}

static void closures() {
  static Pair Factor = {0, 5};
#pragma omp target enter data map(to : Factor)
  Factor.Second = 0;
  closuresWith(Factor);
}

static int Global[2];

NOINLINE static void global() {
  for (int I = 0; I < NumTasks; ++I) {
    Global[1] = 10 * I;
#pragma omp target nowait depend(in : Barred) firstprivate(Global)             \
    map(from : Results[I : 1]) if (I % 2)
    Results[I] = Global[1];
  }
}

struct Owner {
  int Member[2];

  void launch(int I) {
#pragma omp target nowait depend(in : Barred) firstprivate(Member)             \
    map(from : Results[I : 1])
    Results[I] = Member[1];
  }
};

NOINLINE static void member() {
  for (int I = 0; I < NumTasks; ++I)
    Owner{{0, 10 * I}}.launch(I);
}

struct Copyable {
  explicit Copyable(int Value) : Value(Value) {}
  Copyable(const Copyable &Other) : Value(Other.Value) {}
  int Value;
};

NOINLINE static void object() {
  for (int I = 0; I < NumTasks; ++I) {
    Copyable Object(10 * I);
#pragma omp target nowait depend(in : Barred) defaultmap(firstprivate)         \
    map(from : Results[I : 1])
    Results[I] = Object.Value;
  }
}

static void check(const char *Name, void (*CreateTasks)()) {
  memset(Results, -1, sizeof Results);
  Gate *G = holdTasks();
  CreateTasks();
  releaseTasks(G);
  for (int I = 0; I < NumTasks; ++I)
    expectEqual(Results[I], 10 * I, Name, __FILE__, __LINE__);
}

int main() {
  for (Scenario Case :
       {Scenario SCENARIO(array), SCENARIO(severalKinds), SCENARIO(closures),
        SCENARIO(global), SCENARIO(member), SCENARIO(object)})
    check(Case.Name, Case.Run);
}
