// With its optimisations off, the plugin leaves a program exactly as it was if
// that has neither reverse offload nor a construct that needs a mend. GPU code
// is left as it was only if it has LLVM's device runtime.
//
// REQUIRES: toolchain, cpu
// DEFINE: %{plugin} = -fplugin=%plugin-folder/clang-plugin.so \
// DEFINE:             -fpass-plugin=%plugin-folder/clang-plugin.so \
// DEFINE:             -mllvm -backhaul-optimize-kernels=false
// DEFINE: %{flags} =
// DEFINE: %{compare} = %host-cxx -fopenmp %{flags} -c %s -o - > %t.stock && \
// DEFINE:   %host-cxx -fopenmp %{flags} %{plugin} -c %s -o - | cmp - %t.stock
//
// REDEFINE: %{flags} = %target-flags -O2
// RUN: %{compare}
// REDEFINE: %{flags} = %target-flags -O0 -g
// RUN: %{compare}
// REDEFINE: %{flags} = --offload-arch=sm_90 -nogpulib -nogpuinc -O2 -foffload-lto \
// REDEFINE:   -include %S/Inputs/LLVMRuntime.h
// RUN: %{compare}

#pragma omp requires atomic_default_mem_order(seq_cst)

// Neither of these is the client's or the plugin's.
extern "C" int backhaul_like_name(int);
int directive(int);

template <typename T> T sum(T *Values, int Count) {
  T Sum = 0;
  [[omp::directive(target teams distribute parallel for device(1)
                       map(to : Values[0 : Count]) reduction(+ : Sum))]]
  for (int I = 0; I < Count; ++I)
    Sum += backhaul_like_name(Values[I]);
  return Sum;
}

#pragma omp declare target
int Table[8][4];
#pragma omp end declare target

void move(int Count, int Last) {
#pragma omp target enter data map(to : Last) nowait
#pragma omp target update to(Table[1 : Count][0 : 4]) from(Last) if (Count)
#pragma omp target nowait firstprivate(Count) map(Last)
#pragma omp parallel for lastprivate(Last)
  for (int I = 0; I < Count; ++I)
    Last = Table[I][0];
#pragma omp target exit data map(from : Last)
}

int run(int *Values) {
  int Result = directive(0);
#pragma omp parallel num_threads(directive(1))
#pragma omp target device(device_num : 0) map(Result)
  Result += 1;
  return Result + sum(Values, 10);
}
