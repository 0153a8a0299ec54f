// An image that cannot run gets one message with the cause and the remedy.
// OMP_TARGET_OFFLOAD then decides between the host and the end of the program.
//
// RUN: %cc %s -o %t
// RUN: %t intact 2>&1 | FileCheck %s --check-prefix=INTACT --implicit-check-not=omptarget
// INTACT: ran on the device
//
// DEFINE: %{case} =
// DEFINE: %{cause} =
// DEFINE: %{check} = FileCheck %s --implicit-check-not=omptarget -DCAUSE=%{cause} --check-prefix
// DEFINE: %{both} = not %t %{case} 2>&1 | %{check}=FATAL && \
// DEFINE:   env OMP_TARGET_OFFLOAD=default %t %{case} 2>&1 | %{check}=FALLBACK
// FATAL:    omptarget fatal error 1: {{.*}}[[CAUSE]]{{.*}}build
// FALLBACK: omptarget warning: {{.*}}[[CAUSE]]{{.*}}build
// FALLBACK: ran on the host
//
// REDEFINE: %{cause} = damaged
// REDEFINE: %{case} = truncated
// RUN: (%{both})
// REDEFINE: %{case} = empty
// RUN: (%{both})
// REDEFINE: %{case} = noise
// RUN: (%{both})
// REDEFINE: %{case} = wildSectionTable
// RUN: (%{both})
//
// REDEFINE: %{cause} = architecture
// REDEFINE: %{case} = otherVendor
// RUN: (%{both})
//
// REDEFINE: %{cause} = sm_50
// REDEFINE: %{case} = otherGPU
// RUN: %if cuda %{ (%{both}) %}
//
// REDEFINE: %{cause} = "ABI version 99"
// REDEFINE: %{case} = newerCubin
// RUN: %if cuda %{ (%{both}) %}
//
// REDEFINE: %{cause} = "ABI version 2"
// REDEFINE: %{case} = newerEntries
// RUN: (%{both})
//
// RUN: not %t newerLaunch 2>&1 | FileCheck %s --check-prefix=LAUNCH --implicit-check-not=omptarget
// LAUNCH: omptarget fatal error 1: {{.*}}version 99{{.*}}clang

#define _GNU_SOURCE
#include "Offload.h"
#include "Registration.h"

#include <elf.h>

int __tgt_target_kernel(void *Location, int64_t Device, int32_t Teams,
                        int32_t Threads, void *Region, void *Arguments);

static struct Image Copy;
static Elf64_Ehdr *Header;

static void intact(void) {}
static void truncated(void) { Copy.End -= (Copy.End - Copy.Begin) / 2; }
static void empty(void) { Copy.End = Copy.Begin; }
static void noise(void) { memset(Copy.Begin, 0x5A, Copy.End - Copy.Begin); }
static void wildSectionTable(void) { Header->e_shoff = 1UL << 40; }
static void otherVendor(void) { Header->e_machine = EM_AMDGPU; }
static void newerCubin(void) { Header->e_ident[EI_ABIVERSION] = 99; }

static void otherGPU(void) {
  int Shift = Header->e_ident[EI_ABIVERSION] == 7 ? 0 : 8;
  Header->e_flags = (Header->e_flags & ~(0xFFU << Shift)) | 50U << Shift;
}

/// Since LLVM 20, an entry has seven words: zero, then a version and a kind.
static void newerEntries(void) {
  static uintptr_t Words[4][7];
  for (int I = 0; I < COUNT_OF(Words); ++I) {
    Words[I][1] = 0x10002;
    Words[I][2] = (uintptr_t)Copy.EntriesBegin->Address;
    Words[I][3] = (uintptr_t)Copy.EntriesBegin->Name;
  }
  Descriptors[0].EntriesBegin = Copy.EntriesBegin = (struct Entry *)Words;
  Descriptors[0].EntriesEnd = Copy.EntriesEnd = (struct Entry *)(&Words + 1);
}

static void newerLaunch(void) {
  registerByHand(&Descriptors[0]);
  uint64_t Arguments[13] = {99};
  __tgt_target_kernel(NULL, 0, -1, 0, Copy.EntriesBegin->Address, Arguments);
  exit(0);
}

int main(int Argc, char **Argv) {
  Copy = Descriptors[0].Images[0];
  size_t Size = Copy.End - Copy.Begin;
  Header = malloc(Size);
  EXPECT(Header);
  Copy.Begin = memcpy(Header, Copy.Begin, Size);
  Copy.End = Copy.Begin + Size;
  Descriptors[0].Images = &Copy;

  RUN_SCENARIO(Argv[1], SCENARIO(intact), SCENARIO(truncated), SCENARIO(empty),
               SCENARIO(noise), SCENARIO(wildSectionTable),
               SCENARIO(otherVendor), SCENARIO(otherGPU), SCENARIO(newerCubin),
               SCENARIO(newerEntries), SCENARIO(newerLaunch));
  registerByHand(&Descriptors[0]);
  bool OnDevice = runsOnDevice();
  // The message is not repeated.
  EXPECT_EQ(runsOnDevice(), OnDevice);
  printf("ran on the %s\n", OnDevice ? "device" : "host");
}
