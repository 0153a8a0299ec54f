// Target tasks go on while the thread that made them reaches no scheduling
// point, and however long their chain is.
//
// RUN: %cc %s -o %t
// RUN: %t chain
// RUN: %t afterHostTask
// RUN: %t longChain
// RUN: %t ownDefaultDevice
// RUN: env OMP_CANCELLATION=true %t cancelled

#include "Gate.h"

static void addLinks(struct Gate *G, const int *Input, int First, int Count) {
  for (int I = First; I < First + Count; ++I) {
#pragma omp target nowait is_device_ptr(G) depend(in : *Input)                 \
    depend(inout : *G)
    G->Arrived[I] = I == 0 || G->Arrived[I - 1];
  }
  awaitArrivals(G, First + Count);
}

static void chain(void) {
  int Input = 0;
  addLinks(createGate(), &Input, 0, GateSlots);
}

static void afterHostTask(void) {
  struct Gate *G = createGate();
  int Input = 0;
#pragma omp task depend(out : Input, *G) shared(Input)
  Input = 1;
  addLinks(G, &Input, 0, 10);
  addLinks(G, &Input, 10, 10);
#pragma omp taskwait
}

/// All the links are done before libomp gets to look at the first.
static void longChain(void) {
  enum { Length = 60000 };
  struct Gate *G = createGate();
  int Unmapped = 0;
#pragma omp target nowait is_device_ptr(G) depend(out : *G)
  passGate(G, 0);
  for (int I = 0; I < Length; ++I) {
#pragma omp target update nowait to(Unmapped) depend(inout : *G)
  }
  G->Open = 1;
  addLinks(G, &Unmapped, 1, 1);
#pragma omp taskwait
}

static void ownDefaultDevice(void) {
  int Last = omp_get_num_devices() - 1, Seen[2] = {-1, -1};
  for (int I = 0; I < 2; ++I) {
    omp_set_default_device(I ? 0 : Last);
#pragma omp target nowait map(from : Seen[I : 1])
    Seen[I] = omp_get_device_num();
  }
#pragma omp taskwait
  EXPECT_EQ(Seen[0], Last);
  EXPECT_EQ(Seen[1], 0);
}

static void cancelled(void) {
  int Token = 0, Ran = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp taskgroup
    {
#pragma omp task depend(out : Token)
      {
#pragma omp cancel taskgroup
      }
#pragma omp target nowait depend(inout : Token)
      {
      }
    }
#pragma omp target nowait depend(inout : Token) map(from : Ran)
    Ran = 1;
  }
  EXPECT_EQ(Ran, 1);
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[1], SCENARIO(chain), SCENARIO(afterHostTask),
               SCENARIO(longChain), SCENARIO(ownDefaultDevice),
               SCENARIO(cancelled));
}
