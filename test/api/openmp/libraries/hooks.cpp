// Offloading works from every kind of start-up and exit hook, in a program and
// in a library, however early or late the device is first needed. The device's
// destructors run once, after all of them.
//
// RUN: %cxx -DLIBRARY -fPIC -shared %S/Inputs/hooks.cpp -o %t.so
// RUN: %cxx %s %S/Inputs/hooks.cpp -o %t
// RUN: %cxx %s %S/Inputs/hooks.cpp -Wl,--no-as-needed %t.so -o %t.linked
//
// DEFINE: %{check} = FileCheck %s --implicit-check-not='[[M]] is destroyed' --input-file=%t.out
// DEFINE: %{both} = %t.so > %t.out && %{check} -DM=program && %{check} -DM=library
// RUN: env FIRST_USE=main %t.linked leaveOpen %{both}
// RUN: env FIRST_USE=main %t leaveOpen %{both}
// RUN: env FIRST_USE=main %t closeNow %{both}
// RUN: env FIRST_USE=main %t closeAtExit %{both}
// RUN: env FIRST_USE=main %t closeInDestructor %{both}
// RUN: env FIRST_USE=start %t.linked leaveOpen %{both}
// RUN: env FIRST_USE=start %t closeNow %{both}
// RUN: env FIRST_USE=end %t.linked leaveOpen %{both}
// RUN: env FIRST_USE=end %t closeAtExit %{both}
//
// These variables start libomp earlier, which reorders the exit handlers.
// RUN: env FIRST_USE=start OMP_DISPLAY_ENV=true %t.linked leaveOpen %{both}
// RUN: env FIRST_USE=end OMP_DISPLAY_ENV=true %t leaveOpen %{both}
// RUN: env FIRST_USE=end OMP_TARGET_OFFLOAD=default %t leaveOpen %{both}
//
// CHECK-DAG: [[M]] offloads from a thread-local destructor
// CHECK-DAG: [[M]] offloads from a late exit handler
// CHECK-DAG: [[M]] offloads from a static destructor
// CHECK-DAG: [[M]] offloads from an early exit handler
// CHECK-DAG: [[M]] offloads from a destructor function
// CHECK-DAG: [[M]] offloads from priority 500
// CHECK:     [[M]] offloads from priority 101
// CHECK:     [[M]] is destroyed on the device

#include "Inputs/Library.h"

extern "C" int enterProgram();

static const char *Path;
static void *Library;
static bool CloseInDestructor;

static void leaveOpen() {
  Library = openLibrary(Path);
  callLibrary(Library, "enterLibrary");
}

static void closeNow() {
  leaveOpen();
  unloadLibrary(Library, Path);
}

static void closeAtExit() {
  atexit([] { EXPECT_EQ(dlclose(Library), 0); });
  leaveOpen();
}

static void closeInDestructor() {
  CloseInDestructor = true;
  leaveOpen();
}

[[gnu::destructor]] static void finish() {
  if (CloseInDestructor)
    EXPECT_EQ(dlclose(Library), 0);
}

int main(int Argc, char **Argv) {
  EXPECT_EQ(Argc, 3);
  Path = Argv[2];
  enterProgram();
  RUN_SCENARIO(Argv[1], SCENARIO(leaveOpen), SCENARIO(closeNow),
               SCENARIO(closeAtExit), SCENARIO(closeInDestructor));
}
