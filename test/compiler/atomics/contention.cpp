// Many threads use atomics of every size and order at once, and none is lost or
// torn. On the CPU device, the device runtime's functions for wide objects are
// compiled into the test, so that they are checked without a GPU.
//
// UNSUPPORTED: double
// DEFINE: %{flags} = -std=c++20 -Wno-atomic-alignment -I%source
// RUN: %cxx %{flags} %s %if gpu %{ -DFOR_GPU -latomic %} -o %t
// RUN: %t
// RUN: %if gpu %{ %cxx %{flags} -O0 %s -DFOR_GPU -latomic -o %t.O0 %}
// RUN: %if gpu %{ %t.O0 %}

#include <cstdint>
#include <cstdio>

#pragma omp begin declare target
#ifdef FOR_GPU
template <typename T> static void load(T *Object, T *Result) {
  __atomic_load(Object, Result, __ATOMIC_ACQUIRE);
}
template <typename T> static bool replace(T *Object, T *Old, T *New) {
  return __atomic_compare_exchange(Object, Old, New, false, __ATOMIC_SEQ_CST,
                                   __ATOMIC_RELAXED);
}
template <typename T> static void exchange(T *Object, T *New, T *Old) {
  __atomic_exchange(Object, New, Old, __ATOMIC_ACQ_REL);
}
#else
#include "device-runtime/gpu/WideAtomics.cpp" // NOLINT(bugprone-suspicious-include)
using namespace backhaul::wide_atomics;
template <typename T> static void load(T *Object, T *Result) {
  __backhaul_atomic_load(sizeof(T), Object, Result, __ATOMIC_ACQUIRE);
}
template <typename T> static bool replace(T *Object, T *Old, T *New) {
  return __backhaul_atomic_compare_exchange(sizeof(T), Object, Old, New,
                                            __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
}
template <typename T> static void exchange(T *Object, T *New, T *Old) {
  __backhaul_atomic_exchange(sizeof(T), Object, New, Old, __ATOMIC_ACQ_REL);
}
#endif

/// All elements are equal, unless an access was torn.
template <typename T, int N> struct RowTy {
  T Elements[N];

  void fill(T Value) {
    for (T &Element : Elements)
      Element = Value;
  }
  bool isTorn() const { return Elements[0] != Elements[N - 1]; }
};

[[gnu::noinline]] static void addOne(int *Counter) {
#pragma omp atomic
  ++*Counter;
}
#pragma omp end declare target

constexpr int Updates = 4096;
static int Failures;

static void expect(bool Holds, const char *What) {
  if (!Holds) {
    std::printf("wrong: %s\n", What);
    ++Failures;
  }
}

/// Each thread counts up one row, and swaps a one into another.
template <typename T, int N> static void checkRows(const char *Name) {
  RowTy<T, N> Rows[2] = {};
  int Torn = 0, Zeros = 0;
#pragma omp target teams distribute parallel for map(Rows)                     \
    reduction(+ : Torn, Zeros)
  for (int I = 0; I < Updates; ++I) {
    RowTy<T, N> Old, New;
    load(&Rows[0], &Old);
    do {
      Torn += Old.isTorn();
      New.fill(Old.Elements[0] + 1);
    } while (!replace(&Rows[0], &Old, &New));
    New.fill(1);
    exchange(&Rows[1], &New, &Old);
    Torn += Old.isTorn();
    Zeros += Old.Elements[0] == 0;
  }
  expect(!Torn && Zeros == 1 && Rows[0].Elements[N - 1] == T(Updates), Name);
}

static void checkScalars() {
  uint8_t Bytes[4] = {};
  uint16_t Halves[2] = {};
  double Real = 0;
#pragma omp target teams distribute parallel for map(Bytes, Halves, Real)
  for (int I = 0; I < Updates + 4; ++I) {
#pragma omp atomic seq_cst
    Bytes[I % 4] += 1;
#pragma omp atomic release
    Halves[I % 2] += 1;
#pragma omp atomic
    Real -= 0.5;
  }
  expect(Bytes[0] == 1 && Bytes[3] == 1, "8 bits");
  expect(Halves[0] == Updates / 2 + 2 && Halves[1] == Halves[0], "16 bits");
  expect(Real == -0.5 * (Updates + 4), "subtraction");
}

/// A thread that sees a flag must see what was written before it.
static void checkOrder() {
  int Letters[Updates] = {}, Posted[Updates] = {}, Missing = 0;
#pragma omp target teams distribute parallel for map(Letters, Posted)          \
    reduction(+ : Missing)
  for (int I = 0; I < Updates; ++I) {
    Letters[I] = I + 1;
#pragma omp atomic write release
    Posted[I] = 1;
    int Other = (I + 1000) % Updates, Seen;
#pragma omp atomic read acquire
    Seen = Posted[Other];
    Missing += Seen && Letters[Other] != Other + 1;
  }
  expect(!Missing && Posted[Updates - 1], "release and acquire");
}

static void checkStack() {
  int Mapped = 0, Private = 0;
#pragma omp target teams distribute parallel for map(Mapped)                   \
    reduction(+ : Private)
  for (int I = 0; I < Updates; ++I) {
    // A temporary stays on the stack, where clang would move a variable whose
    // address escapes to shared memory.
    [&](int &&Local) {
      addOne(I % 2 ? &Local : &Mapped);
      Private += Local;
    }(0);
  }
  expect(Mapped == Updates / 2 && Private == Updates / 2, "the stack");
}

int main() {
  checkRows<uint8_t, 3>("3 bytes");
  checkRows<float, 2>("8 bytes, aligned to 4");
  checkRows<double, 2>("16 bytes, aligned to 8");
  checkRows<__int128, 1>("128 bits");
  checkRows<uint64_t, 5>("40 bytes");
  checkScalars();
  checkOrder();
  checkStack();
  return Failures;
}
