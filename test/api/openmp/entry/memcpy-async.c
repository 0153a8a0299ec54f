// The asynchronous memory routines are tasks, ordered by their depend objects.
//
// RUN: %cc %s -o %t
// RUN: %t

#include "Gate.h"

enum { Count = 1000, Bytes = Count * sizeof(int) };
static int Input[Count], Output[Count];

static void chainBehindAKernel(int *Buffer, int Device, int Host) {
  struct Gate *G = createGate();
  omp_depend_t Chain;
#pragma omp depobj(Chain) depend(inout : Input)

#pragma omp target nowait depend(out : Input) is_device_ptr(G) map(from : Input)
  for (int I = 0, Passed = passGate(G, 0); I < Count; ++I)
    Input[I] = Passed ? I : -1;
  EXPECT_EQ(omp_target_memcpy_async(Buffer, Input, Bytes, 0, 0, Device, Host, 1,
                                    &Chain),
            0);
  EXPECT(omp_target_memset_async(Buffer, 0, 10 * sizeof(int), Device, 1,
                                 &Chain) == Buffer);
  size_t Volume[] = {10, 50}, Offsets[] = {0, 0}, Shape[] = {10, 100};
  EXPECT_EQ(omp_target_memcpy_rect_async(Output, Buffer, sizeof(int), 2, Volume,
                                         Offsets, Offsets, Shape, Shape, Host,
                                         Device, 1, &Chain),
            0);
  openGateLate(G);
#pragma omp taskwait
#pragma omp depobj(Chain) destroy
  for (int I = 0; I < Count; ++I)
    EXPECT_EQ(Output[I], I >= 10 && I % 100 < 50 ? I : 0);
}

static void withoutDependences(int *Buffer, int Device, int Host) {
  for (int I = 0; I < Count; I += 100)
    EXPECT_EQ(omp_target_memcpy_async(Output, Buffer, Bytes / 10,
                                      I * sizeof(int), I * sizeof(int), Host,
                                      Device, 0, NULL),
              0);
#pragma omp taskwait
  for (int I = 0; I < Count; ++I)
    EXPECT_EQ(Output[I], I >= 10 ? I : 0);
}

int main(void) {
  int Device = omp_get_default_device(), Host = omp_get_initial_device();
  int *Buffer = omp_target_alloc(Bytes, Device);
  chainBehindAKernel(Buffer, Device, Host);
  withoutDependences(Buffer, Device, Host);

  EXPECT(omp_target_memcpy_rect_async(NULL, NULL, 0, 0, NULL, NULL, NULL, NULL,
                                      NULL, Device, Host, 0, NULL) >= 3);
  EXPECT(omp_target_memcpy_async(NULL, Input, Bytes, 0, 0, Device, Host, 0,
                                 NULL) != 0);
  EXPECT(omp_target_memcpy_async(Buffer, Input, Bytes, 0, 0, 99, Host, 0,
                                 NULL) != 0);
#pragma omp taskwait
  omp_target_free(Buffer, Device);
}
