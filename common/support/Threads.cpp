//===- Threads.cpp - The runtime's own threads ----------------------------===//

#include "common/support/Threads.h"

#include "common/support/Backoff.h"
#include "common/support/Settings.h"

#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Threading.h"

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

namespace backhaul {
namespace {

/// An affinity mask. It starts out as that of the thread that creates it.
struct AffinityTy {
  AffinityTy() { sched_getaffinity(0, sizeof(Sets), Sets); }
  void apply() const { sched_setaffinity(0, sizeof(Sets), Sets); }

  /// Room for the most CPUs that Linux supports.
  cpu_set_t Sets[8] = {};
};

struct ProcessCPUsTy : AffinityTy {};

/// Saves the affinity mask at load time, before the program can make libomp
/// bind a thread.
[[gnu::constructor]] void captureProcessCPUs() { immortal<ProcessCPUsTy>(); }

/// Under `ulimit -s unlimited`, glibc would give a thread only 2 MiB.
constexpr size_t MinStackSize = 8 * MiB;

/// The number of running threads that startThread() created in this process.
std::atomic<unsigned> NumOwnThreads = 0;

/// Counts the process's threads except the CUDA driver's, which never end. The
/// main thread counts until the process ends, even after pthread_exit.
unsigned countAllThreads() {
  unsigned Count = 0;
  for (const auto &Thread :
       std::filesystem::directory_iterator("/proc/self/task")) {
    auto Name =
        llvm::MemoryBuffer::getFileAsStream((Thread.path() / "comm").native());
    Count += !Name || Thread.path().filename() == std::to_string(getpid()) ||
             !(*Name)->getBuffer().starts_with("cuda");
  }
  return Count;
}

/// libc calls exit(0) when the last thread ends, but the runtime's own threads
/// would prevent that. So this calls it once only they and the finished main
/// thread remain.
void exitAfterLastThread() {
  waitUntil([] {
    // Read this count first, so that a thread which is just starting delays the
    // exit.
    unsigned NumOwn = NumOwnThreads;
    return countAllThreads() == NumOwn + 1;
  });
  std::exit(0);
}

/// Detects a pthread_exit in the main thread, which is the only case in which
/// that thread runs the destructor of a pthread key.
[[gnu::constructor]] void watchMainThread() {
  auto OnThreadExit = [](void *) {
    llvm::consumeError(startThread("backhaul-exit", exitAfterLastThread));
  };
  static pthread_key_t Key;
  if (isMainThread() && pthread_key_create(&Key, OnThreadExit) == 0)
    pthread_setspecific(Key, &Key);
  pthread_atfork(nullptr, nullptr, [] { NumOwnThreads = 0; });
}

struct StartTy {
  const char *Name;
  unique_function<void()> Body;
};

void *runThread(void *Argument) {
  std::unique_ptr<StartTy> Start(static_cast<StartTy *>(Argument));
  immortal<ProcessCPUsTy>().apply();
  pthread_setname_np(pthread_self(), Start->Name);
  ++NumOwnThreads;
  Start->Body();
  --NumOwnThreads;
  return nullptr;
}

} // namespace

unsigned getNumProcessCPUs() {
  const auto &Sets = immortal<ProcessCPUsTy>().Sets;
  static const unsigned Count = CPU_COUNT_S(sizeof(Sets), Sets);
  return Count;
}

bool isMainThread() {
  static thread_local const bool IsMain =
      llvm::get_threadid() == static_cast<uint64_t>(getpid());
  return IsMain;
}

void keepingAffinity(function_ref<void()> Work) {
  AffinityTy Before;
  Work();
  Before.apply();
}

size_t getUserStackSize() {
  pthread_attr_t Attributes;
  size_t Default = 0;
  pthread_attr_init(&Attributes);
  pthread_attr_getstacksize(&Attributes, &Default);
  pthread_attr_destroy(&Attributes);
  return std::max({Default, MinStackSize, settings().HostStackSize});
}

static Expected<pthread_t> createThread(const char *Name, int DetachState,
                                        unique_function<void()> Body) {
  pthread_attr_t Attributes;
  size_t StackSize = getUserStackSize();
  pthread_attr_init(&Attributes);
  pthread_attr_setstacksize(&Attributes, StackSize);
  pthread_attr_setdetachstate(&Attributes, DetachState);

  auto *Start = new StartTy{Name, std::move(Body)};
  pthread_t Thread;
  int Code = pthread_create(&Thread, &Attributes, runThread, Start);
  pthread_attr_destroy(&Attributes);
  if (Code == 0)
    return Thread;
  delete Start;
  return makeError(
      "cannot start the thread '{0}' with a stack of {1} MiB: {2}; "
      "check 'ulimit -u' and OMP_STACKSIZE",
      Name, StackSize / MiB, std::strerror(Code));
}

Error startThread(const char *Name, unique_function<void()> Body) {
  return createThread(Name, PTHREAD_CREATE_DETACHED, std::move(Body))
      .takeError();
}

Error runOnNewThread(const char *Name, function_ref<void()> Body) {
  Expected<pthread_t> Thread =
      createThread(Name, PTHREAD_CREATE_JOINABLE, Body);
  if (Thread)
    pthread_join(*Thread, nullptr);
  return Thread.takeError();
}

} // namespace backhaul
