// Offloads from every kind of hook, as part of a program or of a library. Each
// use checks that the device's state has lasted since the one before.
//
// FIRST_USE, one of `start`, `main` and `end`, says when the uses begin.

#include "Expect.h"

#include <omp.h>
#include <thread>

#ifdef LIBRARY
#define MODULE library
#define ENTRY enterLibrary
#else
#define MODULE program
#define ENTRY enterProgram
#endif

#define QUOTE(Word) #Word
#define NAME_OF(Macro) QUOTE(Macro)

// Clang gives even a local function's region a global symbol, named after it.
namespace MODULE {
namespace {
#pragma omp begin declare target
struct DeviceState {
  ~DeviceState() {
    if (!omp_is_initial_device())
      printf(NAME_OF(MODULE) " is destroyed on the device\n");
  }
  int Uses = 0;
};
DeviceState State;
#pragma omp end declare target

void use(const char *Hook) {
  static int Expected = 0;
  int Uses = 0;
#pragma omp target map(from : Uses)
  Uses = omp_is_initial_device() ? -1 : ++State.Uses;
  EXPECT_EQ(Uses, ++Expected);
  printf(NAME_OF(MODULE) " offloads from %s\n", Hook);
}

bool firstUseIs(const char *Time) {
  return strcmp(getenv("FIRST_USE"), Time) == 0;
}

void useAtStart(const char *Hook) {
  if (firstUseIs("start"))
    use(Hook);
}

struct UseOnDestruction {
  ~UseOnDestruction() { use(Hook); }
  const char *Hook;
};

struct StaticObject {
  StaticObject() {
    atexit([] { use("an early exit handler"); });
    useAtStart("a static constructor");
  }
  UseOnDestruction Member{"a static destructor"};
} Object;

[[gnu::constructor(102)]] void early() { useAtStart("an early constructor"); }
[[gnu::constructor]] void plain() { useAtStart("a constructor"); }
[[gnu::destructor]] void finish() { use("a destructor function"); }
[[gnu::destructor(500)]] void finishLate() { use("priority 500"); }
[[gnu::destructor(101)]] void finishLast() { use("priority 101"); }

void addLateHooks(bool OnThisThread) {
  auto AddThreadLocal = [] {
    thread_local UseOnDestruction Local{"a thread-local destructor"};
  };
  if (!firstUseIs("end"))
    use("main");
  atexit([] { use("a late exit handler"); });
  if (OnThisThread)
    AddThreadLocal();
  else
    std::thread(AddThreadLocal).join();
}
} // namespace

/// A pending thread-local destructor would keep a library from unloading.
extern "C" int ENTRY() {
  addLateHooks(strcmp(NAME_OF(MODULE), "library") != 0);
  return 0;
}
} // namespace MODULE
