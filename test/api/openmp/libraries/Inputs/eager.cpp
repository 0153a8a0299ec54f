// A library whose constructor first uses the device from another thread, and
// whose other functions leave tasks behind.

#include "Gate.h"

#include <dlfcn.h>
#include <thread>

static bool HasOffloaded;

static void task() {
  int OnHost = 1;
#pragma omp target nowait map(from : OnHost)
  OnHost = omp_is_initial_device();
#pragma omp taskwait
  HasOffloaded = !OnHost;
}

static void thread() {
  std::thread([] { HasOffloaded = runsOnDevice(); }).join();
}

static void taskOfThread() { std::thread(task).join(); }

static void threadAfterLoad() {
  EXPECT(dlopen("libresolv.so.2", RTLD_NOW | RTLD_NOLOAD) == nullptr);
  EXPECT(dlopen("libresolv.so.2", RTLD_NOW) != nullptr);
  thread();
}

static void team() {
  omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 1)
    HasOffloaded = runsOnDevice();
}

__attribute__((constructor)) static void construct() {
  RUN_SCENARIO(getenv("OFFLOADER"), SCENARIO(task), SCENARIO(thread),
               SCENARIO(taskOfThread), SCENARIO(threadAfterLoad),
               SCENARIO(team));
}

extern "C" int hasOffloaded() { return HasOffloaded; }

extern "C" void startCounting(int *Count, int NumUpdates) {
  for (int I = 0; I < NumUpdates; ++I) {
#pragma omp target update nowait to(Count[0 : 1]) depend(inout : *Count)
  }
  for (int I = 0; I < 20; ++I) {
#pragma omp target nowait map(tofrom : Count[0 : 1]) depend(inout : *Count)
    {
      nap();
      ++*Count;
    }
  }
}
