// The data entry points that clang no longer calls still do their work. The
// launches of clang 14 and earlier are refused by name.
//
// RUN: %cc %s -o %t
// RUN: %t
// RUN: not %t launch 2>&1 | FileCheck %s
// CHECK: omptarget fatal error 1: the program calls __tgt_target, as clang 14

#define _GNU_SOURCE
#include "Offload.h"
#include "Registration.h"

#define ITEMS int32_t, void **, void **, int64_t *, int64_t *
void __tgt_rtl_init(void);
void __tgt_init_all_rtls(void);
void __tgt_register_requires(int64_t);
void __tgt_target_data_begin(int64_t, ITEMS);
void __tgt_target_data_update(int64_t, ITEMS);
void __tgt_target_data_end(int64_t, ITEMS);
int __tgt_target(int64_t, void *, ITEMS);

enum { DefaultDevice = -1, RequiresNothing = 1 };
enum { MapTo = 1, MapFrom = 2, KernelArgument = 0x20 };

void addTen(int *Value) {
#pragma omp target map(Value[0 : 1])
  *Value += 10;
}

int main(int Argc, char **Argv) {
  __tgt_rtl_init();
  __tgt_register_requires(RequiresNothing);
  registerByHand(&Descriptors[0]);
  __tgt_init_all_rtls();
  void *Kernel = findKernel(&Descriptors[0], "addTen");

  int X = 1;
  void *Address = &X;
  int64_t Size = sizeof X;
#define ITEM(Type)                                                             \
  1, &Address, &Address, &Size, &(int64_t) { Type }
  __tgt_target_data_begin(DefaultDevice, ITEM(MapTo));
  if (Argc > 1)
    __tgt_target(DefaultDevice, Kernel, ITEM(KernelArgument));
  addTen(&X);
  EXPECT_EQ(X, 1);
  __tgt_target_data_update(DefaultDevice, ITEM(MapFrom));
  EXPECT_EQ(X, 11);

  addTen(&X);
  addTen(&X);
  __tgt_target_data_end(DefaultDevice, ITEM(MapFrom));
  EXPECT_EQ(X, 31);
  EXPECT(!isPresent(&X));
}
