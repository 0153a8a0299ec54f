// Clang 22's <omp.h> names the default memory space as libomp 19 knows it.
//
// REQUIRES: clang22, toolchain, cpu
// RUN: %cc-22 %s -o %t
// RUN: %t

#include <omp.h>
#include <stdint.h>

int main(void) {
  omp_alloctrait_t Aligned = {omp_atk_alignment, 4096};
  omp_allocator_handle_t Allocator =
      omp_init_allocator(omp_default_mem_space, 1, &Aligned);
  void *Block = omp_alloc(8, Allocator);
  return !Block || (uintptr_t)Block % 4096 != 0;
}
