// Streams, files and exit work in a kernel, and no pragma asks for them.
//
// REQUIRES: gpu
// RUN: %cc %s -o %t
// RUN: %cc -O0 %s -o %t.O0
// RUN: %cc -D_FORTIFY_SOURCE=2 -Wno-unused-result %s -o %t.fortified
// RUN: %t order 2>&1 | FileCheck %s --check-prefix=ORDER
// RUN: %t.O0 order 2>&1 | FileCheck %s --check-prefix=ORDER
// RUN: %t.fortified order 2>&1 | FileCheck %s --check-prefix=ORDER
// RUN: cd %T && %t files 2>&1 | FileCheck %s --check-prefix=FILES
// RUN: cd %T && %t.O0 files 2>&1 | FileCheck %s --check-prefix=FILES
// RUN: cd %T && %t.fortified files 2>&1 | FileCheck %s --check-prefix=FILES
// RUN: %t crowd
// RUN: echo typed | %t echo | FileCheck %s --check-prefix=ECHO
// RUN: sh -c '%t leave; echo status $?' 2>&1 | FileCheck %s --check-prefix=LEAVE
// RUN: not %t nullStream 2>&1 | FileCheck %s --check-prefix=NULL
//
// ORDER:      host, before
// ORDER-NEXT: printf 1 2.50 three
// ORDER-NEXT: puts
// ORDER-NEXT: fprintf 4
// ORDER-NEXT: printf
// ORDER-NEXT: to stderr
// ORDER-NEXT: host, after
//
// FILES: renamed: No such file or directory
// ECHO: TYPED
//
// LEAVE:      about to leave
// LEAVE-NEXT: the exit handler ran
// LEAVE-NEXT: status 42
//
// NULL: fatal error 1: {{.*}}call of fwrite: the stream is null

#include <ctype.h>
#include <stdio.h>

#define LIBC(Name) Name
typedef FILE FileTy;

#include "Inputs/Streams.h"

static void order(void) {
  puts("host, before");
#pragma omp target
  {
    printf("printf %d %.2f %s\n", 1, 2.5, "three");
    puts("puts");
    fprintf(stdout, "fprintf %zu\n", sizeof(int));
    printf("printf");
    putchar('\n');
    fflush(stdout);
    fputs("to stderr\n", stderr);
  }
  puts("host, after");
}

static void echo(void) {
#pragma omp target
  for (int C = getchar(); C != EOF; C = getchar())
    putchar(toupper(C));
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[1], SCENARIO(order), SCENARIO(files), SCENARIO(crowd),
               SCENARIO(echo), SCENARIO(leave), SCENARIO(nullStream));
}
