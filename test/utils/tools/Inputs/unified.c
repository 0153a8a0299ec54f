// Needs a device that reaches all host memory.

#pragma omp requires unified_shared_memory

int main(void) {
#pragma omp target
  {
  }
  return 0;
}
