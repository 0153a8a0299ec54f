// Lets a test wait for a message from the runtime, instead of for a fixed time.

#ifndef BACKHAUL_TEST_REVERSE_OFFLOAD_SERVER_STDERR_H
#define BACKHAUL_TEST_REVERSE_OFFLOAD_SERVER_STDERR_H

#include "Calls.h"

#include <sys/stat.h>

/// Standard error must go to a file.
static inline void awaitMessage(void) {
  struct stat File;
  AWAIT(fstat(STDERR_FILENO, &File) == 0 && File.st_size > 0);
}

#endif // BACKHAUL_TEST_REVERSE_OFFLOAD_SERVER_STDERR_H
