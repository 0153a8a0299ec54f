// Scenarios for the functions that go through the host. The includer defines
// LIBC(Name) as the device's function, and FileTy as its FILE.

#ifndef BACKHAUL_TEST_DEVICE_RUNTIME_LIBC_INPUTS_STREAMS_H
#define BACKHAUL_TEST_DEVICE_RUNTIME_LIBC_INPUTS_STREAMS_H

#include "Expect.h"

#include <omp.h>

enum { NumThreads = 40 };

/// The file is larger than the server's exchange buffer, and the name is on the
/// thread's stack.
static void files(void) {
  enum { Count = 20000 };
  static int Written[Count];
  static int Read[Count];
  for (int I = 0; I < Count; ++I)
    Written[I] = 7 * I;
  char Line[16] = "";
  long Results[6];
#pragma omp target map(to : Written) map(from : Read, Results) map(Line)
  {
    char Name[] = "numbers";
    FileTy *File = LIBC(fopen)(Name, "w+");
    LIBC(fprintf)(File, "%s %d\n", Name, Count);
    Results[0] = LIBC(fwrite)(Written, sizeof(int), Count, File);
    Results[1] = LIBC(ftell)(File);
    LIBC(rewind)(File); // NOLINT(bugprone-unsafe-functions)
    LIBC(fgets)(Line, sizeof(Line), File);
    Results[2] = LIBC(fread)(Read, sizeof(int), Count, File);
    Results[3] = LIBC(fgetc)(File);
    Results[4] = LIBC(fclose)(File) || LIBC(rename)(Name, "renamed") ||
                 LIBC(remove)("renamed");
    Results[5] = !LIBC(fopen)("renamed", "r");
    LIBC(perror)("renamed");
  }
  EXPECT_EQ(strcmp(Line, "numbers 20000\n"), 0);
  EXPECT_EQ(memcmp(Read, Written, sizeof(Read)), 0);
  EXPECT_EQ(Results[0], Count);
  EXPECT_EQ(Results[1], strlen(Line) + sizeof(Written));
  EXPECT_EQ(Results[2], Count);
  EXPECT_EQ(Results[3], EOF);
  EXPECT_EQ(Results[4], 0);
  EXPECT_EQ(Results[5], 1);
}

/// Each line takes two requests, and must still arrive whole. The host has
/// opened the stream.
static void crowd(void) {
  FILE *Stream = tmpfile();
  FileTy *File = (FileTy *)Stream;
  int Threads = 0;
#pragma omp target parallel num_threads(NumThreads) map(Threads)               \
    is_device_ptr(File)
  {
    int N = omp_get_thread_num();
    if (N == 0)
      Threads = omp_get_num_threads();
    char Own[] = {(char)('A' + N), '\0'};
    LIBC(fprintf)(File, "%s%s%s%s%s%s%s%s%s%s%s%s%s%c\n", Own, Own, Own, Own,
                  Own, Own, Own, Own, Own, Own, Own, Own, Own, Own[0]);
  }
  EXPECT_EQ(fseek(Stream, 0, SEEK_SET), 0);
  unsigned long long Seen = 0;
  for (char Line[32]; fgets(Line, sizeof(Line), Stream);) {
    char First[] = {Line[0], '\0'};
    EXPECT_EQ(strspn(Line, First), 14);
    Seen += 1ULL << (Line[0] - 'A');
  }
  EXPECT_EQ(Seen, (1ULL << Threads) - 1);
}

static void sayGoodbye(void) { puts("the exit handler ran"); }

/// All threads call exit, with output waiting in the host's buffer.
static void leave(void) {
  atexit(sayGoodbye);
#pragma omp target
  {
    LIBC(puts)("about to leave");
#pragma omp parallel num_threads(NumThreads)
    LIBC(exit)(42);
  }
  puts("the region ended");
}

static void nullStream(void) {
#pragma omp target
  LIBC(fputs)("lost", LIBC(fopen)("no/such/folder", "w"));
}

#endif // BACKHAUL_TEST_DEVICE_RUNTIME_LIBC_INPUTS_STREAMS_H
