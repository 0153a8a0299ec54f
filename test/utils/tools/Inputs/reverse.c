// Needs all that the wrappers add: the plugin, the header and the runtime.

#include <backhaul.h>
#include <omp.h>
#include <stdio.h>

#pragma omp requires reverse_offload

int main(void) {
#pragma omp target
  {
    int OnDevice = !omp_is_initial_device();
#pragma omp target device(ancestor : 1) firstprivate(OnDevice)
    printf("called from the %s\n", OnDevice ? "device" : "host");
  }
  return 0;
}
