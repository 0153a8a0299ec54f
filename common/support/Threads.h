//===- Threads.h - The runtime's own threads --------------------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_SUPPORT_THREADS_H
#define BACKHAUL_COMMON_SUPPORT_THREADS_H

#include "common/support/Support.h"

namespace backhaul {

/// The number of CPUs in the affinity mask that the process started with.
unsigned getNumProcessCPUs();

/// Whether the caller is the thread that the process started with.
bool isMainThread();

/// Calls \p Work, and then restores the calling thread's affinity mask.
void keepingAffinity(function_ref<void()> Work);

/// The size of a stack that is large enough for user code.
size_t getUserStackSize();

/// Starts a detached thread. The thread may run on any of the process's CPUs,
/// even if libomp has bound the caller to one, and its stack is large enough
/// for user code. It does not keep the process alive once all other threads
/// have ended.
///
/// \p Body must not use a thread_local that has a destructor: registering one
/// takes the loader's lock, which a thread waiting for this one may hold.
Error startThread(const char *Name, unique_function<void()> Body);

/// Like startThread(), but returns only when the thread has ended.
Error runOnNewThread(const char *Name, function_ref<void()> Body);

} // namespace backhaul

#endif // BACKHAUL_COMMON_SUPPORT_THREADS_H
