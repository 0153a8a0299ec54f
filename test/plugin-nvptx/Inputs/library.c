// A library with a kernel, a variable, and a device constructor and destructor.

#pragma omp declare target
static int Counter;
static volatile int Start = 40;

__attribute__((constructor)) static void begin(void) { Counter = Start; }
__attribute__((destructor)) static void end(void) { Start = Counter; }
#pragma omp end declare target

int count(void) {
  int Value = 0;
#pragma omp target map(from : Value)
  Value = ++Counter;
  return Value;
}
