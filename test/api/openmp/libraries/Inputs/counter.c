// A library with device state, for tests that load and unload it.

#include "Gate.h"

#pragma omp begin declare target
static int Counter = 100;
// Large enough to show in the device's free memory if it leaks.
int Table[1 << 18];
#pragma omp end declare target

static int Ordinary[1024];

/// Returns 101, 102 and so on from the device, or -1 from the host.
int bump(void) {
  int Value = 0;
#pragma omp target map(from : Value)
  {
    int Slot = Counter % COUNT_OF(Table);
    Table[Slot] += 1;
    Value = omp_is_initial_device() ? -1 : (Counter += Table[Slot]);
  }
  return Value;
}

#ifdef OFFLOAD_IN_HOOKS
/// Runs inside dlopen and dlclose, with the loader's lock held.
__attribute__((constructor, destructor)) static void readTable(void) {
  int Value = -1;
#pragma omp target map(from : Value)
  Value = Table[0] + omp_is_initial_device();
  EXPECT_EQ(Value, 0);
}
#endif

int bumpInATask(void) {
  int Value = 0;
#pragma omp target nowait map(from : Value)
  Value = omp_is_initial_device() ? -1 : ++Counter;
#pragma omp taskwait
  return Value;
}

void bumpBehindGate(struct Gate *G, int *Value) {
#pragma omp target nowait is_device_ptr(G) map(from : Value[0 : 1])
  *Value = passGate(G, 0) ? ++Counter : -1;
}

/// The header gives this region the same weak symbol in every module.
int runCommonRegion(void) { return runsOnDevice(); }

int countDevices(void) { return omp_get_num_devices(); }

int *declaredVariable(void) { return Table; }

/// Maps one of the library's own variables, and never unmaps it.
int *mappedVariable(void) {
#pragma omp target enter data map(to : Ordinary)
  return Ordinary;
}
