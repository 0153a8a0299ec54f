// C++ brings implicit maps of its own: `this`, references and lambda captures.
//
// RUN: %cxx %s -o %t
// RUN: %t

#include "Offload.h"

namespace {
/// Keeps its elements on the device for as long as it lives.
class Counters {
public:
  Counters(int *Data, int Size) : Data(Data), Size(Size) {
#pragma omp target enter data map(to : this[0 : 1])
#pragma omp target enter data map(to : this->Data[0 : Size])
  }
  Counters(const Counters &) = delete;
  Counters &operator=(const Counters &) = delete;
  ~Counters() {
#pragma omp target exit data map(from : Data[0 : Size])
#pragma omp target exit data map(delete : this[0 : 1])
  }

  void add(int Amount) {
#pragma omp target teams distribute parallel for
    for (int I = 0; I < Size; ++I)
      Data[I] += Amount;
  }

private:
  int *Data;
  int Size;
};

struct Accumulator {
  int &Total;
  int Step;

  void add() {
#pragma omp target map(tofrom : Total) map(to : Step)
    Total += Step;
  }
};
} // namespace

static void thisPointer() {
  int Data[3] = {1, 2, 3};
  {
    Counters Resident(Data, 3);
    Resident.add(10);
    Resident.add(100);
    EXPECT_EQ(Data[2], 3);
  }
  EXPECT_EQ(Data[2], 113);
  EXPECT(!isPresent(Data));
}

static void references() {
  int Total = 1;
  int &Alias = Total;
#pragma omp target map(tofrom : Alias)
  Alias += 10;
  Accumulator Member{Total, 100};
  Member.add();
  EXPECT(&Member.Total == &Total);
  EXPECT_EQ(Total, 111);
}

template <typename Function> static void forEach(int Count, Function Body) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < Count; ++I)
    Body(I);
}

static void lambdas() {
  int Data[4] = {1, 2, 3, 4};
  int *Pointer = Data;
  int Factor = 10;
#pragma omp target data map(tofrom : Data) map(to : Factor)
  {
    forEach(4, [=](int I) { Pointer[I] *= Factor; });
    Factor = -1;
    forEach(4, [&Data, &Factor](int I) { Data[I] += Factor; });
    EXPECT_EQ(Data[3], 4);
  }
  EXPECT_EQ(Data[3], 50);
}

int main() {
  thisPointer();
  references();
  lambdas();
}
