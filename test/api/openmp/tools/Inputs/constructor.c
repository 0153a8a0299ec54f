// A library whose constructor runs a region of the program's.

int offloadInProgram(void);

static int Value;
static int Ordinary[1024];

__attribute__((constructor)) static void construct(void) {
  Value = offloadInProgram();
}

int getValue(void) { return Value; }

/// Maps one of the library's own variables, and never unmaps it.
int mapVariable(void) {
  int First = 0;
#pragma omp target enter data map(to : Ordinary)
#pragma omp target map(from : First)
  First = Ordinary[0];
  return First;
}
