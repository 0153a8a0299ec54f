//===- Threads.cpp - The runtime's own threads ----------------------------===//

#include "common/Threads.h"

#include <cstring>
#include <memory>
#include <pthread.h>
#include <sched.h>

namespace backhaul {
namespace {

struct ProcessCPUsTy {
  ProcessCPUsTy() { sched_getaffinity(0, sizeof(Sets), Sets); }
  /// Room for the most CPUs that Linux supports.
  cpu_set_t Sets[8] = {};
};

/// Libraries are initialised before the program can make libomp bind a thread.
[[gnu::constructor]] void captureProcessCPUs() { immortal<ProcessCPUsTy>(); }

struct StartTy {
  const char *Name;
  unique_function<void()> Body;
};

void *runThread(void *Argument) {
  std::unique_ptr<StartTy> Start(static_cast<StartTy *>(Argument));
  const auto &Sets = immortal<ProcessCPUsTy>().Sets;
  sched_setaffinity(0, sizeof(Sets), Sets);
  pthread_setname_np(pthread_self(), Start->Name);
  Start->Body();
  return nullptr;
}

} // namespace

unsigned getNumProcessCPUs() {
  const auto &Sets = immortal<ProcessCPUsTy>().Sets;
  static const unsigned Count = CPU_COUNT_S(sizeof(Sets), Sets);
  return Count;
}

Error startThread(const char *Name, unique_function<void()> Body) {
  auto *Start = new StartTy{Name, std::move(Body)};
  pthread_t Thread;
  if (int Code = pthread_create(&Thread, nullptr, runThread, Start)) {
    delete Start;
    return makeError("cannot start the thread '{0}': {1}; check 'ulimit -u'",
                     Name, std::strerror(Code));
  }
  pthread_detach(Thread);
  return Error::success();
}

} // namespace backhaul
