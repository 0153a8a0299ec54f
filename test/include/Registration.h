// Takes registration out of the compiler's hands. The program keeps the
// descriptors that its constructors pass, and registers copies when it likes.
//
// Link with -rdynamic to catch those of shared libraries as well.

#ifndef BACKHAUL_TEST_REGISTRATION_H
#define BACKHAUL_TEST_REGISTRATION_H

#include "Expect.h"

#include <dlfcn.h>
#include <stdint.h>

#if __clang_major__ <= 19
struct Entry {
  void *Address;
  const char *Name;
  size_t Size;
  int32_t Flags, Data;
};
#else
struct Entry {
  uint64_t Zero;
  uint16_t Version, Kind;
  int32_t Flags;
  void *Address;
  const char *Name;
  size_t Size;
  uint64_t Data;
  void *Auxiliary;
};
#endif

struct Image {
  char *Begin, *End;
  struct Entry *EntriesBegin, *EntriesEnd;
};

struct Descriptor {
  int32_t ImageCount;
  struct Image *Images;
  struct Entry *EntriesBegin, *EntriesEnd;
};

static struct Descriptor Descriptors[4];
static int DescriptorCount;

// NOLINTBEGIN(misc-definitions-in-headers): one file of a program includes
// this.
void __tgt_register_lib(struct Descriptor *D) {
  EXPECT(DescriptorCount < COUNT_OF(Descriptors));
  Descriptors[DescriptorCount++] = *D;
}

void __tgt_unregister_lib(struct Descriptor *D) { (void)D; }
// NOLINTEND(misc-definitions-in-headers)

/// The key of the first region in \p Function.
static inline void *findKernel(const struct Descriptor *D,
                               const char *Function) {
  for (const struct Entry *E = D->EntriesBegin; E != D->EntriesEnd; ++E)
    if (strstr(E->Name, Function))
      return E->Address;
  abort();
}

static inline void callRuntime(const char *Name, struct Descriptor *D) {
  void *Function = dlsym(RTLD_NEXT, Name);
  EXPECT(Function);
  ((void (*)(struct Descriptor *))Function)(D);
}

static inline void registerByHand(struct Descriptor *D) {
  callRuntime("__tgt_register_lib", D);
}

static inline void unregisterByHand(struct Descriptor *D) {
  callRuntime("__tgt_unregister_lib", D);
}

#endif // BACKHAUL_TEST_REGISTRATION_H
