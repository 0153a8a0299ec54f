/*===- backhaul.h - Host functions for running kernels -------------*- C -*-===*
 *
 * Reverse offload without the pragma, for CUDA kernels and OpenMP target
 * regions. Link with -lbackhaul. The functions that return an int give zero on
 * success; otherwise they have printed the reason.
 *
 *===----------------------------------------------------------------------===*/

#ifndef BACKHAUL_H
#define BACKHAUL_H

/* NOLINTBEGIN(readability-identifier-naming, modernize-*) */

#include <stddef.h>
#include <stdint.h>

#define BACKHAUL_PROTOCOL_VERSION 1

#ifdef __cplusplus
extern "C" {
#endif

/* A registered function. Pass it by value to kernels of the same device. */
typedef struct backhaul_function {
  void *window;
  void *control;
  uint64_t id;
} backhaul_function_t;

/* A host function gets a host copy of the caller's payload. It may run on
 * several threads at once, and must not wait for the GPU. */
typedef void (*backhaul_host_function_t)(void *payload, size_t size,
                                         void *context);

int backhaul_register_versioned(unsigned protocol_version, int device,
                                backhaul_host_function_t function,
                                void *context, backhaul_function_t *result);

/* `device` is an OpenMP device number. In a program without target regions it
 * is CUDA's. The device's server polls while any function is registered. */
static inline int backhaul_register(int device,
                                    backhaul_host_function_t function,
                                    void *context,
                                    backhaul_function_t *result) {
  return backhaul_register_versioned(BACKHAUL_PROTOCOL_VERSION, device,
                                     function, context, result);
}

/* Waits for the function's posts, and unregisters it. No running kernel may
 * still use the function. */
int backhaul_unregister(backhaul_function_t function);

/* Waits for a CUDA stream (null for the default one), and then for the posts
 * of the kernels that have ended. A target region does so by itself. */
int backhaul_synchronize(backhaul_function_t function, void *cuda_stream);

#ifndef __CUDACC__
#if defined(_OPENMP) && _OPENMP >= 201307
#pragma omp declare target
#endif

/* Lets clang keep a payload on the GPU thread's stack. */
#ifdef __clang__
#define BACKHAUL_NOESCAPE __attribute__((noescape))
#else
#define BACKHAUL_NOESCAPE
#endif

/* Runs the function on a copy of the payload, and copies that back. */
void backhaul_call(backhaul_function_t function,
                   BACKHAUL_NOESCAPE void *payload, size_t size);

/* Returns once the payload is on its way. Posts run in no particular order. */
void backhaul_post(backhaul_function_t function,
                   BACKHAUL_NOESCAPE const void *payload, size_t size);

#if defined(_OPENMP) && _OPENMP >= 201307
#pragma omp end declare target
#endif
#endif

#ifdef __cplusplus
}
#endif

#ifdef __CUDACC__
/* CUDA has backhaul_call and backhaul_post too, and also this:
 *
 *   void backhaul_call_with_scratch(backhaul_function_t function,
 *                                   void *payload, size_t size,
 *                                   void *scratch, size_t scratch_size);
 *
 * `scratch` is shared memory that the calling thread has to itself, and that
 * the call overwrites. On sm_90 and later it makes large payloads come back
 * faster while the GPU is full. */
#include "backhaul/client/CUDA.h"
#endif

/* NOLINTEND(readability-identifier-naming, modernize-*) */

#endif /* BACKHAUL_H */
