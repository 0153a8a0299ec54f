// Reports which runtime it runs on, and what it was given.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

int main(int Argc, char **Argv) {
  int OnDevice = 0;
#pragma omp target map(from : OnDevice)
  OnDevice = !omp_is_initial_device();

  printf("runtime: %s, devices: %s, region: %s\n",
         dlsym(RTLD_DEFAULT, "backhaul_unregister") ? "Backhaul" : "other",
         omp_get_num_devices() > 0 ? "some" : "none",
         OnDevice ? "device" : "host");
  for (int I = 1; I < Argc; ++I)
    printf("[%s]\n", Argv[I]);
  return getenv("PROBE_STATUS") ? atoi(getenv("PROBE_STATUS")) : 0;
}
