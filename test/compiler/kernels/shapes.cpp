// The kernel passes keep the results of the shapes that they rewrite, from
// empty loops to long rows and many of them.
//
// REQUIRES: gpu
// RUN: %cxx %s -o %t
// RUN: %t

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <omp.h>
#include <vector>

struct ShapeTy {
  const char *Name;
  long (*Run)(const long *In, long *Out, int Rows, int Columns);
};

#define SHAPE(Name)                                                            \
  static long Name(const long *, long *, int, int);                            \
  static const bool Name##IsListed = (Shapes.push_back({#Name, Name}), true);  \
  static long Name([[maybe_unused]] const long *In,                            \
                   [[maybe_unused]] long *Out, int Rows, int Columns)

namespace device {
static std::vector<ShapeTy> Shapes;
#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define OMP(...) PRAGMA(omp __VA_ARGS__)
#include "Inputs/Shapes.inc"
#undef OMP
} // namespace device

namespace host {
static std::vector<ShapeTy> Shapes;
#define OMP(...)
#include "Inputs/Shapes.inc"
} // namespace host

int main() {
  constexpr int Sizes[][2] = {{1, 1},     {3, 0},    {0, 5},     {1, 1000},
                              {7, 27},    {1000, 3}, {100, 64},  {33, 33},
                              {5, 5000},  {41, 100}, {20000, 9}, {300, 2100},
                              {30001, 70}};
  int NumWrong = 0;
  for (const int *Pair : Sizes) {
    int Rows = Pair[0], Columns = Pair[1];
    int Size = (Rows + 1) * (Columns + 3);
    std::vector<long> Input(Size);
    for (int I = 0; I < Size; ++I)
      Input[I] = I * 2654435761U >> 7 & 1023;
    const long *In = Input.data();
    for (size_t Index = 0; Index < host::Shapes.size(); ++Index) {
      std::vector<long> Want(Size, 4), Got = Want;
      long *Out = Got.data();
      long Result = 0;
#pragma omp target data map(to : In[ : Size]) map(Out[ : Size])
      Result = device::Shapes[Index].Run(In, Out, Rows, Columns);
      if (Result == host::Shapes[Index].Run(In, Want.data(), Rows, Columns) &&
          Got == Want)
        continue;
      std::printf("%s is wrong for %d x %d\n", host::Shapes[Index].Name, Rows,
                  Columns);
      ++NumWrong;
    }
  }
  return NumWrong != 0;
}
