// Each pass rewrites the shapes that are meant for it, and says why it leaves
// the others alone. shapes.cpp runs the same kernels on a GPU.
//
// REQUIRES: toolchain, cpu
// DEFINE: %{clang} = %wrapper-cxx -fopenmp --offload-arch=sm_90 -O2 -nogpulib \
// DEFINE:   -nogpuinc --offload-device-only -S -emit-llvm \
// DEFINE:   -Xclang -disable-llvm-passes %s -o %t.ll
// DEFINE: %{optimize} = %opt -S %t.ll -o %t.out -pass-remarks-missed=backhaul \
// DEFINE:   -passes=backhaul-adopt-module,backhaul-lower-cancellation,backhaul-optimize-kernels
// DEFINE: %{check} = FileCheck %s --input-file=%t.out --implicit-check-not \
// DEFINE:   '{{call .*@__backhaul_(split|tile|add_array|loop_rank.i32 [123])}}'
//
// RUN: %{clang}
// RUN: %{optimize} 2>&1 | sed 's/.*cannot \(.*\) in kernel .*_\(.*\)_l[0-9]*,/\2: \1,/' \
// RUN:   | grep -v simdInOrder | LC_ALL=C sort | FileCheck %s --check-prefix=WHY --implicit-check-not=because
// RUN: %{check}
// RUN: FileCheck %s --input-file=%t.out --check-prefix=MODE
// RUN: FileCheck %s --input-file=%t.out --check-prefix=COMBINER
//
// Debug information changes nothing.
// RUN: %{clang} -g
// RUN: %{optimize}
// RUN: %{check}

#include <algorithm>
#include <cstdlib>
#include <omp.h>

#define SHAPE(Name)                                                            \
  extern "C" long Name(const long *In, long *Out, int Rows, int Columns)
#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define OMP(...) PRAGMA(omp __VA_ARGS__)
#include "Inputs/Shapes.inc"

struct PeakTy {
  long Value, Index;
};
#pragma omp declare reduction(higher                                           \
:PeakTy : omp_out = omp_in.Value > omp_out.Value ? omp_in : omp_out)

SHAPE(findPeak) {
  PeakTy Peak = {};
  OMP(target parallel for reduction(higher : Peak))
  for (int I = 0; I < Rows; ++I)
    if (In[I] > Peak.Value)
      Peak = {In[I], I};
  return Peak.Index;
}

// clang-format off

// The combiner copies in each branch, and so never picks an address.
// COMBINER:         define {{.*}}omp_combiner
// COMBINER-NOT:     {{^}}}
// COMBINER-COUNT-2: call void @llvm.memcpy{{.*}}(ptr {{[^%]*}}%0, ptr {{[^%]*}}%{{[01]}},

// The mode is the third member: 1 is generic, 2 is SPMD and 3 is lockstep.
// MODE-DAG: _oneTeamIsSequential_l{{.*}}_kernel_environment = {{.*}} { i8 {{., i8 .}}, i8 2,
// MODE-DAG: _nestedRowSums_l{{.*}}_kernel_environment = {{.*}} { i8 {{., i8 .}}, i8 3,
// MODE-DAG: _normalizeRows_l{{.*}}_kernel_environment = {{.*}} { i8 {{., i8 .}}, i8 3,
// MODE-DAG: _nestedInOneTeam_l{{.*}}_kernel_environment = {{.*}} { i8 {{., i8 .}}, i8 3,
// MODE-DAG: _reverseThroughTile_l{{.*}}_kernel_environment = {{.*}} { i8 {{., i8 .}}, i8 3,
// MODE-DAG: _cancellableRowSums_l{{.*}}_kernel_environment = {{.*}} { i8 {{., i8 .}}, i8 3,
// MODE-DAG: _orphanedDistribute_l{{.*}}_kernel_environment = {{.*}} { i8 {{., i8 .}}, i8 1,
// MODE-DAG: _tileInTeamMemory_l{{.*}}_kernel_environment = {{.*}} { i8 {{., i8 .}}, i8 3,
// MODE-DAG: _largeSequentialArray_l{{.*}}_kernel_environment = {{.*}} { i8 {{., i8 .}}, i8 1,

// The first argument of __backhaul_loop_rank is the scope: 0 is a team, 1 the
// grid, 2 the teams or groups, and 3 the lanes of a group.

// CHECK: define {{.*}}_simdRowSums_l{{[0-9]+}}(
// CHECK:   call {{.*}} @__backhaul_split_block(
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 2
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 3
// CHECK:   call {{.*}} @__backhaul_reduce_in_team({{.*}}, i32 5)
// CHECK:   call {{.*}} @__backhaul_reduce_in_team({{.*}}, i32 5)
// CHECK:   call {{.*}} @__backhaul_group_barrier(
// CHECK:   call {{.*}} @__backhaul_leads_group(
// CHECK:   call {{.*}} @__backhaul_group_barrier(

// CHECK: define {{.*}}_simdStoresThenReads_l{{[0-9]+}}(
// CHECK:   call {{.*}} @__backhaul_split_block(
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 2
// CHECK:   call {{.*}} @__backhaul_group_barrier(
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 3
// CHECK:   call {{.*}} @__backhaul_group_barrier(

// CHECK: define {{.*}}_simdThroughTwoPointers_l{{[0-9]+}}(
// CHECK:   call {{.*}} @__backhaul_split_block(
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 2
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 3
// CHECK:   ptrtoint
// CHECK:   select i1 %{{.*}}, i32 1, i32 %

// CHECK: define {{.*}}_simdBackwardsThroughTwoPointers_l{{[0-9]+}}(
// CHECK:   call {{.*}} @__backhaul_split_block(
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 2
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 3
// CHECK:   ptrtoint
// CHECK:   select i1 %{{.*}}, i32 1, i32 %

// CHECK: define {{.*}}_loopInUnevenRows_l{{[0-9]+}}(
// CHECK:   call {{.*}} @__backhaul_split_block(
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 2
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 3
// CHECK:   call {{.*}} @__backhaul_leads_group(

// CHECK: define {{.*}}_distributeWithSimd_l{{[0-9]+}}(
// CHECK:   call {{.*}} @__backhaul_split_into_threads(
// CHECK:   call {{.*}} @__backhaul_split_block(
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 2
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 3

// CHECK: define {{.*}}_distributeSimd_l{{[0-9]+}}(
// CHECK:   call {{.*}} @__backhaul_split_into_threads(
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 2

// CHECK: define {{.*}}_oneTeamIsSequential_l{{[0-9]+}}(
// CHECK:   call {{.*}} @__backhaul_split_into_threads(
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 2

// CHECK: define {{.*}}_nestedRowSums_l{{[0-9]+}}(
// CHECK:   call {{.*}} @__backhaul_split_block(
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 2
// CHECK:   call {{.*}} @__backhaul_leads_group(
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 0

// CHECK: define {{.*}}_normalizeRows_l{{[0-9]+}}(
// CHECK:   call {{.*}} @__backhaul_split_block(
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 2

// CHECK: define {{.*}}_nestedInOneTeam_l{{[0-9]+}}(
// CHECK:   call {{.*}} @__backhaul_split_block(
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 2

// CHECK: define {{.*}}_reverseThroughTile_l{{[0-9]+}}(
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 2
// CHECK:   call {{.*}} @__backhaul_leads_group(

// CHECK: define {{.*}}_collapseThree_l{{[0-9]+}}(
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 1
// CHECK:   call {{.*}} @__backhaul_divide(
// CHECK:   call {{.*}} @__backhaul_divide(

// CHECK: define {{.*}}_collapseAroundLoop_l{{[0-9]+}}(
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 1
// CHECK:   call {{.*}} @__backhaul_tile(
// CHECK:   call {{.*}} @__backhaul_divide(

// CHECK: define {{.*}}_histograms_l{{[0-9]+}}(
// CHECK:   call {{.*}} @__backhaul_clear_array(
// CHECK:   call {{.*}} @__backhaul_clear_array(
// CHECK:   call {{.*}} @__backhaul_add_array_32(
// CHECK:   call {{.*}} @__backhaul_add_array_64(
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 1

// CHECK: define {{.*}}_lengthFromEarlierLoop_l{{[0-9]+}}(
// CHECK:   call {{.*}} @__backhaul_split_block(
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 2
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 3
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 3

// CHECK: define {{.*}}_constantInnerLength_l{{[0-9]+}}(
// CHECK:   call {{.*}} @__backhaul_split_block(
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 2

// CHECK: define {{.*}}_emptyTriangles_l{{[0-9]+}}(
// CHECK:   call {{.*}} @__backhaul_split_into_threads(
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 2

// CHECK: define {{.*}}_emptyTriangles_l{{[0-9]+}}(
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 0

// CHECK: define {{.*}}_collapseInOneThread_l{{[0-9]+}}(
// CHECK:   call {{.*}} @__backhaul_split_into_threads(
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 2
// CHECK:   call {{.*}} @__backhaul_tile(

// CHECK: define {{.*}}_collapseInOneThread_l{{[0-9]+}}(
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 1

// CHECK: define {{.*}}_cancellableRowSums_l{{[0-9]+}}(
// CHECK:   call {{.*}} @__backhaul_leads_group(

// CHECK: define {{.*}}_histogramOfRowSums_l{{[0-9]+}}(
// CHECK:   call {{.*}} @__backhaul_add_array_32(
// CHECK:   call {{.*}} @__backhaul_split_block(
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 2
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 3

// CHECK: define {{.*}}_simdShiftsLeft_l{{[0-9]+}}(
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 1

// CHECK: define {{.*}}_simdGathersFromOwnRow_l{{[0-9]+}}(
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 1

// CHECK: define {{.*}}_simdInOrder_l{{[0-9]+}}(
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 1

// CHECK: define {{.*}}_sumAfterDistribute_l{{[0-9]+}}(
// CHECK:   call {{.*}} @__backhaul_split_into_threads(
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 2

// CHECK: define {{.*}}_scratchOnHeap_l{{[0-9]+}}(
// CHECK-NOT: @__backhaul_split_into_threads(

// CHECK: define {{.*}}_orphanedDistribute_l{{[0-9]+}}(

// CHECK: define {{.*}}_tileInTeamMemory_l{{[0-9]+}}(
// CHECK:   call {{.*}} @__backhaul_leads_group(

// CHECK: define {{.*}}_teamsOfDifferentSizes_l{{[0-9]+}}(
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 0

// CHECK: define {{.*}}_largeSequentialArray_l{{[0-9]+}}(

// CHECK: define {{.*}}_histogramsInTwoOrders_l{{[0-9]+}}(
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 1

// CHECK: define {{.*}}_eitherHistogram_l{{[0-9]+}}(
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 1

// CHECK: define {{.*}}_histogramInNestedRegion_l{{[0-9]+}}(
// CHECK:   call {{.*}} @__backhaul_loop_rank(i32 1

// Clang 22 does not mark simdInOrder's loop as independent, so only clang 19
// gives a remark for it.
//
// WHY: cancellableRowSums: fit teams to the inner loop, because it calls __kmpc_cancel
// WHY: eitherHistogram: reduce arrays in shared memory, because it reduces something other
// WHY: histogramInNestedRegion: reduce arrays in shared memory, because a nested region uses
// WHY: histogramsInTwoOrders: reduce arrays in shared memory, because its teams and its threads
// WHY: largeSequentialArray: leave generic mode, because it has a large array
// WHY: orphanedDistribute: run teams as threads, because addRowNumbers(long*, int) has a distribute loop
// WHY: scratchOnHeap: run teams as threads, because it calls malloc
// WHY: simdGathersFromOwnRow: spread an inner loop over lanes, because no inner loop is both independent
// WHY: simdShiftsLeft: spread an inner loop over lanes, because no inner loop is both independent
// WHY: sumAfterDistribute: spread an inner loop over lanes, because it writes to memory outside its loop
// WHY: teamsOfDifferentSizes: fuse the loops, because its teams may differ in size
// WHY: tileInTeamMemory: fit teams to the inner loop, because it has a variable in a team's memory
