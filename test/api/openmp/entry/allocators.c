// LLVM's host, shared and device memory, directly and through omp_alloc.
//
// RUN: %cc %s -o %t
// RUN: %t good 2>&1 | not grep .
// RUN: %t bad 2>&1 | FileCheck %s

#include "Offload.h"

void *llvm_omp_target_alloc_host(size_t, int);
void *llvm_omp_target_alloc_shared(size_t, int);
void *llvm_omp_target_alloc_device(size_t, int);
void llvm_omp_target_free_host(void *, int);
void llvm_omp_target_free_shared(void *, int);
void llvm_omp_target_free_device(void *, int);
void *llvm_omp_target_lock_mem(void *, size_t, int);
void llvm_omp_target_unlock_mem(void *, int);

enum { Count = 100000, Bytes = Count * sizeof(int) };

static const struct Kind {
  void *(*Allocate)(size_t, int);
  void (*Free)(void *, int);
  omp_allocator_handle_t Allocator;
  bool HostCanReach;
} Kinds[] = {{llvm_omp_target_alloc_host, llvm_omp_target_free_host,
              llvm_omp_target_host_mem_alloc, true},
             {llvm_omp_target_alloc_shared, llvm_omp_target_free_shared,
              llvm_omp_target_shared_mem_alloc, true},
             {llvm_omp_target_alloc_device, llvm_omp_target_free_device,
              llvm_omp_target_device_mem_alloc, false}};

static void useAsMappedData(int *Data) {
  Data[Count - 1] = 1;
#pragma omp target data map(tofrom : Data[0 : Count])
  {
    Data[Count - 1] = -1;
#pragma omp target
    Data[Count - 1] += 10;
  }
  EXPECT_EQ(Data[Count - 1], 11);
}

static void use(int *Data, bool HostCanReach) {
  EXPECT(Data);
  int Value = 5;
  copyToDevice(Data, &Value, sizeof Value);
#pragma omp target is_device_ptr(Data)
  Data[Count - 1] = Data[0] + 1;
  if (HostCanReach) {
    EXPECT_EQ(Data[Count - 1], 6);
    useAsMappedData(Data);
  } else {
    copyFromDevice(&Value, &Data[Count - 1], sizeof Value);
    EXPECT_EQ(Value, 6);
  }
}

static void good(void) {
  for (const struct Kind *K = Kinds; K != Kinds + COUNT_OF(Kinds); ++K) {
    int *Data = K->Allocate(Bytes, 0);
    use(Data, K->HostCanReach);
    K->Free(Data, 0);
    Data = omp_alloc(Bytes, K->Allocator);
    use(Data, K->HostCanReach);
    omp_free(Data, K->Allocator);
    EXPECT(!K->Allocate(0, 0));
    K->Free(NULL, 0);
  }

  static int Locked[Count];
  for (int Round = 0; Round < 2; ++Round) {
    EXPECT(llvm_omp_target_lock_mem(Locked, Bytes, 0));
    useAsMappedData(Locked);
    llvm_omp_target_unlock_mem(Locked, 0);
    useAsMappedData(Locked);
  }
  EXPECT(!llvm_omp_target_dynamic_shared_alloc());
}

static void bad(void) {
  int Local = 0;
  // CHECK-COUNT-4: omptarget error: {{.*}}device 99
  for (int I = 0; I < COUNT_OF(Kinds); ++I)
    EXPECT(!Kinds[I].Allocate(8, 99));
  EXPECT(!llvm_omp_target_lock_mem(&Local, sizeof Local, 99));
  // CHECK-COUNT-3: omptarget error: {{.*}}0x{{[0-9a-f]+}}
  for (int I = 0; I < COUNT_OF(Kinds); ++I)
    Kinds[I].Free(&Local, 0);
  // CHECK-NOT: omptarget
  good();
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[1], SCENARIO(good), SCENARIO(bad));
}
