// The mends hold in templates and lambdas, however the compiler is run.
//
// REQUIRES: toolchain, cpu
// Conda-forge's configuration keeps these from precompiling a header.
// UNSUPPORTED: by-clang20, by-clang21
// DEFINE: %{cxx} = %wrapper-cxx -fopenmp %target-flags -I%source/test/include
// RUN: %{cxx} -O2 -fopenmp-offload-mandatory %s -o %t.mandatory
// RUN: %t.mandatory
// RUN: %{cxx} -g -save-temps %s -o %t.temps
// RUN: %t.temps
// RUN: %{cxx} -x c++-header %S/Inputs/Mended.h -o %t.pch
// RUN: %{cxx} -Xarch_host -Wp,-include-pch,%t.pch %s -o %t.precompiled
// RUN: %t.precompiled
//
// Without devices, nothing of the plugin's is left for the linker.
// RUN: %wrapper-cxx -fopenmp -I%source/test/include %s -o %t.host -lomptarget

#include "Inputs/Mended.h"

#include "Offload.h"

int main() {
  Table[0] = Table[1] = Table[2] = 20;
  Table[3] = 0;
  sendOddEntries();
  EXPECT(lastAbove(0) == 2 && lastAbove(10) == 1 && lastAbove(20) == -1);

  int Values[6] = {1, 2, 3, 4, 5, 6}, Count = 2;
#pragma omp target data map(to : Values)
  {
    memset(Values, 0, sizeof Values);
    Column<int, 3>(Values).send(Count);
    EXPECT(Values[0] == 1 && Values[1] == 0 && Values[3] == 4);
    EXPECT(deviceCopyOf(&Values[4]) == 0 && deviceCopyOf(&Values[2]) == 3);
  }

  int Result = 0;
  omp_event_handle_t Event;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task detach(Event) depend(out : Result)
    {
    }
    copyLater(&Result, 0);
    omp_fulfill_event(Event);
#pragma omp taskwait
  }
  EXPECT_EQ(Result, 7);
}
