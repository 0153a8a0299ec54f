// omp_target_memcpy, omp_target_memcpy_rect and omp_target_memset, between
// every pair of devices, the host included.
//
// RUN: %cc %s -o %t
// RUN: %t good 2>&1 | not grep .
// RUN: %t bad 2>&1 | FileCheck %s

#include "Offload.h"

enum { Size = 4 * 5 * 6 };

struct Buffer {
  int Device;
  short *Data;
};

static struct Buffer createCountingFrom(int First, int Device) {
  short Values[Size];
  for (int I = 0; I < Size; ++I)
    Values[I] = First + I;
  struct Buffer B = {Device, omp_target_alloc(sizeof Values, Device)};
  EXPECT_EQ(omp_target_memcpy(B.Data, Values, sizeof Values, 0, 0, Device,
                              omp_get_initial_device()),
            0);
  return B;
}

static void readAndFree(struct Buffer B, void *Values) {
  EXPECT_EQ(omp_target_memcpy(Values, B.Data, Size * sizeof(short), 0, 0,
                              omp_get_initial_device(), B.Device),
            0);
  omp_target_free(B.Data, B.Device);
}

static void linear(struct Buffer From, int Device) {
  struct Buffer To = createCountingFrom(1000, Device);
  EXPECT_EQ(
      omp_target_memcpy(To.Data, From.Data, 20, 6, 14, To.Device, From.Device),
      0);
  EXPECT(omp_target_memset(To.Data + 50, 0xFF, 6, Device) == To.Data + 50);
  short Values[Size];
  readAndFree(To, Values);
  for (int I = 0; I < Size; ++I) {
    int Kept = I >= 50 && I < 53 ? -1 : 1000 + I;
    EXPECT_EQ(Values[I], I >= 3 && I < 13 ? I + 4 : Kept);
  }
}

/// From a 4 x 5 x 6 array into a 3 x 4 x 10 one.
static void rectangular(struct Buffer From, int Device) {
  struct Buffer To = createCountingFrom(1000, Device);
  const size_t Volume[] = {2, 3, 4};
  const size_t ToAt[] = {1, 0, 5}, ToShape[] = {3, 4, 10};
  const size_t FromAt[] = {2, 1, 2}, FromShape[] = {4, 5, 6};
  EXPECT_EQ(omp_target_memcpy_rect(To.Data, From.Data, sizeof(short), 3, Volume,
                                   ToAt, FromAt, ToShape, FromShape, To.Device,
                                   From.Device),
            0);
  short Values[Size];
  readAndFree(To, Values);
  for (int N = 0; N < Size; ++N) {
    int I = N / 40, J = N / 10 % 4, K = N % 10;
    bool Inside = I >= 1 && J < 3 && K >= 5 && K < 9;
    EXPECT_EQ(Values[N],
              Inside ? (I + 1) * 30 + (J + 1) * 6 + K - 3 : 1000 + N);
  }
}

static void largeBetweenDevices(int From, int To) {
  enum { Bytes = (9 << 20) + 3 };
  static char Values[Bytes];
  char *Source = omp_target_alloc(Bytes, From);
  char *Target = omp_target_alloc(Bytes, To);
  omp_target_memset(Source, 7, Bytes, From);
  omp_target_memset(Source + Bytes - 1, 8, 1, From);
  EXPECT_EQ(omp_target_memcpy(Target, Source, Bytes, 0, 0, To, From), 0);
  EXPECT_EQ(omp_target_memcpy(Values, Target, Bytes, 0, 0,
                              omp_get_initial_device(), To),
            0);
  EXPECT(Values[0] == 7 && Values[Bytes - 1] == 8);
  EXPECT_EQ(memcmp(Values, Values + 1, Bytes - 2), 0);
  omp_target_free(Source, From);
  omp_target_free(Target, To);
}

static void good(void) {
  int Host = omp_get_initial_device();
  for (int From = 0; From <= Host; ++From) {
    struct Buffer Source = createCountingFrom(0, From);
    for (int To = 0; To <= Host; ++To) {
      linear(Source, To);
      rectangular(Source, To);
      EXPECT(omp_target_memcpy_rect(NULL, NULL, 0, 0, NULL, NULL, NULL, NULL,
                                    NULL, To, From) >= 3);
    }
    EXPECT_EQ(omp_target_memcpy(Source.Data, &Host, 0, 0, 0, From, Host), 0);
    omp_target_free(Source.Data, From);
  }
  largeBetweenDevices(0, Host - 1);
}

static void bad(void) {
  int Host = omp_get_initial_device(), X = 0;
  struct Buffer B = createCountingFrom(0, 0);
  const size_t One = 1, Zero = 0;
  // CHECK: omptarget error: {{.*}}device 99
  EXPECT(omp_target_memcpy(B.Data, &X, sizeof X, 0, 0, 99, Host) != 0);
  // CHECK-NEXT: omptarget error: {{.*}}device 98
  EXPECT(omp_target_memcpy(&X, B.Data, sizeof X, 0, 0, Host, 98) != 0);
  // CHECK-NEXT: omptarget error: {{.*}}device 97
  EXPECT(omp_target_memcpy_rect(B.Data, &X, 1, 1, &One, &Zero, &Zero, &One,
                                &One, 97, Host) != 0);
  // CHECK-NEXT: omptarget error: {{.*}}device 96
  omp_target_memset(B.Data, 1, 8, 96);
  // CHECK-NEXT: omptarget error: {{.*}}omp_target_memcpy
  EXPECT(omp_target_memcpy(NULL, &X, sizeof X, 0, 0, 0, Host) != 0);
  // CHECK-NEXT: omptarget error: {{.*}}omp_target_memcpy
  EXPECT(omp_target_memcpy(&X, NULL, sizeof X, 0, 0, Host, 0) != 0);
  // CHECK-NEXT: omptarget error: {{.*}}omp_target_memcpy_rect
  EXPECT(omp_target_memcpy_rect(B.Data, &X, 1, 0, &One, &Zero, &Zero, &One,
                                &One, 0, Host) != 0);
  // CHECK-NEXT: omptarget error: {{.*}}omp_target_memcpy_rect
  EXPECT(omp_target_memcpy_rect(B.Data, &X, 1, 1, NULL, &Zero, &Zero, &One,
                                &One, 0, Host) != 0);
  // CHECK-NOT: omptarget
  linear(B, 0);
  omp_target_free(B.Data, 0);
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[1], SCENARIO(good), SCENARIO(bad));
}
