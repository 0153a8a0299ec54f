// Named checks of what kernels do, for programs that report every failure.
//
//   PROGRAM           runs all checks
//   PROGRAM NAME...   runs the named ones, in this process
//
// A failed comparison is recorded, and the check goes on. A fault or a hang
// ends a process, so all checks run in a child, and a new child takes over
// after the check that ended the last one.

#ifndef BACKHAUL_TEST_CHECKS_H
#define BACKHAUL_TEST_CHECKS_H

#include "Offload.h"

#include <sys/wait.h>
#include <unistd.h>

/// Defines a check. The body of a function follows.
#define DEFINE_CHECK(Name)                                                     \
  static void Name();                                                          \
  static const bool Name##IsListed = checks::add({#Name, Name});               \
  static void Name()

/// Compares two numbers, on the host or in a kernel.
#define VERIFY_EQ(Actual, Expected) checks::verify(Actual, Expected, __LINE__)
#define VERIFY(Condition) checks::verify(!!(Condition), true, __LINE__)

/// Checks a count of teams or threads. Only a GPU has to grant all of them.
#define VERIFY_GRANTED(Actual, Asked)                                          \
  checks::verifyGranted(Actual, Asked, __LINE__)

#define PRAGMA(...) _Pragma(#__VA_ARGS__)

/// Adds one to a counter that other threads also use, and returns its old
/// value. It needs nothing from the device runtime.
static inline int bump(int &Counter) {
  return __atomic_fetch_add(&Counter, 1, __ATOMIC_RELAXED);
}

/// Returns 0 + 1 + ... + (Count - 1).
static constexpr long sumBelow(long Count) { return Count * (Count - 1) / 2; }

namespace checks {

enum { MaxLines = 1024, SecondsForEach = 10 };

/// How often the comparison in one source line failed, and the first values.
struct Mismatch {
  int Count;
  long long Actual, Expected;
};

#pragma omp begin declare target
// NOLINTNEXTLINE(misc-definitions-in-headers): each program has one includer.
Mismatch Mismatches[MaxLines];
#pragma omp end declare target

template <typename A, typename E> void verify(A Actual, E Expected, int Line) {
  Mismatch &Record = Mismatches[Line % MaxLines];
  if (Actual == Expected || bump(Record.Count) != 0)
    return;
  Record.Actual = static_cast<long long>(Actual);
  Record.Expected = static_cast<long long>(Expected);
}

static inline void verifyGranted(int Actual, int Asked, int Line) {
  if (inGPUCode() || Actual < 1 || Actual > Asked)
    verify(Actual, Asked, Line);
}

static Scenario All[256];
static int NumChecks;

static bool add(Scenario Check) {
  EXPECT(NumChecks < COUNT_OF(All));
  All[NumChecks++] = Check;
  return true;
}

/// Prints and clears the host's copy of the records. Returns true if it was
/// empty.
static bool report(const char *Name, const char *Side) {
  bool Passed = true;
  for (int Line = 0; Line < MaxLines; ++Line) {
    Mismatch &Record = Mismatches[Line];
    if (Record.Count == 0)
      continue;
    printf("FAIL %s, line %d, on the %s: got %lld, expected %lld (%d times)\n",
           Name, Line, Side, Record.Actual, Record.Expected, Record.Count);
    Record = {};
    Passed = false;
  }
  return Passed;
}

static bool run(const Scenario &Check) {
  alarm(SecondsForEach);
  Check.Run();
  bool Passed = report(Check.Name, "host");
#pragma omp target update from(Mismatches)
  Passed &= report(Check.Name, "device");
#pragma omp target update to(Mismatches)
  alarm(0);
  return Passed;
}

static bool runNamed(const char *Name) {
  for (int I = 0; I < NumChecks; ++I)
    if (strcmp(All[I].Name, Name) == 0)
      return run(All[I]);
  printf("no such check: %s\n", Name);
  return false;
}

/// The child's part. It announces each check, and then the end of the list.
static bool runFrom(int First) {
  bool Passed = true;
  for (int I = First; I < NumChecks; ++I) {
    printf("@%d\n", I);
    Passed &= run(All[I]);
  }
  printf("@%d\n", NumChecks);
  return Passed;
}

static bool runAll() {
  bool Passed = true;
  for (int Current = 0; Current < NumChecks; ++Current) {
    char Text[256];
    snprintf(Text, sizeof Text, "exec /proc/%d/exe --from %d", getpid(),
             Current);
    FILE *Child = popen(Text, "r");
    EXPECT(Child);
    while (fgets(Text, sizeof Text, Child)) {
      if (Text[0] == '@')
        Current = atoi(Text + 1);
      else
        fputs(Text, stdout);
    }
    int Status = pclose(Child);
    Passed &= Status == 0 && Current == NumChecks;
    if (Current < NumChecks)
      printf("FAIL %s: %s\n", All[Current].Name,
             WIFSIGNALED(Status) ? strsignal(WTERMSIG(Status))
                                 : "the program ended");
  }
  return Passed;
}

} // namespace checks

// NOLINTNEXTLINE(misc-definitions-in-headers)
int main(int Argc, char **Argv) {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  if (Argc == 3 && strcmp(Argv[1], "--from") == 0)
    return !checks::runFrom(toInt(Argv[2]));
  bool Passed = Argc > 1 || checks::runAll();
  for (int I = 1; I < Argc; ++I)
    Passed &= checks::runNamed(Argv[I]);
  printf("%s: %s\n", Argv[0], Passed ? "passed" : "FAILED");
  return !Passed;
}

#endif // BACKHAUL_TEST_CHECKS_H
