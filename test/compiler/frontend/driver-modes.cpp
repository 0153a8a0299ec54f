// Other ways to run the compiler.
//
// REQUIRES: toolchain, cpu
// Conda-forge's configuration keeps these from precompiling a header.
// UNSUPPORTED: by-clang20, by-clang21
// DEFINE: %{cxx} = %wrapper-cxx -fopenmp
//
// RUN: %cxx -fsyntax-only -Wall -Wextra -Wpedantic -Werror %s
//
// Clang preprocesses for the host alone.
// RUN: %cxx -E %s > %t.ii
// RUN: %{cxx} %t.ii -o %t.preprocessed
// RUN: %t.preprocessed | FileCheck %s --check-prefix=HOST
//
// RUN: %{cxx} %target-flags -g -save-temps %s -o %t.temps
// RUN: %t.temps | FileCheck %s
//
// A precompiled header fits only the host; the device reads the text.
// RUN: %{cxx} %target-flags -x c++-header %S/Inputs/Precompiled.h -o %t.pch
// RUN: %{cxx} %target-flags -Xarch_host -Wp,-include-pch,%t.pch %s \
// RUN:   -o %t.precompiled
// RUN: %t.precompiled | FileCheck %s
//
// RUN: %{cxx} %s -o %t.host
// RUN: %t.host | FileCheck %s --check-prefix=HOST
// RUN: %wrapper-cxx -fopenmp-simd -fsyntax-only %s

#include "Inputs/Precompiled.h"

#include <omp.h>
#include <stdio.h>

// CHECK: -42 from the device
// HOST: -42 from the host
int main() {
#pragma omp target
  {
    int Value = negate(twice(21)), OnDevice = !omp_is_initial_device();
#pragma omp target device(ancestor : 1)
    printf("%d from the %s\n", Value, OnDevice ? "device" : "host");
  }
}
