// Kernels that differ in what they need. Tests refer to the line numbers.

namespace solver {
template <typename T> void scale(T *Values, int Count) {
#pragma omp target teams distribute parallel for map(tofrom : Values[0 : Count])
  for (int I = 0; I < Count; ++I)
    Values[I] *= 2;
}
} // namespace solver

/// A block of 1024 threads leaves each of them 64 registers.
void spill(double *Values, int Count) {
#pragma omp target teams distribute parallel for thread_limit(1024)
  for (int I = 0; I < Count; ++I) {
    constexpr int NumLive = 36;
    double Live[NumLive];
#pragma unroll
    for (int J = 0; J < NumLive; ++J)
      Live[J] = Values[I + J];
#pragma nounroll
    for (int Step = 0; Step < Count; ++Step)
#pragma unroll
      for (int J = 0; J < NumLive; ++J)
        Live[J] = Live[J] * Live[(J + 7) % NumLive] + Values[Step];
#pragma unroll
    for (int J = 0; J < NumLive; ++J)
      Values[I + J] = Live[J];
  }
}

int main(int Argc, char **) {
  double Values[64] = {};
  solver::scale(Values, 64);
#pragma omp target
  {
    volatile double OnStack[64];
    OnStack[Argc] = Values[0];
    Values[1] = OnStack[1];
  }
}
