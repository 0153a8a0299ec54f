// Needs both reverse offload and the C++ library.

#include <iostream>

#pragma omp requires reverse_offload

int main() {
#pragma omp target
  {
    int Count = 0;
#pragma omp parallel for reduction(+ : Count)
    for (int I = 0; I < 100; ++I)
      ++Count;
#pragma omp target device(ancestor : 1) firstprivate(Count)
    std::cout << "The device has counted to " << Count << ".\n";
  }
}
