// Each bit of LIBOMPTARGET_INFO adds its own lines, in LLVM's format, with the
// names and places that -g provides.
//
// RUN: %cc -g %s -o %t
// DEFINE: %{check} = 2>&1 | FileCheck %s --implicit-check-not=info: --check-prefix
// RUN: %t 2>&1 | not grep .
// RUN: env LIBOMPTARGET_INFO=0 %t 2>&1 | not grep .
// RUN: env LIBOMPTARGET_INFO=1 %t %{check}=ARGS
// RUN: env LIBOMPTARGET_INFO=2 %t 2>&1 | FileCheck %s --check-prefix=EXISTS --implicit-check-not=Creating
// RUN: env LIBOMPTARGET_INFO=8 %t %{check}=CHANGED
// RUN: env LIBOMPTARGET_INFO=16 %t %{check}=LAUNCH
// RUN: env LIBOMPTARGET_INFO=0x10 %t %{check}=LAUNCH
// RUN: env LIBOMPTARGET_INFO=32 %t %{check}=COPY
// RUN: env LIBOMPTARGET_INFO=64 %t %{check}=ABSENT
// RUN: env LIBOMPTARGET_INFO=4 %t 2>&1 | FileCheck %s --check-prefix=TABLE
// RUN: env LIBOMPTARGET_INFO=-1 %t 2>&1 | FileCheck %s --check-prefix=CHANGED

#include "Expect.h"

int main(void) {
  int Samples[16] = {1}, Sum = 0, Unmapped = 0;
  int *Pointer = &Unmapped;

  // ARGS: omptarget device 0 info: Entering OpenMP data region with being_mapper at {{.*}}info.c:[[#@LINE+2]]:1 with 1 arguments:
  // ARGS: omptarget device 0 info: to(Samples[0:8])[32]
#pragma omp target enter data map(to : Samples[0 : 8])

  // ARGS:     omptarget device 0 info: Entering OpenMP kernel at {{.*}}info.c:[[#@LINE+5]]:1 with {{3|4}} arguments:
  // ARGS-DAG: omptarget device 0 info: from(Sum)[4]
  // ARGS-DAG: omptarget device 0 info: alloc(Samples[0:8])[32]
  // ARGS-DAG: omptarget device 0 info: use_address(Pointer)[0] (implicit)
  // LAUNCH: "PluginInterface" device 0 info: Launching kernel __omp_offloading_{{.*}}_main_l[[#@LINE+1]] with 1 blocks and {{[0-9]+}} threads in {{[A-Za-z-]+}} mode
#pragma omp target map(from : Sum) map(alloc : Samples[0 : 8])
  Sum = Samples[0] + !Pointer;

  // ARGS: omptarget device 0 info: Updating data within the OpenMP data region with update_mapper at {{.*}}info.c:[[#@LINE+2]]:1 with 1 arguments:
  // ARGS: omptarget device 0 info: from(Samples[0:2])[8]
#pragma omp target update from(Samples[0 : 2])

  // ARGS: omptarget device 0 info: Exiting OpenMP data region with end_mapper at {{.*}}info.c:[[#@LINE+2]]:1 with 1 arguments:
  // ARGS: omptarget device 0 info: alloc(Samples[0:8])[32]
#pragma omp target exit data map(release : Samples[0 : 8])
  EXPECT_EQ(Sum, 1);
}

// CHANGED: omptarget device 0 info: Creating new map entry with HstPtrBase=[[HOST:0x[0-9a-f]{16}]], HstPtrBegin=[[HOST]], TgtAllocBegin={{0x[0-9a-f]+}}, TgtPtrBegin=[[DEVICE:0x[0-9a-f]{16}]], Size=32, DynRefCount=1, HoldRefCount=0, Name=Samples[0:8]
// CHANGED: omptarget device 0 info: Creating new map entry with {{.*}} Size=4, DynRefCount=1, HoldRefCount=0, Name=Sum
// CHANGED: omptarget device 0 info: Removing map entry with {{.*}} Size=4, Name=Sum
// CHANGED: omptarget device 0 info: Removing map entry with HstPtrBegin=[[HOST]], TgtPtrBegin=[[DEVICE]], Size=32, Name=Samples[0:8]

// EXISTS:     omptarget device 0 info: Mapping exists with HstPtrBegin={{0x[0-9a-f]+}}, TgtPtrBegin={{0x[0-9a-f]+}}, Size=32, DynRefCount=2 (incremented), HoldRefCount=0, Name=Samples[0:8]
// EXISTS-DAG: omptarget device 0 info: Mapping exists with {{.*}} Size=32, DynRefCount=1 (decremented)
// EXISTS-DAG: omptarget device 0 info: Mapping exists with {{.*}} Size=4, DynRefCount=0 (decremented
// EXISTS:     omptarget device 0 info: Mapping exists with {{.*}} Size=32, DynRefCount=0 (decremented

// COPY: omptarget device 0 info: Copying data from host to device, HstPtr=[[HOST:0x[0-9a-f]{16}]], TgtPtr=[[DEVICE:0x[0-9a-f]{16}]], Size=32, Name=Samples[0:8]
// COPY: omptarget device 0 info: Copying data from device to host, {{.*}} Size=4, Name=Sum
// COPY: omptarget device 0 info: Copying data from device to host, TgtPtr=[[DEVICE]], HstPtr=[[HOST]], Size=8, Name=Samples[0:

// ABSENT: omptarget device 0 info: variable Pointer does not have a valid device counterpart

// TABLE:      omptarget device 0 info: OpenMP Host-Device pointer mappings after block at {{.*}}info.c:{{[0-9]+}}:1:
// TABLE-NEXT: omptarget device 0 info: Host Ptr Target Ptr Size (B) DynRefCount HoldRefCount Declaration
// TABLE-NEXT: omptarget device 0 info: {{0x[0-9a-f]+ 0x[0-9a-f]+}} 32 1 0 Samples[0:8] at {{.*}}info.c:21:7
// TABLE:      omptarget device 0 info: OpenMP Host-Device pointer mappings table empty
