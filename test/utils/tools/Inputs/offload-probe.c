// Reports which library serves liboffload's calls.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>

#include <offload/OffloadAPI.h>

static bool countDevice(ol_device_handle_t Device, void *Count) {
  *(int *)Count += Device != NULL;
  return true;
}

int main(void) {
  int Count = 0;
  Dl_info Library;
  if (olInit() || olIterateDevices(countDevice, &Count) ||
      !dladdr(dlsym(RTLD_DEFAULT, "olInit"), &Library))
    return 1;
  printf("%d devices from %s\n", Count, Library.dli_fname);
  return olShutDown() != NULL;
}
