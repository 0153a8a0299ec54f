//===- Pages.h - Host memory straight from the kernel -----------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_SUPPORT_PAGES_H
#define BACKHAUL_COMMON_SUPPORT_PAGES_H

#include <cstddef>

namespace backhaul {

/// Returns zeroed, page-aligned memory, in huge pages where the system has
/// them. Returns null if the machine does not have that much memory.
void *mapPages(size_t Size);
void unmapPages(void *Pages, size_t Size);

size_t getHostMemorySize();

} // namespace backhaul

#endif // BACKHAUL_COMMON_SUPPORT_PAGES_H
