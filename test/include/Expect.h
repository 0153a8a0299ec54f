// Checks for the host side of self-checking test programs, in C and C++.
//
// A failed check aborts. Exit status 1 is how the runtime ends a program, so
// `not %t` must not mistake a failed check for it.

#ifndef BACKHAUL_TEST_EXPECT_H
#define BACKHAUL_TEST_EXPECT_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(Array) ((int)(sizeof(Array) / sizeof((Array)[0])))

#define EXPECT(Condition)                                                      \
  expectEqual(!!(Condition), 1, #Condition, __FILE__, __LINE__)

/// Compares two integers, and prints both if they differ.
#define EXPECT_EQ(Actual, Expected)                                            \
  expectEqual((Actual), (Expected), #Actual, __FILE__, __LINE__)

/// Calls the function that `Name` picks, so that one executable serves several
/// RUN lines: `RUN_SCENARIO(Argv[1], SCENARIO(first), SCENARIO(second))`.
#define RUN_SCENARIO(Name, ...)                                                \
  do {                                                                         \
    const Scenario Scenarios[] = {__VA_ARGS__};                                \
    runScenario(Name, Scenarios, COUNT_OF(Scenarios));                         \
  } while (0)
#define SCENARIO(Function) {#Function, Function}

struct Scenario {
  const char *Name;
  void (*Run)(void);
};
#ifndef __cplusplus
typedef struct Scenario Scenario;
#endif

static inline void expectEqual(long long Actual, long long Expected,
                               const char *Text, const char *File, int Line) {
  if (Actual == Expected)
    return;
  fflush(stdout);
  fprintf(stderr, "%s:%d: `%s` is %lld, expected %lld\n", File, Line, Text,
          Actual, Expected);
  abort();
}

/// Reads a count from the command line.
static inline int toInt(const char *Text) {
  EXPECT(Text && *Text);
  char *End;
  long Value = strtol(Text, &End, 10);
  EXPECT(*End == '\0');
  return (int)Value;
}

static inline void runScenario(const char *Name, const Scenario *Scenarios,
                               int Count) {
  for (int I = 0; Name && I < Count; ++I) {
    if (strcmp(Name, Scenarios[I].Name) == 0) {
      Scenarios[I].Run();
      return;
    }
  }
  fprintf(stderr, "no such scenario: %s\n", Name ? Name : "(none given)");
  abort();
}

#endif // BACKHAUL_TEST_EXPECT_H
