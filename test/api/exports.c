// The library has the name of LLVM 19's, and every function of it under the
// same symbol version. None of the LLVM code inside it leaks out.
//
// RUN: %cc %s -o %t
// RUN: %t < %S/Inputs/llvm-19-exports.txt

#define _GNU_SOURCE
#include "Offload.h"

#include <dlfcn.h>

int main(void) {
  EXPECT(runsOnDevice());
  void *Runtime = dlopen("libomptarget.so.19.1", RTLD_NOW | RTLD_NOLOAD);
  EXPECT(Runtime);

  int Count = 0, Missing = 0;
  for (char Name[100]; scanf("%99s", Name) == 1; ++Count) {
    if (!dlvsym(Runtime, Name, "VERS1.0")) {
      printf("missing: %s\n", Name);
      ++Missing;
    }
  }
  EXPECT(Count > 0);
  EXPECT_EQ(Missing, 0);
  EXPECT(!dlsym(Runtime, "_ZN4llvm11raw_ostream5writeEPKcm"));
}
