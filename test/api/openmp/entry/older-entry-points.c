// The entry points that clang no longer calls still do their work.
//
// RUN: %cc %s -o %t
// RUN: %t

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
void __kmpc_push_target_tripcount(int64_t, uint64_t);
int __tgt_target(int64_t, void *, ITEMS);
int __tgt_target_mapper(void *, int64_t, void *, ITEMS, void **, void **);
int __tgt_target_teams(int64_t, void *, ITEMS, int32_t, int32_t);

enum { DefaultDevice = -1, RequiresNothing = 1 };
enum { MapTo = 1, MapFrom = 2, KernelArgument = 0x20 };

/// Never called; it supplies the kernel.
void addTen(int *Value) {
#pragma omp target
  *Value += 10;
}

int main(void) {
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
  EXPECT_EQ(__tgt_target(DefaultDevice, Kernel, ITEM(KernelArgument)), 0);
  EXPECT_EQ(X, 1);
  __tgt_target_data_update(DefaultDevice, ITEM(MapFrom));
  EXPECT_EQ(X, 11);

  EXPECT_EQ(
      __tgt_target_mapper(NULL, 0, Kernel, ITEM(KernelArgument), NULL, NULL),
      0);
  __kmpc_push_target_tripcount(0, 1);
  EXPECT_EQ(__tgt_target_teams(0, Kernel, ITEM(KernelArgument), 1, 32), 0);
  __tgt_target_data_end(DefaultDevice, ITEM(MapFrom));
  EXPECT_EQ(X, 31);
  EXPECT(!isPresent(&X));
}
