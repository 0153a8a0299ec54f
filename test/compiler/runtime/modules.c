// Which modules get Backhaul's device runtime, and what is left for the link.
//
// REQUIRES: toolchain, cpu
//
// A module for LTO cannot be linked without the plugin.
// RUN: %{gpu-ir} -Xclang -flto=full %s | FileCheck %s --check-prefixes=ADOPTED,REMINDED \
// RUN:   --implicit-check-not=@__kmpc --implicit-check-not='!"openmp",'
// RUN: %{final-ir} %s | FileCheck %s --check-prefix=ADOPTED \
// RUN:   --implicit-check-not=link_this_program
// REMINDED: @__backhaul_link_reminder = {{.*}} @link_this_program_with_the_backhaul_wrappers
// ADOPTED:  !"backhaul-device-runtime"
//
// DEFINE: %{left-alone} = FileCheck %s --check-prefix=ALONE \
// DEFINE:   --implicit-check-not=backhaul-device-runtime \
// DEFINE:   --implicit-check-not=@__backhaul
// ALONE: call {{.*}} @__kmpc_{{target_init|fork_call}}(
//
// A module for the CPU device is left alone.
// RUN: %cc --offload-device-only -S -emit-llvm %s -o - | %{left-alone}
//
// So is a module that has LLVM's device runtime.
// RUN: %{final-ir} -O0 -include %S/../frontend/Inputs/LLVMRuntime.h %s \
// RUN:   | %{left-alone}

void clear(int *Data) {
#pragma omp target parallel for is_device_ptr(Data)
  for (int I = 0; I < 1000; ++I)
    Data[I] = 0;
}
