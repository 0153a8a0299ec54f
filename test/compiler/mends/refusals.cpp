// What the plugin cannot mend is an error at its line.
//
// REQUIRES: toolchain, cpu
// RUN: %cxx -fsyntax-only --offload-host-only -Wno-vla -Xclang -verify %s
// RUN: not %cxx -DIN_FUNCTIONS -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=error:

// clang-format off
#ifdef IN_FUNCTIONS
int onlyOnHost(int X) {
#pragma omp parallel for lastprivate(conditional: X)
  for (int I = 0; I < 9; ++I)
#pragma omp parallel num_threads(1)
    X = I;
  return X;
}

int onDeviceToo(int X) {
#pragma omp parallel for lastprivate(conditional: X)
  for (int I = 0; I < 9; ++I)
#pragma omp parallel num_threads(1)
    X = I; // CHECK: error: {{.*}}refusals.cpp:[[#@LINE]]:5: {{.*}} cannot follow an assignment
  return X;
}

void launch() {
#pragma omp target teams
  onDeviceToo(0);
}
#else
void conditionals(int X) {
#pragma omp target parallel for lastprivate(conditional: X)
  for (int I = 0; I < 9; ++I)
#pragma omp task shared(X)
    X = I; // expected-error {{cannot follow an assignment in a lambda, or a construct}}
#pragma omp target parallel for lastprivate(conditional: X)
  for (int I = 0; I < 9; ++I)
    [&] { ++X; }(); // expected-error {{cannot follow an assignment in a lambda}}
#pragma omp target parallel for lastprivate(conditional: X)
  for (int I = 0; I < 9; ++I)
#pragma omp atomic compare
    if (X < I) { X = I; } // expected-error {{in an 'atomic compare'}}
}

struct Flags {
  int Bits : 4;

  void search() {
#pragma omp target
#pragma omp simd lastprivate(conditional: Bits) // expected-error {{not supported for a bit-field}}
    for (int I = 0; I < 4; ++I)
      Bits = I;
  }
};

void sections(int *(&Rows)[4]) {
#pragma omp target update to(Rows[0:4][0:2]) // expected-error {{cannot go on through several pointers}}
}

void tasks(int Size) {
  int Values[Size];
#pragma omp target nowait firstprivate(Values) // expected-error {{a variable-length array cannot be firstprivate}}
  Values[0] = 1;
}

inline void staticLocals(int Start) {
  static int Shared = 1; // expected-error {{move 'Shared' out of the function}}
#pragma omp declare target to(Shared)
}

void dynamicStaticLocal(int Start) {
  static int Late = Start; // expected-error {{needs a constant initializer}}
#pragma omp declare target to(Late)
}
#endif
