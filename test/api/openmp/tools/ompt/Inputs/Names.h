// Names for addresses and devices that are the same in every run and runtime.

#ifndef BACKHAUL_TEST_API_OPENMP_TOOLS_OMPT_NAMES_H
#define BACKHAUL_TEST_API_OPENMP_TOOLS_OMPT_NAMES_H

#include "Expect.h"

#include <dlfcn.h>
#include <omp.h>
#include <stdint.h>

/// A host object, or the storage that a device has for one.
typedef struct {
  const char *Name;
  int Device;
  uintptr_t Host;
  /// Zero until a callback has revealed it.
  uintptr_t Begin;
  size_t Size;
} Block;

static Block Blocks[32];
static int HostDevice = -2;

static void insertBlock(Block New) {
  Block *Free = Blocks;
  while (Free->Name)
    EXPECT(++Free < Blocks + COUNT_OF(Blocks));
  *Free = New;
}

#define NAME(Object) nameObject(#Object, &(Object), sizeof(Object))
static void nameObject(const char *Name, const void *Host, size_t Size) {
  HostDevice = omp_get_initial_device();
  insertBlock(
      (Block){Name, HostDevice, (uintptr_t)Host, (uintptr_t)Host, Size});
}

static Block *findBlock(const void *Address, int Device) {
  for (Block *B = Blocks; B < Blocks + COUNT_OF(Blocks); ++B)
    if (B->Name && B->Device == Device && B->Begin &&
        (uintptr_t)Address - B->Begin < B->Size)
      return B;
  return NULL;
}

/// Returns the block's name, which is that of its host object if it has one.
static const char *addBlock(const void *Host, const void *Address, int Device,
                            size_t Size) {
  const Block *Object = findBlock(Host, HostDevice);
  const char *Name = Object ? Object->Name : "block";
  insertBlock((Block){Name, Device, (uintptr_t)Host, (uintptr_t)Address, Size});
  return Name;
}

static void removeBlock(const void *Address, int Device) {
  Block *Found = findBlock(Address, Device);
  EXPECT(Found);
  Found->Name = NULL;
}

/// Learns a block's address from a transfer to or from \p Host, or else takes
/// \p Address for the start of the first block that has none.
static Block *revealBlock(const void *Address, int Device, const void *Host) {
  Block *First = NULL;
  for (Block *B = Blocks; B < Blocks + COUNT_OF(Blocks); ++B) {
    if (!B->Name || B->Device != Device || B->Begin)
      continue;
    if (Host && (uintptr_t)Host - B->Host < B->Size) {
      B->Begin = (uintptr_t)Address - ((uintptr_t)Host - B->Host);
      return B;
    }
    First = First ? First : B;
  }
  if (First)
    First->Begin = (uintptr_t)Address;
  return First;
}

static const char *nameOfDevice(int Device) {
  static const char *const Names[] = {"device0", "device1"};
  if (Device == HostDevice)
    return "host";
  if (Device == -1)
    return "none";
  EXPECT(Device >= 0 && Device < COUNT_OF(Names));
  return Names[Device];
}

typedef struct {
  /// The name of the block that the address is in.
  const char *Object;
  char Text[64];
} Place;

/// Names one end of an operation; \p Other is the address at its other end.
static Place nameOfPlace(const void *Address, int Device, const void *Other) {
  const Block *Found = findBlock(Address, Device);
  if (!Found && Address)
    Found = revealBlock(Address, Device, Other);
  Place Result = {Found ? Found->Name : Address ? "unnamed" : "null"};
  size_t Offset = Found ? (uintptr_t)Address - Found->Begin : 0;
  snprintf(Result.Text, sizeof Result.Text, Offset ? "%s:%s+%zu" : "%s:%s",
           nameOfDevice(Device), Result.Object, Offset);
  return Result;
}

/// The program's functions have names here if it is linked with -rdynamic.
static const char *nameOfCode(const void *Code) {
  Dl_info Info;
  if (!Code || !dladdr(Code, &Info))
    return "nowhere";
  return Info.dli_sname ? Info.dli_sname : strrchr(Info.dli_fname, '/') + 1;
}

#endif // BACKHAUL_TEST_API_OPENMP_TOOLS_OMPT_NAMES_H
