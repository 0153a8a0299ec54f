// LIBOMPTARGET_DEBUG tells a program's whole story, from registration to exit,
// in the release build and without -g.
//
// RUN: %cc %s -o %t
// RUN: env LIBOMPTARGET_DEBUG=1 %t 2> %t.log
// RUN: FileCheck %s < %t.log
// RUN: env LIBOMPTARGET_DEBUG=true %t 2>&1 | FileCheck %s
//
// CHECK: omptarget --> Registering
// CHECK: omptarget --> Loading the {{x86-64|sm_[0-9]+}} image
// CHECK: omptarget --> Add mapping from host {{.*}} with size 12, name "Global"
// CHECK: omptarget --> Creating new map entry with HstPtrBase=[[HOST:0x[0-9a-f]{16}]], {{.*}} Size=40, {{.*}} Name=unknown
// CHECK: omptarget --> Copying data from host to device, HstPtr=[[HOST]], {{.*}} Size=40
// CHECK: PluginInterface --> Launching kernel __omp_offloading_{{.*}}_main_l
// CHECK: omptarget --> Copying data from device to host, {{.*}} HstPtr=[[HOST]], Size=40
// CHECK: omptarget --> Removing map entry with HstPtrBegin=[[HOST]]
// CHECK: omptarget --> Shutting down
//
// Lines of different threads do not mix.
// RUN: FileCheck %s --check-prefix=WHOLE < %t.log
// WHOLE-NOT: {{ --> .* --> }}
//
// With both settings, an event is printed once, as an info line.
// RUN: env LIBOMPTARGET_DEBUG=1 LIBOMPTARGET_INFO=16 %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BOTH --implicit-check-not='--> Launching'
// BOTH: omptarget --> Creating new map entry
// BOTH: "PluginInterface" device 0 info: Launching kernel

#include "Offload.h"

int Global[3] = {1, 2, 3};
#pragma omp declare target to(Global)

int main(void) {
  int Samples[10] = {0};
#pragma omp target map(tofrom : Samples)
  Samples[0] = Global[2];
  EXPECT_EQ(Samples[0], 3);

#pragma omp parallel for num_threads(4)
  for (int I = 0; I < 100; ++I)
    EXPECT(runsOnDevice());
}
