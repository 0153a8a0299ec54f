// The libraries have the names of LLVM 19's and 22's, and every function of
// those under the same symbol version. None of the LLVM code inside leaks out.
//
// RUN: %cc %s -o %t
// RUN: %t libomptarget.so.19.1 < %S/Inputs/llvm-19-exports.txt
// RUN: %t libomptarget.so.22.1 < %S/Inputs/llvm-22-exports.txt
//
// RUN: %if stock22 %{ llvm-nm -D --defined-only -j %stock22-lib/libomptarget.so.22.1 \
// RUN:   | sed -n 's/@@VERS1.0$//p' | grep -v ^VERS | LC_ALL=C sort | diff - %S/Inputs/llvm-22-exports.txt %}

#define _GNU_SOURCE
#include "Offload.h"

#include <dlfcn.h>

int main(int Argc, char **Argv) {
  EXPECT_EQ(Argc, 2);
  EXPECT(runsOnDevice());
  void *Runtime = dlopen(Argv[1], RTLD_NOW);
  EXPECT(Runtime);

  int Count = 0, Missing = 0;
  for (char Name[100]; scanf("%99s", Name) == 1; ++Count) {
    // The library itself holds only stubs, for which the runtime stands in.
    Dl_info Owner;
    if (!dladdr(dlvsym(Runtime, Name, "VERS1.0"), &Owner) ||
        !strstr(Owner.dli_fname, "/libbackhaul.so")) {
      printf("missing: %s\n", Name);
      ++Missing;
    }
  }
  EXPECT(Count > 0);
  EXPECT_EQ(Missing, 0);
  EXPECT(!dlsym(Runtime, "_ZN4llvm11raw_ostream5writeEPKcm"));
}
