// Malformed and misplaced directives.
//
// REQUIRES: toolchain, cpu
// RUN: %cc -fsyntax-only -ferror-limit=0 -Xclang -verify %s

// clang-format off
void beforeRequirement(void) {
  // expected-error@+1 {{needs '#pragma omp requires reverse_offload'}}
#pragma omp target device(ancestor: 1)
  ;
}

// expected-error@+1 {{must precede every 'target' construct}}
#pragma omp requires reverse_offload
#pragma omp requires reverse_offload, dynamic_allocators_
// expected-warning@-1 {{extra tokens}}
// expected-error@-2 {{expected at least one clause}}
#pragma omp requires atomic_default_mem_order(relaxed) reverse_offload

void directives(int X) {
#pragma omp requires reverse_offload // expected-error {{must be at file or namespace scope}} expected-error {{expected an OpenMP directive}}
#pragma omp target teams device(ancestor: 1) // expected-error {{only on a plain 'target'}}
  ;
#pragma omp target update to(X) device(ancestor: 1) // expected-error {{only on a plain 'target'}}
#pragma omp parallel device(ancestor: 1) // expected-error {{only on a plain 'target'}}
  ;
#pragma omp metadirective when(user = {condition(1)}: target device(ancestor: 1)) // expected-error {{not supported in a metadirective}}
  ;
#pragma omp target device(ancestor: 1 // expected-error {{bracket has no partner}}
  ;
#pragma omp target device(ancestor: 1) map(X[0:1)) // expected-error {{bracket has no partner}}
  ;
}

void clauses(int X) {
#pragma omp target device(ancestor:) // expected-error {{expected 'device(ancestor: 1)'}}
  ;
#pragma omp target device(ancestor: 1, 1) // expected-error {{expected 'device(ancestor: 1)'}}
  ;
#pragma omp target device(ancestor: 1) device(0) // expected-error {{more than one 'device' clause}}
  ;
#pragma omp target device(ancestor: 1) depend(in: X) // expected-error {{'depend' is not allowed}}
  ;
#pragma omp target device(ancestor: 1) + // expected-error {{expected the name of a clause}}
  ;
#pragma omp target device(ancestor: 1) nowait(X) // expected-error {{'nowait' takes no arguments}}
  ;
#pragma omp target device(ancestor: 1) if // expected-error {{'if' needs arguments}}
  ;
#pragma omp target device(ancestor: 1) if(X) if(X) // expected-error {{more than one 'if' clause}}
  ;
#pragma omp target device(ancestor: 1) if(parallel: X) // expected-error {{expected 'if(condition)'}}
  ;
#pragma omp target device(ancestor: 1) if(target:) // expected-error {{expected expression}}
  ;
#pragma omp target device(ancestor: 1) private(Missing) // expected-error {{undeclared identifier}}
  ;
#pragma omp target device(ancestor: 1) defaultmap(shared) // expected-error {{expected alloc, to, from}}
  ;
#pragma omp target device(ancestor: 1) defaultmap(to: allocatable) // expected-error {{expected scalar, pointer}}
  ;
#pragma omp target device(ancestor: 1) defaultmap(to) defaultmap(from: scalar) // expected-error {{for the same category}}
  ;
}

void maps(int X, int *P) {
#pragma omp target device(ancestor: 1) map() // expected-error {{'map' needs arguments}}
  ;
#pragma omp target device(ancestor: 1) map(to:) // expected-error {{expected a list item}}
  ;
#pragma omp target device(ancestor: 1) map(X,, P) // expected-error {{expected a list item}}
  ;
#pragma omp target device(ancestor: 1) map(: X) // expected-error {{expected a map type before ':'}}
  ;
#pragma omp target device(ancestor: 1) map(to: X: P) // expected-error {{more than one ':'}}
  ;
#pragma omp target device(ancestor: 1) map(delete: X) // expected-error {{expected a map type (to, from}}
  ;
#pragma omp target device(ancestor: 1) map(to, from: X) // expected-error {{'from' repeats a map type or modifier}}
  ;
#pragma omp target device(ancestor: 1) map(always, always, to: X) // expected-error {{'always' repeats}}
  ;
#pragma omp target device(ancestor: 1) map(mapper(1), to: X) // expected-error {{expected the name of a mapper}}
  ;
#pragma omp target device(ancestor: 1) map(iterator(I), to: P[I]) // expected-error {{expected 'iterator([type] name}}
  ;
#pragma omp target device(ancestor: 1) map(P[0:4:2]) // expected-error {{cannot have a stride}}
  ;
#pragma omp target device(ancestor: 1) map(P[0:X +]) // expected-error {{expected expression}}
  ;
#pragma omp target device(ancestor: 1) map(Missing) // expected-error {{undeclared identifier}}
  ;
}

void statements(void) {
  for (;;) {
#pragma omp target device(ancestor: 1)
    break; // expected-error {{'break' statement not in loop}}
  }
#pragma omp target device(ancestor: 1)
  return; // expected-error {{cannot return from OpenMP region}}
#pragma omp target device(ancestor: 1)
} // expected-error {{expected statement}}
