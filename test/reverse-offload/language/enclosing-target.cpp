// What a region takes from the function round its `target`, and leaves there.
//
// RUN: %cxx %s -std=c++20 -Wall -Wextra -Werror -Wno-openmp-mapping -o %t
// RUN: %t
// RUN: %cxx %s -std=c++20 -O0 -g -Wno-openmp-mapping -o %t.O0
// RUN: %t.O0

#include "Inputs/Language.h"

#include <numeric>

struct Totals {
  int Sum = 0;
  int Values[2] = {1, 2};

  void add(int Amount) { Sum += Amount; }

  void membersInRegion() {
#pragma omp target
    {
      Values[0] = 10;
      ON_HOST() Sum += 5;
    }
  }

  void methodInRegion() {
#pragma omp target
    ON_HOST() add(20);
  }
};

int Linked[1];
#pragma omp declare target link(Linked)

/// The target must not copy its stale copies over these.
static void writesStay() {
  int Unlisted[2] = {1, 2}, Listed[2] = {3, 4}, OfDevice[1] = {0};
  Totals Object, &Reference = Object;
#pragma omp target teams distribute parallel for
  for (int I = 0; I < 100; ++I) {
    if (I == 0)
      OfDevice[0] = 7;
    ON_HOST(map(Listed [1:1])) {
#pragma omp critical
      {
        Unlisted[1] += 1;
        Listed[1] += 2;
        Reference.Sum += I;
        Linked[0] += 3;
      }
    }
  }
  EXPECT(Unlisted[1] == 102 && Listed[1] == 204 && Object.Sum == 4950);
  EXPECT(OfDevice[0] == 7 && Linked[0] == 300);

  // The device's copy still starts out with the host's values.
  int Scalar = 1;
#pragma omp target defaultmap(tofrom : scalar)
  ON_HOST(map(always, to : Unlisted) map(Scalar)) Scalar = ++Unlisted[0];
  EXPECT(Scalar == 2 && Unlisted[0] == 2);

  auto Outside = [&] { ON_HOST() Unlisted[0] = 30; };
#pragma omp target
  {
    Outside();
    [&] { ON_HOST() Listed[0] = 40; }();
  }
  EXPECT(Unlisted[0] == 30 && Listed[0] == 40);

  Totals Members;
  Members.membersInRegion();
  Members.methodInRegion();
  EXPECT(Members.Sum == 25 && Members.Values[0] == 10);
}

static thread_local int PerThread;
static long double Precise = 1;

static long double halve(long double Value) { return Value / 2; }

/// NVPTX has neither thread-local variables nor `long double`.
static void hostFeatures() {
  const long double Tiny = 0x1p-60L;
  long double Local = 1 + Tiny;
  int Seen = 0;
#pragma omp target map(Seen)
  {
    int Result = 0;
#pragma omp parallel num_threads(1)
    ON_HOST(map(Result)) {
      PerThread = 3;
      Precise += halve(Local);
      Result = [&] {
        long double Inner = PerThread;
        return static_cast<int>(Inner * 2);
      }();
    }
    Seen = Result + 1;
  }
  EXPECT(Precise == 1.5L + Tiny / 2 && Seen == 7);
}

template <int Size> static void endPointers() {
  int Mapped[Size];
  std::iota(Mapped, Mapped + Size, 1);
#pragma omp target map(to : Mapped)
  {
    int *Begin = Mapped, *End = Mapped + Size;
    ON_HOST() ENSURE(End - Begin == Size && End[-1] == Size);

    int Local[4] = {1, 2, 3, 4}, *LocalEnd = Local + 4;
    ON_HOST() ENSURE(std::accumulate(Local, LocalEnd, 0) == 10);
    auto Last = [LocalEnd]() -> int & { return LocalEnd[-1]; };
    ON_HOST(map(to : Local)) ENSURE(&Last() == Local + 3);
  }
}

struct Shape {
  virtual int onHost() const { return omp_is_initial_device(); }
  int Size = 3;
};

static int whereAmI() { return omp_is_initial_device(); }

/// The uses of virtual tables and function pointers that are not errors.
static void addressesOfCode() {
  int (*Callback)() = whereAmI;
#pragma omp target firstprivate(Callback)
  {
    ON_HOST() ENSURE(Callback());
    Shape Local;
    ON_HOST() Local.Size += 1;
    ON_HOST(firstprivate(Local)) ENSURE(Local.onHost() && Local.Size == 4);
  }
}

static void measure(const Shape &Original) {
  ON_HOST(map(present, alloc : Original)) ENSURE(Original.onHost());
}

static void mappedShape() {
  Shape Original;
#pragma omp target
  {
    ON_HOST() ENSURE(Original.onHost());
    measure(Original);
  }
}

int main() {
  writesStay();
  hostFeatures();
  endPointers<5>();
  endPointers<1024>();
  addressesOfCode();
  mappedShape();
}
