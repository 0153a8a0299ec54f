//===- Pages.cpp - Host memory straight from the kernel -------------------===//

#include "common/support/Pages.h"

#include <sys/mman.h>
#include <unistd.h>

namespace backhaul {

size_t getHostMemorySize() {
  static const size_t Size = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return Size;
}

void *mapPages(size_t Size) {
  // With overcommit, mmap could succeed, and Linux would kill the process later
  // when it touches the pages.
  if (Size > getHostMemorySize())
    return nullptr;
  void *Pages = mmap(nullptr, Size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (Pages == MAP_FAILED)
    return nullptr;
  madvise(Pages, Size, MADV_HUGEPAGE);
  return Pages;
}

void unmapPages(void *Pages, size_t Size) { munmap(Pages, Size); }

} // namespace backhaul
