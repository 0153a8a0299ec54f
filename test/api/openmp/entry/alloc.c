// omp_target_alloc and omp_target_free, with good and bad arguments.
//
// RUN: %cc %s -o %t
// RUN: %t good 2>&1 | not grep .
// RUN: %t bad 2>&1 | FileCheck %s

#include "Offload.h"

#include <stdint.h>

/// Live blocks of mixed sizes keep their contents while others come and go.
static void blocksDoNotOverlap(int Device) {
  enum { Count = 60 };
  char *Blocks[Count] = {0};
  size_t Sizes[Count] = {0};
  for (int Step = 0; Step < 4 * Count; ++Step) {
    int I = Step * 7 % Count;
    if (Blocks[I]) {
      char First = 0, Last = 0;
      copyFromDevice(&First, Blocks[I], 1);
      copyFromDevice(&Last, Blocks[I] + Sizes[I] - 1, 1);
      EXPECT(First == I && Last == I);
      omp_target_free(Blocks[I], Device);
    }
    if (Step >= 3 * Count)
      continue;
    Sizes[I] = ((size_t)1 << (Step % 22)) + Step % 3;
    Blocks[I] = omp_target_alloc(Sizes[I], Device);
    EXPECT(Blocks[I]);
    EXPECT_EQ((uintptr_t)Blocks[I] % _Alignof(max_align_t), 0);
    EXPECT(omp_target_memset(Blocks[I], I, Sizes[I], Device) == Blocks[I]);
  }
}

static void good(void) {
  int Device = omp_get_default_device(), Host = omp_get_initial_device();
  EXPECT(!omp_target_alloc(0, Device));
  omp_target_free(NULL, Device);
  omp_target_free(NULL, Host);

  int *OnHost = omp_target_alloc(sizeof *OnHost, Host);
  EXPECT(OnHost);
  EXPECT(omp_target_memset(OnHost, 1, sizeof *OnHost, Host) == OnHost);
  EXPECT_EQ(*OnHost, 0x01010101);
  omp_target_free(OnHost, Host);

#pragma omp parallel num_threads(3)
  blocksDoNotOverlap(Device);
}

static void bad(void) {
  int Device = omp_get_default_device();
  // CHECK: omptarget error: {{.*}}device 99
  EXPECT(!omp_target_alloc(8, 99));
  // CHECK-NEXT: omptarget error: {{.*}}device -5
  EXPECT(!omp_target_alloc(8, -5));

  char *Block = omp_target_alloc(64, Device);
  // CHECK-NEXT: omptarget error: {{.*}}device 99
  omp_target_free(Block, 99);
  // CHECK-NEXT: omptarget error: {{.*}}0x{{[0-9a-f]+}}
  omp_target_free(Block + 16, Device);
  // CHECK-NEXT: omptarget error: {{.*}}0x{{[0-9a-f]+}}
  omp_target_free(&Device, Device);
  EXPECT(omp_target_memset(Block, 0, 64, Device) == Block);
  omp_target_free(Block, Device);
  // CHECK-NEXT: omptarget error: {{.*}}0x{{[0-9a-f]+}}
  omp_target_free(Block, Device);

  // CHECK-NOT: omptarget
  blocksDoNotOverlap(Device);
  EXPECT(runsOnDevice());
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[1], SCENARIO(good), SCENARIO(bad));
}
