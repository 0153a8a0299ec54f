// The second translation unit of declare-target.c.

int Shared = 7;
static int SameName = 200;
#pragma omp declare target to(Shared, SameName)

int bumpOtherUnit(void) {
  int Result = 0;
#pragma omp target map(from : Result)
  Result = SameName += Shared;
  return Result;
}
