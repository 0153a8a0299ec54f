// The plugin leaves a program without reverse offload exactly as it was.
//
// REQUIRES: toolchain, cpu
// DEFINE: %{plugin} = -fplugin=%plugin-folder/clang-plugin.so \
// DEFINE:             -fpass-plugin=%plugin-folder/clang-plugin.so
// DEFINE: %{flags} =
// DEFINE: %{compare} = %host-cxx -fopenmp %{flags} -c %s -o - > %t.stock && \
// DEFINE:   %host-cxx -fopenmp %{flags} %{plugin} -c %s -o - | cmp - %t.stock
//
// REDEFINE: %{flags} = %target-flags -O2
// RUN: %{compare}
// REDEFINE: %{flags} = %target-flags -O0 -g
// RUN: %{compare}
// REDEFINE: %{flags} = --offload-arch=sm_90 -nogpulib -nogpuinc -O2 -foffload-lto
// RUN: %{compare}

#pragma omp requires atomic_default_mem_order(seq_cst)

// Neither of these is the client's or the plugin's.
extern "C" int backhaul_like_name(int);
int directive(int);

template <typename T> T sum(T *Values, int Count, int Device) {
  T Sum = 0;
  [[omp::directive(target teams distribute parallel for device(Device)
                       map(to : Values[0 : Count]) reduction(+ : Sum))]]
  for (int I = 0; I < Count; ++I)
    Sum += backhaul_like_name(Values[I]);
  return Sum;
}

int run(int *Values) {
  int Result = directive(0);
#pragma omp parallel num_threads(directive(1))
#pragma omp target device(device_num : 0) map(Result)
  Result += 1;
  return Result + sum(Values, 10, 0);
}
