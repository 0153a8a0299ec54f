// One use of each mend, in the places where C++ can put it.

#ifndef BACKHAUL_TEST_COMPILER_MENDS_MENDED_H
#define BACKHAUL_TEST_COMPILER_MENDS_MENDED_H

#include <omp.h>

#pragma omp begin declare target
static int Table[4] = {1, 2, 3, 4};
#pragma omp end declare target

inline void sendOddEntries() {
#pragma omp target update to(Table[1 : 2 : 2])
}

template <typename T, int Stride> struct Column {
  explicit Column(T *Values)
      : Values([=] {
#pragma omp target update from(Values[0 : 2 : Stride])
          return Values;
        }()) {
  }

  void send(int &Count) {
    auto Generic = [this, &Count](auto Lower) {
#pragma omp parallel num_threads(1)
      {
#pragma omp target update to(Values[Lower:Count : Stride]) nowait
#pragma omp taskwait
      }
    };
    Generic(1L);
  }

  T *Values;
};

inline int lastAbove(int Limit) {
  int Found = -1;
#pragma omp target parallel for lastprivate(conditional : Found)
#pragma omp tile sizes(2)
  for (int I = 0; I < 4; ++I)
    Table[I] > Limit ? Found = I : 0;
  return Found;
}

inline void copyLater(int *Result, int Device) {
  int Values[2] = {0, 7};
#pragma omp target nowait firstprivate(Values) map(Result[0 : 1])              \
    depend(in : Result[0]) device(Device)
  *Result = Values[1];
  Values[1] = 0;
}

#endif // BACKHAUL_TEST_COMPILER_MENDS_MENDED_H
