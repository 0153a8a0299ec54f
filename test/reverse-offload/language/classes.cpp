// C++: members, templates, lambdas, attributes and the standard library.
//
// RUN: %cxx %s -std=c++20 -Wall -Wextra -Werror -o %t
// RUN: %t
// RUN: not %t escape 2>&1 | FileCheck %s
// RUN: %cxx %s -std=c++20 -O0 -g -o %t.O0
// RUN: %t.O0
// RUN: not %t.O0 escape 2>&1 | FileCheck %s

#include "Inputs/Language.h"

#include <mutex>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

struct Padding {
  long Unused = 0;
};
struct Base {
  int Inherited = 1;
};

template <typename T, int N> class Box : Padding, Base {
public:
  Box(T *Outside, T &Referent) : Outside(Outside), Referent(Referent) {
    ON_HOST()
    for (int I = 0; I < N; ++I)
      Values[I] = I;
  }
  ~Box() { ON_HOST() Referent = -Scale; }

  void scaleFrom(int First) {
    ON_HOST(map(Values [First:N - First]) map(to : this->Scale)) {
      for (int I = First; I < N; ++I)
        Values[I] *= Scale;
      Inherited += 1;
      Bits = 5;
    }
  }

  void privatise() {
    ON_HOST(firstprivate(Scale, Bits) private(Inherited)) {
      Inherited = Scale + Bits;
      Values[0] = Inherited;
      Scale = Bits = 0;
    }
  }

  void writeOutside() {
    ON_HOST(map(Outside [1:1])) Outside[1] = Referent;
    T *Alias = Outside;
    ON_HOST(map(Alias [0:1])) Outside[0] = Scale;
  }

  T sum() const { return Values[0] + Values[N - 1] + Inherited + Bits; }

  T sumOnHost() const {
    T Result = 0;
    ON_HOST(map(from : Result)) Result = sum();
    return Result;
  }

  void resetOnHost() {
    ON_HOST(map(to : Scale)) reset();
    ENSURE(Values[0] == 0 && Scale == COPIED_OR_SHARED(10, 0));
    Scale = 10;
    ON_HOST(map(this[:1])) Scale += 1;
  }

private:
  void reset() { Values[0] = Scale = 0; }

  T Values[N];
  T Scale = 10;
  unsigned Bits : 4 = 0;
  T *Outside;
  T &Referent;
};

template <typename T> static void members() {
  T Outside[2] = {0, 0}, Referent = 7;
  {
    Box<T, 3> B(Outside, Referent);
    B.scaleFrom(1);
    ENSURE(B.sum() == 27);
    B.privatise();
    ENSURE(B.sum() == 42 && B.sumOnHost() == 42);
    B.writeOutside();
    ENSURE(Outside[0] == 10 && Outside[1] == 7);
    B.resetOnHost();
  }
  ENSURE(Referent == -11);
}

struct Counted {
  Counted() = default;
  Counted(const Counted &Other) : Copies(Other.Copies + 1) {}
  int Copies = 0;
};

static void referencesAndCopies() {
  int Value = 1, Array[2] = {2, 3}, Seen = 0;
  int &Scalar = Value, (&Aggregate)[2] = Array;
  constexpr int Table[2] = {4, 5};
  ON_HOST() Aggregate[0] = Table[Scalar++];
  ENSURE(Value == 1 && Array[0] == 5);
  ON_HOST(map(Scalar) firstprivate(Aggregate, Table))
  Scalar = Aggregate[1]++ + Table[0];
  ENSURE(Value == 7 && Array[1] == 3);

  Counted One, Several[2];
  ON_HOST(firstprivate(One, Several) map(from : Seen))
  Seen = One.Copies++ + Several[1].Copies++;
  ENSURE(Seen == 2 && One.Copies == 0 && Several[1].Copies == 0);
}

template <typename FunctionTy> static void onHost(FunctionTy Function) {
  ON_HOST() Function();
}

template <typename... Ts> static int sumOnHost(Ts... Values) {
  int Sum = 0;
  ON_HOST(map(from : Sum)) Sum = (... + Values);
  return Sum;
}

static void lambdas() {
  int X = 1, Where = -1, Array[2] = {0, 0}, *Pointer = Array;
  auto Add = [&](int Amount) { ON_HOST(map(X)) X += Amount; };
  Add(2);
  auto Double = [](auto Value) {
    ON_HOST(map(Value)) Value = [&] { return Value * 2; }();
    return Value;
  };
  ENSURE(X == 3 && Double(2) == 4 && Double(1.25) == 2.5);
  ENSURE(sumOnHost(1, 2L, 3.0) == 6);

  // A closure brings along what it has captured.
  onHost([&] { Where = omp_is_initial_device(); });
  auto Inner = [&Array, X] { Array[0] = X; };
  onHost([Inner, &X, Pointer] {
    Inner();
    Pointer[1] = ++X;
  });
  ENSURE(Where == 1 && X == 4 && Array[0] == 3 && Array[1] == 4);

  auto Count = [&X, Calls = 0]() mutable { return X = ++Calls; };
  ON_HOST(firstprivate(Count)) Count();
  ENSURE(X == 1 && Count() == 1);
}

template <typename T>
static T defaulted(T Value = [] {
  T Result;
  ON_HOST(map(from : Result)) Result = 11;
  return Result;
}()) {
  return Value;
}

struct Initialised {
  int Member = [] {
    int Result;
    ON_HOST(map(from : Result)) Result = 7;
    return Result;
  }();
};

static void lambdasOutsideBodies() {
  ENSURE(defaulted<int>() == 11 && Initialised().Member == 7);
}

struct Runner {
  template <typename FunctionTy> explicit Runner(FunctionTy Function) {
    Function();
  }
};

// clang-format off
static void attributes() {
  int A[3] = {0, 0, 0};
  [[omp::directive(target device(ancestor: 1) map(A[0:1]))]] A[0] = 1;
  [[using omp: sequence(directive(parallel num_threads(1)),
                        directive(target, device(ancestor: 1)))]]
  A[1] = omp_is_initial_device();
  // The parser reads this twice, to tell a declaration from an expression.
  (void)(Runner(Runner([&] {
    [[omp::directive(target device(ancestor: 1))]] A[2] += 1;
#pragma omp target device(ancestor: 1)
    A[2] += 2;
  })));
  ENSURE(A[0] == 1 && A[1] == 1 && A[2] == 3);
}
// clang-format on

static std::mutex Lock;
static std::vector<std::string> Lines;

struct Shape {
  virtual ~Shape() = default;
  virtual void describe() { Lines.push_back("shape"); }
};

static void standardLibrary() {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < 50; ++I) {
    ON_HOST() {
      std::lock_guard Guard(Lock);
      try {
        std::ostringstream Text;
        Text << "line " << I;
        throw std::runtime_error(Text.str());
      } catch (const std::exception &Error) {
        Lines.push_back(Error.what());
      }
    }
  }
#pragma omp target
  ON_HOST() {
    struct Circle : Shape {
      void describe() override { Lines.push_back(std::to_string(3)); }
    } Local;
    static_cast<Shape &>(Local).describe();
  }
  EXPECT(Lines.size() == 51 && Lines.back() == "3");
#pragma omp target
  [&] { ON_HOST() Lines.pop_back(); }();
  EXPECT(Lines.size() == 50 && Lines.back().starts_with("line "));
}

struct Noisy {
  ~Noisy() { fputs("unwound\n", stderr); }
};

static void escape() {
#pragma omp target
  // CHECK: unwound
  // CHECK: omptarget {{.*}}classes.cpp:[[#@LINE+1]]{{.*}}not caught
#pragma omp target device(ancestor : 1)
  {
    Noisy Guard;
    throw std::runtime_error("not caught");
  }
}

int main(int Argc, char **) {
  if (Argc > 1)
    escape();
  RUN_EVERYWHERE(members<int>);
  RUN_EVERYWHERE(members<double>);
  RUN_EVERYWHERE(referencesAndCopies);
  RUN_EVERYWHERE(lambdas);
  RUN_EVERYWHERE(lambdasOutsideBodies);
  RUN_EVERYWHERE(attributes);
  standardLibrary();
}
