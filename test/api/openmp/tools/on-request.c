// A program can switch tracing, and print the tables and devices, by itself.
//
// UNSUPPORTED: by-clang18
// RUN: %cc -g %s -o %t
// RUN: %t 2> %t.log | FileCheck %s --check-prefix=DEVICE
// RUN: FileCheck %s --implicit-check-not=Launching < %t.log

#include "Offload.h"

void __tgt_set_info_flag(unsigned Mask);
int __tgt_print_device_info(long Device);

int Global[3];
#pragma omp declare target to(Global)

int main(void) {
  EXPECT(runsOnDevice());
  __tgt_set_info_flag(0x10);
  // CHECK: device 0 info: Launching kernel
  EXPECT(runsOnDevice());
  __tgt_set_info_flag(0);
  EXPECT(runsOnDevice());

  // CHECK:     omptarget device 0 info: Host Ptr
  // CHECK-DAG: omptarget device 0 info: {{.*}} 12 INF 0
  // CHECK-DAG: omptarget device 0 info: {{.*}} 8 2 1 Counted at {{.*}}on-request.c:[[#@LINE+1]]
  long Counted = 0;
#pragma omp target data map(to : Counted)
#pragma omp target data map(to : Counted)
#pragma omp target data map(ompx_hold, to : Counted)
  ompx_dump_mapping_tables();

  // DEVICE: Device 0: {{.*(x86-64|sm_[0-9]+)}}
  EXPECT(__tgt_print_device_info(0));
}
