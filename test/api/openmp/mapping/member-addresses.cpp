// use_device_ptr and use_device_addr work on members and other indirect items.
// The device address replaces an argument that the construct's end gets again,
// and the runtime must not read through it. The host can read the memory of the
// CPU device, so the test also uses an address that nobody can read.
//
// RUN: %stock-cxx %s -o %t
// RUN: %backhaul run -- %t

#include "Offload.h"

#include <sys/mman.h>

constexpr int Length = 4;

struct VectorTy {
  double *Data;

  void mapAndFill() {
#pragma omp target data map(from : Data[0 : Length]) use_device_ptr(Data)
    {
      double *OnDevice = Data;
#pragma omp target is_device_ptr(OnDevice)
      for (int I = 0; I < Length; ++I)
        OnDevice[I] = I;
    }
  }

  void expectOnDeviceAt(const double *Expected) {
#pragma omp target data use_device_ptr(Data)
    EXPECT(Data == Expected);
#pragma omp target data map(alloc : Data[0 : Length]) use_device_ptr(Data)
    EXPECT(Data == Expected);
#pragma omp target data use_device_addr(Data[0 : Length])
    {
    }
  }
};

static void withUnreadableAddress(VectorTy &Vector) {
  int Device = omp_get_default_device();
  size_t Size = Length * sizeof(double);
  auto *Unreadable = static_cast<double *>(
      mmap(nullptr, Size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  EXPECT_EQ(omp_target_associate_ptr(Vector.Data, Unreadable, Size, 0, Device),
            0);
  Vector.expectOnDeviceAt(Unreadable);
  EXPECT_EQ(omp_target_disassociate_ptr(Vector.Data, Device), 0);
}

static void withPointerItself(double *Data) {
#pragma omp target data map(Data, Data[0 : Length]) use_device_ptr(Data)
  {
  }
  EXPECT(!isPresent(&Data) && !isPresent(Data));
}

int main() {
  double Values[Length] = {};
  VectorTy Vector = {Values};
  Vector.mapAndFill();
  EXPECT(Vector.Data == Values && Values[Length - 1] == Length - 1);
  withUnreadableAddress(Vector);
  EXPECT(!isPresent(&Vector) && !isPresent(Values));
  withPointerItself(Values);
}
