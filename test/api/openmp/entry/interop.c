// The interop construct and its property routines.
//
// RUN: %cc %s -o %t
// RUN: %t properties
// RUN: %t dependences
// RUN: %if cuda %{ %t cudaHandles %}

#include "Driver.h"
#include "Gate.h"

static void wrongQueries(omp_interop_t Object) {
  int Code = omp_irc_success;
  EXPECT(!omp_get_interop_ptr(Object, omp_ipr_device_num, &Code));
  EXPECT_EQ(Code, omp_irc_type_int);
  EXPECT(!omp_get_interop_int(Object, omp_ipr_vendor_name, &Code));
  EXPECT_EQ(Code, omp_irc_type_str);
  EXPECT(!omp_get_interop_int(Object, omp_ipr_first - 1, &Code));
  EXPECT_EQ(Code, omp_irc_out_of_range);
  EXPECT(!omp_get_interop_int(omp_interop_none, omp_ipr_device_num, &Code));
  EXPECT_EQ(Code, omp_irc_empty);
}

static void properties(void) {
  for (int Device = 0; Device < omp_get_num_devices(); ++Device) {
    omp_interop_t Object = omp_interop_none;
#pragma omp interop init(target : Object) device(Device)
    EXPECT(Object != omp_interop_none);
    int Code = omp_irc_other;
    EXPECT_EQ(omp_get_interop_int(Object, omp_ipr_device_num, &Code), Device);
    EXPECT_EQ(Code, omp_irc_success);
    EXPECT_EQ(omp_get_interop_int(Object, omp_ipr_device_num, NULL), Device);
    wrongQueries(Object);
#pragma omp interop destroy(Object) device(Device)
    EXPECT(Object == omp_interop_none);
  }
}

static void dependences(void) {
  struct Gate *G = createGate();
  int Passed = 0;
  omp_interop_t Object = omp_interop_none;
#pragma omp interop init(targetsync : Object)
#pragma omp target nowait depend(out : Passed) is_device_ptr(G)                \
    map(from : Passed)
  Passed = passGate(G, 0);
  awaitArrivals(G, 1);
  G->Open = 1;
#pragma omp interop use(Object) depend(in : Passed)
  EXPECT_EQ(Passed, 1);
#pragma omp interop destroy(Object)
  EXPECT(Object == omp_interop_none);
}

/// The program queues work of its own on the stream, and `use` waits for it.
static void cudaHandles(void) {
  omp_interop_t Object = omp_interop_none;
#pragma omp interop init(targetsync : Object)
  omp_intptr_t Runtime = omp_get_interop_int(Object, omp_ipr_fr_id, NULL);
  EXPECT(Runtime == omp_ifr_cuda || Runtime == omp_ifr_cuda_driver);
  const char *Vendor = omp_get_interop_str(Object, omp_ipr_vendor_name, NULL);
  EXPECT(Vendor && strcmp(Vendor, "nvidia") == 0);
  EXPECT(omp_get_interop_ptr(Object, omp_ipr_device_context, NULL) ==
         startDriver());
  void *Stream = omp_get_interop_ptr(Object, omp_ipr_targetsync, NULL);
  EXPECT(Stream);

  int X = 42;
  int *Pinned = llvm_omp_target_alloc_host(sizeof X, 0);
  *Pinned = 0;
#pragma omp target data map(to : X)
  {
    CALL_DRIVER("cuMemcpyDtoHAsync_v2", (void *, void *, size_t, void *),
                Pinned, deviceAddressOf(&X), sizeof X, Stream);
#pragma omp interop use(Object)
    EXPECT_EQ(*Pinned, 42);
  }
#pragma omp interop destroy(Object)
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[1], SCENARIO(properties), SCENARIO(dependences),
               SCENARIO(cudaHandles));
}
