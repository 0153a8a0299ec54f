// A tool sees the same events from LLVM's runtime and from Backhaul.
//
// The thread sanitizer needs Archer to be the tool.
// conda-forge's libomp 18 has no OMPT.
// UNSUPPORTED: tsan, by-clang18
// RUN: %stock-cc -rdynamic %s -o %t
//
// DEFINE: %{run} =
// DEFINE: %{runtime} =
// DEFINE: %{scenario} =
// DEFINE: %{check} = for Callbacks in emi plain both; do \
// DEFINE:   TOOL_CALLBACKS=$Callbacks %{run} %t %{scenario} | \
// DEFINE:   %check-events --allow-unused-prefixes \
// DEFINE:     --check-prefixes=%{scenario},%{scenario}-%{runtime} || exit; done
//
// REDEFINE: %{run} = %on-stock
// REDEFINE: %{runtime} = STOCK
// REDEFINE: %{scenario} = ONE
// RUN: %if cpu && !by-other-clang && toolchain %{ %{check} %}
// REDEFINE: %{scenario} = TWO
// RUN: %if cpu && !by-other-clang && toolchain %{ %{check} %}
//
// REDEFINE: %{run} = %backhaul run --
// REDEFINE: %{runtime} = BACKHAUL
// REDEFINE: %{scenario} = ONE
// RUN: %{check}
// REDEFINE: %{scenario} = TWO
// RUN: %if !gpu %{ %{check} %}

#define _GNU_SOURCE
#include "Inputs/Tool.h"

/// A function whose name the tool finds from a return address.
#define CALLER __attribute__((noinline, disable_tail_calls)) void

int A[8], B[8], Large[1024];
struct {
  long Count;
  int *Data;
} List = {8, A};

int Global[4] = {1, 2, 3, 4};
#pragma omp declare target to(Global)

//  ONE: initialize device0
//  ONE: load device0
CALLER regions(void) {
  // ONE: target on device0 in regions {
  // ONE: alloc 32 host:A -> device0
  // ONE: to 32 host:A -> device0:A
  // ONE: alloc 32 host:B -> device0
  // ONE: submit 1
  // ONE: delete 0 device0:A -> none:null
  // ONE: from 32 device0:B -> host:B
  // ONE: delete 0 device0:B -> none:null
  // ONE: }
#pragma omp target map(to : A) map(from : B)
  B[0] = A[0];

  // ONE: target on device0 in regions {
  // ONE: alloc 16 host:A+8 -> device0
  // ONE: to 16 host:A+8 -> device0:A
  // ONE: submit 2
  // ONE: from 16 device0:A -> host:A+8
  // ONE: delete 0 device0:A -> none:null
  // ONE: }
#pragma omp target teams distribute num_teams(2) map(tofrom : A[2 : 4])
  for (int I = 2; I < 6; ++I)
    A[I] = I;

  // ONE: target on device0 in regions {
  // ONE: submit 0
  // ONE: }
#pragma omp target teams
  {
  }

  // Regions that stay on the host make no event.
#pragma omp target if (0)
  A[0] = 0;
#pragma omp target device(omp_get_initial_device())
  A[0] = 0;
}

CALLER data(void) {
  // ONE: enter data on device0 in data {
  // ONE: alloc 32 host:A -> device0
  // ONE: to 32 host:A -> device0:A
  // ONE: alloc 32 host:B -> device0
  // ONE: }
  // ONE: enter data on device0 in data {
  // ONE: }
#pragma omp target enter data map(to : A) map(alloc : B)
#pragma omp target enter data map(to : A)

  // ONE: update on device0 in data {
  // ONE: to 8 host:A+4 -> device0:A+4
  // ONE: from 16 device0:B+16 -> host:B+16
  // ONE: }
#pragma omp target update to(A[1 : 2]) from(B[4 : 4])

  // ONE: target on device0 in data {
  // ONE: to 4 host:A+16 -> device0:A+16
  // ONE: submit 1
  // ONE: }
#pragma omp target map(always, to : A[4 : 1])
  B[0] = A[4];

  // ONE: exit data on device0 in data {
  // ONE: }
  // ONE: exit data on device0 in data {
  // ONE: from 32 device0:A -> host:A
  // ONE: delete 0 device0:A -> none:null
  // ONE: delete 0 device0:B -> none:null
  // ONE: }
#pragma omp target exit data map(from : A)
#pragma omp target exit data map(from : A) map(delete : B)

  // ONE: enter data on device0 in data {
  // ONE: alloc 32 host:A -> device0
  // ONE: to 32 host:A -> device0:A
  // ONE: }
  // ONE: inside
  // ONE: exit data on device0 in data {
  // ONE: from 32 device0:A -> host:A
  // ONE: delete 0 device0:A -> none:null
  // ONE: }
#pragma omp target data map(tofrom : A)
  puts("inside");

  // A is absent, and no allocation has revealed where Global is.
  // ONE: update on device0 in data {
  // ONE: to 16 host:Global -> device0:unnamed
  // ONE: }
#pragma omp target update to(A, Global)
}

// The callers are task functions, which have no exported names. The kinds are
// those without nowait.
CALLER deferred(void) {
  // ONE: enter data on device0 in t {
  // ONE: alloc 32 host:A -> device0
  // ONE: to 32 host:A -> device0:A
  // ONE: }
#pragma omp target enter data map(to : A) nowait depend(out : A)

  // ONE: target on device0 in t {
  // ONE: alloc 32 host:B -> device0
  // ONE: submit 1
  // ONE: from 32 device0:B -> host:B
  // ONE: delete 0 device0:B -> none:null
  // ONE: }
#pragma omp target map(from : B) nowait depend(inout : A)
  B[0] = A[0];

  // ONE: update on device0 in t {
  // ONE: from 32 device0:A -> host:A
  // ONE: }
#pragma omp target update from(A) nowait depend(inout : A)

  // ONE: exit data on device0 in t {
  // ONE: from 32 device0:A -> host:A
  // ONE: delete 0 device0:A -> none:null
  // ONE: }
#pragma omp target exit data map(from : A) nowait depend(inout : A)
#pragma omp taskwait
}

CALLER privates(void) {
  // ONE: target on device0 in privates {
  // ONE: alloc 32 host:B -> device0
  // ONE: alloc 4096 host:Large -> device0
  // ONE: to 4096 host:Large -> device0:Large
  // ONE: submit 1
  // ONE: from 32 device0:B -> host:B
  // ONE: delete 0 device0:B -> none:null
  // ONE: delete 0 device0:Large -> none:null
  // ONE: }
  int Scalar = 1;
#pragma omp target firstprivate(Scalar, Large) private(A) map(from : B)
  B[0] = A[0] = Large[0] + Scalar;

  // LLVM copies small items into a buffer of its own first.
  // ONE:          target on device0 in privates {
  // ONE-STOCK:    alloc 32 host:unnamed -> device0
  // ONE-STOCK:    to 32 host:unnamed -> device0:block
  // ONE-BACKHAUL: alloc 32 host:A -> device0
  // ONE-BACKHAUL: to 32 host:A -> device0:A
  // ONE:          submit 1
  // ONE-STOCK:    delete 0 device0:block -> none:null
  // ONE-BACKHAUL: delete 0 device0:A -> none:null
  // ONE:          }
#pragma omp target firstprivate(A)
  ++A[0];
}

// An attached pointer's value comes from a buffer of the runtime's.
CALLER pointers(void) {
  // ONE: enter data on device0 in pointers {
  // ONE: alloc 32 host:A -> device0
  // ONE: to 32 host:A -> device0:A
  // ONE: alloc 16 host:List -> device0
  // ONE: to 16 host:List -> device0:List
  // ONE: to 8 host:unnamed -> device0:List+8
  // ONE: }
#pragma omp target enter data map(to : List, List.Data[0 : 8])

  // ONE: update on device0 in pointers {
  // ONE: to 16 host:List -> device0:List
  // ONE: to 8 host:unnamed -> device0:List+8
  // ONE: }
#pragma omp target update to(List)

  // ONE: exit data on device0 in pointers {
  // ONE: from 32 device0:A -> host:A
  // ONE: delete 0 device0:A -> none:null
  // ONE: from 16 device0:List -> host:List
  // ONE: delete 0 device0:List -> none:null
  // ONE: }
#pragma omp target exit data map(from : List, List.Data[0 : 8])
}

CALLER routines(void) {
  const int Host = omp_get_initial_device();
  // ONE: alloc 64 host:null -> device0 in routines
  // ONE: to 32 host:A -> device0:block in routines
  // ONE: from 8 device0:block+16 -> host:B+4 in routines
  void *Memory = omp_target_alloc(64, 0);
  omp_target_memcpy(Memory, A, 32, 0, 0, 0, Host);
  omp_target_memcpy(B, Memory, 8, 4, 16, Host, 0);

  // ONE: to 8 host:A+4 -> device0:block+4 in routines
  // ONE: to 8 host:A+20 -> device0:block+20 in routines
  const size_t Volume[] = {2, 2}, Offsets[] = {0, 1}, Shape[] = {2, 4};
  omp_target_memcpy_rect(Memory, A, sizeof(int), 2, Volume, Offsets, Offsets,
                         Shape, Shape, 0, Host);

  // ONE-STOCK:    to 32 host:A -> device0:block in libomp.so{{.*}}
  // ONE-BACKHAUL: to 32 host:A -> device0:block in routines
  omp_target_memcpy_async(Memory, A, 32, 0, 0, 0, Host, 0, NULL);
#pragma omp taskwait

  // ONE: to 16 host:{{unnamed|null}} -> device0:block in routines
  omp_target_memset(Memory, 0, 16, 0);

  // ONE: associate 32 host:A -> device0:block in routines
  // ONE: disassociate 0 host:A -> device0:null in routines
  // ONE: delete 0 device0:block -> none:null in routines
  omp_target_associate_ptr(A, Memory, 32, 0, 0);
  omp_target_disassociate_ptr(A, 0);
  omp_target_free(Memory, 0);

  // What involves the host alone makes no event.
  omp_target_memcpy(B, A, 8, 0, 0, Host, Host);
  omp_target_free(omp_target_alloc(64, Host), Host);
}

// The scenarios are named as their check prefixes are.
// NOLINTBEGIN(readability-identifier-naming)

// ONE:          end of main
// ONE-BACKHAUL: unload device0
// ONE:          finalize device0
// ONE:          tool finalized
static void ONE(void) {
  regions();
  data();
  deferred();
  privates();
  pointers();
  routines();
}

CALLER TWO(void) {
  // NOLINTEND(readability-identifier-naming)
  // TWO: initialize device1
  // TWO: load device1
  // TWO: enter data on device1 in TWO {
  // TWO: alloc 32 host:A -> device1
  // TWO: to 32 host:A -> device1:A
  // TWO: }
  omp_set_default_device(1);
#pragma omp target enter data map(to : A)

  // TWO: initialize device0
  // TWO: load device0
  // TWO: enter data on device0 in TWO {
  // TWO: alloc 32 host:A -> device0
  // TWO: to 32 host:A -> device0:A
  // TWO: }
#pragma omp target enter data map(to : A) device(0)

  // LLVM's CPU devices copy to one another through the host.
  // TWO-STOCK:    from 8 device1:A+4 -> host:unnamed in TWO
  // TWO-STOCK:    to 8 host:unnamed -> device0:A in TWO
  // TWO-BACKHAUL: from 8 device1:A+4 -> device0:A in TWO
  omp_target_memcpy(omp_get_mapped_ptr(A, 0), omp_get_mapped_ptr(A, 1), 8, 0, 4,
                    0, 1);
}
// TWO:          end of main
// TWO-BACKHAUL: unload device0
// TWO:          finalize device0
// TWO-BACKHAUL: unload device1
// TWO:          finalize device1
// TWO:          tool finalized

int main(int Argc, char **Argv) {
  NAME(A);
  NAME(B);
  NAME(Large);
  NAME(List);
  NAME(Global);
  RUN_SCENARIO(Argv[1], SCENARIO(ONE), SCENARIO(TWO));
  puts("end of main");
}
