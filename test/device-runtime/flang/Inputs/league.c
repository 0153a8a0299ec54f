// Clang's kernels get their teams from libomp, also in an image with flang's.

#include <omp.h>

/// Each of two teams writes a digit: the size of its league.
int askTwoTeams(void) {
  int Sizes[2] = {0, 0};
#pragma omp target teams num_teams(2) thread_limit(1) map(Sizes)
  Sizes[omp_get_team_num()] = omp_get_num_teams();
  return 10 * Sizes[0] + Sizes[1];
}
