// The GPU's stream functions, compiled for the CPU device, against the real
// client and server.
//
// UNSUPPORTED: gpu
// RUN: %cxx -std=c++20 -I%source %s -o %t
// RUN: cd %T && %t files 2>&1 | FileCheck %s --check-prefix=FILES
// RUN: %t crowd
// RUN: env BACKHAUL_REVERSE_THREAD=launcher %t crowd
// RUN: sh -c '%t leave; echo status $?' 2>&1 | FileCheck %s --check-prefix=LEAVE
// RUN: not %t nullStream 2>&1 | FileCheck %s --check-prefix=NULL
// RUN: not %t fromTheFuture 2>&1 | FileCheck %s --check-prefix=FUTURE
//
// FILES: renamed: No such file or directory
//
// LEAVE:      about to leave
// LEAVE-NEXT: the exit handler ran
// LEAVE-NEXT: status 42
//
// NULL: fatal error 1: {{.*}}call of fwrite: the stream is null
// FUTURE: fatal error 1: {{.*}}version 3 of the device's C library

#include <backhaul.h>
#include <stdarg.h>

// NOLINTBEGIN(bugprone-suspicious-include)
#pragma omp begin declare target
#include "device-runtime/libc/Characters.cpp"
#include "device-runtime/libc/FormatReader.cpp"
#include "device-runtime/libc/Streams.cpp"

size_t backhaul::libc::strlen(const char *Text) {
  return __builtin_strlen(Text);
}
size_t backhaul::libc::strnlen(const char *Text, size_t Limit) {
  const void *End = __builtin_memchr(Text, '\0', Limit);
  return End ? static_cast<const char *>(End) - Text : Limit;
}
char *backhaul::libc::strchr(const char *Text, int Wanted) {
  return __builtin_strchr(Text, Wanted);
}
void backhaul::libc::__backhaul_function_call(uint64_t Id, const void *Payload,
                                              size_t Size, uint32_t) {
  backhaul_call({nullptr, nullptr, Id}, const_cast<void *>(Payload), Size);
}
#pragma omp end declare target
// NOLINTEND(bugprone-suspicious-include)

#define LIBC(Name) backhaul::libc::Name
using backhaul::libc::FileTy;

#include "Inputs/Streams.h"

static void fromTheFuture() {
#pragma omp target
  backhaul::libc::__backhaul_function_call(
      backhaul::libc::HostCallBit | 3ULL << 32, nullptr, 0, false);
}

int main(int, char **Argv) {
  RUN_SCENARIO(Argv[1], SCENARIO(files), SCENARIO(crowd), SCENARIO(leave),
               SCENARIO(nullStream), SCENARIO(fromTheFuture));
}
