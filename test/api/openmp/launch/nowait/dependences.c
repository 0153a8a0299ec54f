// Dependences order host tasks, target tasks and data constructs, on the first
// and the last device, which may be the same.
//
// RUN: %cc %s -o %t
// RUN: %t
// RUN: env LIBOMP_USE_HIDDEN_HELPER_TASK=0 %t

#include "Offload.h"

enum { Links = 120, Chains = 6 };

/// Any other order of the steps gives another result.
static unsigned step(unsigned Value, int Link) { return 31 * Value + Link; }

static unsigned expectedAfter(int Count, unsigned Value) {
  for (int Link = 0; Link < Count; ++Link)
    Value = step(Value, Link);
  return Value;
}

static void addLink(unsigned *Value, int Link) {
  int Device = Link % 2 ? omp_get_num_devices() - 1 : 0;
  switch (Link % 3) {
  case 0:
#pragma omp task depend(inout : Value[0])
    *Value = step(*Value, Link);
    break;
  case 1:
#pragma omp target nowait depend(inout : Value[0]) device(Device)              \
    map(tofrom : Value[0 : 1])
    *Value = step(*Value, Link);
    break;
  default: {
#pragma omp target enter data nowait depend(inout : Value[0]) device(Device)   \
    map(to : Value[0 : 1])
#pragma omp target nowait depend(inout : Value[0]) device(Device)
    *Value = step(*Value, Link);
#pragma omp target exit data nowait depend(inout : Value[0]) device(Device)    \
    map(from : Value[0 : 1])
  }
  }
}

static void interleavedChains(void) {
  unsigned Values[Chains];
  for (int C = 0; C < Chains; ++C)
    Values[C] = C;
  for (int Link = 0; Link < Links; ++Link)
    for (int C = 0; C < Chains; ++C)
      addLink(&Values[C], Link);
#pragma omp taskwait
  for (int C = 0; C < Chains; ++C)
    EXPECT_EQ(Values[C], expectedAfter(Links, C));
}

/// Readers share one mapping of the source while they overlap in time.
static void fanOutAndIn(void) {
  enum { Readers = 24 };
  int Source = 0, Results[Readers] = {0}, Private[Readers];
  for (int I = 0; I < Readers; ++I)
    Private[I] = I;
#pragma omp target nowait depend(out : Source) map(from : Source)
  Source = 1000;
  for (int I = 0; I < Readers; ++I) {
#pragma omp target nowait depend(in : Source) map(to : Source)                 \
    map(from : Results[I : 1]) firstprivate(Private)                           \
    device(I % omp_get_num_devices())
    Results[I] = Source + Private[I];
  }
#pragma omp target nowait depend(inout : Source) map(tofrom : Source)
  Source = -Source;
#pragma omp taskwait
  EXPECT_EQ(Source, -1000);
  for (int I = 0; I < Readers; ++I)
    EXPECT_EQ(Results[I], 1000 + I);
}

int main(void) {
  fanOutAndIn();
#pragma omp parallel num_threads(3)
#pragma omp single
  interleavedChains();
#pragma omp parallel num_threads(3)
  fanOutAndIn();
}
